"""JSON: an object a line, or a document with a list of them."""

import json
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, read_range, split_lines
from ulmus._data.tables.formats.json_document import Document, find_rows
from ulmus._data.tables.formats.label_studio import Tasks
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import MAX_ROW_BYTES, Note, ReadOptions, check_width

WANTED_JSON = (
    'it should hold an object such as {"length": 5.1, "kind": "a"} for each row, one a line or all '
    'in a list. From pandas, use to_json(orient="records").'
)


def is_json(text: Text) -> bool:
    start = next(text.blocks(text.start, 4096), b"")
    return bool(re.match(rb'\s*(\[\s*)?\{\s*("|\})', start))


def _parse(source: str, first_line: int) -> Any:
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ValueError(
            f"line {line} is not valid JSON: {error.msg.lower()} at character {error.colno}."
        ) from error
    except RecursionError as error:
        raise ValueError(f"the JSON from line {first_line} on is nested too deeply.") from error


def _checked(record: Any, row: int) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ValueError(f'row {row} is not a JSON object such as {{"length": 5.1, "kind": "a"}}.')
    return record


def _records(lines: list[str], first_line: int) -> dict[int, dict[str, Any]]:
    """The objects, by their lines' numbers."""
    filled = ((number, line) for number, line in enumerate(lines, first_line) if line.strip())
    return {number: _checked(_parse(line.rstrip(), number), number) for number, line in filled}


def _cells(records: list[dict[str, Any]], names: list[str]) -> Cells:
    return Cells.of_values([[record.get(name) for name in names] for record in records], len(names))


@dataclass(frozen=True)
class _JsonPart:
    path: Path
    start: int
    stop: int
    first_line: int
    names: list[str]

    def read(self, first_row: int) -> Cells:
        lines = split_lines(read_range(self.path, self.start, self.stop))
        records = _records(lines, self.first_line)
        return replace(_cells([*records.values()], self.names), numbers=np.array([*records], int))


def _names(keys: dict[str, None]) -> list[str]:
    if not keys:
        raise ValueError("the file's JSON objects are all empty.")
    check_width(len(keys))
    return list(keys)


def _is_table(record: dict[str, Any]) -> bool:
    """Whether a lone object is a whole table: a wrapper round the rows, or a column a key."""
    lists = [value for value in record.values() if isinstance(value, list) and value]
    if any(isinstance(value[0], dict | list) for value in lists) or [*record.values()] == [[]]:
        return True
    are_columns = len(lists) == len(record) and len({len(value) for value in lists}) == 1
    return len(record) > 1 and (are_columns or all(isinstance(v, dict) for v in record.values()))


def _has_lines(text: Text) -> bool:
    """Whether the first line is an object that the second does not go on with."""
    with text.path.open(encoding="utf-8-sig") as file:
        lines = filter(str.strip, iter(partial(file.readline, MAX_ROW_BYTES), ""))
        first, second = next(lines).strip(), next(lines, "").strip()
    return first[0] == "{" and first[-1] not in "{[,:" and second[:1] not in ',"}]'


def _open_document(name: str, text: Text, options: ReadOptions, note: Note) -> Grid:
    root = _parse(text.path.read_text("utf-8-sig"), 1)
    if isinstance(root, list):
        for row, record in enumerate(root, 1):
            _checked(record, row)
    if (keys := find_rows(root, options, note)) is None:
        if _is_table(root):
            raise ValueError(WANTED_JSON)
        root, keys = [root], ()
    document = Document(root, keys)
    rows = document.records
    if tasks := Tasks.of(rows, options.expected):
        document, rows = replace(document, tasks=tasks), list(map(tasks.row, rows))
    names = _names({key: None for row in rows for key in row})
    ids = frozenset([0] if tasks else [])
    return Grid(
        name, "json", len(names), names, [_cells(rows, names)], incidental=ids, origin=document
    )


def open_json(name: str, text: Text, options: ReadOptions, note: Note) -> Grid:
    if not _has_lines(text):
        return _open_document(name, text, options, note)
    keys: dict[str, None] = {}
    ranges, start, row = [], text.start, 1
    for block in text.blocks(text.start, grid.PART_BYTES):
        lines = split_lines(block)
        keys.update((key, None) for record in _records(lines, row).values() for key in record)
        ranges.append((start, start := start + len(block), row))
        row += len(lines)
    names = _names(keys)
    parts = [_JsonPart(text.path, start, stop, row, names) for start, stop, row in ranges]
    return Grid(name, "json", len(names), names, parts)
