"""br-ELM against the plain ELM, an SVM and five semi-supervised rivals; and its bounds.

    python benchmarks/br_elm.py DATA_DIR [--plots docs/images] [--cache FILE.json]

Method. USPS, Isolet, Landsat and COIL-20 are each cut to 1,000 random rows for all classes, and
to at most 400 for each of their four pairs of classes with the closest means. A draw labels one
row of each class and the rest at random; there are 3 draws for each number of labels, and 2 for
each pair. The error is the percentage of the unlabeled rows that `predict` gets wrong. Times are
processor seconds for a fit and a prediction.

br-ELM runs at its defaults, with as many clusters as classes. Each rival gets, for each set and
task, the setting of its grid with the least error on those same unlabeled rows: an advantage
that no user has. The grids are in br_elm_study/rivals.py.
"""

import argparse
import json
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from br_elm_study import complexity, plots
from br_elm_study.ours import REFERENCES, SELECTIONS, untuned
from br_elm_study.problems import COUNTS, DRAWS, SETS, Problem, problems, stored_problem
from br_elm_study.rivals import RIVALS, runs, tuned
from common import data_folder, print_table
from threadpoolctl import threadpool_limits

from ulmus.baselines import TSVM, LapRLS, LapSVM

# For each method and task, an array (sets, problems, numbers of labels, draws, [error, seconds]).
Results = dict[str, dict[str, np.ndarray]]
PARTS = ("errors", "bounds", "stored")


def measure(all_problems: list[Problem], cache: Path | None) -> Results:
    """Run every method. The rivals' results are read from ``cache``, or written to it."""
    stored = json.loads(cache.read_text()) if cache and cache.exists() else {}
    results: Results = {}
    for method in (*RIVALS, *REFERENCES, *SELECTIONS):
        run, results[method] = tuned if method in RIVALS else untuned, {}
        for task, counts in COUNTS.items():
            groups = [[p for p in all_problems if (p.name, p.task) == (s, task)] for s in SETS]
            found = stored.get(f"{method}/{task}") or [run(method, group) for group in groups]
            results[method][task] = np.reshape(found, (len(SETS), -1, len(counts), DRAWS[task], 2))
            if cache and method in RIVALS:
                stored[f"{method}/{task}"] = results[method][task].tolist()
                cache.write_text(json.dumps(stored))
    return results


def by_count(results: np.ndarray) -> np.ndarray:
    return results[..., 0].mean(axis=(0, 1, 3))


def print_errors(results: Results, methods: Sequence[str]) -> None:
    for task, counts in COUNTS.items():
        rows = []
        for method in methods:
            own = results[method][task]
            errors = [*own[..., 0].mean(axis=(1, 2, 3)), *by_count(own), own[..., 0].mean()]
            rows.append([method, *(f"{e:.1f}" for e in errors), f"{own[..., 1].mean():.2f}"])
        print()
        print_table([task, *SETS, *map(str, counts), "mean", "seconds"], rows)


def bound_rows(curves: list[complexity.Curve]) -> Iterator[list[object]]:
    for count in COUNTS["pairs"][2:]:
        for i, name in enumerate(complexity.BOUNDS):
            for has_reference in (False, True):
                group = complexity.select(curves, count, has_reference)
                *terms, true_error = complexity.at_least_bound(group, i)
                figures = [f"{value:.2f}" for value in (*terms, sum(terms), true_error)]
                yield [count, name, "spectral" if has_reference else "none", *figures]


def stored_rows(folder: Path) -> Iterator[list[object]]:
    """Run three rivals on whole sets with published draws, at one fixed setting each."""
    penalties = {"alpha": 1e-6, "graph_weight": 0.01}
    g50c = {"gamma": 0.5 / 17.5**2, "n_neighbors": 50, "power": 5, **penalties}
    uspst = {"gamma": 0.5 / 9.4**2, "n_neighbors": 10, "power": 2, **penalties}
    for name, count, models in (
        ("g50c", 50, [LapRLS(**g50c), LapSVM(**g50c)]),
        ("uspst", 50, [LapRLS(**uspst), LapSVM(**uspst)]),
        ("book_g241c", 100, [TSVM()]),
    ):
        problem = stored_problem(folder, name, count)
        for model in models:
            error = np.mean(list(runs(model, problem)), axis=0)[0]
            yield [name, count, type(model).__name__, f"{error:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plots", type=Path, help="a folder for the figures")
    parser.add_argument("--cache", type=Path, help="a file that keeps the rivals' results")
    options = parser.parse_args()
    folder = data_folder(options.data, "semi")
    print(__doc__[__doc__.index("Method") :])
    all_problems = list(problems(folder))
    if options.plots:
        options.plots.mkdir(parents=True, exist_ok=True)

    if "errors" in options.parts:
        results, methods = measure(all_problems, options.cache), (*RIVALS, *REFERENCES)
        print_errors(results, [*methods, *SELECTIONS])
        if options.plots:
            means = {m: {task: by_count(results[m][task]) for task in COUNTS} for m in methods}
            plots.plot_errors(means, options.plots)
    if "bounds" in options.parts:
        curves = [c for p in all_problems if p.task == "pairs" for c in complexity.curves(p)]
        header = ["labels", "bound", "reference", "training", "complexity", "sample", "total"]
        print()
        print_table([*header, "true error"], bound_rows(curves))
        if options.plots:
            plots.plot_bounds(curves, 50, options.plots)
    if "stored" in options.parts:
        print()
        print_table(["set", "labels", "rival", "error"], stored_rows(folder))


if __name__ == "__main__":
    # One label a class is the point, and not a regression by mistake.
    warnings.filterwarnings("ignore", "The number of unique classes is greater")
    with threadpool_limits(1):
        main()
