"""Every model is exported both ways, run by onnxruntime and by a C compiler, and compared."""

import ctypes
import json
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError

import ulmus
from ulmus._elm.hidden import KINDS, BoxGroup, HiddenLayer
from ulmus.export import to_c, to_onnx

AWKWARD = ['say "hi"', "a */ b /* c", "café ñ 雪", "back\\", "what??/", "two\nlines", "%s{0}", "é9"]


def columns_of(X, exported):
    """Split a table into the two inputs, as the manual says to."""
    if not isinstance(X, pd.DataFrame):
        return X.toarray() if sparse.issparse(X) else X, np.empty((X.shape[0], 0), dtype=object)
    categories = X[list(exported.categories)].astype("string").fillna("")
    return X[list(exported.numbers)].to_numpy(float, na_value=np.nan), categories.to_numpy(object)


def run_onnx(model, X, folder):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    exported = to_onnx(model, path := folder / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = runtime.InferenceSession(path)
    given = dict(zip(["numbers", "categories"], columns_of(X, exported), strict=True))
    *labels, values = session.run(None, {i.name: given[i.name] for i in session.get_inputs()})
    notes = session.get_modelmeta().custom_metadata_map
    names = {key: json.loads(text) for key, text in notes.items()}
    return SimpleNamespace(values=values, labels=labels[0] if labels else None, names=names)


def compile_c(*arguments):
    if shutil.which("cc") is None:
        pytest.skip("there is no C compiler")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
    return subprocess.run(["cc", *flags, *arguments, "-lm"], capture_output=True, text=True)


def run_c(model, X, folder):
    exported = to_c(model, folder / "model.c")
    built = compile_c("-shared", "-fPIC", "-o", folder / "model.so", folder / "model.c")
    assert built.returncode == 0, built.stderr
    library = ctypes.CDLL(str(folder / "model.so"))
    values, codes = np.full(expected_values(model, X).shape, np.nan), []
    rows = zip(*columns_of(X, exported), values.reshape(len(values), -1), strict=True)
    for numbers, categories, out in rows:
        texts = [text.encode() or None for text in categories]
        given = [(ctypes.c_double * len(numbers))(*numbers), (ctypes.c_char_p * len(texts))(*texts)]
        codes.append(library.model_predict(*filter(len, given), out.ctypes))
    counts = {"numbers": len(exported.numbers), "categories": len(exported.categories)}
    has_classes = hasattr(library, "model_classes")
    counts |= {"classes": len(model.classes_)} if has_classes else {}
    names = {
        key: [t.decode() for t in (ctypes.c_char_p * n).in_dll(library, f"model_{key}")]
        if n
        else []
        for key, n in counts.items()
    }
    labels = model.classes_[codes] if has_classes else None
    return SimpleNamespace(values=values, labels=labels, names=names)


def expected_values(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


@pytest.fixture(params=[run_onnx, run_c], ids=["onnx", "c"])
def check(request, tmp_path):
    def matches_python(model, X):
        result, expected = request.param(model, X, tmp_path), expected_values(model, X)
        assert result.values.shape == expected.shape
        assert_allclose(result.values, expected, rtol=0, atol=1e-6, equal_nan=False)
        if is_classifier(model) and model.predict(X).ndim == 1:
            assert_array_equal(result.labels, model.predict(X))
        return result

    return matches_python


def numeric(n_rows=120, seed=0):
    X = np.random.default_rng(seed).normal(size=(n_rows, 3)) * [1, 50, 0.01] + [0, 1000, 0]
    return X, np.sin(X[:, 0]) + 100 * X[:, 2]


def frame(n_rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": [f"row{i}" for i in range(n_rows)],
            "color": rng.choice(np.array(["red", "green", "blue", None]), n_rows),
            "income": rng.lognormal(sigma=2.5, size=n_rows),
            "same": 1.0,
            "stamp": 1.7e9 + rng.uniform(0, 100, n_rows),
            "flag": rng.random(n_rows) < 0.3,
            "size": pd.Categorical(rng.integers(1, 4, n_rows)),
            "gappy": np.where(rng.random(n_rows) < 0.2, np.nan, rng.normal(size=n_rows)),
        }
    )
    y = np.log(X.income) / 3 + (X.color == "red") + X.gappy.fillna(2) + (X.stamp - 1.7e9) / 50
    return X, (y + X.flag + (X["size"] == 2)).to_numpy(float)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_node(check, kind):
    X, y = numeric()
    check(ulmus.ELMRegressor(nodes=kind, n_nodes=20).fit(X, y), np.vstack([X, numeric(seed=1)[0]]))


@cache
def at_defaults(family, n_classes):
    X, y = frame(100)
    if n_classes:
        y = np.array(["low", "mid", "top"], dtype=object)[pd.qcut(y, n_classes, labels=False)]
    if family == "SemiSupervisedELM":
        y = np.where(np.arange(len(y)) < 40, y, np.nan)
    with pytest.warns(UserWarning, match='left out "id"'):
        return getattr(ulmus, family + ("Classifier" if n_classes else "Regressor"))().fit(X, y)


@pytest.mark.parametrize("family", ["ELM", "SparseELM", "SemiSupervisedELM"])
@pytest.mark.parametrize("n_classes", [None, 2, 3])
def test_every_family_at_its_defaults_on_a_mixed_table(check, family, n_classes):
    new = frame(60, seed=1)[0]
    new.loc[0, "color"], new.loc[1, "color"] = "unseen", "re"
    new.loc[2, ["income", "stamp"]] = np.nan
    new.loc[3, ["income", "stamp", "gappy"]] = [-1e12, 0.0, 1e40]
    result = check(at_defaults(family, n_classes), new)
    assert result.names["numbers"] == ["income", "stamp", "flag", "gappy"]
    assert result.names["categories"] == ["color", "size"]


def test_other_spellings_of_a_level_are_exported(check):
    X = pd.DataFrame(
        {"soil": ["Clay", "Clay", "CLAY", "Sand", "?", None], "pest": ["None", "moth"] * 3}
    )
    model = ulmus.ELMRegressor(nodes="linear", alpha=0.01).fit(X, [1, 2, 1, 5, 9, 8])
    check(model, X.assign(pest=[None, "moth", "None"] * 2, soil=[*X["soil"][:5], "None"]))


@pytest.mark.parametrize("shape", [(3,), (3, 3)])
def test_groups_with_and_without_a_metric(check, shape):
    X, y = numeric()
    model = ulmus.ELMRegressor(nodes=["tanh", "laplace", "relu"], n_nodes=12).fit(X, y)
    metric, network = np.random.default_rng(0).normal(size=shape), model._state.network
    *others, last = network.layer.groups
    layer = HiddenLayer((*(replace(group, metric=metric) for group in others), last))
    model._state = replace(model._state, network=replace(network, layer=layer))
    check(model, X)


@pytest.mark.parametrize("labels", [[3, 7, -1], [True, False], [1.0, 2.0]])
def test_labels_keep_their_type(check, labels):
    X, _ = numeric()
    y = np.array(labels)[np.digitize(X[:, 0], [0.0, 0.7][: len(labels) - 1])]
    result = check(ulmus.ELMClassifier(nodes="tanh", n_nodes=10).fit(X, y), X)
    assert result.labels.dtype == y.dtype


def test_whole_number_levels_may_be_spelled_as_floats(check):
    X = pd.DataFrame({"doors": pd.Categorical([2.0, 4.0, 2.5, np.nan, -1.0] * 10)})
    check(ulmus.ELMRegressor(nodes="tanh", n_nodes=10).fit(X, np.arange(50) % 5), X)


def test_several_outputs(check):
    X, y = numeric()
    Y = np.column_stack([y, X[:, 0] ** 2 - 1, np.cos(X[:, 0]) - 0.5])
    check(ulmus.SparseELMRegressor().fit(X, Y), X)


def test_multilabel(check):
    X, y = numeric()
    Y = np.column_stack([y > 0, X[:, 0] > 1]).astype(int)
    check(ulmus.ELMClassifier(nodes="tanh", n_nodes=10).fit(X, Y), X)


def test_an_array_is_passed_whole_even_if_a_column_was_left_out(check):
    X, y = numeric()
    X = np.insert(X, 1, 5.0, axis=1)
    check(ulmus.ELMRegressor(nodes="tanh", n_nodes=10).fit(X, y[:, None]), X)


def test_wide_sparse_input(check):
    X = sparse.random_array((30, 1500), density=0.08, rng=0, format="csr")
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=10).fit(X, X.sum(axis=1))
    X.data[0] = np.nan
    check(model, X)


