import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from tests.tables.reading import read_table
from ulmus._data.tables.formats import libsvm


@pytest.mark.parametrize("first", [0, 1])
def test_what_scikit_learn_writes(tmp_path, small_parts, monkeypatch, first):
    monkeypatch.setattr(libsvm, "_LEAST_ROWS", 3)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 5)).round(3) * (rng.random((40, 5)) < 0.4), rng.integers(-1, 2, 40)
    X[:30, 4] = 0
    path = str(tmp_path / "train")
    dump_svmlight_file(X, y, path, zero_based=not first, comment="by me", query_id=np.arange(40))
    result = read_table(path)
    assert result.n_pieces > 5
    assert list(result.columns) == ["label", *(f"feature_{first + j}" for j in range(5))]
    np.testing.assert_allclose(np.transpose([*result.columns.values()]), np.column_stack([y, X]))
    assert result.numbers == list(range(5, 45))


def test_features_that_a_model_needs_are_zero_where_a_file_lacks_them(read):
    columns = read("+1 1:0.5\r\n\r\n-1 # none\r\n", expected=("feature_0", "feature_2")).columns
    assert columns == {
        "label": [1, -1],
        "feature_0": [0, 0],
        "feature_1": [0.5, 0],
        "feature_2": [0, 0],
    }


@pytest.mark.parametrize(
    "row", ["7 12:30 17:45", "7,1,2024-01-31 10:30:00", "2024-01-31 10:30,7,1"]
)
def test_times_of_day_are_no_features(read, row):
    cells = read(f"{row}\n{row}\n", typed=False, header=0).cells
    assert cells[0] == row.split("," if "," in row else " ")


@pytest.mark.parametrize(
    ("row", "message"),
    [("1 3:1 2:1", "line 3"), ("1,2 1:1", "line 3"), ("1 1:x", "line 3"), ("1 99999:1", "limit")],
)
def test_a_broken_row_is_named(read, row, message):
    with pytest.raises(ValueError, match=message):
        read(f"1 1:0.5\n0 2:1\n{row}\n1 1:2\n")
