"""Each quick way of reading gives what the plain way gives."""

import csv
import io
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ulmus._data.columns.written_dates import read_dates
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import ReadOptions, grid, open_grid, survey, surveying
from ulmus._data.tables.formats import delimited

CELLS = st.sampled_from(["", "1.5", "a b", "é", 'say "hi"', "x,y", "two\nlines", "cr\rcr", "NA"])
PLAIN = st.sampled_from(["", "1.5", "a b", "é", 'say "hi"', "x,y"])


def cells_of(rows, positions):
    return [[cell or "" for cell in rows.column(j).to_pylist()] for j in positions]


@given(
    rows=st.lists(st.lists(PLAIN, min_size=2, max_size=2) | st.none(), min_size=5, max_size=60),
    odd=CELLS,
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    is_ended=st.booleans(),
    n_threads=st.sampled_from([1, 3]),
)
def test_picked_rows_and_kept_targets_equal_the_files(rows, odd, newline, is_ended, n_threads):
    rows = [["first", odd], *rows]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=newline, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([["n", "a", "b"], *([i, *row] if row else [] for i, row in enumerate(rows))])
    expected = [(i + 2, str(i), *row) for i, row in enumerate(rows) if row]
    options, picked, targets = ReadOptions(header=1), [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(grid, "PART_BYTES", 200),
        mock.patch.object(surveying, "CACHE_BYTES", 0),
        mock.patch.multiple(delimited, _PARSED_BYTES=30, _LEAST_PARSED_ROWS=1),
    ):
        path = Path(folder, "a.csv")
        path.write_bytes(text.getvalue().removesuffix(newline * (not is_ended)).encode())
        with open_grid(str(path), options, len) as opened:
            for piece in survey(opened, options, len, tallied=1, n_threads=n_threads).pieces:
                some = piece.pick(np.arange(piece.start % 2, piece.n_rows, 2))
                picked += zip(some.numbers, *cells_of(some, range(3)), strict=True)
                alone = piece.read_column(1)
                targets += zip(alone.numbers, *cells_of(alone, [1]), strict=True)
    assert picked == expected[::2]
    assert targets == [(number, cell) for number, _, cell, _ in expected]


def test_a_row_that_is_read_ahead_is_blamed_by_its_number(tmp_path, small_parts):
    lines = ["a,b", *(f"{i},{i}" for i in range(300))]
    lines[250] += ",extra"
    (path := tmp_path / "a.csv").write_text("\n".join(lines))
    with (
        open_grid(str(path), ReadOptions(), len) as opened,
        pytest.raises(ValueError, match="row 251 has 3 cells"),
    ):
        survey(opened, ReadOptions(), len, n_threads=3)


WRITTEN = ["1", "20", "2024", "05", "-", "/", ".", ",", ":", " ", "\n", "\v", "$", "€", "%", "kg"]
WRITTEN += ["jan", "Mon", "pm", "T", "z", "+", "(", ")", "e", "٣", "年", "1/2/2024", "2024-01-05"]


@given(st.lists(st.lists(st.sampled_from(WRITTEN), max_size=7).map("".join), min_size=1))
@example(["$1,200.50", "Mon, 5 Jan 2024 2:05 pm", "01/13/2024", "14:05", "(3 kg)"])
def test_a_few_cells_are_read_as_they_are_among_many(texts):
    many = pa.array(texts + [f"word {i}" for i in range(100)])
    for read in (partial(read_dates, day_first=False), NumberStyle(unit="$").read):
        np.testing.assert_array_equal(read(pa.array(texts)), read(many)[: len(texts)])


@pytest.mark.parametrize("size", range(21, 32))
def test_a_line_break_in_a_cell_survives_the_end_of_a_block(read, monkeypatch, size):
    monkeypatch.setattr(delimited, "_PARSED_BYTES", size)
    monkeypatch.setattr(delimited, "_LEAST_PARSED_ROWS", 1)
    found = read("n,text\r\n" + '1,"x\r\ny"\r\n' * 30, typed=False)
    assert found.cells == [["1", "x\r\ny"]] * 30