@pytest.mark.parametrize("column", [np.zeros(40), np.arange(40.0) % 7])
def test_a_model_with_no_nodes(check, column):
    X = pd.DataFrame({"a": column})
    model = ulmus.SparseELMRegressor(l1=1e6).fit(X, np.arange(40.0))
    assert model.n_nodes_ == 0
    check(model, X)


@cache
def with_boxes(task):
    rng = np.random.default_rng(0)
    shops = rng.permutation(np.arange(1_200) % 300)
    names = np.array([*AWKWARD, *map(str, range(300 - len(AWKWARD)))])
    X = pd.DataFrame({"shop": pd.Categorical(names[shops]), "x": rng.integers(9, size=1_200) * 2})
    X["day"] = rng.choice(np.array(["mo", "tu", "we", "th", None]), 1_200)
    y = (shops % 3) * (X["x"] > 6) + X["day"].isin(["mo", "we"])
    model = ulmus.ELMRegressor() if task == "numbers" else ulmus.ELMClassifier()
    new = X[:400].assign(x=X["x"] + 1, shop=[*names, *["unseen", None] * 50])
    return model.fit(X, y), new


@pytest.mark.parametrize("task", ["numbers", "classes"])
def test_box_nodes_and_ranked_levels(check, task):
    model, X = with_boxes(task)
    assert len(model._fitted.network.layer.groups[-1].scores) == 2
    check(model, X)


