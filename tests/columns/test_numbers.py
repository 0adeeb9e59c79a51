import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import skew
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from ulmus._data.columns import as_table, learn_encoder


@pytest.fixture
def normal():
    return np.random.default_rng(0).normal(size=(500, 20))


def fit(X):
    return learn_encoder(as_table(X), seed=0)


def encode(encoder, X, dtype=np.float64):
    return encoder.encode(encoder.align(as_table(X)), dtype)


def test_ordinary_columns_are_standardized(normal):
    X = normal * np.arange(1, 21) + 5
    Z = encode(fit(X), np.asfortranarray(X), np.float32)
    assert (Z.dtype, Z.flags.c_contiguous) == (np.float32, True)
    assert_allclose(Z, scale(X), atol=1e-5)


@pytest.mark.parametrize(
    ("factor", "shift"), [(1e9, 0), (1e-9, 0), (1e-200, 0), (1e200, 0), (1, 1.7e9)]
)
def test_units_and_offsets_do_not_matter(normal, factor, shift):
    X = normal * factor + shift
    assert_allclose(encode(fit(X), X, np.float32), scale(normal), atol=1e-4)


@pytest.mark.parametrize("wild", [1e6, np.finfo(np.float32).min, np.finfo(np.float64).max])
def test_one_wild_row_leaves_the_others_as_they_were(normal, wild):
    X = np.vstack([normal, np.full(20, wild)]).astype(type(wild))
    Z = encode(fit(X), X)
    assert_allclose(Z[:-1], scale(normal), atol=0.02)
    assert 8 < np.abs(Z[-1]).min() <= np.abs(Z[-1]).max() < 80


def test_long_tails_are_compressed_in_order(normal):
    X = np.sort(np.exp(2 * normal[:, :1]), axis=0)
    encoder = fit(X)
    z = encode(encoder, X)[:, 0]
    assert skew(z) < 2 < 5 < skew(X[:, 0])
    assert (np.diff(z) > 0).all()
    assert_allclose([z.mean(), z.std()], [0, 1], atol=0.2)
    assert "long tail" in encoder.notes()[0].action


def test_units_give_pixels_back():
    X = load_digits().data
    encoder = fit(X)
    assert encoder.width == 61
    ratios = pdist((encode(encoder, X) * encoder.units)[:200]) / pdist(X[:200])
    assert_allclose(ratios, ratios[0], rtol=1e-5)


def test_a_value_in_one_row_of_many_is_not_a_constant():
    X = np.zeros((20_000, 40))
    X[np.arange(40) * 7, np.arange(40)] = 3
    Z = encode(fit(X), X)
    assert_allclose(np.ptp(Z, axis=0), np.full(40, 2))


def test_gaps_are_filled_with_the_mean_and_flagged(normal):
    X = normal[:, :2].copy()
    X[:100, 0] = np.nan
    encoder = fit(X)
    assert encoder.origins.tolist() == [0, 1, 0]
    assert_allclose(encode(encoder, X)[100:, 0], scale(X[100:, 0]), atol=1e-5)
    assert_allclose(encode(encoder, [[np.nan, np.nan]]), [[0, 0, 0.8]])


def test_constant_and_empty_columns_are_left_out():
    X = [[1.0, np.nan, 0.3, 7.0], [1.0, np.nan, 0.1 + 0.2, np.nan]]
    assert [note.kind for note in fit(X).notes()] == ["constant"] * 3 + ["number"]
    assert encode(fit(np.ones((3, 2))), [[5, 6]]).tolist() == [[0]]


@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_infinity_is_refused_by_name(normal, infinity):
    frame = pd.DataFrame({"same": 1, "age": normal[:, 0], "income": np.exp(2 * normal[:, 1])})
    for name in ("age", "income"):
        bad = frame.copy()
        bad.loc[3, name] = infinity
        with pytest.raises(ValueError, match=f'infinity in column "{name}"'):
            fit(bad)
        with pytest.raises(ValueError, match=f'infinity in column "{name}"'):
            encode(fit(frame), bad, np.float32)


@given(
    st.data(), st.sampled_from([np.float32, np.float64]), st.sampled_from([np.float32, np.float64])
)
def test_any_finite_numbers_and_gaps_encode_to_moderate_ones(data, given_as, dtype):
    cells = st.floats(width=np.finfo(given_as).bits, allow_infinity=False) | st.just(np.nan)
    X = data.draw(
        arrays(given_as, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=cells)
    )
    new = data.draw(arrays(given_as, (3, X.shape[1]), elements=cells))
    assert np.abs(encode(fit(X), np.vstack([X, new]), dtype)).max() < 100


@pytest.mark.parametrize(("n_columns", "density"), [(30, 0.3), (5_000, 0.01), (4_200, 0.5)])
def test_a_sparse_matrix_gives_what_its_dense_form_gives(n_columns, density):
    X = sparse.random_array((100, n_columns), density=density, format="csr", rng=0)
    X.data[::97] = np.nan
    expected = encode(fit(X.toarray()), X.toarray())
    assert_allclose(encode(fit(X), X), expected, atol=1e-4)
    assert_allclose(encode(fit(X), X.toarray()), expected, atol=1e-4)


def test_reducing_few_wide_rows_keeps_their_distances():
    X = sparse.random_array((60, 6_000), density=0.02, format="csr", rng=0) > 0
    encoder = fit(X)
    assert encoder.width == 60
    ratios = pdist(encode(encoder, X)) / pdist(X.toarray())
    assert_allclose(ratios, ratios[0], rtol=1e-4)
    bad = X.astype(float)
    bad.data[0] = np.inf
    with pytest.raises(ValueError, match=f"infinity in column {bad.indices[0]}"):
        encode(encoder, bad)


def test_a_large_sparse_matrix_is_never_made_dense():
    X = sparse.random_array((400, 1_000_000), density=1e-5, format="csr", rng=0)
    tracemalloc.start()
    Z = encode(fit(X), X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(Z) == 400
    assert peak < 0.05 * 8 * 400 * 1_000_000
