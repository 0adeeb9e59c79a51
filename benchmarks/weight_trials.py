"""The data sets that the weights of the few-label method are fitted to, and trials on them.

Each set is cut to 2,000 rows, and gets fresh draws of labels, never the stored trials that
few_labels.py scores. Sets of one origin share a name before the colon, and are left out together.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import data_folder
from few_labels import draw_trials, given_labels
from sklearn.datasets import make_circles, make_moons

from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool
from ulmus._fits.few_labels.outsiders import outsiders_of
from ulmus._fits.reference.blend import Blends
from ulmus._fits.reference.reference import know
from ulmus._fits.reference.tables import consult
from ulmus._fits.reference.weighing import Features

ROWS, SCORED_BY_CANDIDATES = 2000, 250
# For each set, the numbers of labels.
SEMI = dict.fromkeys(("bci", "coil", "digit1", "g241c", "g241d", "text", "usps"), (10, 100))
SEMI = {f"book_{name}": sizes for name, sizes in SEMI.items()} | {
    "coil20": (40, 120),
    "g50c": (10, 50),
    "isolet": (52, 150),
    "landsat": (12, 60),
    "pendigits": (20, 100),
    "table_credit_g": (30, 100),
    "table_dna": (15, 45),
    "table_pima": (30, 100),
    "table_segment": (21, 105),
    "table_spambase": (30, 100),
    "table_vehicle": (20, 60),
    "usps": (20, 100),
}
SUPERVISED = {"ionosphere": (10, 40), "letter": (104,), "shuttle": (70,)}
# Amounts, cut into two classes at this quantile.
CUT = {"cal_housing": 0.5, "elevators": 0.9, "pol": 0.5, "stock": 0.75, "cpu_act": 0.25}
CUT |= {"kin8nm": 0.5, "abalone": 0.85}
TABLES = ("bank", "car", "card_default", "employee", "eucalyptus", "grid", "income", "juice")
TABLES += ("nba", "nursery", "page_blocks", "sick")
PAIRS = (("usps", (0, 6)), ("usps", (7, 9)), ("pendigits", (1, 7)), ("pendigits", (4, 9)))
COIN_TRIALS = 72
COIN_FLIPS = ("table_pima", "table_vehicle", "g50c")


@dataclass(frozen=True)
class Trial:
    """What one fit's candidates and experts say of some unlabeled rows, and the truth there."""

    case: str
    is_spoiled: bool  # whether a tenth of the labels are wrong
    codes: np.ndarray
    wrong: np.ndarray
    truth: np.ndarray
    features: Features
    is_plain: np.ndarray
    scores: np.ndarray  # (candidates, rows, classes), on the first rows only
    blends: Blends
    logits: np.ndarray  # (experts, rows, classes)

    @property
    def origin(self) -> str:
        return self.case.split("/")[0].split(":")[0].removeprefix("book_")


Load = Callable[[], tuple[Any, np.ndarray]]


def data_sets(root: Path, embeddings: Path | None) -> Iterator[tuple[str, Load, tuple[int, ...]]]:
    def stored(folder: str, name: str) -> tuple[Any, np.ndarray]:
        with np.load(data_folder(root, folder) / f"{name}.npz") as file:
            X, y = file["X"], file["y"]
        return X, y > np.quantile(y, CUT[name]) if name in CUT else y

    def table(name: str) -> tuple[Any, np.ndarray]:
        frame = pd.read_csv(data_folder(root, "tables") / f"{name}.csv.gz")
        return frame.iloc[:, :-1], frame["label"].to_numpy()

    def pair(name: str, classes: tuple[int, int]) -> tuple[Any, np.ndarray]:
        X, y = stored("semi", name)
        return X[np.isin(y, classes)], y[np.isin(y, classes)]

    def coin_flips(name: str) -> tuple[Any, np.ndarray]:
        return stored("semi", name)[0][:300], np.arange(300) % 2

    def embedded(path: Path) -> tuple[Any, np.ndarray]:
        return np.load(path)["X"], np.load(path)["y"]

    yield "shapes:moons", partial(make_moons, 800, noise=0.09, random_state=1), (4, 8)
    yield "shapes:rings", partial(make_circles, 800, noise=0.05, factor=0.5, random_state=1), (4, 8)
    for name in TABLES:
        yield name, partial(table, name), (50, 150, 400)
    for name, sizes in SEMI.items():
        yield name, partial(stored, "semi", name), sizes
    for name, sizes in (SUPERVISED | dict.fromkeys(CUT, (15, 80))).items():
        yield name, partial(stored, "supervised", name), sizes
    for name, classes in PAIRS:
        yield f"{name}:{classes[0]}v{classes[1]}", partial(pair, name, classes), (4, 8)
    for name in COIN_FLIPS:
        yield f"{name}:coins", partial(coin_flips, name), (10, 30)
    for path in sorted(embeddings.glob("*.npz")) if embeddings else []:
        yield path.stem, partial(embedded, path), (max(24, 3 * len(np.unique(np.load(path)["y"]))),)


