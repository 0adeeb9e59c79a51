"""Dates and times as people write them: 2024-01-31 14:05, 31.01.2024, 31 Jan 24 and 2:05 PM."""

import contextlib
from datetime import datetime, timedelta
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ulmus._data.columns.cells import matching, parts_of
from ulmus._types import Bools, Floats, Ints

Times: TypeAlias = NDArray[np.datetime64]

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_NAME = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
# A zone counts by its offset. Its name is skipped: IST and CST each stand for several.
_TIME = (
    r"(?:(?:[t:_]|,? +(?:at |- )?)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[a-z]{1,4}t|msk)? ?"
    r"(?:(?P<east>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
    r"(?: ?\([a-z ]+\)| ?\[?[a-z]+/[a-z_/]+\]?| utc| [a-z]{1,4}t)?)?"
)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
# "one" and "two" are the day and the month, in an order that the column has to show.
_SHAPES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<one>\d\d?)[-/](?P<two>\d\d?)[-/]{_YEAR}",
    r"(?P<one>\d\d?)\. ?(?P<two>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<one>\d\d)\.(?P<two>\d\d)\.(?P<year>\d\d)",
    rf"{_DAY}\.?[- /]?(?P<name>{_NAME})\.?,?[- /]?{_YEAR}",
    rf"(?P<name>{_NAME})\.?[- /]{_DAY}(?:, ?|[- /]){_YEAR}",
    rf"(?P<name>{_NAME})\.?[- /](?P<year>\d{{4}})",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
)
_LATE_YEAR = r"^([a-z]{3} [a-z]{3}) +(\d\d?) (\d\d:\d\d.*) (\d{4})$"  # as C's ctime writes it
_NUMERIC_DATE = r"^ *((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)([ T,]|$)"
_CLOCK = (
    r"(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r"(?:z|\+\d\d:\d\d)?"
)
_NOT_A_TIME = np.datetime64("NaT", "us")


def read_dates(cells: pa.Array, *, day_first: bool) -> Times:
    """Return NaT for whatever is not a date. Times with a zone are moved to UTC."""
    with contextlib.suppress(pa.ArrowInvalid):
        iso = pc.if_else(pc.equal(cells, ""), None, cells)
        return iso.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    coded = cells.fill_null("").dictionary_encode()
    if pc.match_substring(texts := _tidy(coded.dictionary), ":").true_count:
        texts = pc.replace_substring_regex(texts, _LATE_YEAR, r"\1 \2 \4 \3")
    times = np.full(len(texts), _NOT_A_TIME)
    unread = np.arange(len(texts))
    for shape in _SHAPES:
        found = parts_of(texts.take(unread), _WEEKDAY + shape + _TIME)
        matches = found.is_valid().to_numpy(zero_copy_only=False)
        if matches.any():
            times[unread[matches]] = _assemble(found.drop_null(), day_first)
            unread = unread[~matches]
        if not len(unread):
            break
    for at in unread[matching(texts.take(unread), r"^\d{4}(-?w|\d{4}(t|$)|-\d\d-\d\d)")]:
        # ISO's rarer forms: 20240131 and 2024-W05-3
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(texts[at].as_py().upper())
            times[at] = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())
    return times[coded.indices.to_numpy()]


def _assemble(found: pa.StructArray, day_first: bool) -> Times:
    text = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
    if "one" in text:
        day, month = (_numbers(text[name]) for name in ("one", "two")[:: 1 if day_first else -1])
    else:
        day = _numbers(text["day"]) if "day" in text else 1
        month = _numbers(text["month"]) if "month" in text else _month_numbers(text["name"])
    year = _numbers(text["year"])
    year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))  # as POSIX
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    is_real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    if not pc.binary_length(text["hour"]).to_numpy().any():
        return np.where(is_real, days, _NOT_A_TIME)
    hour, minute, second = (_numbers(text[name]) for name in ("hour", "minute", "second"))
    is_real &= (hour <= np.where(_are(text["half"], ""), 24, 12)) & (minute < 60) & (second <= 60)
    hour = _of_24(hour, text["half"])
    zone = 60 * _numbers(text["zone_hours"]) + _numbers(text["zone_minutes"])
    zone = np.where(_are(text["east"], "-"), -zone, zone)
    fraction = pc.binary_join_element_wise(".", text["fraction"], "0", "")
    seconds = 3600 * hour + 60 * (minute - zone) + second + _numbers(fraction, pa.float64())
    return np.where(is_real, days + np.round(1e6 * seconds).astype("timedelta64[us]"), _NOT_A_TIME)


def _month_numbers(names: pa.Array) -> Ints:
    return pc.index_in(pc.utf8_slice_codeunits(names, 0, 3), pa.array(_MONTHS)).to_numpy() + 1


def read_clock(cells: pa.Array) -> Floats:
    """Return the seconds of times such as 14:05, 2:05 PM and 36:10:02, and NaN for all else."""
    found = parts_of(_tidy(cells.fill_null("")), _CLOCK)
    matches = found.is_valid().to_numpy(zero_copy_only=False)
    hour, minute, second, half = found.drop_null().flatten()
    hours, is_24 = _numbers(hour), _are(half, "")
    # Beside 1:02:03, 59:10 is minutes and seconds, and 14:05 would be misread with it.
    is_mixed = _are(second, "") & ~_are(second, "").all()
    is_real = hours <= np.where(is_24, np.where(is_mixed, 24, np.inf), 12)
    total = 3600 * _of_24(hours, half) + 60 * _numbers(minute) + _numbers(second, pa.float64())
    seconds = np.full(len(cells), np.nan)
    seconds[matches] = np.where(is_real, total, np.nan)
    return seconds


def _of_24(hours: Ints, half: pa.Array) -> Ints:
    """``half`` is "am", "pm" or empty."""
    return np.where(_are(half, ""), hours, hours % 12 + 12 * _are(half, "pm"))


def _tidy(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))
    return pc.replace_substring(cells, ".m.", "m")


def _numbers(digits: pa.Array, kind: pa.DataType | None = None) -> Any:
    """Empty text is 0."""
    return pc.ascii_lpad(digits, 1, "0").cast(kind or pa.int64()).to_numpy()


def _are(texts: pa.Array, word: str) -> Bools:
    return pc.equal(texts, word).to_numpy(zero_copy_only=False)


def are_dates(cells: pa.Array) -> bool:
    """Whether most cells are dates, or start like one."""
    if not matching(cells, r"\d[-/.] ?\d+[-/.]|\d{4}[-/]\d\d|[A-Za-z]{3}|[年년]").any():
        return False
    day, month = read_dates(cells, day_first=True), read_dates(cells, day_first=False)
    return bool((~np.isnat(day) | ~np.isnat(month) | matching(cells, _NUMERIC_DATE)).mean() > 0.5)


def date_order(cells: pa.Array) -> tuple[bool | None, str | None]:
    """Whether the day comes first; or if that is open, a cell whose meaning depends on it."""
    if not matching(cells, r"(^|\D)\d\d?[-/.] ?\d\d?[-/.] ?\d\d|[０-９]").any():
        return None, None
    day, month = read_dates(cells, day_first=True), read_dates(cells, day_first=False)
    if lead := int(np.isnat(month).sum() - np.isnat(day).sum()):
        return lead > 0, None
    differing = np.flatnonzero((day != month) & ~np.isnat(day))
    if not len(differing):
        return None, None
    doubtful = cells[differing[0]].as_py()
    # No country that writes dates with points puts the month first.
    return (True, None) if "." in doubtful.strip()[:3] else (None, doubtful)
