"""What single precision cannot hold of a model, which was fitted in double."""

import warnings

import numpy as np

from ulmus._data.columns.dates import Dates
from ulmus._data.columns.numbers import Numbers
from ulmus._model.records.network import Network
from ulmus._phrases import listed
from ulmus._types import Bools, Floats

_RANGE = 1e30  # it leaves room for sums and products
_COARSEST = 1e-3  # the step between neighboring floats, in a column's own scale


def check_single(network: Network) -> None:
    """Refuse numbers beyond its range, and warn of those that it would blur."""
    weights, names = network.weights, [note.name for note in network.encoder.notes()]
    largest = max(np.abs(weights.coef).max(initial=0), np.abs(weights.intercept).max())
    if largest and not _is_in_range(np.array(largest)):
        raise ValueError(
            "the target is too large or too small for single precision. Export in double, or "
            "fit again in other units."
        )
    blurred: list[str] = []
    for part in network.encoder.parts:
        if not isinstance(part, Numbers | Dates):
            continue
        center, scale = np.abs(part.scaler.center), part.scaler.scale
        own = np.array(names, object)[part.origins[: len(scale)]]
        if not (fits := _is_in_range(scale) & (center < _RANGE)).all():
            raise ValueError(
                f"the values of {listed(own[~fits].tolist())} are too large or too small for "
                "single precision. Export in double, or fit again in other units."
            )
        # The time between two dates is no more exact than the dates are.
        steps = np.spacing((center[:1] if isinstance(part, Dates) else center).astype(np.float32))
        blurred += dict.fromkeys(own[steps > _COARSEST * scale])
    if blurred:
        warnings.warn(
            f"Single precision blurs {listed(blurred)}: the values differ little for their size. "
            "Export in double, or subtract a typical value and fit again.",
            stacklevel=4,
        )
    if network.needs_float64:
        warnings.warn(
            "This model's weights cancel, so single precision will move its predictions. Export "
            "in double, or fit again with a larger penalty.",
            stacklevel=4,
        )


def _is_in_range(sizes: Floats) -> Bools:
    return (sizes > 1 / _RANGE) & (sizes < _RANGE)
