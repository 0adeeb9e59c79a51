import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from ulmus._data.columns import as_table
from ulmus._data.columns.repeats import first_copy


@given(st.integers(0, 10**6), st.sampled_from(["dense", "single", "sparse", "frame"]))
def test_copies_are_the_rows_that_pandas_finds_equal(seed, form):
    rng = np.random.default_rng(seed)
    distinct = rng.normal(size=(60, 7)).round(2)
    distinct[:, 0] *= rng.random(60) < 0.5  # zeros of both signs
    distinct[rng.random(60) < 0.3, 1] = np.nan
    X = distinct[rng.integers(60, size=80)]
    frame = pd.DataFrame(X).add_prefix("x")
    groups = frame.groupby(list(frame), dropna=False).ngroup()
    expected = pd.Series(range(80)).groupby(groups).transform("min")
    forms = {
        "dense": X,
        "single": X.astype(np.float32),
        "sparse": sparse.csr_array(X),
        "frame": frame.assign(x6=[f"word {v}" for v in X[:, 6]]),
    }
    assert first_copy(as_table(forms[form]), np.arange(7)).tolist() == expected.tolist()


def test_only_the_given_columns_and_the_target_are_compared():
    X = np.tile(np.random.default_rng(0).normal(size=(50, 4)), (2, 1))
    X[:, 0], y = np.arange(100), np.arange(100) == 99
    assert first_copy(as_table(X), np.arange(4)).tolist() == list(range(100))
    assert first_copy(as_table(X), np.arange(1, 4), y).tolist() == [*range(50), *range(49), 99]


def test_rows_that_meet_by_chance_are_no_copies():
    X = np.random.default_rng(0).integers(3, size=(300, 3))
    assert first_copy(as_table(X), np.arange(3)).tolist() == list(range(300))
