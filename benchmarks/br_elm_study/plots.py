"""The study's figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from br_elm_study.complexity import ALPHAS, BOUNDS, Curve, at_least_bound, select
from br_elm_study.problems import COUNTS

_TITLES = {"pairs": "Pairs of classes", "all": "All classes"}
_REFERENCES = {False: ("no reference", "--"), True: ("spectral reference", "-")}
_NAMES = {"discrepancy": "Maximal Discrepancy", "rademacher": "Rademacher", "ball": "Ball"}


def plot_errors(errors: dict[str, dict[str, np.ndarray]], folder: Path) -> None:
    """``errors[method][task]`` has one mean for each number of labels."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, task in zip(figure.subplots(1, 2), COUNTS, strict=True):
        for method, by_task in errors.items():
            is_default = method == "br-ELM"
            style = "k-o" if is_default else "-o" if method.startswith("br-ELM") else "--."
            labels = list(map(str, COUNTS[task]))
            axes.plot(labels, by_task[task], style, label=method, linewidth=1.2 + 1.3 * is_default)
        axes.set(title=_TITLES[task], xlabel="labels", ylabel="error, %", ylim=(0, None))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(folder / "br-elm-errors.png", dpi=110)


def plot_bounds(curves: list[Curve], count: int, folder: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    by_alpha, by_count = figure.subplots(1, 2)
    for has_reference, (suffix, line) in _REFERENCES.items():
        group = select(curves, count, has_reference)
        terms = np.mean([curve.terms[0] for curve in group], axis=0)
        true_error = np.mean([curve.true_error for curve in group], axis=0)
        by_alpha.semilogx(ALPHAS, terms[:, 1], f"C4{line}", label=f"complexity, {suffix}")
        by_alpha.semilogx(ALPHAS, terms[:, 0], f"C3{line}", label=f"training error, {suffix}")
        by_alpha.semilogx(ALPHAS, true_error, f"k{line}", label=f"true error, {suffix}")

        groups = [select(curves, labels, has_reference) for labels in COUNTS["pairs"]]
        for i, name in enumerate(BOUNDS):
            least = np.array([at_least_bound(group, i) for group in groups])
            label = _NAMES[name] if has_reference else None
            by_count.loglog(COUNTS["pairs"], least[:, :3].sum(axis=1), f"C{i}{line}", label=label)
            if i == 0:
                label = "true error" if has_reference else None
                by_count.loglog(COUNTS["pairs"], least[:, 3], f"k{line}", label=label)
    by_alpha.set(title=f"Maximal Discrepancy at {count} labels", xlabel="alpha")
    by_count.set(title="Least bound over alpha (dashed: no reference)", xlabel="labels")
    by_count.set_xticks(COUNTS["pairs"], map(str, COUNTS["pairs"]))
    by_count.set_yticks(
        [0.05, 0.1, 0.2, 0.5, 1, 2, 5], ["0.05", "0.1", "0.2", "0.5", "1", "2", "5"]
    )
    by_count.minorticks_off()
    for axes in (by_alpha, by_count):
        axes.legend(frameon=False, fontsize=8)
    figure.savefig(folder / "br-elm-bounds.png", dpi=110)
