"""Finding nearly all rows of one class, beside ASReview.

    python benchmarks/finding.py DATA --asreview ENV/bin/python [--encoder auto] [--only TABLE]

ENV is an environment of its own with `pip install asreview`. Each of five starts gives both tools
the same random row of each class, and both refit after each hundredth of the table, or 20 rows.
"Found" is the share of the rows that had been read when 95% of the relevant ones were. "Stops" is
where Ulmus promises that, and where Callaghan and Müller-Hansen's hypergeometric test, at 90%,
stops on ASReview's order. The tables are:

- reviews: the systematic reviews. The ranker's and the pace's constants were chosen on them.
- others: spam, a disease in a table, and one intent of 77.
- starts: from a description, and from nothing.
- hard: how often the promise is broken on reviews that were made to break it.
- speed: the CPU time behind the page's waits on 50,000 records, made of the reviews' sentences.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import data_folder, print_table
from scipy import stats

from ulmus import Labeler
from ulmus._apps.options import Columns, Reading
from ulmus._apps.page import open_page
from ulmus._fits.finding.ranker import Ranker

N_STARTS, N_HARD_RUNS, RECALL = 5, 100, 0.95
# Written from the reviews' subjects alone.
REVIEWS = {
    "ADHD": "Controlled trials of drugs for attention deficit hyperactivity disorder",
    "Antihistamines": "Trials of newer antihistamines for allergic rhinitis or urticaria",
    "AtypicalAntipsychotics": "Trials that compare atypical antipsychotics in schizophrenia",
    "NSAIDS": "Randomized trials that compare NSAIDs or coxibs in arthritis",
    "Kitchenham": "Systematic literature reviews in software engineering",
    "CalciumChannelBlockers": "Trials of calcium channel blockers for hypertension or angina",
    "OralHypoglycemics": "Trials that compare sulfonylureas or meglitinides in type 2 diabetes",
    "Triptans": "Randomized trials that compare triptans for migraine",
}
OTHERS = {"text/sms_spam": "spam", "tables/sick": "sick", "text/banking77": "card_arrival"}


def load(root: Path, name: str, label: str = "include") -> tuple[pd.DataFrame, np.ndarray]:
    folder, _, stem = name.rpartition("/")
    X = pd.read_csv(data_folder(root, folder or "find") / f"{stem}.csv.gz")
    return X, (X.pop("label") == label).to_numpy(bool)


def batch_of(is_wanted: np.ndarray) -> int:
    return int(np.clip(len(is_wanted) // 100, 1, 20))


def start_of(is_wanted: np.ndarray, seed: int) -> list[int]:
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(rows))) for rows in (is_wanted, ~is_wanted)]


@contextmanager
def one_table() -> Iterator[None]:
    """Inside, the first sitting's features serve the later ones, which saves most of the time."""
    kept = []

    def ranker(*arguments, **options):
        kept.extend([] if kept else [Ranker(*arguments, **options)])
        return kept[0]

    with patch("ulmus._labeling.learner.Ranker", ranker):
        yield


def screen(X, is_wanted, start, seed, *, batch=None, **options) -> tuple[float, float, bool]:
    """Return the shares read to find 95% and to stop, and whether the promise was false."""
    truth, read = np.where(is_wanted, "include", "exclude"), list(start)
    y = np.where(np.isin(np.arange(len(X)), start), truth, None)
    labeler, stop = Labeler(X, y, find="include", random_state=seed, **options), None
    while stop is None or is_wanted[read].sum() < RECALL * is_wanted.sum():
        rows = labeler.ask(batch or batch_of(is_wanted))
        labeler.tell(rows, truth[rows])
        read += rows.tolist()
        if stop is None and labeler.status().next == "finish":
            stop = len(read)
    found = found_at(is_wanted, read)
    return found, stop / len(X), stop / len(X) < found


def found_at(is_wanted: np.ndarray, order: list[int]) -> float:
    needed = math.ceil(RECALL * is_wanted.sum() - 1e-9)
    return (np.flatnonzero(is_wanted[order])[needed - 1] + 1) / len(is_wanted)


def hypergeometric_stop(is_wanted: np.ndarray, order: list[int]) -> float:
    """Each tail of the order is taken for a random sample, and the lowest p-value counts."""
    n_rows, batch = len(is_wanted), batch_of(is_wanted)
    found = np.cumsum(np.r_[0, is_wanted[order], np.zeros(n_rows - len(order), int)])
    after_finds = np.r_[0, np.flatnonzero(np.diff(found)) + 1]  # no other tail can be the best
    for n_read in range(2 + batch, n_rows, batch):
        tails, too_many = after_finds[after_finds < n_read], int(found[n_read] / RECALL + 1e-9) + 1
        seen, there = found[n_read] - found[tails], too_many - found[tails]
        if stats.hypergeom.cdf(seen, n_rows - tails, there, n_read - tails).min() < 0.1:
            return n_read / n_rows
    return 1.0


def peer(X: pd.DataFrame, is_wanted: np.ndarray, python: str | None) -> list[float]:
    """Return ASReview's mean shares to find 95% and to stop, and its number of early stops."""
    if python is None or X.shape[1] > 2:  # it reads only texts
        return [math.nan] * 3
    texts = X.fillna("")
    table = {
        "titles": texts.iloc[:, 0].tolist(),
        "abstracts": texts["abstract"].tolist() if "abstract" in texts else [""] * len(X),
        "labels": is_wanted.astype(int).tolist(),
        "batch": batch_of(is_wanted),
    }
    runs = json.dumps([table | {"start": start_of(is_wanted, seed)} for seed in range(N_STARTS)])
    script = Path(__file__).with_name("finding_asreview.py")
    printed = subprocess.check_output([python, "-I", script], input=runs, text=True)
    orders = json.loads(printed.splitlines()[-1])
    found = np.array([found_at(is_wanted, order) for order in orders])
    stops = np.array([hypergeometric_stop(is_wanted, order) for order in orders])
    return [found.mean(), stops.mean(), (stops < found).sum()]


