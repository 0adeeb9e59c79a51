"""Ways to scale the columns.

Their own units suit pixels, and standardizing suits mixed units. Where measurements come with
flags or categories, each combination of those is a cluster, whether or not it has to do with the
classes; so a third view sees little but the measurements.
"""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._types import Floats, Ints

_MOST_COMPONENTS = 128
_MOST_EXACT_COLUMNS = 400
_COHERENCE_ROWS = 2000
_SAME_UNITS = 0.1  # the views are merged when the units vary by less than this share
_LEAST_SHARE = 0.05  # of the variance, for flags and for measurements, in a table of both
_FAINT = 0.02  # not zero, so that distinct rows stay apart


@dataclass(frozen=True, eq=False)
class View:
    """The rows, centered and scaled to a mean squared norm of one, and their principal axes."""

    name: str
    center: Floats  # (d,)
    scale: Floats  # (d,)
    points: Floats  # (n, d)
    axes: Floats  # (d, r)
    components: Floats  # (n, r)
    deviations: Floats  # (r,), floored so that they can divide
    breadth: float  # how many columns count: one, if a single column dwarfs the rest

    def whitened(self, count: int, power: float) -> Floats:
        """Return the first components, each divided by its deviation to this power."""
        return self.components[:, :count] / self.deviations[:count] ** np.float32(power)

    @property
    def columns(self) -> Floats:
        """The points at about unit variance, which settings such as a radius are chosen for."""
        return self.points / self.scale.max()

    def take(self, rows: Ints) -> "View":
        return replace(self, points=self.points[rows], components=self.components[rows])

    def with_rows(self, Z: Floats) -> "View":
        """Return the view with more encoded rows at its end, which move no axis."""
        if not len(Z):
            return self
        points = (Z - self.center) * self.scale.astype(np.float32)
        components = np.vstack([self.components, points @ self.axes])
        return replace(self, points=np.vstack([self.points, points]), components=components)


def column_scales(Z: Floats, units: Floats) -> dict[str, Floats]:
    """Return the standardized view's scale for encoded rows, then the others' where they differ."""
    variances = Z.var(axis=0).astype(np.float64)
    scales: dict[str, Floats] = {"standardized": np.ones(Z.shape[1])}
    is_flag = ((Z.min(axis=0) == Z) | (Z.max(axis=0) == Z)).all(axis=0)
    if _LEAST_SHARE < variances[is_flag].sum() / (variances.sum() or 1.0) < 1 - _LEAST_SHARE:
        scales["numeric"] = np.where(is_flag, _FAINT, 1.0)
    varying = units[np.ptp(Z, axis=0) > 0]
    if len(varying) and varying.std() > _SAME_UNITS * varying.mean():
        scales["raw"] = units / varying.max()
    return scales


def make_views(
    Z: Floats, scales: dict[str, Floats], engine: Engine, rng: np.random.Generator
) -> list[View]:
    center = Z.mean(axis=0, dtype=np.float64).astype(Z.dtype)
    centered = (Z - center).astype(np.float32, copy=False)
    variances = np.einsum("ij,ij->j", centered, centered).astype(np.float64) / len(Z)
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
        breadth = 1 / (float(((variances * scale**2) ** 2).sum()) or 1.0)
        axes, components = axes[:, :rank], components[:, :rank]
        return View(name, center, scale, points, axes, components, deviations, breadth)

    return engine.map(build, scales)


def blend_scales(views: list[View], shares: Floats) -> View:
    """Return the view of the largest share, but weighing each column as the shares together do."""
    scale = np.sqrt(shares @ np.square([view.scale for view in views]) / shares.sum())
    return replace(views[shares.argmax()], scale=scale)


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
