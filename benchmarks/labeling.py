"""A person at the Labeler, played from the true labels.

    python benchmarks/labeling.py DATA_DIR [--seeds N] [--sets SET ...] [--results FOLDER]
    python benchmarks/labeling.py DATA_DIR --timing

Each run starts with no label and no class, and answers 200 questions in batches of 10. After 50,
100 and 200 it notes the true error on the blank rows, and what ``status()`` said. It then gives 200
further checks, and calls ``finish``. Texts (the first 4,000) and pictures use ``encoder="auto"``.

"Logistic" is logistic regression on the same features with 400 random labels: the mean of two
draws, at the best of four penalties in hindsight.

One run is one trial of the promise. Further trials replay it: the run's picks and its model stay,
and the checks are drawn anew. That is the harder case, as no later model withdraws a row. "Peeking"
counts a replay as broken if any promise was, halfway or at the end, at any of five errors.

``--timing`` times a sitting at 13,000 rows, 77 classes and 400 labels, and one of a million rows.
"""

import argparse
import json
import logging
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from common import data_folder, print_table, timed
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from ulmus import Labeler
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.lines import Entry
from ulmus._labeling.goals.checks import next_checks
from ulmus._labeling.goals.fill import _rank
from ulmus._labeling.goals.filling import Filling

TEXTS = "banking77 hwu64 ag_news stackoverflow sst2 trec sms_spam tweet_emotion"
PICTURES = "cifar10 trashnet"
MATRICES = "usps isolet landsat coil20"
STOPS = (50, 100, 200)
BATCH, FURTHER_CHECKS, REPLAYS = 10, 200, 200
ERRORS = (0.1, 0.05)
PEEKED = (0.02, 0.05, 0.1, 0.15, 0.2)


def load(root: Path, name: str, scratch: Path) -> tuple[object, np.ndarray]:
    if name in TEXTS.split():
        table = pd.read_csv(data_folder(root, "text") / f"{name}.csv.gz", keep_default_na=False)
        return table[["text"]][:4000], table["label"].to_numpy(object)[:4000]
    if name in PICTURES.split():
        with zipfile.ZipFile(data_folder(root, "images") / f"{name}.zip") as archive:
            archive.extractall(scratch / name)
        paths = sorted((scratch / name).rglob("*.jpg"))
        y = np.array([path.parent.name for path in paths], object)
        return pd.DataFrame({"picture": list(map(str, paths))}), y
    with np.load(data_folder(root, "semi") / f"{name}.npz") as file:
        return file["X"], file["y"].astype(object)


def logistic_error(Z: np.ndarray, y: np.ndarray) -> float:
    Z, codes = Z - Z.mean(axis=0), np.unique(y, return_inverse=True)[1]
    Z, errors = Z / np.sqrt(np.square(Z).sum(axis=1).mean()), []
    for seed in range(2):
        rows, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [400])
        model = LogisticRegression(max_iter=1000, tol=1e-3, warm_start=True)
        fits = (model.set_params(C=C).fit(Z[rows], codes[rows]) for C in (1, 10, 100, 1000))
        errors.append([1 - own.score(Z[rest], codes[rest]) for own in fits])
    return float(np.mean(errors, axis=0).min())


def answer(labeler: Labeler, y: np.ndarray, count: int, **options: bool) -> list[int]:
    rows = labeler.ask(count, **options)
    labeler.tell(rows, y[rows])
    return rows.tolist()


def note_stop(labeler: Labeler, y: np.ndarray, asked: list[int]) -> dict[str, float]:
    status, right = labeler.status(), np.delete(labeler.predict() == y, asked).mean()
    hits = round(status.accuracy * status.n_checks)
    exact = binomtest(hits, status.n_checks).proportion_ci(0.9)
    return {
        "answers": len(asked),
        "error": 1 - right,
        "excess": status.accuracy - right,
        "holds": status.low <= right <= status.high,
        "width": (status.high - status.low) / (exact.high - exact.low),
        "gain": status.gain,
    }


