"""Ways to scale the columns. Their own units suit pixels; standardizing suits mixed tables."""

from dataclasses import dataclass

import numpy as np

from ulmus._moments import Engine
from ulmus._types import Floats, Ints

_MOST_COMPONENTS = 128
_MOST_EXACT_COLUMNS = 400
_COHERENCE_ROWS = 2000
_SAME_UNITS = 0.1  # the views are merged when the units vary by less than this share


@dataclass(frozen=True, eq=False)
class View:
    """The rows, centered and scaled to a mean squared norm of one, and their principal axes."""

    name: str
    scale: Floats  # (d,)
    points: Floats  # (n, d)
    axes: Floats  # (d, r)
    components: Floats  # (n, r)
    deviations: Floats  # (r,), floored so that they can divide

    def whitened(self, count: int, power: float) -> Floats:
        """Return the first components, each divided by its deviation to this power."""
        return self.components[:, :count] / self.deviations[:count] ** np.float32(power)


def make_views(Z: Floats, units: Floats, engine: Engine, rng: np.random.Generator) -> list[View]:
    """Return the standardized view of encoded rows and, if it differs, the raw one."""
    centered = (Z - Z.mean(axis=0, dtype=np.float64).astype(Z.dtype)).astype(np.float32, copy=False)
    variances = np.einsum("ij,ij->j", centered, centered).astype(np.float64) / len(Z)
    scales = {"standardized": np.ones(Z.shape[1])}
    varying = units[variances > 0]
    if len(varying) and varying.std() > _SAME_UNITS * varying.mean():
        scales["raw"] = units / varying.max()
    seed = int(rng.integers(2**32))

    def build(name: str) -> View:
        scale = scales[name] / (np.sqrt(variances @ scales[name] ** 2) or 1.0)
        points = centered * scale.astype(np.float32)
        axes = _principal_axes(points, np.random.default_rng(seed))
        components = points @ axes
        deviations = np.sqrt(np.einsum("ij,ij->j", components, components) / len(Z))
        # Below this the float32 products hold only rounding error.
        rank = max(1, np.count_nonzero(deviations > 1e-3 * deviations[0]))
        deviations = np.maximum(deviations[:rank], np.float32(1e-6))
        return View(name, scale, points, axes[:, :rank], components[:, :rank], deviations)

    return engine.map(build, scales)


def most_coherent(views: list[View], rows: Ints, codes: Ints) -> View:
    """Return the view in which these rows' nearest neighbors most often share their class."""
    some = slice(None, None, len(rows) // _COHERENCE_ROWS + 1)

    def agreement(view: View) -> float:
        points = view.components[rows[some]]
        ranks = np.einsum("ij,ij->i", points, points) - 2 * points @ points.T
        np.fill_diagonal(ranks, np.inf)
        return float(np.mean(codes[some][ranks.argmin(axis=1)] == codes[some]))

    return max(views, key=agreement)


def _principal_axes(points: Floats, rng: np.random.Generator) -> Floats:
    """Return the leading axes as columns; of wide rows, from a few subspace iterations."""
    width = points.shape[1]
    basis = None
    if width > _MOST_EXACT_COLUMNS:
        basis = rng.standard_normal((width, _MOST_COMPONENTS + 32), dtype=np.float32)
        for _ in range(3):
            basis = np.linalg.qr(points.T @ (points @ basis))[0]
        points = points @ basis
    vectors = np.linalg.eigh((points.T @ points).astype(np.float64))[1]
    axes = vectors[:, ::-1][:, :_MOST_COMPONENTS].astype(np.float32)
    return axes if basis is None else basis @ axes
