"""SPSS and Stata files. A column whose values all have a label is read as those labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ulmus._data.tables.formats.parquet import open_parquet
from ulmus._data.tables.grid import Cells, Grid, Part
from ulmus._data.tables.options import ReadOptions, check_width

_CHUNK_CELLS = 2_000_000  # a compressed file is unpacked from its start for each chunk


def statistics_format(start: bytes, suffix: str) -> str | None:
    if start.startswith((b"$FL2@", b"$FL3@")):
        return "sav"
    # Before Stata 13, a file began with its release, its byte order and a 1.
    is_old = suffix == ".dta" and start[1:3] in (b"\1\1", b"\2\1")
    return "dta" if is_old or start.startswith(b"<stata_dta>") else None


def open_statistics(name: str, path: Path, kind: str, scratch: Path, options: ReadOptions) -> Grid:
    """The rows are copied to Parquet, which can be read in pieces."""
    copies, labels = [], None
    for k, (table, declared) in enumerate(_chunks(path, kind, options.encoding)):
        labels = {
            column: own
            for column, own in (declared if labels is None else labels).items()
            if own.keys() >= set(pc.unique(table[column].drop_null()).to_pylist()) - {""}
        }
        copies.append(scratch / f"{k}.parquet")
        pyarrow.parquet.write_table(table, copies[-1])
    grid = open_parquet(name, copies, scratch, scratch)
    assert grid.header is not None
    coded = {grid.header.index(column): own for column, own in (labels or {}).items()}
    parts = [_Labeled(part, coded) for part in grid.parts]
    return replace(grid, parts=parts, categorical=frozenset(coded))


def _chunks(path: Path, kind: str, encoding: str | None) -> Iterator[tuple[pa.Table, Any]]:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            'to read SPSS and Stata files, run pip install "ulmus[statistics]".'
        ) from None
    read = getattr(pyreadstat, f"read_{kind}")
    options = {"encoding": encoding, "output_format": "dict"}
    try:
        width = read(path, metadataonly=True, **options)[1].number_columns
        check_width(width)
        size = max(1, _CHUNK_CELLS // max(width, 1))
        for start in count(0, size):
            columns, meta = read(path, row_offset=start, row_limit=size, **options)
            table = pa.table({key: pa.array(own, from_pandas=True) for key, own in columns.items()})
            yield table, meta.variable_value_labels
            if len(table) < size:
                return
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(
            f"it cannot be read ({error}). Save it again, or name its --encoding."
        ) from error


@dataclass(frozen=True)
class _Labeled:
    part: Part
    labels: dict[int, dict[Any, str]]

    def read(self, first_row: int) -> Cells:
        columns = self.part.read(first_row).columns
        for j, labels in self.labels.items():
            columns[j] = pa.array(map(labels.get, columns[j].to_pylist()), pa.string())
        return Cells(columns)
