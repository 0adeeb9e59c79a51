"""Writing the formats that have a record for each row: JSON and references."""

import json
import math
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any

from ulmus._data.columns.cells import cell_text
from ulmus._data.tables.formats.json_document import Document
from ulmus._data.tables.formats.references import Style
from ulmus._data.tables.output import Answer, Output

_encode_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def json_blocks(output: Output, *, as_list: bool) -> Iterator[bytes]:
    """A list takes the place of the rows in the document that they came from, if any."""
    origin = output.grid.origin
    document = origin if as_list and isinstance(origin, Document) else None
    top, bottom, stale = "", "", _stale(output)
    if document:
        around, mark = document.around_rows()
        top, bottom = json.dumps(around, ensure_ascii=False, indent=2).split(f'"{mark}"')
    before = top + "[\n" if as_list else ""
    for answer in output.answers:
        rows = [dict(zip(output.names, row, strict=True)) for row in output.records(answer)]
        if document:
            saved = zip(answer.rows.numbers, rows, _changed(output, answer), strict=True)
            rows = [document.record(n, stale, {k: row[k] for k in own}) for n, row, own in saved]
        for row in rows:
            pairs = (f"{_encode_json(key)}: {_as_json(value)}" for key, value in row.items())
            yield _utf8(before + "{" + ", ".join(pairs) + "}" + "\n" * (not as_list))
            before = ",\n" if as_list else ""
    yield _utf8(f"\n]{bottom}\n" if as_list else "")


def reference_blocks(output: Output, style: Style) -> Iterator[bytes]:
    end, stale = output.grid.dialect.newline, _stale(output)
    for answer in output.answers:
        cells = (column.to_pylist() for column in output.columns(answer, typed=False))
        columns = dict(zip(output.names, cells, strict=True))
        records = answer.rows.cells.records or []
        for k, names in enumerate(_changed(output, answer)):
            changed = {name: columns[name][k] or "" for name in names}
            record = style.written(records[answer.rows.data[k]], stale, changed, end)
            yield (record if output.whole else record.rstrip() + 2 * end).encode()


def _stale(output: Output) -> set[str]:
    return {output.grid.names[j] for j in output.grid.earlier.positions} - set(output.names)


def _changed(output: Output, answer: Answer) -> Iterator[list[str]]:
    """For each example, the names of its cells that are not as the file has them."""
    added = output.added_names
    filled = [output.names[place] for place in output.filled_places]
    return ([*filled, *added] if is_new else added for is_new in answer.is_refilled)


def _as_json(value: Any) -> str:
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else "null"
    if isinstance(value, bytes | timedelta):
        value = cell_text(value)
    return f"{value:f}" if isinstance(value, Decimal) else _encode_json(value)


def _utf8(text: str) -> bytes:
    """Half of a surrogate pair becomes the escape that it was read from."""
    return text.encode(errors="backslashreplace")
