"""Numbers as people write them: 1,234.5, 1.234,5, 12%, $-3, (40), $5.6M and 7 kg."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, as_text, has_blanks, is_text, matching, parts_of
from ulmus._data.columns.words import tally
from ulmus._types import Bools, Floats

# Unicode's own classes, such as \pL, take many milliseconds to compile, and Arrow caches nothing.
_SYMBOL = "[$¢£¥฿₠-₿]"
_LETTER = "A-Za-z\x80-\U0010ffff"
_CURRENCY = rf"(?:[A-Z]?[A-Z]?{_SYMBOL}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|Rs\.?)"
_PARTS = (
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<prefix>{_CURRENCY})? ?(?P<inner>[-+(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>[eE][-+]?\d+)?(?P<trailing>-)? ?"
    rf"(?P<suffix>[%$]|[{_LETTER}][{_LETTER}/^.]*[23]?)?(?P<close>\))?"
)
_DIGITS = {
    ".": r"^(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$",
    ",": r"^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?$",
}
SCALES = dict.fromkeys(["K", "k", "thousand"], 1e3) | dict.fromkeys(["T", "trillion"], 1e12)
SCALES |= dict.fromkeys(["M", "m", "MM", "mn", "million", "Million"], 1e6)
SCALES |= dict.fromkeys(["B", "b", "bn", "Bn", "billion", "Billion"], 1e9)
_SCALED_MONEY = re.compile(f"({_CURRENCY})(?:{'|'.join(SCALES)})|(?:{'|'.join(SCALES)})({_SYMBOL})")
# Units that are sure to be units. Other letters may be part of a code.
_MEASURES = re.compile(
    r"(?i:[kmµμ]?g|[kcdmµμn]?m(\^?[23])?|[cdm]?l|lbs?|oz|ft|in|mi|yd|[mµμn]?s|secs?|mins?|h|hrs?"
    r"|(second|minute|hour|day|week|month|year|yr|gram|mile)s?|[kmg]?(w|wh|hz|pa)|[kmgt]i?b|k?cal"
    rf"|cc|hp|bhp|mph|km/h|kmpl|rpm|bpm|mmhg|ppm|psi|mah|px|pcs|sq\.?ft)\.?|°[CF]?|%|{_CURRENCY}"
)
_GLANCE = 200  # cells that are enough to rule a kind out
_FEW_CODES = 40  # as categories, so few values lose nothing if they are amounts after all
OTHER_DIGITS = "٠-٩۰-۹०-९০-৯๐-๙"  # Arabic, Persian, Devanagari, Bengali and Thai
_REWRITES = {"[−–]": "-", "’": "'", "²": "^2", "³": "^3", "[⁰¹⁴-⁹]": "^"}


@dataclass(frozen=True)
class NumberStyle:
    """A column's decimal mark, and the unit or currency that its cells may carry."""

    decimal: str = "."
    unit: str = ""
    unit_first: bool = False
    is_scaled: bool = False  # whether 5K is 5,000, as it always is beside a currency

    def read(self, cells: pa.Array) -> Floats:
        """Return NaN for whatever is not a finite number in this style. 12% is 0.12."""
        values = np.full(len(cells), np.nan) if self.unit == "%" else _plain(cells, self.decimal)
        if np.isfinite(values).all():
            return values
        rest = np.flatnonzero(np.isnan(values) & as_bools(pc.not_equal(cells, "")))
        if len(rest):
            coded = cells.take(rest).dictionary_encode()
            values[rest] = self._read_ornate(coded.dictionary)[coded.indices.to_numpy()]
        return np.where(np.isfinite(values), values, np.nan)

    def _read_ornate(self, cells: pa.Array) -> Floats:
        part = _parts(cells)
        bare = pc.replace_substring_regex(part["digits"], rf"[^\d{self.decimal}]", "")
        text = pc.binary_join_element_wise(
            pc.replace_substring(bare, ",", "."), part["exponent"], ""
        )
        is_sound = pc.match_substring_regex(part["digits"], _DIGITS[self.decimal])
        values = _floats(pc.if_else(is_sound, text, None))
        signs = pc.binary_join_element_wise(
            *(part[name] for name in ("open", "sign", "inner", "trailing", "close")), ""
        )
        is_negative = as_bools(pc.is_in(signs, pa.array(["-", "()"])))
        is_positive = as_bools(pc.is_in(signs, pa.array(["", "+"])))
        units = part["unit"].fill_null("").dictionary_encode()
        factors = np.array([*map(self._factor, units.dictionary.to_pylist())])
        values = np.where(is_negative, -values, np.where(is_positive, values, np.nan))
        # Beside 12%, a bare 12 might be either a share or a percentage.
        is_zero = (values == 0) & as_bools(pc.equal(part["unit"], ""))
        values = np.where(is_zero, 0, values * factors[units.indices.to_numpy()])
        return values / 100 if self.unit == "%" else values

    def _factor(self, unit: str) -> float:
        """What a cell's own unit multiplies it by; NaN if it is another than the column's."""
        if _unit_key(unit) == _unit_key(self.unit) or (not unit and self.unit != "%"):
            return 1.0
        if self.is_scaled or re.fullmatch(_CURRENCY, self.unit):
            return SCALES.get(unit.removeprefix(self.unit).removesuffix(self.unit), np.nan)
        return np.nan

    def write(self, values: Floats) -> pa.Array:
        """Write numbers so that ``read`` gives them back. NaN is null."""
        values = np.round(100 * values, 10) if self.unit == "%" else values
        text = pa.array(values + 0.0, from_pandas=True).cast(pa.string())  # -0.0 + 0.0 is 0.0
        if (is_large := (np.abs(values) >= 1e9) & (np.abs(values) < 1e16)).any():
            in_full = [np.format_float_positional(value, trim="-") for value in values[is_large]]
            text = pc.replace_with_mask(text, is_large, pa.array(in_full))  # not as 1.2e+10
        if re.fullmatch(_CURRENCY, self.unit):
            text = pc.replace_substring_regex(text, r"(\.\d)$", r"\10")  # $5.30, not $5.3
        text = pc.replace_substring(text, ".", self.decimal)
        gap = " " if self.unit[-1:].isalpha() else ""
        pieces = (self.unit, text) if self.unit_first else (text, self.unit)
        text = pc.binary_join_element_wise(*pieces, gap)
        if self.unit_first and not gap:
            return pc.replace_substring(text, f"{self.unit}-", f"-{self.unit}")
        return text


