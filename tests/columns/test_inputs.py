import datetime as dt
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from ulmus._data.columns import as_table, concat_tables, learn_encoder

COLUMNS = {
    "number": [1.5, None, -3.0, 4.0],
    "count": [1, 2, None, 2],
    "flag": [True, None, False, True],
    "day": [dt.date(2020, 1, 1), dt.date(2020, 3, 1), None, dt.date(1969, 12, 31)],
    "moment": [dt.datetime(2020, 1, 1, hour) for hour in (0, 6, 12)] + [None],
    "clock": [dt.time(1), None, dt.time(12, 30), dt.time(23, 59, 59)],
    "wait": [dt.timedelta(seconds=90), None, dt.timedelta(days=1), dt.timedelta(0)],
    "price": [Decimal("1.10"), Decimal("2.25"), None, Decimal("0.00")],
    "color": ["red", None, "blue", "red"],
}
KINDS = ["number", "number", "boolean", "date", "date", "time", "duration", "number", "category"]
CONTAINERS = {
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas on Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "Arrow": pa.table,
    "Arrow batch": pa.record_batch,
    "rows": lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
}


def encoded(X):
    table = as_table(X)
    return learn_encoder(table, seed=0).encode(table, np.float64)


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_kinds_and_numbers(container):
    table = as_table(container(COLUMNS))
    assert [note.kind for note in learn_encoder(table, seed=0).notes()] == KINDS
    assert_array_equal(table.column(3).values, [1577836800, 1583020800, np.nan, -86400])
    assert_array_equal(table.column(5).values, [3600, np.nan, 45000, 86399])
    assert_array_equal(table.column(6).values, [90, np.nan, 86400, 0])
    assert_allclose(encoded(table), encoded(pa.table(COLUMNS)))


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"c": pd.Categorical(["b", None, "a"])}),
        pl.DataFrame({"c": pl.Series(["b", None, "a"], dtype=pl.Categorical)}),
        pl.DataFrame({"c": pl.Series(["b", None, "a"], dtype=pl.Enum(["a", "b"]))}),
        pa.table({"c": pa.array(["b", None, "a"]).dictionary_encode()}),
    ],
)
def test_declared_categories_keep_their_gaps(X):
    column = as_table(X).column(0)
    assert (column.kind, column.values.tolist()) == ("category", ["b", None, "a"])


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table])
def test_time_zones_are_read_as_instants(container):
    noon = dt.datetime(2020, 1, 1, 12, tzinfo=dt.timezone(dt.timedelta(hours=2)))
    assert as_table(container({"t": [noon]})).column(0).values[0] == noon.timestamp()


def test_arrays_and_memory_maps_are_not_copied(tmp_path):
    X = np.memmap(tmp_path / "x", np.float32, "w+", shape=(10, 3))
    table = as_table(X)
    assert table.is_float32
    assert np.shares_memory(table.slice(2, 5).cells, X)


def test_masked_cells_are_gaps_and_record_fields_are_names():
    masked = np.ma.masked_equal([[1, -9], [2, 3]], -9)
    assert_array_equal(as_table(masked).cells, [[1, np.nan], [2, 3]])
    assert as_table(np.rec.fromarrays([[1, 2], ["a", "b"]], names="n,s")).names == ("n", "s")


def test_repeated_sparse_entries_add_up_without_changing_the_input():
    X = sparse.csr_array(([1.0, 2.0, 5.0], [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    assert_allclose(encoded(X), encoded([[0, 3], [5, 0]]))
    assert X.nnz == 3


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.ones(3), ValueError, "Reshape your data"),
        (pd.Series([1, 2]), ValueError, "Reshape your data"),
        (np.ones((2, 2, 2)), ValueError, "got 3D"),
        (np.ones((0, 2)), ValueError, r"0 sample\(s\)"),
        (pd.DataFrame(index=[0, 1]), ValueError, r"0 feature\(s\)"),
        ([[1, 2], [3]], ValueError, "differ in length"),
        (np.ones((2, 2), complex), ValueError, "Complex data"),
        (sparse.eye_array(2, dtype=complex), ValueError, "Complex data"),
        (pd.DataFrame({"a": [{"b": 1}]}), TypeError, 'column "a" holds a dict'),
        (pl.DataFrame({"a": [[1, 2], [3]]}), TypeError, 'column "a" holds a '),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ValueError, 'two columns named "a"'),
        (pa.table([[1], [2]], names=["a", "a"]), ValueError, 'two columns named "a"'),
        (pl.LazyFrame({"a": [1]}), TypeError, "Collect it first"),
    ],
)
def test_what_is_not_a_table_is_refused(X, error, message):
    with pytest.raises(error, match=message):
        encoded(X)


@pytest.mark.parametrize("X", [pa.table(COLUMNS), np.eye(4), sparse.eye_array(4)])
def test_pieces_pickle_and_join_to_the_whole(X):
    table = as_table(X)
    pieces = pickle.loads(pickle.dumps([table.slice(0, 1), table.take([1, 2, 3])]))
    assert_array_equal(encoded(concat_tables(pieces)), encoded(table))


def test_pieces_that_were_typed_apart_are_joined():
    pieces = [{"a": [1.0, 2.0], "b": [np.nan, np.nan]}, {"a": ["x", "1"], "b": ["u", "v"]}]
    joined = concat_tables([as_table(pd.DataFrame(piece)) for piece in pieces])
    assert joined.column(0).values.tolist() == ["1", "2", "x", "1"]
    assert joined.column(1).values.tolist() == [None, None, "u", "v"]
    with pytest.raises(ValueError, match="different columns"):
        concat_tables([joined, as_table(pd.DataFrame({"b": [1], "a": [2]}))])


WITHOUT_PANDAS = """
import pickle, sys

class NoPandas:
    def find_spec(self, name, *rest):
        if name == "pandas":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoPandas())
import pyarrow as pa
from ulmus._data.columns import as_table, learn_encoder

table = as_table(pa.table(pickle.load(sys.stdin.buffer)))
print(*(note.kind for note in learn_encoder(table, seed=0).notes()))
"""


def test_pandas_is_not_needed():
    command = [sys.executable, "-c", WITHOUT_PANDAS]
    done = subprocess.run(command, input=pickle.dumps(COLUMNS), capture_output=True)
    assert done.stdout.decode().split() == KINDS, done.stderr.decode()
