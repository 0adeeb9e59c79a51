"""Error with few labels, beside scikit-learn and GraphLearning.

    python benchmarks/few_labels.py DATA_DIR [--suite SUITE] [--peers] [--wrong] [--sets NAME ...]

Each case is a data set and a number of labels. The error is that of ``predict`` on the unlabeled
rows, in percent, averaged over the case's trials. Ulmus runs at its defaults, and with
``structure="none"``. Each peer gets the better of raw and standardized columns, in hindsight.

Suites: "stored" is the trials stored with the sets in semi/; "fresh" draws new labels for the same
cases; "hidden" hides the labels of sets in supervised/; "easy" is two clear classes with 4 to 8
labels. ``--wrong`` gives a tenth of the labels another class. ``--held-out`` keeps a fifth of the
unlabeled rows out of the fit. ``--coins`` gives four sets labels that are coin flips, and
``--time`` times a fit and ``suggest`` on USPS.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from common import data_folder, print_table, timed
from few_labels_peers import PEERS, Peers, graph_learning
from scipy.stats import binomtest
from sklearn.datasets import make_circles, make_moons

from ulmus import SemiSupervisedELMClassifier, suggest
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool

HIDDEN = {"ionosphere": (10, 40), "letter": (104,), "shuttle": (70,)}
HIDDEN_NUMBERS = ("cal_housing", "delta_ailerons", "elevators", "pol", "stock")
HELD_OUT = ("usps", "isolet", "landsat", "coil20")


@dataclass(frozen=True)
class DataSet:
    name: str
    X: np.ndarray
    y: np.ndarray
    trials: dict[int, np.ndarray]  # for each number of labels, the labeled rows of each trial

    @cached_property
    def pool(self) -> Pool:
        return default_pool(self.X)


def default_pool(X: object, encoder: str | None = None) -> Pool:
    """Return the pool that ``fit`` builds. It depends on no label, so trials can share it."""
    seed = int(np.random.default_rng(0).integers(2**31))
    return Pool(open_source(X), engine=Engine.create(), seed=seed, encoder=encoder)


def draw_trials(y: np.ndarray, n_labels: int, count: int = 10) -> np.ndarray:
    """Label one row of each class, and the rest at random."""
    rng = np.random.default_rng([2, n_labels])
    trials = []
    for _ in range(count):
        order = rng.permutation(len(y))
        first = np.unique(y[order], return_index=True)[1]
        trials.append(np.concatenate([order[first], np.delete(order, first)])[:n_labels])
    return np.array(trials)


def drawn(name: str, X: np.ndarray, y: np.ndarray, sizes: tuple[int, ...]) -> DataSet:
    rows = np.random.default_rng(0).permutation(len(y))[:4000]
    y = np.unique(y[rows], return_inverse=True)[1]
    return DataSet(name, X[rows], y, {size: draw_trials(y, size) for size in sizes})


def load(root: Path, folder: str, name: str) -> DataSet:
    with np.load(data_folder(root, folder) / f"{name}.npz") as file:
        trials = {int(key.split("_")[1]): file[key] for key in file if key.startswith("labelled_")}
        return DataSet(name, file["X"], file["y"], dict(sorted(trials.items())))


def suite(root: Path, name: str) -> Iterator[DataSet]:
    if name in ("stored", "fresh"):
        for path in sorted(data_folder(root, "semi").glob("*.npz")):
            data = load(root, "semi", path.stem)
            fresh = {size: draw_trials(data.y, size) for size in data.trials}
            yield data if name == "stored" else DataSet(data.name, data.X, data.y, fresh)
    elif name == "hidden":
        for stem in (*HIDDEN, *HIDDEN_NUMBERS):
            data = load(root, "supervised", stem)
            y = data.y if stem in HIDDEN else data.y > np.median(data.y)
            yield drawn(stem, data.X, y, HIDDEN.get(stem, (30,)))
    else:
        yield drawn("moons", *make_moons(1000, noise=0.08, random_state=5), (4, 8))
        yield drawn("circles", *make_circles(1000, noise=0.05, factor=0.5, random_state=5), (4, 8))
        for stem, pair in (("usps", (0, 6)), ("usps", (7, 9)), ("pendigits", (1, 7))):
            data = load(root, "semi", stem)
            own = np.isin(data.y, pair)
            yield drawn(f"{stem}_{pair[0]}v{pair[1]}", data.X[own], data.y[own], (4, 8))


def given_labels(y: np.ndarray, labeled: np.ndarray, wrong: bool) -> np.ndarray:
    """Return y with NaN for the unlabeled rows. No class loses its last right label."""
    given = np.full(len(y), np.nan)
    given[labeled] = y[labeled]
    if wrong:
        rng, n_classes = np.random.default_rng(labeled), y.max() + 1
        order = rng.permutation(labeled)
        spoiled = np.delete(order, np.unique(y[order], return_index=True)[1])
        spoiled = rng.permutation(spoiled)[: round(len(labeled) / 10)]
        given[spoiled] = (y[spoiled] + rng.integers(1, n_classes, len(spoiled))) % n_classes
    return given


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum((10 * confidence).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def run_trial(data: DataSet, given: np.ndarray, args: argparse.Namespace) -> dict[str, float]:
    blank = np.isnan(given)
    labeled = np.flatnonzero(~blank)
    model = SemiSupervisedELMClassifier()._fit_pool(data.pool, labeled, given[labeled])
    P = model.predict_proba(data.X[blank])
    right = model.classes_[P.argmax(axis=1)] == data.y[blank]
    result = {"Ulmus": 100 * (1 - right.mean())}
    if args.wrong:
        spoiled = np.flatnonzero(~blank & (given != data.y))
        caught = np.isin(spoiled, model.label_issues_).sum()
        false = (len(model.label_issues_) - caught) / (np.sum(~blank) - len(spoiled))
        return result | {
            "wrong flagged %": 100 * caught / len(spoiled),
            "right flagged %": 100 * false,
        }
    if not args.skip_none:
        alone = SemiSupervisedELMClassifier(structure="none").fit(data.X, given)
        result["none"] = 100 * np.mean(alone.transduction_[blank] != data.y[blank])
    accuracy, n_labels = model.summary().to_dict()["score"], int(np.sum(~blank))
    wilson = binomtest(round(right.mean() * n_labels), n_labels).proportion_ci(0.9, "wilson")
    return result | {
        "interval holds %": 100 * (accuracy["low"] <= right.mean() <= accuracy["high"]),
        "width / Wilson": (accuracy["high"] - accuracy["low"]) / (wilson.high - wilson.low),
        "ECE %": 100 * calibration_error(P.max(axis=1), right),
    }


def run_cases(args: argparse.Namespace) -> Iterator[tuple[str, dict[str, float]]]:
    for data in suite(args.data, args.suite):
        if args.sets and data.name not in args.sets:
            continue
        peers = Peers(data.X) if args.peers else None
        for size, trials in data.trials.items():
            labels = [given_labels(data.y, rows, args.wrong) for rows in trials[: args.trials]]
            results = [run_trial(data, given, args) for given in labels]
            means = {key: float(np.mean([own[key] for own in results])) for key in results[0]}
            if peers is not None:
                means |= {name: peers.error(name, labels, data.y) for name in args.peers}
            print(f"{data.name}/{size}: {means['Ulmus']:.1f}", file=sys.stderr)
            yield f"{data.name}/{size}", means


def compare(args: argparse.Namespace) -> None:
    cases = dict(run_cases(args))
    groups = {"mean": list(cases)}
    for size in (10, 100):
        if book := [case for case in cases if case[:5] == "book_" and case.endswith(f"/{size}")]:
            groups[f"mean of book sets/{size}"] = book
    columns = list(next(iter(cases.values())))
    rows = [[case, *(f"{value:.1f}" for value in own.values())] for case, own in cases.items()]
    for title, names in groups.items():
        means = (np.mean([cases[name][column] for name in names]) for column in columns)
        rows.append([f"**{title}**", *(f"**{mean:.2f}**" for mean in means)])
    print_table(["case / labels", *columns], rows)


def held_out_rows(args: argparse.Namespace) -> Iterator[list[str]]:
    for name in HELD_OUT:
        data = load(args.data, "semi", name)
        for size, trials in data.trials.items():
            errors = []
            for labeled in trials[: args.trials]:
                given = given_labels(data.y, labeled, wrong=False)
                blank = np.isnan(given)
                held = blank & (np.random.default_rng(labeled).random(len(given)) < 0.2)
                model = SemiSupervisedELMClassifier().fit(data.X[~held], given[~held])
                missed = model.predict(data.X) != data.y
                errors.append([missed[blank & ~held].mean(), missed[held].mean()])
            yield [f"{name}/{size}", *(f"{100 * mean:.1f}" for mean in np.mean(errors, axis=0))]


def coin_flips(args: argparse.Namespace) -> Iterator[list[str]]:
    names = ("landsat", "table_credit_g", "book_digit1", "usps")
    pools = [default_pool(load(args.data, "semi", name).X[:500]) for name in names]
    rng = np.random.default_rng(0)
    for count in (10, 30, 100):
        said = []
        for pool in pools * (args.trials or 25):
            rows, y = rng.permutation(500)[:count], np.r_[0, 1, rng.integers(2, size=count - 2)]
            facts = SemiSupervisedELMClassifier()._fit_pool(pool, rows, y).summary().to_dict()
            said.append([facts["score"]["estimate"], bool(facts["unlabeled_helped"])])
        yield [str(count), *(f"{100 * own:.1f}" for own in np.mean(said, axis=0))]


def timings(args: argparse.Namespace) -> Iterator[list[str]]:
    data = load(args.data, "semi", "usps")
    given = given_labels(data.y, data.trials[100][0], wrong=False)
    fits = {
        "Ulmus": lambda: SemiSupervisedELMClassifier().fit(data.X, given).transduction_,
        "GraphLearning": lambda: graph_learning(data.X, given),
    }
    fits["suggest"] = lambda: suggest(data.X, given)
    runs = [{name: timed(fit) for name, fit in fits.items()} for _ in range(6)]  # one warms up
    for name, (labels, _) in runs[0].items():
        error = "" if name == "suggest" else f"{np.mean((labels != data.y)[np.isnan(given)]):.1%}"
        yield [name, f"{np.median([run[name][1] for run in runs[1:]]):.2f}", error]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--suite", choices=["stored", "fresh", "hidden", "easy"], default="stored")
    parser.add_argument("--sets", nargs="+", help="only these data sets")
    parser.add_argument("--trials", type=int, help="at most this many trials a case")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="run these peers, or all")
    parser.add_argument("--skip-none", action="store_true", help='leave out structure="none"')
    for flag in ("--wrong", "--held-out", "--coins", "--time"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    args.peers = list(PEERS) if args.peers == [] else args.peers
    if args.time:
        print_table(["USPS, 100 labels", "seconds (median of 5)", "error"], timings(args))
    elif args.coins:
        print_table(["labels", "estimated accuracy %", 'says "helped" %'], coin_flips(args))
    elif args.held_out:
        print_table(["case / labels", "unlabeled rows", "held-out rows"], held_out_rows(args))
    else:
        compare(args)


if __name__ == "__main__":
    main()
