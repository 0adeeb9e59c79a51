"""Reference outputs for numeric targets: what the columns say, and what the structure adds."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, stdtrit

from ulmus._elm.moments import Engine
from ulmus._fits.reference.process import fit_process
from ulmus._fits.structure.geometry import Structure
from ulmus._fits.structure.kernels import Kernel
from ulmus._fits.structure.views import View
from ulmus._progress import task
from ulmus._types import Floats, Ints

MOST_LABELS = 300
_MOST_COLUMNS = 100
_COMPONENTS = 32
# Leave-one-out densities of a few labels are noisy, so they count for less than face value.
_TEMPERING = 0.25
_LEVEL_CONFIDENCE = 0.975


@dataclass(frozen=True, eq=False)
class NumberReference:
    """Outputs for all rows, made from the labels at the places ``seen``."""

    outputs: Floats  # (n, k)
    seen: Ints
    left_out: Floats  # (seen, k)
    labels_alone: Floats | None  # (seen, k): left-out outputs without the structure
    view: View  # scaled by how much each column matters
    sources: dict[str, float]  # each kind of structure's share

    def all_left_out(self, labeled: Ints) -> Floats:
        """Return each labeled row's outputs without its label."""
        left_out = self.outputs[labeled]
        left_out[self.seen] = self.left_out
        return left_out

    def diluted(self, share: float) -> "NumberReference":
        """Record that this share of the final reference came from the labels alone."""
        sources = {name: (1 - share) * own for name, own in self.sources.items()}
        return replace(self, sources=sources | {"plain": sources.get("plain", 0.0) + share})

    def leveled(self, labeled: Ints, T: Floats) -> "NumberReference":
        """Remove a clear offset from outputs that saw no label.

        The biased step could not: it pulls the intercept as hard as every other weight.
        """
        gaps, count = T - self.outputs[labeled], len(T)
        offset, error = gaps.mean(axis=0), gaps.std(axis=0) / np.sqrt(count - 1)
        is_clear = np.abs(offset) > stdtrit(count - 1, _LEVEL_CONFIDENCE) * error
        left_out = self.outputs[labeled] + is_clear * (count * offset - gaps) / (count - 1)
        outputs = self.outputs + is_clear * offset
        return replace(self, outputs=outputs, seen=np.arange(count), left_out=left_out)


def find_number_reference(
    structure: Structure, labeled: Ints, T: Floats, engine: Engine, rng: np.random.Generator
) -> NumberReference:
    """Fit each standardized output with the learned kernels and without, and blend the two."""
    seen = np.sort(rng.permutation(len(labeled))[:MOST_LABELS])
    rows, merged, owner = structure.distinct.merge(labeled[seen], T[seen])
    view = structure.views[0]
    is_wide = view.points.shape[1] > _MOST_COLUMNS
    points = np.array(view.components[:, :_COMPONENTS] if is_wide else view.points, np.float64)
    points /= np.sqrt(np.mean(points**2)) or 1.0
    # Of wide rows only the leading components are weighed; plain kernels cover the rest.
    plain = [kernel for kernel in structure.kernels if is_wide and kernel.family == "plain"]
    learned = [kernel for kernel in structure.kernels if kernel.family != "plain"]

    outputs = np.empty((len(points), T.shape[1]))
    left_out, labels_alone = np.empty((2, *merged.shape))
    relevance, sources = np.zeros(points.shape[1]), defaultdict[str, float](float)
    with task("Spreading the targets", 1 + T.shape[1]) as advance:
        columns = _unit_columns(plain + learned, rows, len(points), engine)
        advance(1)
        for j, t in enumerate(merged.T):
            alone = fit_process(points, columns[: len(plain)], rows, t, rng)
            joint = fit_process(points, columns, rows, t, rng) if learned else alone
            weight = float(expit(_TEMPERING * (joint.fit - alone.fit)))
            outputs[:, j] = (1 - weight) * alone.outputs + weight * joint.outputs
            left_out[:, j] = (1 - weight) * alone.left_out + weight * joint.left_out
            labels_alone[:, j] = alone.left_out
            relevance += (1 - weight) * alone.column_shares + weight * joint.column_shares
            for kernel, share in zip(learned, joint.kernel_shares[len(plain) :], strict=True):
                sources[kernel.family] += weight * share / T.shape[1]
            advance(1)

    # Graphs and clusters were built on all the columns alike.
    learned_share = float(sum(sources.values()))
    sources["plain"] += 1 - learned_share
    relevance = (1 - learned_share) * relevance / relevance.mean() + learned_share
    return NumberReference(
        outputs[structure.distinct.place],
        seen,
        left_out[owner],
        labels_alone[owner] if learned else None,
        structure.views[-1] if is_wide else replace(view, scale=view.scale * np.sqrt(relevance)),
        {family: float(share) for family, share in sorted(sources.items(), key=lambda s: -s[1])},
    )


def _unit_columns(kernels: list[Kernel], rows: Ints, n_rows: int, engine: Engine) -> Floats:
    stacked = np.empty((len(kernels), n_rows, len(rows)), np.float32)

    def fill(j: int) -> None:
        stacked[j] = kernels[j].unit_columns(rows)

    engine.map(fill, range(len(kernels)))
    return stacked