def replay(labeler: Labeler, y: np.ndarray, seed: int) -> Iterator[dict[str, float]]:
    """Judge the run's frozen model by new checks, as many as the run had."""
    moment, rng = labeler._sitting._follower.outcome.moment, np.random.default_rng(seed)
    evidence = moment.evidence
    frozen = _rank(moment, lessons := evidence.lessons())
    is_wrong = evidence.decode(frozen.codes) != y
    start = Evidence(lessons, lessons, evidence.values, evidence.code_of, cells=evidence.cells)
    for _ in range(REPLAYS):
        sample = SimpleNamespace(order=rng.permutation(len(y)), n_lost=0, n_left=0)
        own, peeked = start, False
        checks = next_checks(sample.order, own, len(evidence.checks), set())
        for step, some in enumerate(np.array_split(checks, 2), 1):
            lines = [(action, row) for row in some.tolist() for action in ("check", "answer")]
            own = own.after([Entry(0, step, *o, y[o[1]], {}, None, "", None) for o in lines], step)
            filling = Filling(sample, own, lambda codes: frozen)
            filled = {error: filling.rows(error) for error in PEEKED}
            broken = {e: is_wrong[rows].sum() > e * len(rows) for e, rows in filled.items()}
            peeked |= any(broken.values())
        n_blank = np.count_nonzero(own.codes < 0)
        shares = {f"filled {e}": len(filled[e]) / n_blank for e in ERRORS}
        yield {**shares, **{f"broken {e}": broken[e] for e in ERRORS}, "peeking": peeked}


def run(X: object, y: np.ndarray, seed: int) -> tuple[Labeler, list[dict], dict]:
    labeler = Labeler(X, encoder="auto" if isinstance(X, pd.DataFrame) else None, random_state=seed)
    asked, stops = [], []
    while len(asked) < STOPS[-1]:
        asked += answer(labeler, y, BATCH)
        if len(asked) in STOPS:
            stops.append(note_stop(labeler, y, asked))
    asked += answer(labeler, y, FURTHER_CHECKS, checks=True)
    stops.append(note_stop(labeler, y, asked))
    promises = {}
    for error in ERRORS:
        labels, truth = np.delete(labeler.finish(max_error=error), asked), np.delete(y, asked)
        is_filled = pd.notna(labels)
        promises[f"filled {error}"] = is_filled.mean()
        promises[f"broken {error}"] = (labels != truth)[is_filled].sum() > error * is_filled.sum()
    return labeler, stops, promises


def play(root: Path, name: str, seed: int) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        X, y = load(root, name, Path(scratch))
        labeler, stops, promises = run(X, y, seed)
        if seed:
            return {"stops": stops, "runs": [promises], "replays": []}
        replays = list(replay(labeler, y, seed))
    bar = logistic_error(X if isinstance(X, np.ndarray) else labeler._sitting.start().pool.Z, y)
    return {"stops": stops, "runs": [promises], "replays": replays, "logistic": bar}


def recalled(root: Path, name: str, seed: int, folder: Path | None) -> dict:
    if folder is None:
        return play(root, name, seed)
    if not (path := folder / f"{name}-{seed}.json").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(play(root, name, seed), default=lambda value: value.item()))
    return json.loads(path.read_text())


