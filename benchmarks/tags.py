"""Several tags a row, beside one logistic regression for each tag.

    python benchmarks/tags.py DATA [--part PART ...] [--sets NAME ...] [--seeds 3]

"random" prints micro / macro F1 on the unlabeled rows, after 100 and 300 random labels, and "words"
the same without a pretrained model. "names" starts from the tags' names, with next to no label.
"asked" compares the Labeler's questions with random rows, and what its status states with
the truth. "speed" times an answer, at 4,000 rows and 48 tags. "link" prints the weights that 300
labels give the scores, beside which ``link.PRIORS`` were set.

DATA holds tags/NAME.csv.gz. The method was developed on banking, goemotions and the two halves of
hwu64's class names. Restaurant and mixsnips only check it.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, print_table
from few_labels import default_pool
from played import parser_for
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.preprocessing import MultiLabelBinarizer

import ulmus
from ulmus._data.columns.tag_targets import find_tags
from ulmus._data.encoders import default_model, embed
from ulmus._fits.tags import TagLabels
from ulmus._fits.tags.reference import tag_reference
from ulmus._labeling import Sitting

SETS, SIZES, BATCH = "banking restaurant goemotions mixsnips", (100, 300), 10


def load(root: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = pd.read_csv(data_folder(root, "tags") / f"{name}.csv.gz", keep_default_na=False)
    return table[["text"]], table.tags.str.get_dummies("; ").drop(columns="none", errors="ignore")


def draw(n_rows: int, count: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng([3, seed]).permutation(n_rows)[:count])


def f1(Y: pd.DataFrame, found: np.ndarray, labeled: np.ndarray) -> np.ndarray:
    truth, own = np.delete(Y.to_numpy(), labeled, axis=0), np.delete(found, labeled, axis=0)
    scores = [f1_score(truth, own, average=way, zero_division=0) for way in ("micro", "macro")]
    return 100 * np.array(scores)


def ours(X: pd.DataFrame, Y: pd.DataFrame, rows: np.ndarray, encoder: str | None) -> np.ndarray:
    known = Y.iloc[rows].reindex(Y.index)
    return ulmus.SemiSupervisedELMClassifier(encoder=encoder).fit(X, known).transduction_


def logistic(Z: np.ndarray, Y: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    def column(y: np.ndarray) -> np.ndarray:
        if np.ptp(y) == 0:
            return np.full(len(Y), y[0])
        model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
        return model.fit(Z[rows], y).predict(Z)

    return np.column_stack([column(y) for y in Y.to_numpy()[rows].T])


def pairs(figures: np.ndarray) -> list[str]:
    return [f"{micro:.1f} / {macro:.1f}" for micro, macro in figures]


def at_random(root: Path, sets: list[str], seeds: int, encoder: str | None) -> Iterator[list]:
    cases = []
    for name in sets:
        X, Y = load(root, name)
        if encoder is None:
            Z = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(X.text)
        else:
            vectors = embed(default_model("text"), list(X.text)).vectors
            Z = np.array([vectors[text] for text in X.text])
        for size in SIZES:
            runs = [
                [f1(Y, logistic(Z, Y, rows), rows), f1(Y, ours(X, Y, rows, encoder), rows)]
                for rows in (draw(len(Y), size, seed) for seed in range(seeds))
            ]
            cases.append(np.mean(runs, axis=0))
            yield [name, size, *pairs(cases[-1])]
    yield ["**mean**", "", *pairs(np.mean(cases, axis=0))]


def from_names(root: Path, sets: list[str]) -> Iterator[list]:
    for name in sets:
        X, Y = load(root, name)
        draws = (draw(len(Y), size, 0) for size in (0, 10))
        yield [name, *pairs(np.array([f1(Y, ours(X, Y, rows, "auto"), rows) for rows in draws]))]


def lists(Y: pd.DataFrame) -> list[list[str]]:
    return [list(Y.columns[row]) for row in Y.to_numpy(bool)]


def play(X: pd.DataFrame, Y: pd.DataFrame, seed: int, *, is_asked: bool) -> Iterator[list]:
    """Yield, at each size, the F1s, and how the status compares with the truth."""
    labeler = ulmus.Labeler(X, task="tags", classes=list(Y), encoder="auto", random_state=seed)
    truth, told, binarizer = lists(Y), [], MultiLabelBinarizer(classes=list(Y))
    for size in SIZES:
        while len(told) < size:
            rows = labeler.ask(BATCH if is_asked else size - len(told), checks=not is_asked)
            labeler.tell(rows, [truth[row] for row in rows])
            told += rows.tolist()
        found, status = binarizer.fit_transform(labeler.predict()), labeler.status()
        real, own = (np.delete(whole, told, axis=0) for whole in (Y.to_numpy(), found))
        precision, recall = (
            score(real, own, average=None, zero_division=np.nan)
            for score in (precision_score, recall_score)
        )
        held = [
            low <= value <= high
            for tag, its_precision, its_recall in zip(
                status.classes, precision, recall, strict=True
            )
            for low, value, high in (
                (tag.precision_low, its_precision, tag.precision_high),
                (tag.recall_low, its_recall, tag.recall_high),
            )
            if not np.isnan(value)
        ]
        is_held = status.low <= (real == own).all(axis=1).mean() <= status.high
        yield [*f1(Y, found, np.array(told)), 100 * is_held, 100 * np.mean(held)]


def asked(root: Path, sets: list[str], seeds: int) -> Iterator[list]:
    cases = []
    for name in sets:
        X, Y = load(root, name)
        runs = [
            [list(play(X, Y, seed, is_asked=way)) for way in (False, True)] for seed in range(seeds)
        ]
        for size, own in zip(SIZES, np.mean(runs, axis=0).swapaxes(0, 1), strict=True):
            cases.append(own)
            yield [name, size, *pairs(own[:, :2]), *own[1, 2:].round().astype(int)]
    own = np.mean(cases, axis=0)
    yield ["**mean**", "", *pairs(own[:, :2]), *own[1, 2:].round().astype(int)]


def speed(root: Path) -> Iterator[list]:
    """Each row joins two of banking's. Times are the processor's, on one thread."""
    X, Y = load(root, "banking")
    one, other = np.random.default_rng(0).integers(len(Y), size=(2, 4000))
    X = pd.DataFrame({"text": X.text.to_numpy()[one] + " " + X.text.to_numpy()[other]})
    Y = pd.DataFrame(Y.to_numpy()[one] | Y.to_numpy()[other], columns=Y.columns)
    truth, sitting = lists(Y), Sitting(X, task="tags", encoder="auto", n_jobs=1)
    learner, n_told = sitting.start(), 0
    for size in (*SIZES, 1000):
        for row in range(n_told, size, BATCH):  # so tags come late, as they do for a person
            sitting.tell(range(row, end := min(row + BATCH, size)), truth[row:end])
        seconds = []
        for row in range(size, n_told := size + 5):
            marks = [time.process_time()]
            sitting.tell([row], [truth[row]])
            learner.glance(sitting.task, sitting.evidence)
            marks.append(time.process_time())
            sitting.status()
            seconds.append(np.diff([*marks, time.process_time()]))
        yield [size, *np.median(seconds, axis=0).round(2)]


def link(root: Path, sets: list[str]) -> None:
    weights = {}
    for name in sets:
        X, Y = load(root, name)
        rows, pool = draw(len(Y), SIZES[-1], 0), default_pool(X, "auto")
        own = tag_reference(
            pool, TagLabels(rows, Y.to_numpy("f4")[rows], find_tags(Y)), quick=True
        ).link
        weights[name] = {score: by_tag.mean() for score, by_tag in own.weights.items()}
    print(pd.DataFrame(weights).round(2))


def main() -> None:
    parser = parser_for(__doc__, SETS, 3)
    parts = ["random", "words", "names", "asked", "speed", "link"]
    parser.add_argument("--part", nargs="+", choices=parts, default=parts[:-1])
    options = parser.parse_args()
    root, sets, seeds = options.data, options.sets, options.seeds
    for part in options.part:
        if part in ("random", "words"):
            rows = at_random(root, sets, seeds, "auto" if part == "random" else None)
            print_table(["set", "labels", "logistic", "Ulmus"], rows)
        elif part == "names":
            print_table(["set", "no label", "10 labels"], from_names(root, sets))
        elif part == "asked":
            header = ["set", "answers", "random", "asked", "accuracy held", "tags' ranges held"]
            print_table(header, asked(root, sets, seeds))
        elif part == "speed":
            print_table(["answers", "guesses, s", "whole fit and status, s"], speed(root))
        else:
            link(root, sets)


if __name__ == "__main__":
    main()
