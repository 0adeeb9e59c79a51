import numpy as np
import pytest
from llvmlite import binding
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from sklearn.linear_model import Ridge

from ulmus._elm.hidden import KINDS, draw_layer, machine_code
from ulmus._elm.hidden.fused import FUSED_KINDS, fused_activation
from ulmus._elm.moments import Engine, cpu
from ulmus._elm.readout.ridge import NOISE_MARGIN, solve_ridge

FEATURES = machine_code.processor_features()
needs_avx2 = pytest.mark.skipif(not {"avx2", "fma"} <= FEATURES, reason="the processor has no AVX2")


@pytest.fixture
def compiled_engine(monkeypatch):
    """An engine that takes the compiled way through float32 passes of any size."""
    monkeypatch.setattr(cpu, "_ACTIVATIONS_WORTH_COMPILING", 0)
    return Engine(2)


@pytest.mark.parametrize("kind", ["tanh", "laplace", "gaussian", "relu", "threshold", "linear"])
@pytest.mark.parametrize("n_columns", [3, 40])
def test_single_precision_hardly_moves_the_ridge_solution(compiled_engine, kind, n_columns):
    rng = np.random.default_rng(0)
    Z, weights = rng.normal(size=(10_000, n_columns)), rng.exponential(size=10_000)
    Z = Z[Z[:, 0].argsort()]
    T = np.column_stack([1e3 + np.sin(Z[:, 0]), Z[:, 1] > 2, Z[:, 2] + rng.normal(size=len(Z))])
    layer = draw_layer(Z[::50], [kind], 200, 1.0, rng)
    moments = compiled_engine.moments(layer, Z, T, weights)
    exact = Engine(2).moments(layer, Z, T, weights, np.float64)

    # At the least penalty that the readouts accept, no direction's stiffness is far off.
    least = NOISE_MARGIN * moments.noise * np.eye(200)
    assert_allclose(linalg.eigvalsh(moments.gram + least, exact.gram + least), 1, atol=0.25)

    alpha, H = 100 * moments.noise, layer.activate(Z)
    found = solve_ridge(moments, alpha).weights
    gaps = H @ found.coef + found.intercept - Ridge(alpha).fit(H, T, weights).predict(H)
    assert_allclose(np.sqrt((gaps**2).mean(axis=0)) / T.std(axis=0), 0, atol=1e-3)


@pytest.mark.parametrize("n", [5_000, 60_000])
def test_weightless_rows_with_placeholder_targets_change_nothing(compiled_engine, n):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(n, 3))
    weights = (rng.random(n) < 0.5) * (np.arange(n) > n // 3) * 1.0
    T, kept = np.where(weights > 0, Z[:, 0], -9999)[:, None], weights > 0
    layer = draw_layer(Z[:100], ["tanh"], 20, 1.0, rng)
    found = compiled_engine.moments(layer, Z, T, weights)
    exact = Engine().moments(layer, Z[kept], T[kept], dtype=np.float64)
    assert_allclose(found.target_squares, exact.target_squares, rtol=1e-4)
    assert_allclose(found.cross, exact.cross, atol=1e-4 * kept.sum())


def test_a_system_that_forbids_compiling_is_recognized(monkeypatch):
    def forbid():
        raise PermissionError

    monkeypatch.setattr(binding, "check_jit_execution", forbid)
    assert not machine_code.can_compile.__wrapped__()


@needs_avx2
@pytest.mark.parametrize("kind", FUSED_KINDS)
@pytest.mark.parametrize("length", [5, 32, 33, 64, 30_003])
@pytest.mark.parametrize("shift", [None, np.float32([[0], [0.25], [-0.5]])])
def test_fused_activations_equal_numpys_in_float64(kind, length, shift):
    rng, shape = np.random.default_rng(0), (5, length)
    values = (rng.normal(size=shape) * 10 ** rng.uniform(-6, 4, shape)).astype(np.float32)
    values[1, :4] = np.nan, np.inf, -np.inf, 0
    neighbors, expected = values[[0, -1]], values[1:-1].astype(np.float64)
    KINDS[kind](np, expected)
    fused_activation(kind)(values[1:-1], shift)
    atol = 3e-7 if shift is not None else 0 if kind == "tanh" else 1.2e-7
    assert_allclose(values[1:-1], expected - (0 if shift is None else shift), rtol=4e-7, atol=atol)
    assert_array_equal(values[[0, -1]], neighbors)


@pytest.mark.parametrize("kind", KINDS)
def test_compiled_predictions_equal_a_direct_calculation(compiled_engine, kind):
    rng = np.random.default_rng(0)
    Z, coef = rng.normal(size=(999, 5)).astype(np.float32), rng.normal(size=(37, 2))
    layer = draw_layer(rng.normal(size=(50, 5)), [kind, "tanh"], 37, 1.0, rng)
    expected = layer.activate(Z.astype(np.float64)) @ coef
    assert_allclose(compiled_engine.outputs(layer, Z, coef), expected, atol=2e-5)
