"""What each encoded column says of the user's own columns, in words."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns import Encoder
from ulmus._data.columns.categories import HEIGHT, Categories
from ulmus._data.columns.column import Column
from ulmus._data.columns.dates import Dates
from ulmus._data.columns.numbers import Numbers
from ulmus._data.columns.scaling import BOUND, Scaler
from ulmus._phrases import quoted

_DIGITS = 4


def number(value: float, scale: float | None = None) -> str:
    """Write four digits, or as many as tell apart values that vary on this scale."""
    extra = int(np.log10(max(abs(value) / (scale or np.inf), 1)))
    return f"{float(f'{value:.{_DIGITS + extra}g}'):.15g}"


@dataclass(frozen=True)
class Reading:
    """The encoded column is ``offset`` + ``slope`` · the amount that ``text`` names."""

    text: str
    slope: float = 1.0
    offset: float = 0.0
    gap: str = ""  # what stands in for one

    @property
    def as_factor(self) -> str:
        return f"× {self.text}"

    def value(self, z: float) -> tuple[str, float, float]:
        """Return what a threshold on the encoded column is about, where it lies, and the scale."""
        return self.text, (z - self.offset) / self.slope, 1 / self.slope

    def condition(self, z: float, *, is_above: bool) -> str:
        text, value, scale = self.value(_untamed(z))
        return _compared(text, is_above, number(value, scale))

    def hinge(self, knot: float, *, is_rising: bool) -> str:
        at = number(knot, 1 / self.slope)
        inside = f"{self.text} - {at}".replace("- -", "+ ") if is_rising else f"{at} - {self.text}"
        return f"max(0, {inside})"


@dataclass(frozen=True, kw_only=True)
class _Flag(Reading):
    """The amount is 1 where ``text`` is true, and 0 where ``denial`` is."""

    denial: str

    @property
    def as_factor(self) -> str:
        return f"if {self.text}"

    def condition(self, z: float, *, is_above: bool) -> str:
        return self.text if is_above else self.denial


@dataclass(frozen=True, kw_only=True)
class _LongTail(Reading):
    """The amount is the asinh of what ``plain`` reads."""

    plain: Reading

    def value(self, z: float) -> tuple[str, float, float]:
        return self.plain.value(np.sinh(super().value(z)[1]))


@dataclass(frozen=True, kw_only=True)
class _Date(Reading):
    """``plain`` reads it in seconds. Its thresholds are written as dates or times."""

    name: str
    kind: str
    plain: Reading

    def condition(self, z: float, *, is_above: bool) -> str:
        _, seconds, _ = self.plain.value(_untamed(z))
        return _compared(self.name, is_above, Column(self.kind, np.round([seconds])).strings()[0])


def _untamed(z: float) -> float:
    return z if abs(z) <= BOUND else float(np.sign(z) * (BOUND + np.expm1(abs(z) - BOUND)))


def _compared(text: str, is_above: bool, value: str) -> str:
    return f"{text} {'>' if is_above else '≤'} {value}"


def readings_of(encoder: Encoder) -> list[Reading]:
    notes = encoder.notes()
    names = [note.name if note.name.isidentifier() else quoted(note.name) for note in notes]
    readings: list[Reading] = []
    for part in encoder.parts:
        if isinstance(part, Numbers):
            readings += _scaled([names[j] for j in part.positions], part.scaler)
        elif isinstance(part, Dates):
            readings += _dates(names, part)
        elif isinstance(part, Categories):
            name = names[part.position]
            for level, share in zip(part.levels, part.shares, strict=True):
                what = "missing" if level is None else quoted(level)
                readings.append(_flag(name, what, HEIGHT, share))
            readings += [Reading(f"rarity({name})")] * bool(part.further)
        else:
            readings += [
                Reading(f"component({names[own]}, {j})") for j, own in enumerate(part.origins)
            ]
    return readings


def _flag(name: str, what: str, height: float, share: float) -> Reading:
    return _Flag(f"{name} is {what}", height, -height * share, denial=f"{name} is not {what}")


def _scaled(names: list[str], scaler: Scaler) -> list[Reading]:
    readings = [
        Reading(name, 1 / scale, -center / scale)
        for name, center, scale in zip(names, scaler.center, scaler.scale, strict=True)
    ]
    fills = scaler.center.copy()
    for j, stretch, shift in zip(scaler.skewed, scaler.stretch, scaler.shift, strict=True):
        center, scale = scaler.center[j], scaler.scale[j]
        text = f"asinh(({names[j]} - {number(center, scale)}) / {number(scale)})"
        readings[j] = _LongTail(text.replace("- -", "+ "), stretch, shift, plain=readings[j])
        fills[j] += scale * np.sinh(-shift / stretch)
    for j, share in zip(scaler.gapped, scaler.gap_share, strict=True):
        readings[j] = replace(readings[j], gap=f"{names[j]} = {number(fills[j], scaler.scale[j])}")
        readings.append(_flag(names[j], "missing", 1.0, share))
    return readings


def _dates(names: list[str], part: Dates) -> list[Reading]:
    name = names[part.position]
    spans = [f"seconds({name})"]
    spans += [] if part.previous is None else [f"seconds({name} - {names[part.previous]})"]
    trend, *others = _scaled(spans, part.scaler)
    trend = _Date(
        trend.text, trend.slope, trend.offset, trend.gap, name=name, kind=part.kind, plain=trend
    )
    waves = [Reading(f"{wave}({own} of {name})") for wave in ("sin", "cos") for own in part.cycles]
    return [trend, *others, *waves]
