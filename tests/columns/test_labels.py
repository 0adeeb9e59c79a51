import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from ulmus._columns.labels import Tally, learn_classes
from ulmus._columns.values import as_numbers, as_values

WORDS = ["cat", None, "dog", None]
NUMBERS = [3, None, 7, None]


def read(y, unlabeled="auto"):
    values = as_values(y)
    classes = learn_classes(Tally.of(values), unlabeled)
    return classes.values.tolist(), classes.codes(values).tolist()


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["cat", np.nan, "dog", ""], ["cat", "dog"]),
        (["cat", pd.NA, "dog", " "], ["cat", "dog"]),
        (np.array(["cat", "", "dog", ""]), ["cat", "dog"]),
        *[(pd.Series(WORDS, dtype=t), ["cat", "dog"]) for t in (object, "string", "category")],
        *[(make(WORDS), ["cat", "dog"]) for make in (pl.Series, pa.array, pd.Categorical)],
        (pa.chunked_array([WORDS]), ["cat", "dog"]),
        *[(pd.Series(NUMBERS, dtype=t), [3, 7]) for t in ("Int64", "category")],
        *[(make(NUMBERS), [3, 7]) for make in (list, pl.Series, pa.array, pd.array)],
        ([3, np.nan, 7, np.nan], [3, 7]),
        (np.ma.array([3, 0, 7, 0], mask=[0, 1, 0, 1]), [3, 7]),
        (pd.Series([False, None, True, None], dtype="boolean"), [False, True]),
        (np.array([-1, np.nan, 1, np.nan]), [-1.0, 1.0]),
        ([0, -1, 1, -1], [0, 1]),
        (["a", "-1", "b", "-1"], ["a", "b"]),
        (np.array(["a", -1, "b", -1], dtype=object), ["a", "b"]),
    ],
)
def test_blanks_are_unlabeled_and_labels_keep_their_type(y, classes):
    found, codes = read(y)
    assert (found, codes) == (classes, [0, -1, 1, -1])
    assert list(map(type, found)) == list(map(type, classes))


def test_minus_one_is_a_class_where_it_must_be():
    assert read([-1, 1, 1, -1]) == ([-1, 1], [0, 1, 1, 0])
    assert read([-1, 0, 1, -1], unlabeled=None) == ([-1, 0, 1], [0, 1, 2, 0])
    assert read(["None", "NA", "nan"])[0] == ["NA", "None", "nan"]


def test_a_rare_minus_one_warns():
    with pytest.warns(UserWarning, match="unlabeled=None"):
        assert read([-1, 0, 1, 1])[1] == [-1, 0, 1, 1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([None, None], "no row has a label"),
        (["cat", None], 'only one class, "cat", is labeled'),
        ([0.5, 1.0], "continuous"),
        (["a", 1, None], "mixes int and str"),
        (np.arange(10_001), "10,001 classes"),
    ],
)
def test_unusable_labels_are_explained(y, message):
    with pytest.raises(ValueError, match=message):
        read(y)


def test_tallies_add():
    parts = Tally.of(np.array(["a", "", "b"])) + Tally.of(np.array(["b", "long"]))
    assert (parts.rows, parts.n_blank) == ({"a": 1, "b": 2, "long": 1}, 1)
    assert learn_classes(parts).values.tolist() == ["a", "b", "long"]


def test_numbers_keep_their_blanks_and_refuse_words():
    frame = pd.DataFrame({"a": pd.array([1, None]), "b": [0.5, 2.0]})
    np.testing.assert_array_equal(as_numbers(as_values(frame)), [[1, 0.5], [np.nan, 2]])
    with pytest.raises(ValueError, match=r"must hold numbers.*cat"):
        as_numbers(as_values(["1", "cat"]))
