"""An attempt to read the training rows back from all that a saved or exported model holds.

Every run of numbers in the file that is as long as a row counts as a guess, in the table's units,
in the encoded columns, and behind each of the model's metrics. The reader is then told which guess
is best for each row. Its miss is that guess's distance, as a share of the nearest other row's.
"""

import re
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from scipy.spatial.distance import cdist

import ulmus
from ulmus._data.columns import as_table
from ulmus._elm.hidden import HiddenLayer, apply_metric
from ulmus.export import to_c, to_onnx

WIDTH = 30
# The mean of two neighbors misses by 0.5, and so may the luckiest of many fresh random rows.
LEAST_MISS, LEAST_USUAL_MISS = 0.4, 0.6
PREDICTORS = [name for name in ulmus.__all__ if name.endswith(("ELMClassifier", "ELMRegressor"))]


@cache
def table(n_rows, width=WIDTH):
    """Row 0 is far out in every column, and row 1 in some. Rows 2 and 3 recur, 3 only nearly."""
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows, width))
    X[0], X[1, ::2] = rng.uniform(4, 7, width), rng.normal(0, 5, width // 2)
    copies = n_rows // 20 + 2
    X = np.vstack([X, X[[0] * 3 + [2] * copies], X[3] + 1e-3 * rng.normal(size=(copies, width))])
    y = np.sin(2 * X[:, 1]) + X[:, 2] * X[:, 3] + 0.2 * X[:, 4] ** 2 + rng.normal(0, 0.1, len(X))
    return X, y


@cache
def fitted(name, n_rows, width=WIDTH):
    X, y = table(n_rows, width)
    y = (y > np.median(y)) * 1.0 if name.endswith("Classifier") else y
    if name.startswith("Semi"):
        y = np.where(np.arange(len(y)) < 60, y, np.nan)
    return getattr(ulmus, name)().fit(X, y)


def parts_of(model):
    return getattr(model._fitted, "network", model._fitted)


def encoded(model, X):
    return parts_of(model).encoder.encode(as_table(X), np.float64)


def runs(arrays, width):
    """Return every row and column that these flat arrays could have had."""
    whole = [own.ravel().astype(float) for own in arrays if own.size and own.size % width == 0]
    found = np.vstack([own.reshape(-1, width, order=order) for own in whole for order in "CF"])
    return found[np.isfinite(found).all(axis=1)]


def gives_rows_away(arrays, model, n_rows):
    found = runs(arrays, WIDTH)
    guesses = [found, encoded(model, found)]
    for group in parts_of(model).layer.groups:
        if (metric := getattr(group, "metric", None)) is not None:
            guesses.append(found @ np.linalg.pinv(apply_metric(np.eye(WIDTH), metric)))
    if (kinds := getattr(model._fitted, "kinds", None)) is not None:
        guesses.append(found / kinds.cells.scale)
    Z = encoded(model, table(n_rows)[0][:n_rows])
    apart = np.sort(cdist(Z, Z), axis=1)[:, 1]
    apart = np.minimum(apart, np.median(apart))  # or all points near a far row's line would count
    misses = cdist(Z, np.vstack(guesses)).min(axis=1) / apart
    return misses.min() < LEAST_MISS or np.median(misses) < LEAST_USUAL_MISS


def saved_arrays(model, folder):
    model.save(folder / "model.ulmus")
    return load_file(folder / "model.ulmus").values()


@pytest.mark.parametrize("n_rows", [5, 20, 300])
@pytest.mark.parametrize("name", [*PREDICTORS, "ELMFeatures"])
def test_no_row_can_be_read_from_a_saved_model(name, n_rows, tmp_path):
    model = fitted(name, n_rows)
    assert not gives_rows_away(saved_arrays(model, tmp_path), model, n_rows)


def test_nor_from_nodes_that_grew_where_the_errors_were(tmp_path):
    X, y = table(1200)
    model = ulmus.ELMClassifier(n_nodes=700).fit(X, y > np.median(y))
    assert not gives_rows_away(saved_arrays(model, tmp_path), model, 1200)


def test_nor_from_a_stream_that_is_saved_without_its_moments(tmp_path):
    X, y = table(300)
    model = ulmus.ELMRegressor().partial_fit(X[:100], y[:100]).partial_fit(X[100:], y[100:])
    assert not gives_rows_away(saved_arrays(model, tmp_path), model, 300)


def test_nor_from_a_model_of_tags(tmp_path):
    X, _ = table(300)
    tags = [["a"] * int(row[1] > 0) + ["b"] * int(row[2] > 0) for row in X[:60]]
    model = ulmus.SemiSupervisedELMClassifier().fit(X, tags + [None] * (len(X) - 60))
    assert not gives_rows_away(saved_arrays(model, tmp_path), model, 300)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_nor_from_a_labelers_model(task, tmp_path):
    X, y = table(300)
    labeler = ulmus.Labeler(X, task=task)
    labeler.tell(range(15), y[:15] if task == "regression" else y[:15] > np.median(y[:15]))
    model = labeler.model()
    assert not gives_rows_away(saved_arrays(model, tmp_path), model, 300)


@pytest.mark.parametrize("name", PREDICTORS)
def test_no_row_can_be_read_from_an_export(name, tmp_path):
    onnx = pytest.importorskip("onnx")
    model, options = fitted(name, 300), {"intervals": 0.9} if name.endswith("Regressor") else {}
    to_c(model, tmp_path / "model.c", **options)
    lists = re.findall(r"\] = \{([-+\d.e,\s{}]+)\};", (tmp_path / "model.c").read_text())
    arrays = [np.array(re.findall(r"[-+\d.e]+", own), float) for own in lists]
    assert not gives_rows_away(arrays, model, 300)
    to_onnx(model, tmp_path / "model.onnx")
    constants = onnx.load(tmp_path / "model.onnx").graph.initializer
    assert not gives_rows_away(list(map(onnx.numpy_helper.to_array, constants)), model, 300)


@pytest.mark.parametrize("blur", ["noise", "pairs"])
def test_the_attempt_does_read_rows_that_are_only_blurred(blur, tmp_path):
    model = ulmus.ELMFeatures().fit(table(300)[0])
    Z = encoded(model, table(300)[0][:300])
    noisy = Z + np.random.default_rng(0).normal(0, 0.3, Z.shape)
    centers = noisy if blur == "noise" else (Z + Z[np.argsort(cdist(Z, Z))[:, 1]]) / 2
    layer = HiddenLayer((replace(model._fitted.layer.groups[0], weights=centers),))
    model._state = replace(model._state, layer=layer)
    assert gives_rows_away(saved_arrays(model, tmp_path), model, 300)


@pytest.mark.parametrize(
    ("name", "width"), [("SemiSupervisedELMRegressor", 210), ("ELMRegressor", 800)]
)
def test_no_axis_of_a_wide_table_points_at_an_odd_row(name, width, tmp_path):
    model = fitted(name, 40, width)
    odd = encoded(model, table(40, width)[0][1:2])
    axes = runs(saved_arrays(model, tmp_path), width)
    assert np.nanmax(np.abs(1 - cdist(odd, axes, "cosine"))) < 0.8


@pytest.mark.parametrize("name", ["ELMRegressor", "SparseELMRegressor"])
def test_no_threshold_or_knot_marks_the_values_of_an_odd_row(name):
    X, y = table(100)
    X, y = X[:100], np.append(50, y[1:100])  # an odd target draws the trees to the row
    model = getattr(ulmus, name)().fit(X, y)
    Z = encoded(model, X)
    marked = set()
    for group in model._fitted.network.layer.groups:
        if group.kind == "box":
            columns, values = group.columns.ravel(), group.thresholds.ravel()
        elif group.kind in ("relu", "threshold"):
            columns, values = np.abs(group.weights).argmax(1), -group.offsets / group.weights.sum(1)
        else:
            continue
        marked |= set(columns[(Z[1:].max(axis=0)[columns] < values) & (values <= Z[0, columns])])
    assert len(marked) <= WIDTH // 10


def test_the_made_up_centers_leave_no_gap_along_a_single_column():
    X = np.random.default_rng(0).uniform(-1, 1, (1500, 1))
    y = np.sin(25 * X[:, 0])
    model = ulmus.ELMRegressor(nodes="gaussian", n_nodes=200, width=0.05).fit(X[:1000], y[:1000])
    assert np.std(model.predict(X[1000:]) - y[1000:]) < 0.02


@pytest.mark.parametrize("dtype", [object, "category"])
def test_no_stray_word_and_no_pooled_level_is_saved(dtype, tmp_path):
    towns = [f"town{k % 25}" for k in range(97)] + ["Hideout", "Secret  Cove", " TOWN3"]
    X = pd.DataFrame({"age": [*range(99), "ask Jane"], "town": pd.Series(towns, dtype=dtype)})
    with pytest.warns(UserWarning, match="ask Jane"):
        model = ulmus.ELMRegressor(nodes="tanh", n_nodes=20).fit(X, np.arange(100) % 25)
    model.save(path := tmp_path / "model.ulmus")
    assert re.findall(rb"Jane|Hideout|Cove|town24", path.read_bytes()) == [b"town24"] * 2
    with warnings.catch_warnings(action="error"):
        assert ulmus.load(path).predict(X) == pytest.approx(model.predict(X))
