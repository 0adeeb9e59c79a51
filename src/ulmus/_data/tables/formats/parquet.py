"""Parquet: one file, or a folder of parts as Spark, Dask and Hive write them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.unpacking import first_bytes
from ulmus._data.tables.grid import Cells, Grid
from ulmus._data.tables.options import check_width
from ulmus._data.tables.pandas_notes import PandasNotes

_GROUP_PARTS = 4  # a row group of up to this many parts' bytes is read whole
_SUFFIXES = (".parquet", ".parq", ".pq")
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def is_parquet(path: Path, suffix: str) -> bool:
    start = first_bytes(path, 8)
    return start.startswith(b"PAR1") and (suffix in _SUFFIXES or b"\x15" in start)


def parquet_parts(folder: Path) -> list[Path]:
    """A folder's parts, with part.2 before part.10. _SUCCESS, .crc files and the like are none."""
    parts = [
        path
        for path in folder.rglob("*")
        if not any(re.match(r"[._][^=]*$", name) for name in path.relative_to(folder).parts)
        and path.is_file()
        and (path.suffix.lower() in _SUFFIXES or (not path.suffix and is_parquet(path, "")))
    ]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def open_parquet(name: str, paths: Sequence[Path], root: Path, scratch: Path) -> Grid:
    """Open files as one table. Folders under ``root`` such as year=2024 give columns."""
    places = [str(path.relative_to(root)) * (path != root) for path in paths]
    files = [
        _open_file(path, place, scratch / f"regrouped-{i}")
        for i, (path, place) in enumerate(zip(paths, places, strict=True))
    ]
    schema = _common_schema(files)
    keys = dict.fromkeys(key for file in files for key in file.keys if key not in schema.names)
    names, pandas, ids = [*schema.names, *keys], PandasNotes.of(schema), None
    check_width(len(names))
    if pandas and (found := pandas.named_range(sum(file.n_rows for file in files))):
        names, ids, pandas = [*names, found[0]], found[1], replace(pandas, index=[found[0]])
    parts = [
        _RowGroup(file.path, file.place, index, schema, tuple(map(file.keys.get, keys)), ids)
        for file in files
        for index in range(file.n_groups if len(schema) else 0)
    ]
    coded = frozenset(j for j, field in enumerate(schema) if pa.types.is_dictionary(field.type))
    return Grid(name, "columnar", len(names), names, parts, categorical=coded, pandas=pandas)


@contextmanager
def _reading(path: Path, place: str) -> Iterator[pyarrow.parquet.ParquetFile]:
    try:
        # As nanoseconds, Spark's and Hive's dates after 2262 would wrap round.
        with pyarrow.parquet.ParquetFile(
            path, buffer_size=1 << 18, pre_buffer=False, coerce_int96_timestamp_unit="us"
        ) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        which = f'part "{place}"' if place else "the Parquet file"
        raise ValueError(f"{which} is damaged ({str(error).strip()}).") from error


@dataclass(frozen=True)
class _File:
    path: Path
    place: str  # within its folder, if it is a part
    schema: pa.Schema
    n_groups: int
    n_rows: int

    @property
    def keys(self) -> dict[str, str | None]:
        pairs = (unquote(folder).partition("=") for folder in Path(self.place).parent.parts)
        return {key: None if text == _NO_KEY else text for key, sign, text in pairs if sign}


def _open_file(path: Path, place: str, spare: Path) -> _File:
    with _reading(path, place) as file:
        schema = file.schema_arrow
        check_width(len(schema))
        groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        row_bytes = max(
            (max(8 * len(schema), g.total_byte_size // max(g.num_rows, 1)) for g in groups),
            default=1,
        )
        part_rows = max(1, grid.PART_BYTES // max(row_bytes, 1))
        n_groups, n_rows = len(groups), sum(group.num_rows for group in groups)
        if n_rows > 10 * _GROUP_PARTS * part_rows and any(
            group.num_rows > _GROUP_PARTS * part_rows for group in groups
        ):
            # A row group cannot be entered midway, so huge ones are copied as small ones.
            path, n_groups = spare, 0
            with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=False) as copy:
                for batch in file.iter_batches(part_rows, use_threads=False):
                    copy.write_batch(batch, row_group_size=part_rows)
                    n_groups += 1
    return _File(path, place, schema, n_groups, n_rows)


def _common_schema(files: Sequence[_File]) -> pa.Schema:
    """A part with gaps may have floats for another's integers, and a later one a new column."""
    schema = files[0].schema
    for file in (file for file in files if file.schema != files[0].schema):
        try:
            if not {*file.schema.names} & {*schema.names}:
                raise pa.ArrowInvalid("they share no column")
            schema = pa.unify_schemas([schema, file.schema], promote_options="permissive")
        except pa.ArrowException as error:
            raise ValueError(
                f'"{file.place}" and "{files[0].place}" are not parts of one table ({error}). '
                "Give one file, or move the other out of the folder."
            ) from error
    return schema


@dataclass(frozen=True)
class _RowGroup:
    path: Path
    place: str
    index: int
    schema: pa.Schema
    keys: tuple[str | None, ...]
    ids: range | None  # of the whole table's rows, as a last column

    def read(self, first_row: int) -> Cells:
        with _reading(self.path, self.place) as file:
            table = file.read_row_group(self.index, use_threads=False)
            if table.schema != self.schema:
                both = [self.schema.empty_table(), table]
                table = pa.concat_tables(both, promote_options="permissive")
            columns = list(map(_checked, table.columns))
        columns += [pa.repeat(pa.scalar(key, pa.string()), len(table)) for key in self.keys]
        if self.ids is not None:
            own = self.ids[first_row - 1 :][: len(table)]
            columns.append(pa.array(np.arange(own.start, own.stop, own.step)))
        return Cells(columns)


def _checked(chunks: pa.ChunkedArray) -> pa.Array:
    column = chunks.combine_chunks()
    column.validate(full=True)
    is_text = pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type)
    return column.cast(pa.string()) if is_text else column
