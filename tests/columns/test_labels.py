import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from ulmus import Labeler, SemiSupervisedELMClassifier, suggest
from ulmus._data.columns.labels import Tally, learn_classes
from ulmus._data.columns.target_column import are_codes
from ulmus._data.columns.values import as_numbers, as_values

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
        ([3, -1, 7, -1], [3, 7]),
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
    assert read([-2, -1, 0, 1, 2]) == ([-2, -1, 0, 1, 2], [0, 1, 2, 3, 4])
    assert read(["-2", "-1", "2"])[1] == [1, 0, 2]
    assert read([-2, -1, -1, 2])[0] == [-2, 2]
    assert read(["None", "NA", "null"])[0] == ["NA", "None", "null"]


@pytest.mark.parametrize("sizes", [(10, 10, 10), (18, 6, 6)])
@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: SemiSupervisedELMClassifier().fit(X, y),
        lambda X, y: SemiSupervisedELMClassifier().fit(X, y, guesses=np.maximum(y, 0)),
        lambda X, y: suggest(X, y),
        Labeler,
    ],
)
def test_a_scale_from_minus_one_to_one_never_loses_a_step_unsaid(sizes, use):
    y = np.repeat([-1, 0, 1], sizes)
    with pytest.raises(UserWarning, match=f"{sizes[0]} rows labeled -1.*unlabeled=None"):
        use(y[:, None] / 2, y)


@pytest.mark.parametrize(
    ("y", "classes", "n_given"),
    [([-2, -1, 0, 1, 2, 2], None, 6), ([-1, 0, 1] * 2, [-1, 0, 1], 6), ([-1, 0, 1] * 2, [0, 1], 4)],
)
def test_a_labeler_keeps_minus_one_where_it_is_a_class(y, classes, n_given):
    labeler = Labeler(np.arange(6)[:, None] / 2, y, classes=classes)
    assert labeler.status().n_given == n_given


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


@pytest.mark.parametrize("marker", [-1, -1.0, "-1", np.int64(-1), "auto"])
@pytest.mark.parametrize("y", [[3, -1, 7, -1], ["a", "-1", "b", "-1"], ["a", "-1.0", "b", "-1.0"]])
def test_a_marker_is_the_same_as_text_or_as_a_number(marker, y):
    assert read(y, marker)[1] == [0, -1, 1, -1]


@pytest.mark.parametrize(
    ("numbers", "are_classes"), [([-1, 0, 1], True), ([-2, 1, 2], True), ([-9, 0, 9], False)]
)
def test_one_label_for_each_step_of_a_signed_scale_names_classes(numbers, are_classes):
    assert are_codes(np.array(numbers, float), np.ones(3)) == are_classes


def test_several_markers_are_refused():
    with pytest.raises(ValueError, match="one value"):
        read(["a", "b", "?"], ["?", "x"])


@pytest.mark.parametrize("y", [["a", "b", *["None"] * 3], [0, -1, -1], ["a", "?", "?"]])
def test_a_class_that_reads_like_a_blank_warns(y):
    with pytest.warns(UserWarning, match="taken as a class"):
        assert min(read(y)[1]) == 0
    assert min(read(y, unlabeled=None)[1]) == 0


def test_later_labels_may_use_minus_one_but_no_other_type():
    classes = learn_classes(Tally.of(as_values([0, 1, None])), "auto")
    assert classes.codes(np.array([1, -1, 5]), unseen=2).tolist() == [1, -1, 2]
    with pytest.raises(ValueError, match='"1" in y is text'):
        classes.codes(np.array(["1"]), unseen=2)


@pytest.mark.parametrize("dtype", ["datetime64[ns]", "timedelta64[ns]"])
@pytest.mark.parametrize("make", [pd.Series, pl.Series])
def test_dates_beside_blanks_stay_dates(dtype, make):
    dates = np.array([1, "NaT", 2, "NaT"], dtype=dtype)
    values = as_values(make(dates))
    classes = learn_classes(Tally.of(values))
    np.testing.assert_array_equal(classes.values, dates[::2], strict=True)
    assert classes.codes(values).tolist() == [0, -1, 1, -1]
    for y in (make(dates), pd.DataFrame({"a": dates}), pd.DataFrame({"a": dates, "b": 1})):
        with pytest.raises(ValueError, match="dates or durations"):
            as_numbers(as_values(y))


def test_lists_of_different_lengths_are_explained():
    with pytest.raises(ValueError, match="a 0/1 column for each"):
        as_values([["a"], ["a", "b"]])


@pytest.mark.parametrize("blank", ["nan", "<NA>"])
def test_a_blank_that_became_text_is_no_class(blank):
    X, y = np.arange(12.0)[:, None] ** 2, np.array(["a", "b", blank] * 4)
    assert learn_classes(Tally.of(y), "auto").values.tolist() == ["a", "b"]
    assert len(learn_classes(Tally.of(y), None)) == 3
    assert Labeler(X, y).status().n_given == 8
    assert Labeler(X, y, classes=["a", "b", blank]).status().n_given == 12
    assert set(suggest(X, y, n=4)) == {2, 5, 8, 11}
