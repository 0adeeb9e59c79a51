"""Files that pandas wrote come back as the same frame, and their index is no feature."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ulmus import load

QUICK = "--nodes tanh --n-nodes 20"
INDEXES = {
    "shuffled": lambda frame: frame.set_axis(np.random.default_rng(0).permutation(900)[:90]),
    "range": lambda frame: frame.set_axis(pd.RangeIndex(10, 190, 2, name="n")),
    "spaced name": lambda frame: frame.set_axis(pd.Index(np.arange(90) % 7, name=" a  b")),
    "dates": lambda frame: frame.set_axis(pd.date_range("2024", periods=90, tz="Asia/Tokyo")),
    "two levels": lambda frame: frame.assign(a=np.arange(90) % 7, b="u").set_index(["a", "b"]),
}


@pytest.fixture
def frame(flowers):
    frame = pd.read_csv("few.csv", keep_default_na=False, na_values=[""]).drop(columns="id")
    return frame.assign(weight=frame["weight"].round().astype("Int64"))


def features():
    return list(load("m.ulmus").feature_names_in_)


@pytest.mark.parametrize("index", INDEXES)
def test_the_index_is_kept_and_not_learned_from(ulmus, frame, index):
    (frame := INDEXES[index](frame)).to_parquet("a.parquet")
    ulmus(f"fit a.parquet -t species -o m.ulmus {QUICK}")
    assert features() == ["length", "width", "soil", "weight"]
    ulmus("predict m.ulmus a.parquet -o b.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet("b.parquet")[frame.columns], pd.read_parquet("a.parquet")
    )


@pytest.mark.parametrize("written", [False, True])
def test_the_index_of_a_csv_file(ulmus, frame, written):
    frame = INDEXES["shuffled"](frame)
    frame.to_csv("a.csv", index_label="__index_level_0__" if written else None)
    assert "--keep" in ulmus(f"fit a.csv -t species -o m.ulmus {QUICK}").err
    assert len(features()) == 4
    ulmus(f"fit a.csv -t species -o m.ulmus --keep 1 {QUICK}")
    assert len(features()) == 5


def test_notes_that_no_longer_hold_are_left_out(ulmus, frame):
    frame["weight"] = frame["weight"].mask(frame.index % 3 > 0)
    frame = frame.drop(columns="species").set_axis(range(4), axis=1)
    frame.to_parquet("a.parquet")
    ulmus(f"label a.parquet -t last -o b.parquet {QUICK}")
    filled = pd.read_parquet("b.parquet")
    assert list(filled) == ["0", "1", "2", "3", "3_source", "3_low", "3_high"]
    assert filled["3"].dtype == float


def test_suggested_rows_never_get_anothers_index(ulmus):
    frame = pd.DataFrame({"x": [0.1, 5.2, 0.3, 9.4, 5.5]}, pd.RangeIndex(10, 15))
    frame.to_parquet("a.parquet")
    ulmus("suggest a.parquet -n 5 -o b.parquet")
    assert list(pd.read_parquet("b.parquet").index) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("notes", ["{", "[]", '{"columns": [1], "index_columns": 2}'])
def test_damaged_notes_are_ignored(ulmus, frame, notes):
    table = pa.Table.from_pandas(frame).replace_schema_metadata({"pandas": notes})
    pq.write_table(table, "a.parquet")
    ulmus(f"label a.parquet -t species -o b.parquet {QUICK}")
    assert len(pd.read_parquet("b.parquet")) == 90


@pytest.mark.parametrize("group_rows", [7, 1000])
def test_a_named_range_is_a_column_in_other_formats(ulmus, frame, group_rows):
    ids = pd.RangeIndex(1000, 730, -3, name="id")
    frame.set_axis(ids).to_parquet("a.parquet", row_group_size=group_rows)
    assert ulmus(f"label a.parquet -t species {QUICK}").column("id") == list(map(str, ids))
    ulmus("suggest a.parquet -t species -o b.parquet")
    picked = pd.read_parquet("b.parquet")
    assert list(picked.index) == list(ids[picked["row"] - 1])


def test_a_range_of_another_length_is_ignored(ulmus, frame):
    table = pa.Table.from_pandas(frame.set_axis(pd.RangeIndex(90, name="id")))
    pq.write_table(table[10:], "a.parquet")
    assert "id" not in ulmus(f"label a.parquet -t species {QUICK}").rows[0]


def test_the_target_may_be_the_index(ulmus, flowers, frame):
    frame.set_index("species").to_parquet("a.parquet")
    ulmus("label a.parquet -t species -o b.parquet --drop soil")
    assert list(pd.read_parquet("b.parquet").index) == flowers.species


@pytest.mark.parametrize("index", INDEXES)
def test_the_index_takes_no_position(ulmus, flowers, frame, index):
    frame = frame[["length", "width"]].assign(species=flowers.species)
    INDEXES[index](frame).to_parquet("a.parquet")
    np.save("a.npy", frame[["length", "width"]].to_numpy())
    ulmus(f"fit a.parquet -t last -o m.ulmus {QUICK}")
    assert ulmus("predict m.ulmus a.npy").column("species_predicted") == flowers.species


def test_an_index_never_shifts_columns_that_go_by_position(ulmus, flowers, frame):
    frame[["species", "length", "width"]].to_csv("a.csv", index=False, header=False)
    ulmus(f"fit a.csv -t first -o m.ulmus {QUICK}")
    (new := INDEXES["shuffled"](frame[["length", "width"]])).to_parquet("b.parquet")
    assert ulmus("predict m.ulmus b.parquet").column("column_1_predicted") == flowers.species
    new.to_csv("b.csv")
    assert "--drop 1" in ulmus("predict m.ulmus b.csv", status=2).err
    assert ulmus("predict m.ulmus b.csv --drop 1").column("column_1_predicted") == flowers.species
