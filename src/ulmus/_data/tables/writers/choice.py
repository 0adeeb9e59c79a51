"""Choosing the output's format by its extension, and writing it whole or not at all."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet

from ulmus._data.tables.decoding.unpacking import COMPRESSIONS, plain_suffix
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.earlier_run.carrying_over import following_earlier_run
from ulmus._data.tables.formats.references import Style
from ulmus._data.tables.formats.workbook import SavedWorkbook
from ulmus._data.tables.grid import Grid
from ulmus._data.tables.listed_labels import with_listed_labels
from ulmus._data.tables.output import Output
from ulmus._data.tables.writers import new_workbook
from ulmus._data.tables.writers.edited_workbook import edit_workbook
from ulmus._data.tables.writers.records import json_blocks, reference_blocks
from ulmus._data.tables.writers.text import arff_blocks, delimited_blocks, write_blocks
from ulmus._files import is_same_file, whole_file

_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm")
_SEPARATORS = {".csv": ",;", ".tsv": "\t", ".tab": "\t", ".psv": "|"}  # the usual one first
_TEXT = ("", *_SEPARATORS, ".txt", ".dat", ".data", ".out")


def check_format(path: Path | None, grid: Grid, n_rows: int) -> None:
    """Refuse an output that could not be written, before any work is spent on it."""
    suffix = plain_suffix(path) if path else ""
    if suffix not in (*_TEXT, *_JSON, ".xlsx", ".parquet", *_own_suffixes(grid)):
        raise ValueError(f"cannot write this table as {suffix}. Use .csv, .xlsx or .parquet.")
    if path and suffix in (*_WORKBOOKS, ".parquet") and path.suffix.lower() != suffix:
        raise ValueError(f"{suffix} is compressed already. Leave out {path.suffix}.")
    saved = grid.origin
    is_input = path and is_same_file(path, Path(grid.name))
    if is_input and isinstance(saved, SavedWorkbook) and saved.suffix != suffix:
        raise ValueError(f'writing over "{path}" would lose {saved.losses}. Choose another name.')
    too_many = n_rows >= new_workbook.MAX_ROWS or grid.width >= new_workbook.MAX_COLUMNS
    if suffix == ".xlsx" and too_many:
        raise new_workbook.too_large()


def _own_suffixes(grid: Grid) -> list[str | None]:
    """Those under which a table is written in the format that it came in."""
    own = plain_suffix(Path(grid.name))
    if isinstance(grid.origin, SavedWorkbook):
        return [grid.origin.suffix]
    if isinstance(grid.origin, Style):
        return [grid.origin.suffix, own if own not in (".csv", ".tsv") else None]
    return [{"text": own, "arff": ".arff"}.get(grid.format)]


def write_table(output: Output, path: Path | None) -> None:
    """Write to ``path``, or with no path the header and all below it to standard output."""
    output = replace(output, answers=following_earlier_run(output))
    suffix, saved = plain_suffix(path) if path else "", output.grid.origin
    has_records = suffix in (".parquet", *_JSON)
    if has_records or output.grid.is_free_form:
        output = with_listed_labels(output)
    if path is None:
        _print(output)
        return
    if has_records or not output.grid.is_free_form:
        output = replace(output, with_title=False, as_records=True)
    with whole_file(path) as draft:
        if isinstance(saved, SavedWorkbook) and output.whole and suffix == saved.suffix:
            edit_workbook(output, saved, draft)
        elif suffix in _WORKBOOKS:
            _write_values(output, suffix, draft)
        elif suffix == ".parquet":
            _write_parquet(output, draft)
        else:
            dialect = Dialect() if suffix in _JSON else _dialect(output.grid, suffix)
            with draft.open("wb") as file, _packing(file, path.suffix.lower()) as packed:
                write_blocks(_blocks(output, suffix, dialect), packed, dialect)


def _print(output: Output) -> None:
    # Printed lines cannot be taken back, so even the header waits for the first answer.
    answers = iter(output.answers)
    output = replace(output, answers=chain(list(islice(answers, 1)), answers), with_title=False)
    sys.stdout.flush()
    write_blocks(delimited_blocks(output, Dialect()), sys.stdout.buffer, Dialect())
    sys.stdout.buffer.flush()


def _blocks(output: Output, suffix: str, dialect: Dialect) -> Iterator[bytes]:
    if suffix in _JSON:
        return json_blocks(output, as_list=suffix == ".json")
    if isinstance(style := output.grid.origin, Style) and suffix in _own_suffixes(output.grid):
        return reference_blocks(output, style)
    is_arff = output.grid.format == "arff" and suffix == ".arff"
    return arff_blocks(output) if is_arff else delimited_blocks(output, dialect)


def _write_values(output: Output, suffix: str, path: Path) -> None:
    if suffix != ".xlsx":
        raise ValueError(f"only a whole workbook can be written as {suffix}. Use .xlsx.")
    if isinstance(saved := output.grid.origin, SavedWorkbook) and output.whole:
        cure = f"write to {saved.suffix}" if saved.suffix else "first save it as .xlsx"
        saved.note(
            f"the output has the table's values, without {saved.losses}. To keep those, {cure}."
        )
    new_workbook.write_workbook(output, path)


def _packing(file: IO[bytes], suffix: str) -> Any:
    if suffix == ".gz":  # its header would hold the draft's name and the time
        return gzip.GzipFile("", "wb", fileobj=file, mtime=0)
    return COMPRESSIONS[suffix](file, "wb") if suffix in COMPRESSIONS else nullcontext(file)


def _dialect(grid: Grid, suffix: str) -> Dialect:
    """The input's dialect, unless the new extension calls for another separator."""
    dialect = grid.dialect
    marks = _SEPARATORS.get(suffix, dialect.separator)
    if suffix == plain_suffix(Path(grid.name)) or dialect.separator in marks:
        return dialect
    plain = replace(dialect, aligned=False, padded=False, quotes=True, bare_quotes=False)
    return replace(plain, separator=marks[0])


def _write_parquet(output: Output, path: Path) -> None:
    with ExitStack() as stack:
        writer = None
        for answer in output.answers:
            table = pa.Table.from_arrays(output.columns(answer, typed=True), output.names)
            if writer is None:
                schema = table.schema
                if notes := output.grid.pandas:
                    kept = notes.for_output(schema, has_all_rows=output.whole)
                    schema = schema.with_metadata(kept)
                writer = stack.enter_context(pyarrow.parquet.ParquetWriter(path, schema))
            writer.write_table(table)
