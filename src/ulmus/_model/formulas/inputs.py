"""The encoding of the columns, as formulas."""

import re
from dataclasses import dataclass

import numpy as np

from ulmus._data.columns import Encoder, categories, scaling, wide
from ulmus._data.columns.categories import Categories
from ulmus._data.columns.dates import PERIODS, Dates
from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.encoder import KINDS
from ulmus._data.columns.numbers import Numbers
from ulmus._data.columns.wide import WideNumbers
from ulmus._model.formulas.language import (
    Constant,
    Formula,
    LevelCode,
    NumberInput,
    Product,
    Step,
    Take,
    apply,
    clip,
)
from ulmus._phrases import listed
from ulmus._types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Inputs:
    numbers: tuple[str, ...]
    codes: dict[str, dict[str, int]]  # for each category column, the code of each spelling
    encoded: Step

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(self.codes)


def obstacle(encoder: Encoder) -> str | None:
    """Say why these columns cannot be exported, if so."""
    if any(isinstance(part, Encoded) for part in encoder.parts):
        return (
            "export does not cover pretrained encoders: the model holds none of their weights. "
            "Predict with ulmus.load or ulmus predict, or fit again without the encoded columns."
        )
    if texts := [encoder._names[j] for j in np.flatnonzero(encoder.kinds == KINDS.index("text"))]:
        return (
            f"cannot export free text, which {listed(texts)} hold{'s' * (len(texts) == 1)}: only "
            "numbers, dates and categories can be. Drop such columns, and fit again."
        )
    return None


def describe_inputs(encoder: Encoder) -> Inputs:
    if reason := obstacle(encoder):
        raise ValueError(reason)
    names = encoder._names
    category_columns = {part.position for part in encoder.parts if isinstance(part, Categories)}
    # Columns without names are known by position, so those that were left out keep their place.
    keeps_all = encoder.names is None or not encoder.parts
    number_columns = [
        position
        for position in range(len(names))
        if position not in category_columns and (keeps_all or encoder.is_used[position])
    ]
    numbers = NumberInput(len(number_columns))

    def take(positions: Ints | list[int]) -> Take:
        return Take(numbers, np.searchsorted(number_columns, positions))

    parts: list[Formula] = []
    codes: dict[str, dict[str, int]] = {}
    for part in encoder.parts:
        if isinstance(part, Categories):
            level = LevelCode(len(codes), _codes(part, encoder.spellings(part)))
            codes[names[part.position]] = level.codes
            parts += _levels(part, Step("code", (level,), "Which level a category has."))
        elif isinstance(part, Dates):
            previous = None if part.previous is None else take([part.previous])
            parts += _dates(take([part.position]), previous, part)
        elif isinstance(part, Numbers):
            parts += _scaled(take(part.positions), part.scaler)
        else:
            assert isinstance(part, WideNumbers)
            parts.append(_projected(take(part.positions), part))
    if not parts:
        parts.append(apply("isnan", Take(numbers, np.arange(1))) * 0.0)
    return Inputs(
        tuple(names[position] for position in number_columns),
        codes,
        Step("encoded", tuple(parts), "The columns as the nodes see them."),
    )


def _scaled(x: Take, scaler: scaling.Scaler) -> list[Formula]:
    def on_skewed(name: str, values: Floats) -> Constant:
        spread = np.zeros(x.width)
        spread[scaler.skewed] = values
        return Constant(name, spread)

    standard = (x - Constant("center", scaler.center)) / Constant("scale", scaler.scale)
    z = Step("scaled", (standard,), "Center and scale the numbers.")
    if len(scaler.skewed):
        stretch, shift = on_skewed("stretch", scaler.stretch), on_skewed("shift", scaler.shift)
        even = apply("where", stretch, apply("asinh", z) * stretch + shift, z)
        z = Step("unskewed", (even,), "Compress long tails.")
    excess = apply("max", apply("min", apply("abs", z), 1e30) - scaling.BOUND, 0.0)
    tail = Step("tail", (apply("log", excess + 1.0),), "Far values grow only by their logarithm.")
    tamed = clip(z, -scaling.BOUND, scaling.BOUND) + apply(
        "where", apply("greater", z, 0.0), tail, -tail
    )
    parts = [apply("where", apply("isnan", x), 0.0, tamed)]
    if len(scaler.gapped):
        is_gap = apply("isnan", Take(x.source, x.places[scaler.gapped]))
        parts.append(is_gap - Constant("gap_share", scaler.gap_share))
    return parts


def _projected(x: Take, part: WideNumbers) -> Formula:
    centered = apply("where", apply("isnan", x), 0.0, x - Constant("center", part.center))
    source = Step("centered", (centered,), "Center the numbers, and fill the gaps.")
    return clip(Product("projection", part.projection.T, source), -wide.CLIP, wide.CLIP)


def _dates(seconds: Take, previous: Take | None, part: Dates) -> list[Formula]:
    spans = Step("spans", (seconds,) if previous is None else (seconds, seconds - previous))
    parts = _scaled(Take(spans, np.arange(spans.width)), part.scaler)
    if not part.cycles:
        return parts
    periods = Constant("periods", np.array([PERIODS[name] for name in part.cycles]))
    # The remainder is exact, where the angle of a whole date would be too large for a float.
    angles = apply("remainder", seconds, periods) / periods * (2 * np.pi)
    is_gap = apply("isnan", seconds)
    return parts + [apply("where", is_gap, 0.0, apply(wave, angles)) for wave in ("sin", "cos")]


def _codes(part: Categories, spellings: list[list[str]]) -> dict[str, int]:
    known = set(part.ranked)
    for level, texts in zip(part.ranked, spellings, strict=True):
        # A column of whole numbers turns into floats once it has a gap, and is then spelled "3.0".
        if re.fullmatch("-?[0-9]+", level or "") and f"{level}.0" not in known:
            texts.append(f"{level}.0")
    return {text: code for code, texts in enumerate(spellings) for text in texts}


def _levels(part: Categories, code: Step) -> list[Formula]:
    is_level = apply("equal", code, Constant("count", np.arange(float(len(part.levels)))))
    indicators = (is_level - Constant("level_share", part.shares)) * categories.HEIGHT
    return [indicators, code / len(part.ranked) - 0.5] if part.further else [indicators]