@dataclass(frozen=True)
class NumberEvidence:
    """What a sample of a column says about how its numbers are written."""

    decimal: str | None  # None where both marks read it equally well
    doubtful: str | None  # then, a cell whose value depends on the mark
    style: NumberStyle = NumberStyle()

    @property
    def unit(self) -> str:
        return self.style.unit

    @classmethod
    def of(cls, cells: pa.Array) -> "NumberEvidence":
        if matching(cells, r"^[-+]?\d+$").all():
            return cls(None, None)
        for mark in ".,":  # the usual cases, decided quickly
            plain = rf"^ *-?\d+([{mark}]\d+)?([eE][-+]?\d+)? *$"
            telling = rf"[{mark}](\d\d?|\d{{4,}})\b|\b0[{mark}]"
            if matching(cells, plain).all():
                if matching(cells, telling).any():
                    return cls(mark, None)
                break
        style = _unit_style(cells)
        point, comma = (replace(style, decimal=mark).read(cells) for mark in ".,")
        if lead := int(np.isnan(comma).sum() - np.isnan(point).sum()):
            return cls("." if lead > 0 else ",", None, style)
        differing = np.flatnonzero((point != comma) & ~np.isnan(point))
        return cls(None, cells[differing[0]].as_py() if len(differing) else None, style)


def _unit_style(cells: pa.Array) -> NumberStyle:
    part, units, usual = _parts(cells), Counter[str](), dict[str, str]()
    for unit, count in tally(part["unit"]).most_common():
        if money := _SCALED_MONEY.fullmatch(unit):
            unit = money[1] or money[2]
        units[usual.setdefault(_unit_key(unit), unit)] += count
    n_bare = units.pop("", 0)
    if not units:
        return NumberStyle()
    # Alone, K may be kelvins and M meters. Beside other sizes they are thousands and millions.
    sizes = {SCALES.get(unit) for unit in units}
    if None not in sizes and units.total() > 1 and (len(sizes) > 1 or (n_bare and 1e3 in sizes)):
        return NumberStyle(is_scaled=True)
    ((unit, count),) = units.most_common(1)
    if tally(part["prefix"])[unit] > count / 2:
        return NumberStyle(".", unit, unit_first=True)
    if not unit[0].isalpha():
        is_unit = unit != "%" or count >= n_bare
    else:  # letters that vary, or that only some of a few values have, make codes
        is_word = len(unit) > 2 and not unit.isupper() and len(pc.unique(cells)) >= 20
        is_alone = count >= 0.95 * units.total() - 1 and (is_word or 2 * count >= len(cells))
        is_unit = count > 1 and (is_alone or is_measure(unit))
    return NumberStyle(".", unit if is_unit else "")


