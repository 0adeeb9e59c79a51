import importlib.util
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from ulmus._elm.hidden import KINDS, draw_layer
from ulmus._elm.moments import Engine, LazyRows, Moments, require_memory
from ulmus._elm.moments.blocks import MOST_CHUNK_ROWS, chunk_spans
from ulmus._elm.readout.ridge import NOISE_MARGIN
from ulmus._threads import blas_threads, limit_blas

HAS_TORCH = importlib.util.find_spec("torch") is not None


def has_gpu():
    return HAS_TORCH and importlib.import_module("torch").cuda.is_available()


needs_torch = pytest.mark.skipif(not HAS_TORCH, reason="torch is not installed")
needs_gpu = pytest.mark.skipif("not has_gpu()", reason="no GPU")
DEVICES = [pytest.param("cpu", marks=needs_torch), pytest.param("cuda", marks=needs_gpu)]
ENGINES = [
    pytest.param(Engine(1), id="one-thread"),
    pytest.param(Engine(3), id="threads"),
    pytest.param(Engine(2, "cpu"), id="torch-cpu", marks=needs_torch),
    pytest.param(Engine(2, "cuda"), id="torch-cuda", marks=needs_gpu),
]
TOLERANCES = {np.float32: 2e-5, np.float64: 1e-11}


def problem(n, n_nodes=40, kinds=("tanh", "laplace"), seed=0):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n, 5))
    layer = draw_layer(rng.normal(size=(300, 5)), kinds, n_nodes, 1.0, rng)
    T = np.column_stack([1e3 + Z[:, 0], 1e-25 * np.sin(Z[:, 1]), 1e25 * Z[:, 2]])
    return layer, Z, T, rng.exponential(size=n)


def assert_moments(moments, H, T, weights, tolerance):
    both = np.hstack([H, T])
    count = len(H) if weights is None else weights.sum()
    products = np.cov(both.T, aweights=weights, ddof=0) * count
    sizes, L = np.sqrt(np.diag(products)) + 1e-300, H.shape[1]
    found = np.hstack([moments.gram, moments.cross])
    assert_allclose((found - products[:L]) / np.outer(sizes[:L], sizes), 0, atol=tolerance)
    assert_allclose(moments.target_squares, np.diag(products)[L:], rtol=tolerance)
    means = np.r_[moments.hidden_mean, moments.target_mean]
    gaps = (means - np.average(both, axis=0, weights=weights)) * count**0.5 / sizes
    assert_allclose(gaps, 0, atol=10 * tolerance)
    assert_allclose(moments.count, count, rtol=tolerance)
    assert_array_equal(moments.gram, moments.gram.T)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "n_nodes"), [(7, 3), (70_001, 18), (900, 300)])
def test_the_pass_equals_a_direct_calculation(engine, dtype, weighted, n, n_nodes):
    layer, Z, T, weights = problem(n, n_nodes)
    weights = weights if weighted else None
    moments = engine.moments(layer, Z, T, weights, dtype)
    assert_moments(moments, layer.activate(Z), T, weights, TOLERANCES[dtype])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", KINDS)
def test_outputs_equal_a_direct_calculation(engine, kind):
    layer, Z, _, _ = problem(33_000, 10, [kind])
    coef, H = np.random.default_rng(1).normal(size=(10, 2)), layer.activate(Z)
    assert_allclose(engine.outputs(layer, Z, coef, np.float64), H @ coef, atol=1e-10)
    assert_allclose(engine.outputs(layer, Z, None, np.float64), H, atol=1e-10)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["tanh", "laplace", "gaussian", "relu"])
@pytest.mark.parametrize("n", [3_000, 40_000])
def test_the_noise_estimate_covers_the_harm_that_rounding_does(engine, kind, n):
    layer, Z, T, _ = problem(n, 200, [kind])
    single = engine.moments(layer, Z, T)
    double = engine.moments(layer, Z, T, dtype=np.float64)
    # Rounding matters in the weak directions, where it competes with the penalty.
    weak = np.linalg.eigh(double.gram)[1][:, :100]
    error = np.linalg.norm(weak.T @ (single.gram - double.gram) @ weak, 2)
    assert single.noise / 30 < error < NOISE_MARGIN / 2 * single.noise


