"""What the ridge and sparse fits remember of how they were chosen, and say about it."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ulmus._elm.readout.elastic_net import ElasticNetPath
from ulmus._types import Floats


@dataclass(frozen=True)
class RidgeDetails:
    alpha: float
    chosen_by: str | None


@dataclass(frozen=True, eq=False)
class SparseDetails:
    paths: tuple[ElasticNetPath, ...]
    criterion: str | None  # None if the user fixed both penalties
    n_offered: int
    is_cut_by_budget: bool

    @property
    def l1(self) -> Floats:
        return np.array([path.l1[path.chosen] for path in self.paths])

    @property
    def l2(self) -> Floats:
        return np.array([path.l2 for path in self.paths])


@dataclass(frozen=True, eq=False)
class TunedDetails:
    """Of a sparse model whose nodes were tuned to a budget. It followed no path."""

    paths: ClassVar[tuple[ElasticNetPath, ...]] = ()

    l1: Floats  # the same for each output
    l2: Floats
    n_offered: int


def describe_ridge(details: RidgeDetails) -> tuple[list[str], dict[str, Any]]:
    how = f", chosen by {details.chosen_by}" if details.chosen_by else ""
    readout = f"ridge, alpha {details.alpha:.3g}{how}" if details.alpha else "Moore-Penrose"
    return [f"Readout: {readout}."], {"alpha": details.alpha}


def describe_sparse(details: SparseDetails, coef: Floats) -> tuple[list[str], dict[str, Any]]:
    counts = np.count_nonzero(coef, axis=0)
    how = f" chosen by {details.criterion.upper()}" if details.criterion else ""
    how = ", relaxed" if details.criterion == "auto" else how
    each = f", {_span(counts, ',')} for each output" if len(counts) > 1 else ""
    lines = [
        f"Readout: elastic net{how}, l1 {_span(details.l1, '.3g')}, l2 {_span(details.l2, '.3g')}.",
        f"Kept {len(coef):,} of {details.n_offered:,} nodes{each}.",
    ]
    at_end = [path.best_at_end for path in details.paths]
    if details.is_cut_by_budget:
        lines.append("max_nodes or max_bytes left out nodes that would help: more fit better.")
    elif any(at_end):
        lines.append("The best score is at the path's end: a larger n_nodes may fit better.")
    facts = {"l1": details.l1.tolist(), "l2": details.l2.tolist(), "criterion": details.criterion}
    facts |= {"n_nodes_offered": details.n_offered, "n_nodes_by_output": counts.tolist()}
    return lines, facts | {"best_at_end": at_end}


def describe_tuned(details: TunedDetails) -> tuple[list[str], dict[str, Any]]:
    line = f"Readout: tuned with the nodes, l1 {details.l1[0]:.3g}, l2 {details.l2[0]:.3g}."
    facts = {"l1": details.l1.tolist(), "l2": details.l2.tolist(), "criterion": None}
    return [line], facts | {"n_nodes_offered": details.n_offered}


def _span(values: Floats, style: str) -> str:
    low, high = format(values.min(), style), format(values.max(), style)
    return low if low == high else f"{low} to {high}"
