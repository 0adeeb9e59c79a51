"""The activation functions, applied in place to an array of ``xp``, which is NumPy or torch.

An additive node's argument is aᵀx + b. A radial node's is r², where r = b‖x − a‖.
"""

from collections.abc import Callable
from typing import Any

# exp(-60) is as good as zero, and stays clear of the denormal numbers that stall a processor.
_LARGEST_EXPONENT = 60.0


def _sigmoid(xp: Any, values: Any) -> None:
    values *= 0.5
    xp.tanh(values, out=values)
    values *= 0.5
    values += 0.5


def _tanh(xp: Any, values: Any) -> None:
    xp.tanh(values, out=values)


def _threshold(xp: Any, values: Any) -> None:
    values[...] = values > 0


def _relu(xp: Any, values: Any) -> None:
    xp.clip(values, 0.0, float("inf"), out=values)


def _sine(xp: Any, values: Any) -> None:
    xp.sin(values, out=values)


def _linear(xp: Any, values: Any) -> None:
    """Leave the argument as it is."""


def _gaussian(xp: Any, values: Any) -> None:
    xp.clip(values, 0.0, _LARGEST_EXPONENT, out=values)
    xp.negative(values, out=values)
    xp.exp(values, out=values)


def _laplace(xp: Any, values: Any) -> None:
    xp.clip(values, 0.0, _LARGEST_EXPONENT**2, out=values)
    xp.sqrt(values, out=values)
    xp.negative(values, out=values)
    xp.exp(values, out=values)


def _triangular(xp: Any, values: Any) -> None:
    xp.clip(values, 0.0, 1.0, out=values)
    xp.sqrt(values, out=values)
    xp.negative(values, out=values)
    values += 1.0


Activation = Callable[[Any, Any], None]

ADDITIVE: dict[str, Activation] = {
    "sigmoid": _sigmoid,
    "tanh": _tanh,
    "threshold": _threshold,
    "relu": _relu,
    "sine": _sine,
    "linear": _linear,
}
RADIAL: dict[str, Activation] = {
    "gaussian": _gaussian,
    "triangular": _triangular,
    "laplace": _laplace,
}
KINDS = ADDITIVE | RADIAL