@given(st.lists(st.integers(1, 59), max_size=4, unique=True), st.integers(0, 99))
def test_merged_moments_equal_one_pass(cuts, seed):
    layer, Z, T, weights = problem(60, 8, seed=seed)
    weights[: min(cuts, default=0) // 2 * (seed % 3)] = 0
    H = layer.activate(Z)
    first, *others = (
        Engine().moments(layer, Z[part], T[part], weights[part], np.float64)
        for part in np.split(np.arange(60), sorted(cuts))
    )
    merged = sum(others, first)
    assert merged.n_rows == np.count_nonzero(weights)
    if merged.n_rows > 2:
        assert_moments(merged, H, T, weights, 1e-9)
        assert_moments(Moments.of(H, T, weights), H, T, weights, 1e-9)


def test_the_pass_reads_a_chunk_at_a_time_and_repeats_exactly():
    layer, Z, T, _ = problem(50_000)
    lengths = []

    def read(span):
        lengths.append(span.stop - span.start)
        return Z[span]

    first, second = (Engine(3).moments(layer, LazyRows(len(Z), read), T) for _ in range(2))
    assert max(lengths) <= MOST_CHUNK_ROWS
    assert_array_equal(first.gram, second.gram)


@given(st.integers(1, 10**7), st.integers(0, 10**6), st.integers(0, 10**8), st.integers(1, 64))
def test_chunks_cover_the_rows_once(n_rows, row_bytes, operations, n_threads):
    spans = chunk_spans(n_rows, row_bytes, operations, n_threads)
    assert [span.start for span in spans] == [0] + [span.stop for span in spans[:-1]]
    assert spans[-1].stop == n_rows
    assert all(0 < span.stop - span.start <= MOST_CHUNK_ROWS for span in spans)


def test_blas_is_restored_when_limits_end_out_of_order():
    from threadpoolctl import threadpool_limits

    with threadpool_limits(2):
        before = blas_threads()
        first, second = limit_blas(1), limit_blas(1)
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() in (1, None)
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_an_error_in_a_thread_reaches_the_caller_and_ends_the_threads():
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        Engine(2).map(lambda i: 1 / (i - 3), range(50))
    assert set(threading.enumerate()) <= before  # an earlier test's threads may end meanwhile


@pytest.mark.parametrize("device", DEVICES)
def test_neighbors_on_a_device_are_the_nearest(device):
    from ulmus._elm.moments.gpu import nearest

    Z = np.random.default_rng(0).normal(size=(500, 6))
    distances = cdist(Z, Z, "sqeuclidean") + np.diag(np.full(500, np.inf))
    indices, squares = nearest(Z, 7, device)
    assert_array_equal(indices, distances.argsort(axis=1)[:, :7])
    assert_allclose(squares, np.sort(distances, axis=1)[:, :7], atol=1e-10)


@pytest.mark.parametrize(
    ("device", "message"), [("cuda:99", 'use device="cpu"'), ("gpu", 'must be "cpu", "cuda"')]
)
def test_a_missing_device_is_a_clear_error(device, message):
    with pytest.raises(ValueError, match=message):
        Engine.create(None, device)


def test_work_beyond_memory_is_refused():
    with pytest.raises(MemoryError, match=r"this would need about 1,000,000\.0 GB.*Do less"):
        require_memory(1e15, "this", "Do less.")


FITS_IN_THREADS = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_limits
from ulmus._threads import blas_threads, limit_blas

before = blas_threads()
first, second = limit_blas(1), limit_blas(1)
with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
    one.submit(first.__enter__).result()
    other.submit(second.__enter__).result()
    one.submit(first.__exit__, None, None, None).result()
    other.submit(second.__exit__, None, None, None).result()
    assert blas_threads() == before
    with threadpool_limits(1):
        assert blas_threads() in (1, None)
    assert blas_threads() == before
"""


def test_a_process_whose_first_fits_run_in_threads_keeps_control_of_blas():
    two = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FITS_IN_THREADS], env=two, check=True)


def test_a_limit_that_holds_for_one_thread_is_set_in_each_worker_and_restored(monkeypatch):
    class OwnLimit(threading.local):  # as MKL has
        num_threads = 8

        def set_num_threads(self, count):
            self.num_threads = count

    library = OwnLimit()
    monkeypatch.setattr("ulmus._threads._libraries", lambda per_thread: [library] * per_thread)
    with limit_blas(4):
        assert Engine(2).map(lambda _: library.num_threads, range(6)) == [1] * 6
        assert library.num_threads == 4
    assert library.num_threads == 8


@pytest.mark.parametrize("device", DEVICES)
def test_autocast_changes_neither_moments_nor_outputs(device):
    import torch

    rng = np.random.default_rng(0)
    Z, T = rng.normal(size=(300, 4)).astype(np.float32), rng.normal(size=(300, 1))
    layer, engine = draw_layer(Z, ["tanh", "laplace"], 20, 1.0, rng), Engine(1, device)
    gram, H = engine.moments(layer, Z, T).gram, engine.outputs(layer, Z, np.eye(20))
    with torch.autocast(device):
        assert_array_equal(engine.moments(layer, Z, T).gram, gram)
        assert_array_equal(engine.outputs(layer, Z, np.eye(20)), H)