def measure(root: Path, names: list[str], n_seeds: int, folder: Path | None) -> None:
    everything: dict[str, list[pd.DataFrame]] = {"stops": [], "runs": [], "replays": []}
    needs = []

    def rows() -> Iterator[list[object]]:
        for name in names:
            played = [recalled(root, name, seed, folder) for seed in range(n_seeds)]
            for kind, frames in everything.items():
                frames.append(
                    pd.DataFrame([r for own in played for r in own[kind]]).assign(set=name)
                )
            stops, runs, replays = (frames[-1] for frames in everything.values())
            errors, bar = stops.groupby("answers").error.mean(), played[0]["logistic"]
            needs.append(next((n for n in STOPS if errors[n] <= bar), np.inf))
            yield [
                name,
                f"{100 * bar:.1f}",
                *(f"{100 * errors[n]:.1f}" for n in STOPS),
                needs[-1] if np.isfinite(needs[-1]) else f"over {STOPS[-1]}",
                f"{stops.holds.sum()} of {len(stops)}",
                *(
                    f"{100 * own[f'filled {e}'].mean():.0f}"
                    for e in ERRORS
                    for own in (runs, replays)
                ),
                " / ".join(str(replays[k].sum()) for k in ("broken 0.1", "broken 0.05", "peeking")),
            ]

    filled = [f"filled at {e:.0%}{how}" for e in ERRORS for how in ("", ", replays")]
    header = ["set", "logistic", *map(str, STOPS), "reached by", "interval holds", *filled]
    print_table([*header, f"broken of {REPLAYS}: 10% / 5% / peeking"], rows())
    stops, runs, replays = (pd.concat(frames) for frames in everything.values())
    print(f"\nThe median set reaches logistic regression by {np.median(needs):g} answers.")
    for label, own in (
        ("up to 200 answers", stops.answers <= 200),
        ("after the checks", stops.answers > 200),
    ):
        print(
            f"The interval, {label}: holds in {stops.holds[own].mean():.1%} of {own.sum()}, and is "
            f"at most {stops.width[own].max():.2f} times as wide as the exact binomial one. "
            f"The estimate is {100 * stops.excess[own].mean():+.1f} points off on average."
        )
    at = stops.groupby(["answers", "set"])[["error", "gain"]].mean()
    for n in STOPS[:-1]:
        said, got = at.gain[n], at.error[n] - at.error[2 * n]
        print(
            f"From {n} to {2 * n} answers the gain was put at {100 * said.mean():.1f} points, "
            f"and was {100 * got.mean():.1f} (correlation by set {said.corr(got):.2f})."
        )
    for error in ERRORS:
        medians = [own.groupby("set")[f"filled {error}"].mean().median() for own in (runs, replays)]
        print(
            f"At {error:.0%} the median set has {medians[0]:.0%} filled ({medians[1]:.0%} in "
            f"replays). Broken in {runs[f'broken {error}'].sum()} of {len(runs)} runs, and "
            f"{replays[f'broken {error}'].sum()} of {len(replays)} replays."
        )


def start_sitting(X: object, **options: object) -> Sitting:
    sitting = Sitting(X, background=True, **options)
    sitting.start()
    return sitting


def time_sitting(name: str, X: object, y: np.ndarray, **options: str) -> list[str]:
    """Time single answers, as the page gives them, on top of 400 labels."""
    with tempfile.TemporaryDirectory() as folder:
        sitting, opening = timed(start_sitting, X, store=Path(folder) / "answers", **options)
        with closing(sitting):
            rows = np.random.default_rng(0).permutation(len(y))[:400]
            sitting.tell(rows, y[rows])
            sitting.wait()
            to_next, to_model = [], []
            for _ in range(20):
                row, start = sitting.questions(3)[0].row, time.perf_counter()
                sitting.tell([row], [y[row]])
                sitting.hints().guess(sitting.questions(3)[0].row)
                to_next.append(1000 * (time.perf_counter() - start))
                while sitting._follower.glance[0] != sitting.evidence.revision:
                    time.sleep(0.02)
                to_model.append(time.perf_counter() - start)
                sitting.wait()
            finishing = timed(sitting.result)[1]
    spans = [
        f"{np.median(to_next):.0f} / {max(to_next):.0f}",
        f"{np.median(to_model):.2f} / {max(to_model):.2f}",
    ]
    return [name, f"{opening:.1f}", *spans, f"{finishing:.1f}"]


def time_sittings(root: Path) -> Iterator[list[str]]:
    table = pd.read_csv(data_folder(root, "text") / "banking77.csv.gz")
    name = f"banking77, {len(table):,} texts"
    yield time_sitting(name, table[["text"]], table["label"].to_numpy(object), encoder="auto")
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=1_000_000)
    X = (rng.normal(size=(10, 20))[y] + rng.normal(size=(len(y), 20))).astype(np.float32)
    yield time_sitting("1,000,000 × 20, 10 classes", X, y)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--sets", nargs="+", default=f"{TEXTS} {PICTURES} {MATRICES}".split())
    parser.add_argument("--results", type=Path, help="a folder that keeps each run, to resume from")
    parser.add_argument("--timing", action="store_true")
    options = parser.parse_args()
    logging.getLogger("ulmus").setLevel(logging.ERROR)
    if options.timing:
        spans = ["answer to next row, ms (median / most)", "answer to model, s (median / most)"]
        print_table(["table", "open, s", *spans, "fill all, s"], time_sittings(options.data))
    else:
        print("Errors after so many answers, and shares of the blank rows filled, in percent.\n")
        measure(options.data, options.sets, options.seeds, options.results)


if __name__ == "__main__":
    main()
