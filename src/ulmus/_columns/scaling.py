"""Put numeric columns on one scale, whatever their units, skew, outliers and gaps.

For each column, in this order:

    z = (x - center) / scale
    z = stretch · asinh(z) + shift                      skewed columns only
    z = sign(z) · (BOUND + ln(1 + |z| - BOUND))         where |z| > BOUND
    z = 0                                               where x is missing

Each column that had gaps in training then adds one more: (1 if missing, else 0) - gap share.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._types import Bools, Floats, Ints, Precision, Values

BOUND = 8.0
_WIDEST = 6.0  # no ordinary training value lies more scales than this from the center
_SKEW = 2.0  # root mean square deviation, in robust deviations, from which a column is skewed
_OUTLYING = 4.0  # an outlier lies this many times beyond the 99th percentile of the deviations
_NORMAL_MAD = 0.6745


@dataclass(frozen=True, eq=False)
class Scaler:
    """The constants of the formulas above. ``skewed`` and ``gapped`` are column numbers."""

    center: Floats
    scale: Floats
    skewed: Ints
    stretch: Floats
    shift: Floats
    gapped: Ints
    gap_share: Floats

    @property
    def sources(self) -> Ints:
        """The input column behind each output column."""
        return np.concatenate([np.arange(len(self.center)), self.gapped])

    @property
    def units(self) -> Floats:
        """How far each output column's input moves, near its center, for a step of one."""
        units = self.scale.copy()
        units[self.skewed] /= self.stretch
        return units[self.sources]

    def apply(self, X: Values, dtype: Precision) -> Floats:
        """Return the scaled columns; OverflowError, with its column's number, for infinity."""
        Z = np.empty(X.shape, dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            self._standardize(X, Z)
            self._unskew(Z)
            if not Z.size or (Z.min() >= -BOUND and Z.max() <= BOUND):  # False with a NaN too
                gaps = np.zeros((len(Z), len(self.gapped)), dtype)
            else:
                gaps = np.isnan(X[:, self.gapped]).astype(dtype)
                _tame(X, Z)
        return np.hstack([Z, gaps - self.gap_share.astype(dtype)]) if len(self.gapped) else Z

    def _standardize(self, X: Values, Z: Floats) -> None:
        if Z.dtype == np.float32 and not 1e-30 < self.scale.min() <= self.scale.max() < 1e30:
            Z[:] = (X - self.center) / self.scale
            return
        # Centers of float32 columns are float32 numbers, so nothing is lost in the cast.
        center = self.center.astype(Z.dtype) if X.dtype == np.float32 else self.center
        np.subtract(X, center, out=Z, casting="same_kind")
        Z *= (1 / self.scale).astype(Z.dtype)

    def _unskew(self, Z: Floats) -> None:
        if len(self.skewed):
            stretch, shift = self.stretch.astype(Z.dtype), self.shift.astype(Z.dtype)
            Z[:, self.skewed] = np.arcsinh(Z[:, self.skewed]) * stretch + shift


def _tame(X: Values, Z: Floats) -> None:
    cells = np.flatnonzero(~(np.abs(Z) <= BOUND))
    z = Z.ravel()[cells]
    rows, columns = np.divmod(cells[np.isinf(z)], Z.shape[1])
    if (infinite := np.isinf(X[rows, columns])).any():
        raise OverflowError(int(columns[infinite][0]))
    z = np.clip(z, -1e30, 1e30)
    Z.ravel()[cells] = np.nan_to_num(np.sign(z) * (BOUND + np.log1p(np.abs(z) - BOUND)))


def learn_scaler(ordered: Floats, low: Floats, high: Floats, gap_share: Floats) -> Scaler:
    """Fit the scaler to columns that vary or have gaps.

    ``ordered`` is (columns, rows): some rows of each column, sorted, with NaN last. The extremes
    and the share of gaps are those of all training rows.
    """
    count = np.maximum(_count_present(ordered), 1)
    median = np.nan_to_num(_at(ordered, count // 2), nan=0.0).astype(np.float64)
    median = np.clip(median, low, high)
    span = np.where(high > low, high - low, 1.0)
    # In units of the span, so that float32 serves for columns of any size.
    offsets = ((ordered - median[:, None].astype(ordered.dtype)) / span[:, None]).astype(np.float32)
    np.nan_to_num(offsets, copy=False)

    sizes = np.sort(np.abs(offsets), axis=1)
    n_moved = np.count_nonzero(sizes, axis=1)
    last = sizes.shape[1] - 1
    typical = _at(sizes, last - n_moved // 2)
    limit = _OUTLYING * _at(sizes, last - np.minimum(n_moved // 100 + 1, n_moved // 2))
    as_they_are = _share_a_range(span, typical) | (n_moved == 0)
    limit[as_they_are] = 1
    if (wild := np.flatnonzero(sizes[:, -1] > limit)).size:
        offsets[wild] *= np.abs(offsets[wild]) <= limit[wild, None]

    mean, deviation, reach = _moments(offsets, count)
    moved_square = (deviation**2 + mean**2) * count / np.maximum(n_moved, 1)
    clear_skew = _SKEW * (1 + 10 / np.maximum(n_moved, 1))  # few values look skewed by chance
    is_skewed = (np.sqrt(moved_square) * _NORMAL_MAD > clear_skew * typical) & ~as_they_are
    reach[as_they_are] = np.maximum(high - median, median - low)[as_they_are] / span[as_they_are]
    scale = np.maximum(deviation, reach / _WIDEST)
    scale[(typical == 1) | (n_moved == 0)] = 0.5  # two values: a rare one is no further away
    center, scale = median + mean * span, scale * span

    skewed = np.flatnonzero(is_skewed)
    center[skewed], scale[skewed] = median[skewed], (typical * span)[skewed]
    mean, deviation, reach = _moments(
        np.arcsinh(offsets[skewed] / typical[skewed, None]), count[skewed]
    )
    stretch = 1 / np.maximum(deviation, reach / _WIDEST)
    gapped = np.flatnonzero(gap_share)
    center = center.astype(ordered.dtype).astype(np.float64)
    return Scaler(center, scale, skewed, stretch, -mean * stretch, gapped, gap_share[gapped])


def _count_present(ordered: Floats) -> Ints:
    count = np.full(len(ordered), ordered.shape[1])
    gapped = np.isnan(ordered[:, -1])
    count[gapped] -= np.isnan(ordered[gapped]).sum(axis=1)
    return count


def _at(rows: Floats, positions: Ints) -> Floats:
    return rows[np.arange(len(rows)), positions]


def _moments(offsets: Floats, count: Ints) -> tuple[Floats, Floats, Floats]:
    """Return each row's mean, deviation and largest size; gaps are zeros left out of ``count``."""
    reach = np.maximum(offsets.max(axis=1), -offsets.min(axis=1)).astype(np.float64)
    unit = np.where(reach > 0, reach, 1.0)
    scaled = offsets * (1 / unit).astype(np.float32)[:, None]  # or tiny offsets square to zero
    mean = scaled.sum(axis=1) / count
    variance = np.einsum("ij,ij->i", scaled, scaled) / count - mean**2
    return mean * unit, np.sqrt(np.maximum(variance, 0)) * unit, reach


def _share_a_range(span: Floats, typical: Floats) -> Bools:
    """Find columns like pixels, whose rare large values are ordinary among their neighbors."""
    usual = np.median(span)
    alike = np.abs(span - usual) <= 0.05 * usual
    alike &= typical > 0.01  # one wild row gives all columns the same range too
    return (span <= 1.05 * usual) & (len(span) >= 16 and alike.mean() >= 0.4)