def test_box_nodes_with_trees_of_their_own(check):
    X, y = numeric()
    model, rng = ulmus.ELMRegressor(nodes="tanh", n_nodes=3).fit(X, y), np.random.default_rng(0)
    thresholds, leaves = rng.normal(size=(3, 1, 2)).astype("f"), np.eye(4, dtype="f")[1:, None]
    layer = HiddenLayer((BoxGroup(3, rng.integers(3, size=(3, 1, 2)), thresholds, leaves),))
    model._state = replace(model._state, network=replace(model._state.network, layer=layer))
    check(model, X)


def test_awkward_names_stay_text(check):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: pd.Categorical(rng.choice(AWKWARD, 150)) for name in AWKWARD})
    model = ulmus.ELMClassifier(nodes="tanh", n_nodes=60).fit(X, X[AWKWARD[0]])
    result = check(model, X)
    assert result.names == {"numbers": [], "categories": AWKWARD, "classes": sorted(AWKWARD)}


@pytest.mark.parametrize("export", [to_onnx, to_c])
def test_a_pruned_model_exports_only_its_nodes(export, tmp_path):
    if export is to_onnx:
        pytest.importorskip("onnx")
    X, y = numeric()
    layer = {"nodes": "tanh", "n_nodes": 500}
    whole = export(ulmus.ELMRegressor(**layer).fit(X, y), tmp_path / "whole")
    pruned = export(ulmus.SparseELMRegressor(**layer, max_nodes=5).fit(X, y), tmp_path / "pruned")
    assert whole.n_nodes == 500
    assert 0 < pruned.n_nodes <= 5
    assert pruned.weight_bytes < whole.weight_bytes / 20
    assert pruned.file_bytes == (tmp_path / "pruned").stat().st_size < whole.file_bytes / 4


def test_two_c_files_link_together_and_need_only_math(tmp_path):
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=5).fit(*numeric())
    for name in ("2 Cafés.c", "int.c"):
        to_c(model, tmp_path / name)
        assert (tmp_path / name).read_text("ascii").count("#include") == 1
    (tmp_path / "main.c").write_text(
        '#include "int.c"\nvoid model_2_cafes_predict(const double *, double *);\n'
        "int main(void) { double x[3] = {0.5, 1e3, 0}, a, b;\n"
        "int_predict(x, &a); model_2_cafes_predict(x, &b); return a != b; }\n"
    )
    built = compile_c("-O2", "-o", tmp_path / "main", tmp_path / "main.c", tmp_path / "2 Cafés.c")
    assert built.returncode == 0, built.stderr
    assert subprocess.run([tmp_path / "main"]).returncode == 0
    assert "Gaps are NaN" in compile_c("-ffast-math", "-fsyntax-only", tmp_path / "int.c").stderr


@pytest.mark.parametrize("export", [to_onnx, to_c])
def test_what_cannot_be_exported_is_named_and_nothing_is_written(export, tmp_path):
    X = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=60), "x": np.arange(60) % 7})
    X["review"] = [f"this was {['good', 'bad'][i % 2]} on day {i}" for i in range(60)]
    model = ulmus.ELMRegressor(nodes="tanh", n_nodes=5).fit(X, np.arange(60.0))
    with pytest.raises(ValueError, match='free text, which "review" holds'):
        export(model, tmp_path / "out")
    with pytest.raises(NotFittedError):
        export(ulmus.ELMRegressor(), tmp_path / "out")
    with pytest.raises(TypeError, match="not ELMFeatures"):
        export(ulmus.ELMFeatures(n_nodes=3).fit(X), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_c_refuses_text_that_it_would_cut_short(tmp_path):
    X, y = numeric()
    labels = np.array(["a", "a\0b"], dtype=object)[(y > 0).astype(int)]
    with pytest.raises(ValueError, match="NUL"):
        to_c(ulmus.ELMClassifier(nodes="tanh", n_nodes=5).fit(X, labels), tmp_path / "model.c")
