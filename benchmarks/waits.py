"""The waits that an encoder causes, as ratios, and what shortening them costs in error.

    python benchmarks/waits.py DATA [--part PART ...] [--runs 5] [--sets NAME ...] [--draws 3]

texts, pictures   The first question over a whole fit, each in a new process with an empty cache.
long              Labeling 200,000 distinct short texts over encoding them all. The latter is timed
                  on 2,000 of them, and scaled.
finish            The counts of Finish on banking77, over an answer's way into the guesses.
shortcut          The error with a long table's shortcut and without, on rows outside the pool.
draft             The error after 30 and 100 answers, with the first 20 asked by the draft and not.

Timings are medians of the runs. DATA is as for encoders.py.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch
from urllib.request import urlopen

import numpy as np
import pandas as pd
from common import data_folder, print_table, timed
from encoders import TEXTS, draw, read_texts
from few_labels import default_pool

import ulmus
from ulmus._apps.options import Columns, Reading
from ulmus._apps.page import open_page
from ulmus._apps.page.offers import offers
from ulmus._data.columns import as_table
from ulmus._data.encoders import default_model, embed
from ulmus._estimators.access import fitted_of
from ulmus._fits.few_labels.shortcut import fit_shortcut
from ulmus._labeling import draft

N_LONG, N_TIMED = 200_000, 2_000
READ = "import os, sys, pandas, ulmus; X = pandas.read_csv(sys.argv[1]); y = X.pop('label'); "
FIT = READ + "ulmus.SemiSupervisedELMClassifier(encoder='auto').fit(X, y); os._exit(0)"
ASK = READ + "labeler = ulmus.Labeler(X, y, encoder='auto'); labeler.ask(); os._exit(0)"


def with_few_labels(X: pd.DataFrame, y: np.ndarray, count: int, path: Path) -> Path:
    X.assign(label=np.where(np.isin(np.arange(len(y)), draw(y, count, 0)), y, None)).to_csv(
        path, index=False
    )
    return path


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, ULMUS_CACHE=folder):
        yield


@empty_cache()
def python_seconds(code: str, table: Path) -> float:
    return timed(subprocess.run, [sys.executable, "-c", code, table], check=True)[1]


@empty_cache()
def page_seconds(table: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "ulmus", "annotate", table, "-t", "label", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            while not json.load(urlopen(address + "state")).get("question"):
                time.sleep(0.05)
            return time.perf_counter() - start
        finally:
            server.kill()


def first_question(table: Path, opened: Path, runs: int) -> None:
    times = [
        (python_seconds(FIT, table), python_seconds(ASK, table), page_seconds(opened))
        for _ in range(runs)
    ]
    whole, *firsts = np.median(times, axis=0)
    cells = [f"{whole:.1f} s", *(f"{own:.1f} s, {own / whole:.2f}" for own in firsts)]
    print_table(["a whole fit", "Labeler's first question", "the page's"], [cells])


def texts(options: argparse.Namespace, folder: Path) -> None:
    table = with_few_labels(*read_texts(options.data, "banking77", None), 400, folder / "t.csv")
    first_question(table, table, options.runs)


def pictures(options: argparse.Namespace, folder: Path) -> None:
    with zipfile.ZipFile(data_folder(options.data, "images") / "trashnet.zip") as archive:
        archive.extractall(folder / "sorted")
    paths, photos = sorted((folder / "sorted").rglob("*.*")), folder / "photos"
    photos.mkdir()
    X = pd.DataFrame({"file": [own.rename(photos / own.name) for own in paths]})
    y = np.array([own.parent.name for own in paths], object)
    first_question(with_few_labels(X, y, 48, folder / "p.csv"), photos, options.runs)


def spliced(X: pd.DataFrame, y: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Make distinct texts, each of one text's start and the end of another of its class."""
    rng, words, made = np.random.default_rng(0), [text.split() for text in X["text"]], {}
    alike = {label: np.flatnonzero(y == label) for label in set(y)}
    while len(made) < N_LONG:
        row, cuts = rng.integers(len(y)), rng.uniform(0.25, 0.75, 2)
        start, end = words[row], words[rng.choice(alike[y[row]])]
        text = start[: round(cuts[0] * len(start))] + end[int(cuts[1] * len(end)) :]
        made[" ".join(text)] = y[row]
    return pd.DataFrame({"text": list(made)}), np.array(list(made.values()), object)


