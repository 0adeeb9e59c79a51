"""Single precision, dates, intervals and category codes."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import floats, sampled_from
from numpy.testing import assert_allclose, assert_array_equal

import ulmus
from tests.export.device import DOUBLE_ROUTINE, call, on_cortex_m4
from ulmus._elm.hidden import KINDS
from ulmus._model.formulas.storage import rounded, stored
from ulmus.export import to_c, to_onnx


def orders(n_rows=400, seed=0):
    rng = np.random.default_rng(seed)
    placed = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(900, size=n_rows), "D")
    wait = rng.integers(30, size=n_rows)
    X = pd.DataFrame(
        {
            "placed": placed,
            "sent": (placed + pd.to_timedelta(wait, "D")).where(rng.random(n_rows) > 0.1),
            "shop": rng.choice(np.array(["north", 'a "*/ b', "süd", None]), n_rows),
            "price": np.where(rng.random(n_rows) < 0.1, np.nan, rng.lognormal(0, 2.5, n_rows)),
        }
    )
    y = wait / 10 + 2 * (placed.day_of_week > 4) + (X.shop == "north") + (X.price > 1)
    return X, y.to_numpy(float) * rng.normal(1, 0.2, n_rows)


def new_orders():
    """Also as the export takes them, with dates in seconds since 1970."""
    X = orders(100, seed=1)[0]
    X.loc[0, "shop"], X.loc[1, "price"], X.loc[2, "placed"] = "new", 1e9, pd.Timestamp("2030-1-1")
    seconds = {name: (X[name] - pd.Timestamp(0)).dt.total_seconds() for name in ("placed", "sent")}
    return X, X.assign(**seconds)


@cache
def fitted(name):
    X, y = orders()
    return {
        "every kind": lambda: ulmus.ELMRegressor(nodes=list(KINDS), n_nodes=27, alpha=0.1),
        "trees": ulmus.ELMRegressor,
        "rules": lambda: ulmus.SparseELMRegressor(nodes="rules"),
    }[name]().fit(X, y)


MODELS = pytest.mark.parametrize("name", ["every kind", "trees", "rules"])
PRECISIONS = pytest.mark.parametrize(
    ("precision", "dtype", "tolerance"), [("double", "d", 1e-6), ("single", "f", 1e-3)]
)


@MODELS
@PRECISIONS
def test_c_with_dates_codes_and_intervals(name, precision, dtype, tolerance, tmp_path):
    model, (X, plain), path = fitted(name), new_orders(), tmp_path / "orders.c"
    exported = to_c(model, path, precision=precision, intervals=0.8, category_codes=True)
    _, *found = call(path, exported, plain, [1, 1, 1], dtype, codes=True)
    expected = [model.predict(X), *model.predict_interval(X, coverage=0.8)]
    assert_allclose(np.hstack(found).T, expected, atol=tolerance, rtol=tolerance)
    assert ("double" in path.read_text()) == (precision == "double")


@MODELS
@PRECISIONS
def test_onnx_with_dates(name, precision, dtype, tolerance, tmp_path):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    model, (X, plain), path = fitted(name), new_orders(), tmp_path / "orders.onnx"
    exported = to_onnx(model, path, precision=precision)
    numbers, shops = plain[list(exported.numbers)].to_numpy(dtype), X[["shop"]].fillna("")
    inputs = {"numbers": numbers, "categories": shops.to_numpy(object)}
    (found,) = runtime.InferenceSession(path).run(None, inputs)
    assert_allclose(found, model.predict(X), atol=tolerance, rtol=tolerance)
    graph = onnx.shape_inference.infer_shapes(onnx.load(path), strict_mode=True).graph
    types = {own.type.tensor_type.elem_type for own in [*graph.value_info, *graph.input]}
    types |= {own.data_type for own in graph.initializer}
    assert (onnx.TensorProto.DOUBLE in types) == (precision == "double")


@pytest.mark.parametrize("codes", [False, True])
def test_a_microcontroller_needs_no_double_and_the_data_that_is_told(codes, tmp_path):
    path = tmp_path / "orders.c"
    options = {"precision": "single", "intervals": 0.9, "category_codes": codes}
    exported = to_c(fitted("every kind"), path, **options)
    n_bytes, *_, symbols = on_cortex_m4(path)
    assert 0.85 * exported.data_bytes < n_bytes <= exported.data_bytes
    assert "expf" in symbols
    assert not [name for name in symbols if re.match(DOUBLE_ROUTINE, name)]
    assert (b"north" in path.with_suffix(".o").read_bytes()) != codes


@pytest.mark.parametrize("export", [to_c, to_onnx])
def test_what_single_precision_cannot_hold_is_named(export, tmp_path):
    pytest.importorskip("onnx")
    x, path = np.arange(40.0), tmp_path / "out"

    def single(column, y):
        model = ulmus.ELMRegressor(nodes="linear", n_nodes=1).fit(pd.DataFrame({"t": column}), y)
        export(model, path, precision="single")

    with pytest.raises(ValueError, match='"t" are too large or too small'):
        single(1e-60 * x, x)
    with pytest.raises(ValueError, match="target is too large"):
        single(x, 1e60 * x)
    with pytest.raises(ValueError, match='precision must be one of "double", "single"'):
        export(fitted("rules"), path, precision="float")
    assert not path.exists()
    with pytest.warns(UserWarning, match='blurs "t"'):
        single(1.7e9 + x, x)


def test_intervals_need_a_regressor_and_a_coverage(tmp_path):
    model = ulmus.ELMClassifier(nodes="tanh", n_nodes=2).fit(np.eye(4), [0, 1, 0, 1])
    with pytest.raises(ValueError, match="only a regressor"):
        to_c(model, tmp_path / "out.c", intervals=0.9)
    with pytest.raises(ValueError, match="between 0 and 1"):
        to_c(fitted("rules"), tmp_path / "out.c", intervals=90)


@given(
    arrays(float, 5, elements=floats(-1e30, 1e30).filter(lambda x: not 0 < abs(x) < 1e-30)),
    sampled_from([np.int8, np.int16]),
)
def test_storing_loses_nothing_and_rounded_numbers_are_stored_small(values, kind):
    for own in (values, rounded(values, kind)):
        items, unit = stored(own, np.float64)
        assert_array_equal(items.astype(float) * unit, own)
    assert items.itemsize <= np.dtype(kind).itemsize
    assert np.abs(own - values).max() <= np.abs(values).max() / np.iinfo(kind).max
