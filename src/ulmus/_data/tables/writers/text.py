"""Writing CSV, aligned text and ARFF."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools, cell_text, is_number_type
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.formats.arff import arff_value
from ulmus._data.tables.formula_guard import guarded
from ulmus._data.tables.grid import text_bytes
from ulmus._data.tables.output import Answer, Output
from ulmus._phrases import quoted
from ulmus._threads import running_ahead
from ulmus._types import Bools


def write_blocks(blocks: Iterable[bytes], file: IO[bytes], dialect: Dialect) -> None:
    """Write blocks of UTF-8 in the dialect's encoding."""
    encoder = codecs.getincrementalencoder(dialect.encoding)()
    if dialect.bom:
        file.write(encoder.encode("\ufeff"))
    for block in blocks:
        try:
            file.write(block if dialect.encoding == "utf-8" else encoder.encode(block.decode()))
        except UnicodeEncodeError as error:
            raise ValueError(
                f"{quoted(error.object[error.start])} cannot be written in {dialect.encoding}, "
                "the input's encoding. Save the input as UTF-8, or write to .xlsx."
            ) from error


def delimited_blocks(output: Output, dialect: Dialect) -> Iterator[bytes]:
    grid = output.grid
    above = [*grid.above, *grid.header_rows, grid.header or []] if grid.format == "text" else []
    own = [cell for row in above for cell in row]

    def cells_of(row: list[Any]) -> list[pa.Array]:
        cells = guarded(pa.array(map(cell_text, row), pa.string()), own)
        return [cells[j : j + 1] for j in range(len(row))]

    for row in output.titles:
        line = _lines(cells_of(row), replace(dialect, quote_all=False))
        yield line if row else dialect.newline.encode()
    for row in output.header_rows:
        yield _lines(cells_of(row), dialect)

    def lines_of(answer: Answer) -> bytes:
        columns, rows = output.guarded(answer), answer.rows
        if not output.whole or len(rows) == len(rows.cells):
            return _lines(columns, dialect)
        # Comments and remarks are known by being short. Padded, they would read back as data.
        is_short = as_bools(rows.cells.columns[-1].is_null()) & output.with_title
        is_short[rows.data] = False
        return _lines(columns, dialect, is_short, rows.cells.empty_lines())

    # One answer is put into lines while the next is worked out.
    yield from running_ahead(lines_of, output.answers, 1, 1)


def _lines(
    columns: Sequence[pa.Array],
    dialect: Dialect,
    short: Bools | None = None,
    empty: Bools | None = None,
) -> bytes:
    """Nulls are blank cells, except in ``short`` rows, which end before them."""
    if not columns or not len(columns[0]):
        return b""
    filled = [column.fill_null("") if column.null_count else column for column in columns]
    if has_short := short is not None and bool(short.any()):
        filled[1:] = [
            pc.if_else(short, *pair) for pair in zip(columns[1:], filled[1:], strict=True)
        ]
    cells = [_quote(column, dialect) for column in filled]
    separator = dialect.separator + " " * dialect.padded
    nulls = "skip" if has_short else "emit_null"  # which is the quicker
    lines = pc.binary_join_element_wise(*cells, separator, null_handling=nulls)
    if empty is not None and empty.any():
        lines = pc.if_else(empty, "", lines)
    return text_bytes(pc.binary_join_element_wise(lines, dialect.newline, ""))


def _quote(column: pa.Array, dialect: Dialect) -> pa.Array:
    special = dialect.separator + "\r\n" + '"' * dialect.quotes
    pattern = "|".join(f"\\x{ord(letter):02x}" for letter in special)
    if dialect.bare_quotes:
        pattern = pattern.replace(r"\x22", '^"')
    if dialect.quote_all:
        pattern = "^"
    elif dialect.aligned:
        pattern += r"|^$|[^!-~]"
    elif dialect.padded:
        pattern += "|^ "
    elif not any(map(text_bytes(column).__contains__, special.encode())):
        return column
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(column, pattern), wrapped, column)


def arff_blocks(output: Output) -> Iterator[bytes]:
    """The rows wait in a temporary file, since a new class among them must be declared first."""
    newline, labels = output.grid.dialect.newline, dict[str, None]()
    with tempfile.TemporaryFile() as body:
        for answer in output.answers:
            columns = [column.to_pylist() for column in output.columns(answer, typed=False)]
            rows = ([arff_value(cell or "") for cell in row] for row in zip(*columns, strict=True))
            weights = answer.rows.examples_of(answer.rows.cells.weights).to_pylist()
            for row, weight in zip(rows, weights, strict=True):
                body.write((",".join(filter(None, [*row, weight])) + newline).encode())
            if answer.filled is not None:
                labels |= dict.fromkeys(filter(None, answer.filled.text.unique().to_pylist()))
        yield newline.join([*_declarations(output, answer, labels), "@data", ""]).encode()
        body.seek(0)
        yield from body


def _declarations(output: Output, answer: Answer, labels: Iterable[str]) -> list[str]:
    """The input's own lines, with an attribute for each column that is written."""
    grid = output.grid
    lines, added = [row[0] for row in grid.above], []
    for name, values in zip(output.added_names, answer.added, strict=True):
        kind = "numeric" if is_number_type(values.typed.type) else "string"
        added.append(f"@attribute {arff_value(name)} {kind}")
    places = [i for i, line in enumerate(lines) if line.strip().lower().startswith("@attribute")]
    attributes = [*(lines[i] for i in places), *added]
    if (j := output.fills) in grid.levels and not set(labels) <= set(grid.levels[j]):
        levels = ",".join(map(arff_value, dict.fromkeys([*grid.levels[j], *labels])))
        attributes[j] = f"@attribute {arff_value((grid.header or grid.names)[j])} {{{levels}}}"
    written = (attributes[k] for k in output.order)
    in_place = {i: next(written, None) for i in places}
    own = (in_place.get(i, line) for i, line in enumerate(lines))
    return [*(line for line in own if line is not None), *written]