def long(options: argparse.Namespace, folder: Path) -> None:
    X, y = spliced(*read_texts(options.data, "hwu64", None))
    given = np.where(np.isin(np.arange(N_LONG), draw(y, 320, 0)), y, None)
    model, times = ulmus.SemiSupervisedELMClassifier(encoder="auto"), []
    for _ in range(options.runs):
        with empty_cache():
            embed(encoder := default_model("text"), ["loads the model"])
            some = timed(embed, encoder, X["text"][:: N_LONG // N_TIMED])[1]
        with empty_cache():
            times.append((some * N_LONG / N_TIMED, timed(model.fit, X, given)[1]))
    every, own = np.median(times, axis=0)
    share = 1 - fitted_of(model).network.shortcut.share
    cells = [f"{every:.0f} s", f"{own:.0f} s, {own / every:.2f}", f"{share:.0%}"]
    print_table(["encoding all (scaled)", "labeling", "encoded outside the pool"], [cells])


def finish(options: argparse.Namespace, folder: Path) -> None:
    X, y = read_texts(options.data, "banking77", None)
    table = with_few_labels(X, y, 400, folder / "finish.csv")
    with open_page(str(table), "label", Reading(), Columns()) as page:
        page.prepare()
        sitting = page.labeling.sitting

        def answer(count: int = 1) -> None:
            rows = [question.row for question in sitting.questions(count)]
            sitting.tell(rows, y[rows])

        def learned() -> None:
            while not sitting.hints().is_current:
                time.sleep(0.01)

        def median(before: Callable[[], object], work: Callable[[], object]) -> float:
            times = []
            for _ in range(options.runs):
                sitting.wait()
                answer()
                before()
                times.append(timed(work)[1])
            return float(np.median(times))

        def rows() -> Iterator[list[object]]:
            for count in (40, 120):
                answer(count)
                way = median(lambda: None, learned)
                waits = [
                    median(before, lambda: offers(page.desk.screen, {}))
                    for before in (lambda: None, sitting.wait)
                ]
                cells = (f"{own:.2f} s, {own / way:.1f}" for own in waits)
                yield [len(sitting.evidence.checks), f"{way:.2f} s", *cells]

        print_table(["checks", "an answer's way", "Finish at once", "after a pause"], rows())


def shortcut_figures(options: argparse.Namespace, name: str) -> np.ndarray:
    """The pool is three quarters of the set, and the rest are predicted."""
    X, y = read_texts(options.data, name, None)
    rest, own = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 4])
    pool, table, figures = default_pool(X.iloc[own], "auto"), as_table(X.iloc[rest]), []
    for seed in range(options.draws):
        rows = draw(y[own], TEXTS[name][-1], seed)
        model = ulmus.SemiSupervisedELMClassifier(encoder="auto")
        whole = fitted_of(model._fit_pool(pool, rows, y[own][rows]))
        found = fit_shortcut(whole, pool)
        quick = replace(whole, network=replace(whole.network, shortcut=found))
        both = [fitted.probabilities(table, pool.engine) for fitted in (whole, quick)]
        errors = [np.mean(model.classes_[P.argmax(axis=1)] != y[rest]) for P in both]
        doubts = [1 - P.max(axis=1).mean() for P in both]
        encoded = np.mean(np.isclose(*both, rtol=1e-6, atol=0).all(axis=1))
        figures.append([*errors, *doubts, encoded])
    return 100 * np.mean(figures, axis=0)


def draft_figures(options: argparse.Namespace, name: str) -> np.ndarray:
    X, y = read_texts(options.data, name, 4000)

    def errors(seed: int, long_wait: float) -> Iterator[float]:
        with patch.object(draft, "_LONG_WAIT", long_wait):
            labeler = ulmus.Labeler(X, encoder="auto", random_state=seed)
        for n_answers in range(10, 101, 10):
            labeler.tell(rows := labeler.ask(), y[rows])
            if n_answers in (30, 100):
                yield np.sum(labeler.predict() != y) / (len(y) - n_answers)

    runs = [[[*errors(seed, own)] for own in (np.inf, 0)] for seed in range(options.draws)]
    return 100 * np.mean(runs, axis=0).T.ravel()


def by_set(figures: Callable[..., np.ndarray], *header: str) -> Callable[..., None]:
    def rows(options: argparse.Namespace) -> Iterator[list[str]]:
        every = []
        for name in options.sets:
            every.append(figures(options, name))
            yield [name, *(f"{own:.1f}" for own in every[-1])]
        yield ["**mean**", *(f"**{own:.1f}**" for own in np.mean(every, axis=0))]

    return lambda options, folder: print_table(["set", *header], rows(options))


PARTS = {part.__name__: part for part in (texts, pictures, long, finish)} | {
    "shortcut": by_set(
        shortcut_figures, "error", "with shortcut", "doubt", "with shortcut", "encoded, %"
    ),
    "draft": by_set(draft_figures, "30 answers", "with draft", "100 answers", "with draft"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--sets", nargs="+", choices=TEXTS, default=list(TEXTS))
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()
    for part in options.part:
        print(f"\n{part}")
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](options, Path(folder))


if __name__ == "__main__":
    main()
