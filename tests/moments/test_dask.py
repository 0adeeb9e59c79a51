import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ulmus

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def table(n=3_000):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 3)) + 4 * (np.arange(n) >= n // 2)[:, None]
    return X, np.sin(X[:, 0]) + 0.3 * X[:, 1] + 0.1 * rng.normal(size=n)


@pytest.mark.parametrize("name", ["ELMRegressor", "SparseELMRegressor"])
@pytest.mark.parametrize("y_chunks", [400, 777, None])
def test_a_cluster_gives_one_machines_result(client, name, y_chunks):
    X, y = table()
    weights = np.random.default_rng(0).uniform(size=len(X))
    model = getattr(ulmus, name)(nodes="laplace", n_nodes=30)
    expected = model.fit(X, y, weights).predict(X)
    lazy_X = da.from_array(X, chunks=(400, 2))
    model.fit(lazy_X, da.from_array(y, chunks=y_chunks) if y_chunks else y, weights)
    # Sums in another order round differently, which may move a path's best knot a little.
    # Close centers and a tiny penalty magnify single precision's rounding to about 1e-3.
    tolerance = 1e-2 if name.startswith("Sparse") else 5e-3
    assert_allclose(model.predict(lazy_X).compute(), expected, atol=tolerance)


@pytest.mark.parametrize("name", ["ELMClassifier", "SemiSupervisedELMClassifier"])
def test_frames_with_categories_blanks_and_empty_partitions(client, name):
    X, _ = table()
    frame = pd.DataFrame(X, columns=list("abc")).assign(shade=np.where(X[:, 0] > 0, "dark", "pale"))
    frame["kind"] = np.where(frame.index < 1_500, "near", "far")
    if name.startswith("Semi"):
        frame["kind"] = frame["kind"].where(frame.index % 100 == 0)
    kept = (frame.index < 500) | (frame.index >= 1_000)
    lazy = dd.from_pandas(frame.assign(kept=kept), npartitions=6).query("kept")
    columns, frame = ["a", "b", "c", "shade"], frame[kept]
    model = getattr(ulmus, name)(nodes="laplace", n_nodes=40)
    expected = model.fit(frame[columns], frame["kind"]).predict_proba(frame[columns])
    model.fit(lazy[columns], lazy["kind"])
    assert_allclose(model.predict_proba(lazy[columns]).compute(), expected, atol=1e-3)
    assert_array_equal(model.predict(lazy[columns]).compute(), model.predict(frame[columns]))
    assert model.score(lazy[columns], lazy["kind"]) == model.score(frame[columns], frame["kind"])


def test_predict_is_lazy(client):
    X, y = table()
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=10).fit(X, y)
    broken = da.from_array(X, chunks=1_000).map_blocks(lambda block: [][0], meta=X[:0])
    predictions = model.predict(broken)
    assert predictions.shape == (3_000,)
    with pytest.raises(IndexError):
        predictions.compute()


def test_mismatched_lengths_are_refused(client):
    X, y = table()
    with pytest.raises(ValueError, match="3000 rows in X and 2999"):
        ulmus.ELMRegressor().fit(da.from_array(X, chunks=500), da.from_array(y[1:]))


def test_losing_a_worker_midway_changes_nothing(client, tmp_path):
    X, y = table()
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=30, alpha=1.0)
    expected = model.fit(X, y).predict(X)
    log = str(tmp_path / "visits")

    def die_during_the_pass(block, block_id=None):
        if block_id == (4, 0):
            with Path(log).open("a") as visits:
                visits.write("x")
            if Path(log).read_text() == "xx":  # the first visit only samples
                os._exit(1)
        return block

    lazy = da.from_array(X, chunks=(400, 3)).map_blocks(die_during_the_pass, meta=X[:0])
    assert_allclose(model.fit(lazy, y).predict(X), expected, atol=1e-3)
    assert Path(log).read_text().startswith("xxx")