def run_trial(case: str, pool: Pool, y: np.ndarray, labeled: np.ndarray, spoil: bool) -> Trial:
    given = given_labels(y, labeled, spoil)[labeled].astype(int)
    rows = pool.with_labels(labeled, given)
    codes, structure = given[rows.kept], rows.structure("auto", y.max() + 1)
    known, first = know(structure.distinct, rows.labeled, codes, None), structure.distinct.first
    outsiders, _ = outsiders_of(rows, codes, first)
    panel, _, blends = consult(structure, known, outsiders, pool.engine, quick=False)
    experts = [replace(expert, logits_at=None) for expert in blends.experts]
    is_learned = [kernel.family != "plain" for kernel in panel.structure.kernels]
    return Trial(
        case,
        spoil,
        codes,
        codes != y[rows.labeled],
        y[first[known.probe]],
        panel.rivals.features_without(),
        panel.candidates.mixtures @ is_learned == 0,
        panel.on_probe[:, :SCORED_BY_CANDIDATES].astype(np.float16),
        replace(blends, experts=experts),
        np.array([expert.logits_at(known.probe) for expert in blends.experts], np.float32),
    )


def run_set(name: str, load: Load, sizes: tuple[int, ...]) -> list[Trial]:
    X, y = load()
    rows = np.random.default_rng(1).permutation(len(y))[:ROWS]
    X, y = X.iloc[rows] if hasattr(X, "iloc") else X[rows], y[rows]
    y = np.unique(y, return_inverse=True)[1]
    pool, trials = Pool(open_source(X), engine=Engine.create()), []
    if name.endswith("coins"):  # Each trial flips them anew.
        flips = np.random.default_rng(list(name.encode())).integers(2, size=(COIN_TRIALS, len(y)))
        draws = [(own, sizes[number % 2]) for number, own in enumerate(flips)]
        return [run_trial(f"{name}/{n}", pool, y, draw_trials(y, n, 1)[0], False) for y, n in draws]
    for size in sizes:
        count = 12 if size <= 12 else 6 if size <= 60 else 3
        for labeled in draw_trials(y, size, count):
            trials.append(run_trial(f"{name}/{size}", pool, y, labeled, spoil=False))
    if name in SEMI and not name.startswith("book"):
        trials.append(run_trial(f"{name}/{size}", pool, y, labeled, spoil=True))
    return trials


def all_trials(root: Path, embeddings: Path | None, cache: Path) -> list[Trial]:
    """Run the sets that the folder ``cache`` lacks. Empty it after any change to the method."""
    cache.mkdir(parents=True, exist_ok=True)
    trials = []
    for name, load, sizes in data_sets(root, embeddings):
        path = cache / f"{name.replace(':', '-')}.pickle"
        if not path.exists():
            print(name, file=sys.stderr)
            path.write_bytes(pickle.dumps(run_set(name, load, sizes)))
        trials += pickle.loads(path.read_bytes())
    return trials
