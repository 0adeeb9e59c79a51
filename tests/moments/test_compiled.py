from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding, ir
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from sklearn.linear_model import Ridge

from ulmus import ELMRegressor, SparseELMRegressor
from ulmus._hidden import KINDS, draw_layer
from ulmus._moments import Engine, cpu, integer_kernel, machine_code
from ulmus._moments.fused import FUSED_KINDS, fused_activation
from ulmus._moments.integer_syrk import MOST_BLOCK_ROWS, IntegerSum, kernel_for
from ulmus._readout.ridge import NOISE_MARGIN, solve_ridge

FEATURES = machine_code.processor_features()
needs_avx2 = pytest.mark.skipif(not {"avx2", "fma"} <= FEATURES, reason="the processor has no AVX2")


class SpelledOutTile(integer_kernel.Tile):
    """The same loops, for a processor that lacks the tile's instruction."""

    def pair_products(self, code, a, b):
        wide, half = (ir.VectorType(machine_code.INT32, n) for n in (self.width, self.lanes))
        products = code.mul(code.sext(a, wide), code.sext(b, wide))
        halves = (half(list(range(first, self.width, 2))) for first in (0, 1))
        return code.add(*(code.shuffle_vector(products, products, picks) for picks in halves))


@pytest.fixture(scope="module", params=["avx2", "avx512bw"])
def kernel(request):
    tile = integer_kernel.AVX2 if request.param == "avx2" else integer_kernel.AVX512
    if request.param not in FEATURES:
        tile = SpelledOutTile(*astuple(tile))
    return integer_kernel.compile_kernel(tile)


@pytest.fixture
def compiled_engine(kernel, monkeypatch):
    """An engine that takes the compiled way through float32 passes of any size."""
    monkeypatch.setattr(cpu, "kernel_for", lambda n_rows, height: kernel)
    monkeypatch.setattr(cpu, "_ACTIVATIONS_WORTH_COMPILING", 0)
    return Engine(2)


def relative_errors(kernel, *blocks):
    products = IntegerSum(kernel, len(blocks[0]))
    for block in blocks:
        products.add(block.astype(np.float32))
    whole = np.hstack(blocks)
    lengths = np.linalg.norm(whole, axis=1) + 1e-11
    return np.triu(products.total - whole @ whole.T) / np.outer(lengths, lengths)


@given(
    height=st.integers(1, 70) | st.integers(380, 800),
    lengths=st.lists(st.integers(1, MOST_BLOCK_ROWS), min_size=1, max_size=3),
    seed=st.integers(0, 99),
)
def test_integer_products_equal_a_direct_calculation(kernel, height, lengths, seed):
    rng = np.random.default_rng(seed)
    sizes = 10.0 ** rng.uniform(-6, 6, (height, 1))
    blocks = [sizes * rng.normal(size=(height, length)) for length in lengths]
    assert_allclose(relative_errors(kernel, *blocks), 0, atol=1e-4)


@pytest.mark.parametrize("length", [1, 33, 500, MOST_BLOCK_ROWS])
def test_no_row_overflows_or_underflows(kernel, length):
    ones, spike = np.ones(length), np.eye(length)[-1]
    signs = (-1.0) ** np.arange(length)
    rows = [ones, -ones, 0 * ones, 1e-30 * ones, 1e15 * ones, spike, -1e9 * spike, signs, 7 * signs]
    errors = relative_errors(kernel, np.array(rows))
    assert_allclose(errors, 0, atol=1e-3)
    assert abs(errors[0, 0]) < 5e-7  # the count of the rows


def test_a_gap_is_not_rounded_away(kernel):
    block = np.ones((3, 40))
    block[1, 5] = np.nan
    assert np.isnan(relative_errors(kernel, block).diagonal()).tolist() == [False, True, False]


@pytest.mark.parametrize("shape", [(4, 40), (3, MOST_BLOCK_ROWS + 1)])
def test_a_block_that_does_not_fit_is_refused(kernel, shape):
    with pytest.raises(ValueError, match="does not fit"):
        IntegerSum(kernel, 3).add(np.ones(shape, np.float32))


@pytest.mark.parametrize("kind", ["tanh", "laplace", "gaussian", "relu", "threshold", "linear"])
@pytest.mark.parametrize("n_columns", [3, 40])
def test_integers_hardly_move_the_ridge_solution(compiled_engine, kind, n_columns):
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


@needs_avx2
def test_the_wide_tile_compiles_to_vnni_instructions():
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    code = integer_kernel._products(integer_kernel.AVX512)
    code.ret_void()
    machine = binding.Target.from_default_triple().create_target_machine("cascadelake")
    assembly = machine.emit_assembly(binding.parse_assembly(str(code.module)))
    assert "vpdpwssd" in assembly
    assert "vpmaddwd" not in assembly


def test_only_large_passes_compile():
    assert kernel_for(5_000, 500) is None
    assert kernel_for(10**8, 50) is None
    assert kernel_for(100_000, 1_000) is integer_kernel.host_kernel()


@pytest.mark.parametrize(("family", "rounds"), [(ELMRegressor, True), (SparseELMRegressor, False)])
def test_elastic_net_paths_are_kept_from_the_rounding(monkeypatch, family, rounds):
    asked = []
    monkeypatch.setattr(cpu, "kernel_for", lambda *size: asked.append(size))
    X = np.random.default_rng(0).normal(size=(3_000, 4))
    family(nodes="tanh", n_nodes=30, width=1.0).fit(X, np.sin(X[:, 0]))
    assert bool(asked) == rounds


def test_a_system_that_forbids_compiling_has_no_features(monkeypatch):
    def forbid():
        raise PermissionError

    monkeypatch.setattr(binding, "check_jit_execution", forbid)
    assert machine_code.processor_features.__wrapped__() == set()


@pytest.mark.parametrize("features", [set(), {"neon"}, {"avx2", "avx512f", "avx512bw"}])
def test_processors_without_fast_integers_keep_to_blas(monkeypatch, features):
    monkeypatch.setattr(integer_kernel, "processor_features", lambda: features)
    assert integer_kernel.host_kernel.__wrapped__() is None


@needs_avx2
@pytest.mark.parametrize("kind", FUSED_KINDS)
@pytest.mark.parametrize("size", [5, 32, 33, 64, 100_003])
def test_fused_activations_equal_numpys_in_float64(kind, size):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=size + 2) * 10 ** rng.uniform(-6, 4, size + 2)).astype(np.float32)
    values[1:5] = np.nan, np.inf, -np.inf, 0
    neighbors, expected = values[[0, -1]], values[1:-1].astype(np.float64)
    KINDS[kind](np, expected)
    assert fused_activation(kind) is not KINDS[kind]
    fused_activation(kind)(np, values[1:-1])
    assert_allclose(values[1:-1], expected, rtol=4e-7, atol=0 if kind == "tanh" else 1.2e-7)
    assert_array_equal(values[[0, -1]], neighbors)


@pytest.mark.parametrize("kind", KINDS)
def test_compiled_predictions_equal_a_direct_calculation(compiled_engine, kind):
    rng = np.random.default_rng(0)
    Z, coef = rng.normal(size=(999, 5)).astype(np.float32), rng.normal(size=(37, 2))
    layer = draw_layer(rng.normal(size=(50, 5)), [kind, "tanh"], 37, 1.0, rng)
    expected = layer.activate(Z.astype(np.float64)) @ coef
    assert_allclose(compiled_engine.outputs(layer, Z, coef), expected, atol=2e-5)
