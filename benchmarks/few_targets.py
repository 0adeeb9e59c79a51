"""Regression from a few known targets: do the rows without one help, or at least do no harm?

    python benchmarks/few_targets.py DATA_DIR

Method. Each regression set of ``supervised`` is cut to 1,500 random rows, of which 50 keep their
target. The error is 100 × RMSE / the targets' deviation on the other rows, averaged over the
trials. "labels alone" is the same estimator fitted to the 50 rows only, and "no structure" has
``structure="none"``. The other three also see only the 50 rows. "covered" is the share of the
other rows inside the 90% interval.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import data_folder, print_table
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ulmus import ELMRegressor, SemiSupervisedELMRegressor

ROWS = 1500
HEADER = (
    *("set", "semi-supervised", "no structure", "labels alone", "ELMRegressor", "ridge", "forest"),
    "covered %",
)


def trial(X: np.ndarray, y: np.ndarray, count: int, seed: int) -> list[float]:
    rows = np.random.default_rng(seed).permutation(len(y))[:ROWS]
    X, y = X[rows], y[rows].astype(np.float64)
    blanked = np.where(np.arange(len(y)) < count, y, np.nan)
    ours = SemiSupervisedELMRegressor().fit(X, blanked)
    supervised = [
        SemiSupervisedELMRegressor(),
        ELMRegressor(),
        make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
        RandomForestRegressor(random_state=0),
    ]
    models = [ours, SemiSupervisedELMRegressor(structure="none").fit(X, blanked)]
    models += [model.fit(X[:count], y[:count]) for model in supervised]
    rest, truth = X[count:], y[count:]
    errors = [np.sqrt(np.mean((model.predict(rest) - truth) ** 2)) / y.std() for model in models]
    low, high = ours.predict_interval(rest)
    return [*(100 * np.array(errors)), 100 * np.mean((low <= truth) & (truth <= high))]


def table(folder: Path, count: int, trials: int) -> Iterator[list[str]]:
    results = []
    for path in sorted(folder.glob("*.npz")):
        data = np.load(path)
        if data["y"].dtype.kind == "f":
            runs = [trial(data["X"], data["y"], count, seed) for seed in range(trials)]
            results.append(np.mean(runs, axis=0))
            yield [path.stem, *(f"{value:.1f}" for value in results[-1])]
    yield ["**mean**", *(f"**{value:.1f}**" for value in np.mean(results, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--targets", type=int, default=50)
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    print(__doc__[__doc__.index("Method") :])
    print_table(
        HEADER, table(data_folder(options.data, "supervised"), options.targets, options.trials)
    )


if __name__ == "__main__":
    main()
