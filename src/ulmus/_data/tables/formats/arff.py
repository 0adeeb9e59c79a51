"""Weka's ARFF, dense or sparse."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, line_end, read_range, split_lines
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import Note, check_width
from ulmus._phrases import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"\s*+({_QUOTED}|[^,]*?)\s*(,|$)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_ENTRY = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,]*?)\s*(?:,|$)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_WEIGHT = re.compile(r"(?<=[\s,}])\{ *[\d.][\d.eE+-]* *\}(?=[ \t\r]*(%|$))", re.MULTILINE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# The letters of Java's SimpleDateFormat, as strptime has them.
_DATE_CODES = {"y": "%Y", "yy": "%y", "yyyy": "%Y", "M": "%m", "MM": "%m", "MMM": "%b"}
_DATE_CODES |= {"MMMM": "%B", "EEEE": "%A", "d": "%d", "D": "%j", "E": "%a", "a": "%p", "H": "%H"}
_DATE_CODES |= {"h": "%I", "m": "%M", "s": "%S", "S": "%f", "X": "%z", "Z": "%z"}


def is_arff(text: Text) -> bool:
    lines = (line.strip() for line in text.lines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def arff_value(text: str) -> str:
    """Write one value or name, in quotes if it needs them."""
    if re.fullmatch(r"""[^\s,'"%{}\\]+""", text):
        return text
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return "'" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "'" if text else "?"


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def _values(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.split(",")]
    values = []
    for match in _VALUE.finditer(line):
        values.append(_unquote(match[1]))
        if not match[2]:
            break
    return values


def _words(line: str) -> list[str]:
    """Weka parts values at tabs and spaces too."""
    return list(map(_unquote, _WORD.findall(line)))


def _uncommented(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


@cache
def _date_format(declared: str) -> str | None:
    """A declared format for strptime. Without one that it can follow, dates are read as usual."""
    pieces = [found[0] for found in re.finditer(r"'[^']*'|([A-Za-z])\1*|.", declared)]
    codes = [
        _DATE_CODES.get(piece, _DATE_CODES.get(piece[0]))
        if piece.isascii() and piece.isalpha()
        else (piece.strip("'") or "'").replace("%", "%%")
        for piece in pieces
    ]
    is_usable = None not in codes and {"%Y", "%y", "%d"} & set(codes)
    return "".join(filter(None, codes)) if is_usable else None


@dataclass(frozen=True)
class _ArffPart:
    path: Path
    start: int
    stop: int
    first_line: int
    defaults: list[str]  # what a sparse row leaves out
    dates: dict[int, str]  # the declared formats

    def read(self, first_row: int) -> Cells:
        lines = map(_uncommented, split_lines(read_range(self.path, self.start, self.stop)))
        rows, weights, numbers = [], [], []
        for number, line in enumerate(lines, self.first_line):
            if line:
                weight = _WEIGHT.search(line) if line.endswith("}") else None
                values = line[: weight.start()].rstrip(" \t").removesuffix(",") if weight else line
                rows.append(self._row(values.rstrip(), number))
                weights.append(weight and weight[0])
                numbers.append(number)
        columns = Cells.of_text(rows, len(self.defaults)).columns
        saved = {j: columns[j] for j in self.dates}
        for j, declared in self.dates.items():
            texts = zip((row[j] for row in rows), numbers, strict=True)
            columns[j] = pa.array([_iso_date(*text, declared) for text in texts], pa.string())
        marks = pa.array(weights, pa.string())
        return Cells(columns, saved=saved, weights=marks, numbers=np.array(numbers, int))

    def _row(self, line: str, number: int) -> list[str]:
        width = len(self.defaults)
        if line.startswith("{"):
            row = list(self.defaults)
            if not line.endswith("}") or _ENTRY.sub("", line[1:-1]).strip():
                raise ValueError(f"row {number} is not a sparse row such as {{0 1.5, 3 yes}}.")
            for index, value in _ENTRY.findall(line[1:-1]):
                if int(index) >= width:
                    raise ValueError(f"row {number} sets attribute {index}, which is not declared.")
                row[int(index)] = _unquote(value)
            return row
        row = _values(line)
        if len(row) != width and len(words := _words(line)) == width:
            return words
        if len(row) < width or any(row[width:]):
            raise ValueError(
                f"row {number} has {len(row)} values, but {width} attributes are declared."
            )
        return row[:width]


def _iso_date(text: str, number: int, declared: str) -> str:
    if text in ("", "?"):
        return text
    try:
        return datetime.strptime(text, _date_format(declared) or "").isoformat(" ")
    except (ValueError, re.error):
        raise ValueError(
            f"row {number}: {quoted(text)} is not a date of the declared form {quoted(declared)}. "
            "Correct one or the other."
        ) from None


def open_arff(name: str, text: Text, note: Note) -> Grid:
    names: list[str] = []
    above, defaults, levels, dates = [], [], {}, {}
    start = text.start
    for number, line in enumerate(text.lines(), 1):
        start += len(line.encode())
        if line.strip().lower().startswith("@data"):
            break
        above.append([line.rstrip("\r\n")])
        if not line.strip().lower().startswith("@attribute"):
            continue
        declared = _ATTRIBUTE.match(_uncommented(line))
        if not declared or declared[2].lower().startswith("relational"):
            raise ValueError(
                f"line {number}, {quoted(line.strip())}, does not declare a numeric, nominal, "
                "string or date attribute."
            )
        kind, position = declared[2], len(names)
        if kind.startswith("{"):
            listed = kind[1:].rpartition("}")[0]
            levels[position] = tuple(_values(listed) if "," in listed else _words(listed) or [""])
        elif kind.lower().startswith("date") and _date_format(form := _unquote(kind[4:].strip())):
            dates[position] = form
        defaults.append(
            levels[position][0] if position in levels else "?" if position in dates else "0"
        )
        names.append(_unquote(declared[1]))
    else:
        raise ValueError("the ARFF file has no @data line.")
    if not names:
        raise ValueError("the ARFF file has no @attribute line.")
    check_width(len(names))
    parts, first_line, has_weights = [], number + 1, False
    for block in text.blocks(start, grid.PART_BYTES):
        span = start, (start := start + len(block))
        parts.append(_ArffPart(text.path, *span, first_line, defaults, dates))
        first_line += len(block.splitlines())
        has_weights = has_weights or (b"}" in block and bool(_WEIGHT.search(block.decode())))
    if has_weights:
        note("some rows have a weight such as {5}. All rows count alike here.")
    return Grid(
        name,
        "arff",
        len(names),
        names,
        parts,
        above=above,
        dialect=Dialect(newline=line_end(line), encoding=text.encoding),
        categorical=frozenset(levels),
        levels=levels,
    )
