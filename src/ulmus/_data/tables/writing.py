"""Choosing the output's format by its extension, and writing it whole or not at all."""

import gzip
import sys
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet

from ulmus._data.tables import write_workbook
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.grid import Grid
from ulmus._data.tables.output import Output
from ulmus._data.tables.second_run import following_earlier_run
from ulmus._data.tables.unpacking import COMPRESSIONS, plain_suffix
from ulmus._data.tables.write_text import arff_blocks, delimited_blocks, json_blocks, write_blocks
from ulmus._files import is_same_file, whole_file
from ulmus._phrases import listed

_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = ("", ".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data", ".out")


def check_format(path: Path | None, grid: Grid, n_rows: int) -> None:
    """Refuse an output that could not be written, before any work is spent on it."""
    suffix = plain_suffix(path) if path else ""
    own = {"text": plain_suffix(Path(grid.name)), "arff": ".arff"}.get(grid.format)
    if suffix not in (*_TEXT, *_JSON, ".xlsx", ".parquet", own):
        raise ValueError(f"cannot write this table as {suffix}. Use .csv, .xlsx or .parquet.")
    if path and suffix in (".xlsx", ".parquet") and path.suffix.lower() != suffix:
        raise ValueError(f"{suffix} is compressed already. Leave out {path.suffix}.")
    if path and grid.other_sheets and is_same_file(path, Path(grid.name)):
        raise ValueError(
            f'writing over "{path}" would lose its other sheets ({listed(grid.other_sheets)}). '
            "Choose another name."
        )
    too_many = n_rows >= write_workbook.MAX_ROWS or grid.width >= write_workbook.MAX_COLUMNS
    if suffix == ".xlsx" and too_many:
        raise write_workbook.too_large()


def write_table(output: Output, path: Path | None) -> None:
    """Write to ``path``, or with no path the header and all below it to standard output."""
    output = replace(output, answers=following_earlier_run(output))
    if path is None:
        # Printed lines cannot be taken back, so even the header waits for the first answer.
        answers = iter(output.answers)
        output = replace(output, answers=chain(list(islice(answers, 1)), answers))
        sys.stdout.flush()
        plain = Dialect()
        blocks = delimited_blocks(replace(output, with_title=False), plain)
        write_blocks(blocks, sys.stdout.buffer, plain)
        sys.stdout.buffer.flush()
        return
    suffix = plain_suffix(path)
    if not output.grid.is_free_form or suffix in (".parquet", *_JSON):
        output = replace(output, with_title=False, as_records=True)
    with whole_file(path) as draft:
        if suffix == ".xlsx":
            write_workbook.write_workbook(output, draft)
        elif suffix == ".parquet":
            _write_parquet(output, draft)
        else:
            dialect = Dialect() if suffix in _JSON else _dialect(output.grid, suffix)
            if suffix in _JSON:
                blocks = json_blocks(output, as_list=suffix == ".json")
            else:
                blocks = (
                    arff_blocks(output) if suffix == ".arff" else delimited_blocks(output, dialect)
                )
            with draft.open("wb") as file, _packing(file, path.suffix.lower()) as packed:
                write_blocks(blocks, packed, dialect)


def _packing(file: IO[bytes], suffix: str) -> Any:
    if suffix == ".gz":  # its header would hold the draft's name and the time
        return gzip.GzipFile("", "wb", fileobj=file, mtime=0)
    return COMPRESSIONS[suffix](file, "wb") if suffix in COMPRESSIONS else nullcontext(file)


def _dialect(grid: Grid, suffix: str) -> Dialect:
    """The input's dialect, unless the new extension calls for another separator."""
    dialect = grid.dialect
    if suffix == plain_suffix(Path(grid.name)):
        return dialect
    if suffix == ".tsv" and dialect.separator != "\t":
        return replace(dialect, separator="\t", aligned=False, padded=False)
    if suffix == ".csv" and dialect.separator in " \t":
        return replace(dialect, separator=",", aligned=False, quotes=True)
    return dialect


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
