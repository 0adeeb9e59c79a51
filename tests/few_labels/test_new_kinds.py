"""Rows of no known class: in the fit's own table, and in a later one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

import ulmus
from tests.few_labels.texts import topic_texts
from ulmus._data.columns import as_table
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import growth_of_unknown


def rows_of(kind, n, n_classes, seed):
    rng, codes = np.random.default_rng(seed), np.arange(n) % n_classes
    if kind == "texts":
        return np.array(topic_texts(n, n_classes, rng)[0], object)[:, None], codes
    return rng.normal(size=(n, 8)) + 6 * np.eye(8)[codes], codes


def fit(X, codes, n_known, each=6):
    is_labeled = (codes < n_known) & (np.arange(len(codes)) < each * (codes.max() + 1))
    columns = {0: "text"} if X.dtype == object else None
    model = ulmus.SemiSupervisedELMClassifier(columns=columns)
    return model.fit(X, np.where(is_labeled, codes, np.nan))


@pytest.mark.parametrize("kind", ["numbers", "texts"])
def test_a_class_without_labels_is_unknown_and_the_estimate_allows_for_it(kind):
    found = []
    for seed in range(3):
        X, codes = rows_of(kind, 400, 4, seed)
        model, (later, truth) = fit(X, codes, 3), rows_of(kind, 200, 4, seed + 10)
        confidence = model.predict_proba(later).max(axis=1)
        auc = roc_auc_score(truth == 3, model.predict_unknown(later))
        said = model.summary().to_dict()["score"]["estimate"]
        found.append(
            [auc, np.median(confidence[truth == 3]), np.median(confidence[truth < 3]), said]
        )
    auc, of_new, of_known, said = np.median(found, axis=0)
    assert auc > 0.95
    assert of_new < 0.6 < 0.8 < of_known
    assert said == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize("kind", ["numbers", "texts"])
def test_a_later_table_is_warned_of_only_if_it_has_new_kinds(kind):
    warned = {4: [], 5: []}
    for seed in range(2):
        model = fit(*rows_of(kind, 400, 4, seed), 4)
        assert model.summary().to_dict()["unknown_share"] < 0.03
        for month in range(5):
            for n_classes, own in warned.items():
                later, truth = rows_of(kind, 300, n_classes, [seed, month])
                growth = growth_of_unknown(model._fitted, as_table(later), Engine())
                own.append(growth and np.mean(truth[growth.examples] == 4))
    assert sum(own is not None for own in warned[4]) <= 1
    assert np.mean([own or 0 for own in warned[5]]) >= 0.8
    alone = [as_table(later[[row]]) for row in np.flatnonzero(truth < 4)[:60]]
    assert np.mean([bool(growth_of_unknown(model._fitted, row, Engine())) for row in alone]) <= 0.1


def test_a_saved_model_judges_each_row_alone_and_its_cells_are_no_rows(tmp_path):
    X, codes = rows_of("numbers", 200, 3, 0)
    X[0] = 40  # a row that would be a cell of its own
    fit(X, codes, 2).save(tmp_path / "model.ulmus")
    model = ulmus.load(tmp_path / "model.ulmus")
    alone = [model.predict_unknown(X[[row]])[0] for row in range(6)]
    assert_allclose(alone, model.predict_unknown(X)[:6], atol=1e-9)
    assert alone[0] > 0.9
    assert model.predict_proba(X[:1]).max() < 0.6
    cells, Z = model._fitted.kinds.cells, model._encoder.encode(as_table(X), np.float64)
    among = cdist(cells.points(Z), cells.points(Z)) + np.diag(np.full(200, np.inf))
    assert cdist(cells.centers, cells.points(Z)).min() > 0.1 * np.median(among.min(axis=1))


def test_too_few_rows_for_cells_are_never_unknown():
    X, codes = rows_of("numbers", 12, 2, 0)
    assert not fit(X, codes, 2, each=2).predict_unknown(X).any()


def test_an_export_lowers_the_confidence_alike(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    X, codes = rows_of("numbers", 200, 3, 0)
    model, later = fit(X, codes, 2), np.vstack([X[:30], 1.5 * X[:30], 3 * X[:30]])
    ulmus.export.to_onnx(model, path := tmp_path / "model.onnx")
    exported = onnxruntime.InferenceSession(path).run(["probabilities"], {"numbers": later})[0]
    assert np.ptp(model.predict_unknown(later)) > 0.9
    assert_allclose(exported, model.predict_proba(later), atol=1e-3)
