"""The study's problems: a sample of rows, and several draws of which ones keep their label."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SETS = ("usps", "isolet", "landsat", "coil20")
ROWS = {"pairs": 400, "all": 1000}
COUNTS = {"pairs": (2, 6, 20, 50, 100), "all": ("1 a class", 50, 100)}
DRAWS = {"pairs": 2, "all": 3}
PAIRS = 4


@dataclass(frozen=True)
class Problem:
    name: str
    task: str
    X: np.ndarray
    y: np.ndarray
    draws: list[tuple[int | str, np.ndarray]]  # the number of labels, and their rows

    def error(self, predicted: np.ndarray, labeled: np.ndarray) -> float:
        """Return the percentage of the unlabeled rows that are wrong."""
        return 100 * float(np.delete(predicted != self.y, labeled).mean())

    def blanked(self, labeled: np.ndarray) -> np.ndarray:
        y = np.full(len(self.y), np.nan)
        y[labeled] = self.y[labeled]
        return y


def problems(folder: Path) -> Iterator[Problem]:
    for seed, name in enumerate(SETS):
        data, rng = np.load(folder / f"{name}.npz"), np.random.default_rng(seed)
        X, y = data["X"].astype(np.float64), data["y"]
        yield _sample(name, "all", X, y, rng)
        for pair in _closest_pairs(X, y):
            rows = np.isin(y, pair)
            yield _sample(name, "pairs", X[rows], (y[rows] == pair[1]).astype(int), rng)


def stored_problem(folder: Path, name: str, count: int) -> Problem:
    """Return a whole set with the draws that were published with it."""
    data = np.load(folder / f"{name}.npz")
    draws = [(count, rows) for rows in data[f"labelled_{count}"]]
    return Problem(name, "stored", data["X"].astype(np.float64), data["y"], draws)


def _closest_pairs(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the pairs of classes whose means are closest. Most others are trivial."""
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
    pairs = np.transpose(np.triu_indices(len(means), 1))
    return pairs[
        np.argsort(np.linalg.norm(means[pairs[:, 0]] - means[pairs[:, 1]], axis=1))[:PAIRS]
    ]


def _sample(
    name: str, task: str, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> Problem:
    rows = rng.permutation(len(y))[: ROWS[task]]
    X, y = X[rows], y[rows]
    draws = [(count, _draw(y, count, rng)) for count in COUNTS[task] for _ in range(DRAWS[task])]
    return Problem(name, task, X, y, draws)


def _draw(y: np.ndarray, count: int | str, rng: np.random.Generator) -> np.ndarray:
    """Take one row of each class, and the rest at random."""
    order = rng.permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1]
    n_more = 0 if isinstance(count, str) else count - len(firsts)
    return np.concatenate([order[firsts], np.delete(order, firsts)[:n_more]])
