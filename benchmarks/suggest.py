"""Error when ``suggest`` picks the rows to label, beside random picks.

    python benchmarks/suggest.py DATA_DIR [--suite SUITE] [--labels N] [--trials T] [--sets SET ...]

Each trial starts with no label, and labels N rows for each class (default 3) in three equal rounds.
``SemiSupervisedELMClassifier`` is then fitted at its defaults, and its error is taken on the
unlabeled rows. "Random" labels as many rows at random, and may miss a class. "Per class" draws N
of each class, which takes knowing every label beforehand. Trial t seeds all draws with t.

Picked rows are not a random sample, so the table also shows, for suggested and for random picks,
what the model makes of them: its estimated minus its true accuracy, in points; how often its 90%
interval holds the true one; and how far its class sizes are from the true ones, as the percentage
of the rows that would have to change class.

Suites: "main" is the five sets that the method was developed on, and "other" is further sets.
"numbers" labels 10 N rows of regression sets, with errors as 100 × RMSE / the targets' deviation.
Sets outside "main" are cut to 4,000 rows.
"""

import argparse
from pathlib import Path

import numpy as np
from common import data_folder, print_table

from ulmus import SemiSupervisedELMClassifier, SemiSupervisedELMRegressor, suggest

SUITES = {
    "main": ("semi", "usps isolet landsat coil20 pendigits"),
    "other": ("supervised", "letter segment vehicle shuttle dna spambase ionosphere pima"),
    "numbers": ("supervised", "abalone autompg cal_housing cpu_act elevators kin8nm pol stock"),
}
ROUNDS = 3
GROUPS_FOR_NUMBERS = 10


def load(root: Path, suite: str, name: str) -> tuple[np.ndarray, np.ndarray]:
    with np.load(data_folder(root, SUITES[suite][0]) / f"{name}.npz") as file:
        X, y = file["X"], file["y"]
    if suite != "main":
        rows = np.random.default_rng(0).permutation(len(y))[:4000]
        X, y = X[rows], y[rows]
    return X, y if suite == "numbers" else np.unique(y, return_inverse=True)[1]


def shown(y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.where(np.isin(np.arange(len(y)), rows), y, np.nan)


def suggested(X: np.ndarray, y: np.ndarray, count: int, task: str, seed: int) -> np.ndarray:
    rows = np.arange(0)
    for part in np.array_split(np.arange(count), ROUNDS):
        picks = suggest(X, shown(y, rows), len(part), task=task, random_state=seed)
        rows = np.append(rows, picks)
    return rows


def judge_classes(X: np.ndarray, y: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """Return the error, the estimate's excess, whether its interval holds, and the size error."""
    truth = np.delete(y, rows)
    if len(set(y[rows])) == 1:  # nothing to fit: every row gets the one class, and no estimate
        error = np.mean(truth != y[rows[0]])
        return 100 * np.array([error, np.nan, np.nan, error])
    model = SemiSupervisedELMClassifier(random_state=seed).fit(X, shown(y, rows))
    predicted = np.delete(model.transduction_, rows).astype(int)
    right, claim = np.mean(predicted == truth), model.summary().to_dict()["score"]
    sizes = [np.bincount(codes, minlength=y.max() + 1) / len(codes) for codes in (predicted, truth)]
    holds = claim["low"] <= right <= claim["high"]
    misplaced = np.abs(sizes[0] - sizes[1]).sum() / 2
    return 100 * np.array([1 - right, claim["estimate"] - right, holds, misplaced])


def class_trial(X: np.ndarray, y: np.ndarray, each: int, seed: int) -> list[float]:
    rng, count = np.random.default_rng(seed), each * (y.max() + 1)
    by_class = [rng.permutation(np.flatnonzero(y == code))[:each] for code in np.unique(y)]
    ours, random, per_class = (
        judge_classes(X, y, rows, seed)
        for rows in (
            suggested(X, y, count, "classification", seed),
            rng.permutation(len(y))[:count],
            np.concatenate(by_class),
        )
    )
    return [count, ours[0], random[0], per_class[0], *np.column_stack([ours, random])[1:].ravel()]


def judge_numbers(X: np.ndarray, y: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """Return the error, and the share of the rows that the 90% interval holds."""
    model = SemiSupervisedELMRegressor(random_state=seed).fit(X, shown(y, rows))
    truth, (low, high) = np.delete(y, rows), model.predict_interval(np.delete(X, rows, axis=0))
    error = np.sqrt(np.mean((np.delete(model.transduction_, rows) - truth) ** 2)) / y.std()
    return 100 * np.array([error, np.mean((low <= truth) & (truth <= high))])


def number_trial(X: np.ndarray, y: np.ndarray, each: int, seed: int) -> list[float]:
    count = each * GROUPS_FOR_NUMBERS
    ours = judge_numbers(X, y, suggested(X, y, count, "regression", seed), seed)
    random = judge_numbers(X, y, np.random.default_rng(seed).permutation(len(y))[:count], seed)
    return [count, *np.column_stack([ours, random]).ravel()]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--suite", choices=SUITES, default="main")
    parser.add_argument("--labels", type=int, default=3)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--sets", nargs="+")
    options = parser.parse_args()

    if options.suite == "numbers":
        trial, errors, checks = number_trial, ["suggested", "random"], ["interval holds"]
    else:
        trial, errors = class_trial, ["suggested", "random", "per class"]
        checks = ["estimate − truth", "interval holds", "size error"]

    def cells(means: np.ndarray) -> list[str]:
        pairs = means[len(errors) :].reshape(-1, 2)
        return [f"{x:.1f}" for x in means[: len(errors)]] + [f"{a:.0f} / {b:.0f}" for a, b in pairs]

    def rows():
        table = []
        for name in options.sets or SUITES[options.suite][1].split():
            X, y = load(options.data, options.suite, name)
            trials = [trial(X, y, options.labels, seed) for seed in range(options.trials)]
            count, *means = np.nanmean(trials, axis=0)
            table.append(means)
            yield [name, int(count), *cells(np.array(means))]
        yield ["**mean**", "", *cells(np.mean(table, axis=0))]

    print("Errors in percent. Pairs are suggested / random.\n")
    print_table(["set", "labels", *errors, *checks], rows())


if __name__ == "__main__":
    main()
