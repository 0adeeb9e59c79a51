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
SMALLEST, LARGEST = 1e-280, 1e280  # sizes that leave float64 room to compute in
_FAR = 1e15  # the same for float32, squares included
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
    first, median, last = (
        np.clip(np.nan_to_num(_at(ordered, place).astype(np.float64)), low, high)
        for place in (count // 10, count // 2, count - 1 - count // 10)
    )
    span = np.where(high - low > SMALLEST, high - low, 1.0)
    # In units of the middle 80%, so that float32 serves for columns of any size.
    unit = np.where(last - first > SMALLEST, last - first, span)
    with np.errstate(over="ignore"):
        offsets = (ordered - median[:, None].astype(ordered.dtype)) / unit[:, None]
        offsets = np.clip(offsets.astype(np.float32), -_FAR, _FAR)
    offsets[np.isnan(offsets)] = 0

    sizes = np.sort(np.abs(offsets), axis=1)
    n_moved = np.count_nonzero(sizes > 1 / _FAR, axis=1)
    end = sizes.shape[1] - 1
    typical = _at(sizes, end - n_moved // 2)
    typical_share = typical * (unit / span)
    is_plain = _share_a_range(span, typical_share) | (n_moved == 0)
    limit = _OUTLYING * _at(sizes, end - np.minimum(n_moved // 100 + 1, n_moved // 2))
    wild = np.flatnonzero((sizes[:, -1] > limit) & ~is_plain)
    offsets[wild] *= np.abs(offsets[wild]) <= limit[wild, None]

    mean, deviation, reach = _moments(offsets, count)
    reach = np.where(is_plain, np.maximum(high - median, median - low), reach * unit)
    center, scale = median + mean * unit, np.maximum(deviation * unit, reach / _WIDEST)
    has_two_values = (typical_share > 0.9999) | (n_moved == 0)
    scale[has_two_values] = span[has_two_values] / 2  # a rare one is no further away

    moved_square = (deviation**2 + mean**2) * count / np.maximum(n_moved, 1)
    clear_skew = _SKEW * (1 + 10 / np.maximum(n_moved, 1))  # few values look skewed by chance
    skewed = np.flatnonzero((moved_square**0.5 * _NORMAL_MAD > clear_skew * typical) & ~is_plain)
    center[skewed], scale[skewed] = median[skewed], typical[skewed] * unit[skewed]
    compressed = np.arcsinh(offsets[skewed] / typical[skewed, None])
    mean, deviation, reach = _moments(compressed, count[skewed])
    stretch = 1 / np.maximum(deviation, reach / _WIDEST)

    gapped = np.flatnonzero(gap_share)
    center = center.astype(ordered.dtype).astype(np.float64)
    scale = np.maximum(scale, SMALLEST)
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
    mean = offsets.sum(axis=1) / count
    variance = np.einsum("ij,ij->i", offsets, offsets) / count - mean**2
    return mean, np.sqrt(np.maximum(variance, 0)), reach


def _share_a_range(span: Floats, typical_share: Floats) -> Bools:
    """Find columns like pixels, whose rare large values are ordinary among their neighbors."""
    usual = np.median(span)
    alike = np.abs(span - usual) <= 0.05 * usual
    alike &= typical_share > 0.01  # one wild row gives all columns the same range too
    return (span <= 1.05 * usual) & (len(span) >= 16 and alike.mean() >= 0.4)