def compare(sets: dict[str, str], options: argparse.Namespace) -> None:
    figures = {}

    def line(name: str, sizes: list, own: np.ndarray) -> list:
        shares = [f"{100 * share:.1f}" for share in own[[0, 3, 1, 4]]]
        return [name, *sizes, *shares, *(f"{count:.0f}" for count in own[[2, 5]])]

    def lines() -> Iterator[list]:
        for name, label in sets.items():
            X, is_wanted = load(options.data, name, label)
            with one_table():
                runs = np.array([
                    screen(X, is_wanted, start_of(is_wanted, seed), seed, encoder=options.encoder)
                    for seed in range(N_STARTS)
                ])  # fmt: skip
            ours = *runs[:, :2].mean(axis=0), runs[:, 2].sum()
            figures[name] = np.array([*ours, *peer(X, is_wanted, options.asreview)])
            yield line(name, [len(X), is_wanted.sum()], figures[name])
        if sets is not OTHERS:
            own = np.mean(list(figures.values()), axis=0)
            own[[2, 5]] *= len(sets)
            yield line("mean", ["", ""], own)

    header = "found: Ulmus", "ASReview", "stops: Ulmus", "the test", "early: Ulmus", "the test"
    print_table(["set", "rows", "relevant", *header], lines())


def starts(options: argparse.Namespace) -> None:
    runs = {"a description": [], "nothing": []}
    for name, description in REVIEWS.items():
        X, is_wanted = load(options.data, name)
        with one_table():
            for own, classes in zip(runs.values(), ({"include": description}, None), strict=True):
                own += [
                    screen(X, is_wanted, [], seed, classes=classes, encoder=options.encoder)
                    for seed in range(N_STARTS)
                ]
    lines = ([name, *(100 * np.mean(own, axis=0)).round(1)] for name, own in runs.items())
    print_table(["from", "found", "stops", "% early"], lines)


def hard(options: argparse.Namespace) -> None:
    X, is_wanted = load(options.data, "NSAIDS")
    aliens, rng = load(options.data, "Kitchenham")[0], np.random.default_rng(0)
    # Three are just enough to break the promise.
    tables = {
        f"{n} relevant records from another field": (
            pd.concat([X, aliens[:n]], ignore_index=True),
            np.append(is_wanted, [True] * n),
        )
        for n in (3, 8)
    }
    tables["3% of the labels flipped"] = X, is_wanted ^ (rng.random(len(X)) < 0.03)
    tables["all labels shuffled"] = X, rng.permutation(is_wanted)

    def lines() -> Iterator[list]:
        for name, (table, labels) in tables.items():
            with one_table():
                runs = [
                    screen(table, labels, start_of(labels[: len(X)], seed), seed, batch=8)
                    for seed in range(N_HARD_RUNS)
                ]
            yield [name, *(100 * np.mean(runs, axis=0))[1:].round(1)]

    print_table(["NSAIDS, with", "stops", "% early"], lines())


def speed(options: argparse.Namespace) -> None:
    parts = [load(options.data, name) for name in REVIEWS]
    X, is_wanted = pd.concat([X for X, _ in parts]), np.concatenate([own for _, own in parts])
    rng, sentences = np.random.default_rng(0), X.abstract.fillna("").str.split(". ", regex=False)
    rows = rng.integers(len(X), size=50_000)
    abstracts = [
        ". ".join([*rng.permutation(sentences.iloc[r]), f"n{k}"]) for k, r in enumerate(rows)
    ]
    truth = np.where(is_wanted[rows], "include", "exclude")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "records.csv"))
        pd.DataFrame({"title": X.title.to_numpy()[rows], "abstract": abstracts}).to_csv(
            path, index=False
        )
        columns = Columns(encoder=options.encoder or "none")
        with open_page(path, "decision", Reading(), columns, find="include") as page:
            sitting, start = page.labeling.sitting, time.process_time()
            page.prepare()
            start = time.process_time() - start

            def waits(n_read: int) -> list:
                rest = np.flatnonzero(sitting.evidence.codes < 0)[:n_read]
                sitting.tell(rest, truth[rest])
                sitting.wait()
                times, state = [], page.desk.poll()
                for _ in range(30):
                    row = state["question"]["row"]["position"]
                    answer = {"action": "answer", "row": row, "label": str(truth[row])}
                    began = time.thread_time(), time.process_time()
                    state = page.desk.act(answer | {"revision": state["revision"]})
                    shown = time.thread_time()
                    sitting.wait()
                    times.append([shown - began[0], time.process_time() - began[1]])
                quantiles = np.quantile(times, [0.5, 1], axis=0).T.ravel()
                return [len(sitting.evidence.rows), *(f"{1000 * own:.0f}" for own in quantiles)]

            header = ["read", "next row, ms: median", "worst", "ranked, ms: median", "worst"]
            print_table(header, map(waits, (20, 2_000, 20_000)))
    print(f"\nThe first row took {start:.0f} s.")


TABLES = {
    "reviews": lambda options: compare(dict.fromkeys(REVIEWS, "include"), options),
    "others": lambda options: compare(OTHERS, options),
    "starts": starts,
    "hard": hard,
    "speed": speed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--asreview", help="a Python that has it")
    parser.add_argument("--encoder")
    parser.add_argument("--only", choices=TABLES)
    arguments = parser.parse_args()
    for table in [arguments.only] if arguments.only else TABLES:
        TABLES[table](arguments)
        print()
