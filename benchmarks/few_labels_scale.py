"""Few labels on many rows: time, error and memory.

    python benchmarks/few_labels_scale.py [--peer] [--only NAME ...]

The rows are synthetic. Each class is a curved four-dimensional sheet in 50 columns, with noise.
The time is the whole ``fit``, which labels every row. Memory is the growth of the process's
resident size during the fit. ``--peer`` adds GraphLearning's graph and Poisson learning.
"""

import argparse
import threading
from collections.abc import Callable, Iterator

import numpy as np
import psutil
from common import print_table, timed
from few_labels_peers import graph_learning

from ulmus import SemiSupervisedELMClassifier

# rows, columns, classes, labels
SIZES = {
    "base": (200_000, 50, 10, 100),
    "rows": (2_000_000, 50, 10, 100),
    "labels": (200_000, 50, 10, 5_000),
    "classes": (200_000, 50, 200, 1_000),
    "percent": (700_000, 15, 10, 7_000),
}


def sheets(n_rows: int, n_columns: int, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_classes
    X = np.empty((n_rows, n_columns), np.float32)
    for code in range(n_classes):
        center, directions = rng.normal(0, 0.35, n_columns), rng.standard_normal((4, n_columns))
        phases = rng.uniform(0, 2 * np.pi, n_columns)
        rows = np.sin(rng.uniform(-1, 1, (np.sum(y == code), 4)) @ directions + phases)
        X[y == code] = center + rows - rows.mean(axis=0) + rng.normal(0, 0.5, rows.shape)
    return X, y


def with_peak_memory(work: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    result = work()
    done.set()
    return result, (max(sizes) - sizes[0]) / 1e6


def ulmus(X: np.ndarray, given: np.ndarray) -> np.ndarray:
    return SemiSupervisedELMClassifier().fit(X, given).transduction_


def measure(name: str, methods: dict[str, Callable[..., np.ndarray]]) -> Iterator[list[str]]:
    n_rows, n_columns, n_classes, n_labels = SIZES[name]
    X, y = sheets(n_rows, n_columns, n_classes)
    given = np.where(np.arange(n_rows) < n_labels, y, np.nan)
    for method, label in methods.items():
        (labels, megabytes), seconds = timed(with_peak_memory, lambda f=label: f(X, given))
        error = 100 * np.mean(labels[n_labels:] != y[n_labels:])
        sizes = [f"{n_rows:,} × {n_columns}", str(n_classes), f"{n_labels:,}"]
        yield [method, *sizes, f"{seconds:.1f}", f"{error:.2f}", f"{megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()

    def rows() -> Iterator[list[str]]:
        for name in args.only:
            peers = {"GraphLearning": graph_learning} if args.peer and name == "base" else {}
            yield from measure(name, {"Ulmus": ulmus} | peers)

    print_table(
        ["method", "rows × columns", "classes", "labels", "seconds", "error %", "MB"], rows()
    )


if __name__ == "__main__":
    main()
