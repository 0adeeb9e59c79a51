import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from ulmus._elm.hidden import apply_metric
from ulmus._elm.moments import Engine
from ulmus._elm.search import search_layer


def search(Z, T, weights=None, **given):
    options = {"nodes": "auto", "n_nodes": "auto", "width": "auto", "n_rows": len(Z)}
    options |= {"classification": False, "engine": Engine(), "units": np.ones(Z.shape[1])}
    options["trust_distances"] = True
    return search_layer(Z, T, weights, rng=np.random.default_rng(0), **options | given)


def curved(n):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(n, 4)).astype(np.float32)
    return Z, np.sin(2 * Z[:, :1]) * Z[:, 1:2] + 0.3 * rng.normal(size=(n, 1))


@pytest.mark.parametrize("n_rows", [3, 30, 1_100])
@pytest.mark.parametrize("n_nodes", [1, 9, 1_300])
def test_a_given_number_of_nodes_is_kept(n_rows, n_nodes):
    Z, T = curved(n_rows)
    layer = search(Z, T, n_nodes=n_nodes).layer
    assert layer.n_nodes == n_nodes
    radial = [np.c_[group.weights, group.offsets] for group in layer.groups if group.is_radial]
    assert len(np.unique(np.vstack(radial), axis=0)) == sum(map(len, radial))


def test_a_given_width_is_kept():
    first = search(*curved(100), width=3.0).layer.groups[0]
    assert first.is_radial
    assert np.allclose(first.offsets, 1 / 3)


def test_named_nodes_are_drawn_without_looking_at_the_targets():
    Z, T = curved(100)
    one, other = (search(Z, targets, nodes=["tanh", "sine"]) for targets in (T, -(T**2)))
    assert [group.kind for group in one.layer.groups] == ["tanh", "sine"]
    assert np.array_equal(one.layer.activate(Z), other.layer.activate(Z))
    assert one.alpha is None


def test_a_plane_gets_linear_nodes_unless_many_more_rows_follow():
    Z, _ = curved(200)
    T = Z[:, :1] + np.random.default_rng(1).normal(size=(200, 1))
    assert [group.kind for group in search(Z, T).layer.groups] == ["linear"]
    assert search(Z, T, n_rows=10_000).layer.groups[0].is_radial


def test_unseen_rows_and_rows_without_weight_draw_no_center_to_them():
    Z, T = curved(2_000)
    weights = (np.arange(2_000) % 4 > 0) * 1.0
    unseen = search(Z, T, weights, n_nodes=1).unseen
    assert len(unseen) == 300
    assert weights[unseen].all()
    is_spared = np.isin(np.arange(2_000), unseen) | (weights == 0)
    Z[is_spared] += 30
    for group in search(Z, T, weights, n_nodes=600).layer.groups:
        if group.is_radial:
            nearest = cdist(group.weights, apply_metric(Z, group.metric)).argmin(axis=1)
            assert not is_spared[nearest].any()


def test_the_penalty_follows_the_weights_and_threads_change_nothing():
    Z, T = curved(200)
    plain, heavy = search(Z, T), search(Z, T, np.full(200, 8.0), engine=Engine(2))
    assert heavy.alpha == pytest.approx(8 * plain.alpha, rel=1e-3)
    assert np.allclose(heavy.layer.activate(Z), plain.layer.activate(Z), atol=1e-2)


@given(st.integers(1, 60), st.integers(1, 5), st.integers(1, 3), st.integers(1, 3), st.booleans())
def test_degenerate_tables_get_a_finite_layer(n, d, n_values, n_targets, classification):
    rng = np.random.default_rng(n)
    Z = rng.integers(n_values, size=(n, d)).astype(np.float32)
    T = rng.integers(min(n_targets, 2), size=(n, n_targets)).astype(float)
    choice = search(Z, T, classification=classification)
    assert np.isfinite(choice.layer.activate(Z)).all()
    assert choice.alpha is None or 0 < choice.alpha < np.inf