def _unit_key(unit: str) -> str:
    """The key that kg, KG and kgs share. It keeps ms from m, mW from MW, and Gb from GB."""
    unit = re.sub(r"(?<=\w\w)[sS]?\.?$", "", unit)
    return unit if re.fullmatch(r".|[mM]([AVWJ]h?|Hz|Pa)|.[bB]", unit) else unit.lower()


def is_measure(unit: str) -> bool:
    return bool(_MEASURES.fullmatch(unit))


def are_numbers(cells: pa.Array) -> Bools:
    """Which cells are shaped like a number, whatever its decimal mark and unit."""
    return as_bools(_parts(cells)["digits"].is_valid())


def are_padded_codes(cells: pa.Array) -> bool:
    """Whether cells are digits, some with a leading zero, and none is plainly an amount."""
    if not (n_padded := matching(cells, r"^ *0\d+ *$").sum()):
        return False
    digits = pc.ascii_trim_whitespace(cells.filter(matching(cells, r"^ *\d+ *$")))
    # A lone 05 among 7 and 120 is a slip: padding gives its codes one width.
    is_habit = n_padded >= len(digits) / 20 or len(pc.unique(pc.binary_length(digits))) == 1
    has_amounts = matching(cells, r"^ *([-+]\d+|[-+]?\d*[.,]\d+) *$").any()
    return bool(is_habit and 2 * len(digits) > len(cells) and not has_amounts)


def are_long_codes(cells: pa.Array) -> bool:
    """Whether cells are whole numbers, so long that a float would take some for each other."""
    if not (pa.types.is_integer(cells.type) or is_text(cells)) or not len(cells):
        return False
    if not matching(as_text(cells[:_GLANCE]), r"^\d{16,}$").any():
        return False
    texts = pc.unique(as_text(cells))
    digits = texts.filter(matching(texts, r"^[1-9]\d*$"))
    return 2 * len(digits) > len(texts) and len(np.unique(_floats(digits))) < len(digits)


def are_lettered_codes(cells: pa.Array) -> bool:
    """Whether cells such as 36B and 36M are a few names, and no billions and millions."""
    distinct = pc.unique(cells)
    is_few = len(distinct) <= min(_FEW_CODES, len(cells) / 2)
    return is_few and bool(matching(distinct, r"^ *\d+ ?[A-Za-z]{1,2} *$").all())


def is_plainly_numeric(cells: pa.Array) -> bool:
    """Whether all cells are finite numbers as a program writes them."""
    try:
        return cells.type == pa.string() and bool(np.isfinite(_floats(cells)).all())
    except pa.ArrowInvalid:
        return False


def _floats(text: pa.Array) -> Floats:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _plain(cells: pa.Array, decimal: str) -> Floats:
    """Read the cells that hold digits and a decimal mark only."""
    if decimal == ".":
        try:
            is_blank = pc.equal(cells, "") if has_blanks(cells) else None
            return _floats(cells if is_blank is None else pc.if_else(is_blank, None, cells))
        except pa.ArrowInvalid:
            pass  # some cell needs a closer look
    trimmed = pc.ascii_trim_whitespace(cells)
    is_plain = pc.match_substring_regex(trimmed, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d+)?$")
    return _floats(pc.replace_substring(pc.if_else(is_plain, trimmed, None), ",", "."))


def _parts(cells: pa.Array) -> dict[str, pa.Array]:
    """Take each cell apart; all parts are null where it is not shaped like a number."""
    if not as_bools(pc.string_is_ascii(cells)).all():
        for pattern, replacement in _REWRITES.items():
            cells = pc.replace_substring_regex(cells, pattern, replacement)
        cells = pc.utf8_normalize(cells, "NFKC")
        if matching(cells, f"[{OTHER_DIGITS}]").any():
            texts = cells.fill_null("").to_pylist()
            cells = pa.array([re.sub(r"\d", lambda digit: str(int(digit[0])), t) for t in texts])
    found = parts_of(pc.utf8_trim_whitespace(cells), _PARTS)
    part = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
    return part | {"unit": pc.binary_join_element_wise(part["prefix"], part["suffix"], "")}
