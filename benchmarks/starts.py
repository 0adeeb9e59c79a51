"""Starting without labels: from names, from guesses, or from nothing; and rows of new kinds.

    python benchmarks/starts.py DATA [--part PART ...] [--sets NAME ...] [--draws 5] [--bertopic]

DATA holds text/NAME.csv.gz and guesses/NAME.csv.gz. All runs use the default encoder, and the first
4,000 rows. Errors are percentages of the rows without a label.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import data_folder, print_table
from encoders import TEXTS, draw, error, read_texts, vectors_of
from few_labels import default_pool
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

from ulmus import SemiSupervisedELMClassifier
from ulmus._data.columns import as_table
from ulmus._fits.few_labels import Pool, classify, doubt_of_guesses, growth_of_unknown, pick_next
from ulmus._fits.guesses import judge_guesses, match_guesses
from ulmus._fits.themes import find_themes
from ulmus._model.records.kinds import LIKELY

ROWS, LABELS_A_CLASS = 4000, 8
GUESSED = ("emotion", "stance", "discourse", "relations", "trec_rules", "food")
TOPICAL = ("banking77", "hwu64", "ag_news", "stackoverflow")
MANY_CLASSES = ("banking77", "hwu64", "stackoverflow")
OLD_ROWS, NEW_ROWS, MONTHS = 2400, 400, 20
NOTHING = np.arange(0)

Case = tuple[str, Sequence[float]]


def fit(pool: Pool, y: np.ndarray, rows: np.ndarray, classes: Any = None, **given: Any) -> Any:
    model = SemiSupervisedELMClassifier(classes=classes, encoder="auto")
    return model._fit_pool(pool, rows, y[rows], **given)


def of_each(y: np.ndarray, classes: Any, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate(
        [rng.permutation(np.flatnonzero(y == own))[:LABELS_A_CLASS] for own in classes]
    )


def names(name: str, options: argparse.Namespace) -> Iterator[Case]:
    X, y = read_texts(options.data, name, ROWS)
    pool, classes = default_pool(X, "auto"), np.unique(y)
    spelled = [own.replace("_", " ") for own in classes]
    likeness = vectors_of("text", list(X["text"])) @ vectors_of("text", spelled).T
    model = fit(pool, y, NOTHING, classes)
    figures = [
        error(own, y, NOTHING) for own in (classes[likeness.argmax(axis=1)], model.transduction_)
    ]
    by_draw = []
    for rng in map(np.random.default_rng, range(options.draws)):
        half = rng.permutation(classes)[: len(classes) // 2]
        labeled = [of_each(y, own, rng) for own in (half, classes)]
        by_draw.append(
            [error(fit(pool, y, rows, classes).transduction_, y, rows) for rows in labeled]
        )
    confidence = 100 * model.predict_proba(X).max(axis=1).mean()
    yield name, [*figures, confidence, *np.mean(by_draw, axis=0)]


def read_guessed(name: str, options: argparse.Namespace) -> tuple[Pool, np.ndarray, np.ndarray]:
    frame = pd.read_csv(data_folder(options.data, "guesses") / f"{name}.csv.gz")
    pool = default_pool({"text": frame["text"].str.strip()}, "auto")
    return pool, frame["label"].to_numpy(object), frame["guess"].to_numpy(object)


def guesses(name: str, options: argparse.Namespace) -> Iterator[Case]:
    pool, y, guess = read_guessed(name, options)
    random = np.random.default_rng(0).choice(np.unique(y), len(y))
    for count in options.labels:
        draws = [draw(y, count, seed) for seed in range(options.draws)]
        figures = [np.mean([error(guess, y, rows) for rows in draws])]
        for own in (None, guess, random):
            models = [fit(pool, y, rows, guesses=own) for rows in draws]
            figures.append(
                np.mean(
                    [error(m.transduction_, y, rows) for m, rows in zip(models, draws, strict=True)]
                )
            )
        yield f"{name} / {count}", figures


def unchecked(name: str, options: argparse.Namespace) -> Iterator[Case]:
    """With no label; and what random checks and the first picks then show of the guesses."""
    pool, y, guess = read_guessed(name, options)
    found = fit(pool, y, NOTHING, guesses=guess).transduction_
    classes = list(np.unique([*y, *found]))
    truth, codes = (match_guesses(own, classes).codes for own in (y, guess))
    accuracy, rng, holds = np.mean((codes == truth)[codes >= 0]), np.random.default_rng(0), []
    for count in (20, 50, 100) * 200:
        checks = rng.permutation(len(y))[:count]
        said = judge_guesses(codes[checks], truth[checks]).accuracy
        holds.append(said.low <= accuracy <= said.high)
    P = classify(
        pool, NOTHING, NOTHING, len(classes), quick=True, names=classes, guesses=codes[:, None]
    )
    picks = pick_next(pool, NOTHING, 30, doubt=doubt_of_guesses(P.probabilities, codes[:, None]))
    errors = [error(own, y, NOTHING) for own in (guess, found)]
    yield name, [*errors, 100 * np.mean(holds), 100 * np.mean(guess[picks] != y[picks])]


def themes(name: str, options: argparse.Namespace) -> Iterator[Case]:
    X, y = read_texts(options.data, name, ROWS)
    pool, vectors, k = default_pool(X, "auto"), vectors_of("text", list(X["text"])), len(set(y))

    def score(group_of: Any) -> float:
        return 100 * normalized_mutual_info_score(y, group_of)

    def ours(n: int | None) -> list[float]:
        group_of, found = np.zeros(len(y)), find_themes(pool, n)
        for number, theme in enumerate(found):
            group_of[theme.rows] = number
        return [score(group_of), len(found)]

    plain = [KMeans(k, n_init=3, random_state=s).fit_predict(vectors) for s in range(options.draws)]
    figures = [np.mean(list(map(score, plain))), *ours(k), *ours(None)]
    if options.bertopic:
        from bertopic import BERTopic

        model, texts = BERTopic(), list(X["text"])
        model.umap_model.set_params(random_state=0)
        topics = model.fit_transform(texts, vectors)[0]
        placed = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
        figures += [score(topics), score(placed), len(set(placed))]
    yield name, figures


def kinds(name: str, options: argparse.Namespace) -> Iterator[Case]:
    """A fifth of the classes have no label; then they are not in the table until a later one."""
    X, y = read_texts(options.data, name, ROWS)
    pool, classes, by_draw = default_pool(X, "auto"), np.unique(y), []
    for rng in map(np.random.default_rng, range(options.draws)):
        known = rng.permutation(classes)[len(classes) // 5 :]
        is_new, rows = ~np.isin(y, known), of_each(y, known, rng)
        model, blank = fit(pool, y, rows), np.delete(np.arange(len(y)), rows)
        auc = roc_auc_score(is_new[blank], model.predict_unknown(X)[blank])
        confidence = np.median(model.predict_proba(X[is_new]).max(axis=1))
        said = model.summary().to_dict()["score"]["estimate"]
        figures = [auc, confidence, said, np.mean(model.transduction_[blank] == y[blank])]

        old, later = np.split(rng.permutation(np.flatnonzero(~is_new)), [OLD_ROWS])
        earlier = default_pool(X.iloc[old], "auto")
        fitted = fit(earlier, y[old], of_each(y[old], known, rng))._fitted
        for n_new in (NEW_ROWS // 5, 0):
            warned = []
            for _ in range(MONTHS):
                month = [*rng.permutation(np.flatnonzero(is_new))[:n_new], *rng.permutation(later)]
                table = as_table(X.iloc[month[:NEW_ROWS]])
                warned.append(growth_of_unknown(fitted, table, pool.engine) is not None)
            figures.append(np.mean(warned))
        by_draw.append(figures)
    yield name, 100 * np.mean(by_draw, axis=0)


def months(name: str, options: argparse.Namespace) -> Iterator[Case]:
    """The first half of the rows has 300 labels, and the second, whose error counts, has 30."""
    X, y = read_texts(options.data, name, ROWS)
    half, by_draw = len(y) // 2, []
    before, now, both = (default_pool(own, "auto") for own in (X[:half], X[half:], X))
    for seed in range(options.draws):
        old, new = draw(y[:half], 300, seed), np.random.default_rng(seed).permutation(half)[:30]
        model = fit(before, y[:half], old)
        said = model.predict(X[half:])
        guess = np.where(model.predict_unknown(X[half:]) < LIKELY, said, None)
        taught = fit(now, y[half:], new, model.classes_, guesses=guess).transduction_
        joined = fit(both, y, np.append(old, half + new)).transduction_[half:]
        alone = fit(now, y[half:], new).transduction_
        by_draw.append([error(own, y[half:], new) for own in (alone, said, taught, joined)])
    yield name, np.mean(by_draw, axis=0)


PARTS: dict[str, tuple[Callable[..., Iterator[Case]], Sequence[str], str]] = {
    "names": (
        names,
        list(TEXTS),
        "nearest name | Ulmus | its confidence | half of the classes labeled | all labeled",
    ),
    "guesses": (guesses, GUESSED, "guesses alone | labels alone | both | with random guesses"),
    "unchecked": (unchecked, GUESSED, "guesses | Ulmus | interval holds | wrong among 30 picks"),
    "themes": (themes, TOPICAL, "k-means | Ulmus | true number | Ulmus, own number | that number"),
    "kinds": (
        kinds,
        MANY_CLASSES,
        "AUC | median confidence | estimate | accuracy | warns at a fifth | warns at none",
    ),
    "months": (months, TOPICAL, "new labels alone | earlier model | --earlier | tables joined"),
}


def rows_of(part: str, options: argparse.Namespace) -> Iterator[list[str]]:
    run, sets, _ = PARTS[part]
    table = []
    for name in filter((options.sets or sets).__contains__, sets):
        for case, figures in run(name, options):
            table.append(figures)
            yield [case, *(f"{own:.1f}" for own in figures)]
    if table:
        yield ["mean", *(f"{own:.1f}" for own in np.mean(table, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sets", nargs="+", choices=[*TEXTS, *GUESSED])
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--labels", nargs="+", type=int, default=[30, 100], help="beside guesses")
    parser.add_argument("--bertopic", action="store_true", help="also run it, on the same vectors")
    options = parser.parse_args()
    for part in options.part:
        header = ["set", *PARTS[part][2].split(" | ")]
        if part == "themes" and options.bertopic:
            header += ["BERTopic", "outliers placed", "its number"]
        print_table(header, rows_of(part, options))
        print()


if __name__ == "__main__":
    main()
