import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.multiclass import OneVsRestClassifier

import ulmus
from tests.seeds import typical
from tests.tags.surveys import TAGS, cells, hidden, lists, measurements, survey
from ulmus._fits.tags.cuts import best_cuts
from ulmus._fits.tags.link import PRIORS, _newton
from ulmus._fits.tags.ridge import TagRidge
from ulmus._model.estimate.tags import Tagged, finds_of_tags


def fit(X, y, **options):
    return ulmus.SemiSupervisedELMClassifier(**options).fit(X, y)


@pytest.fixture(scope="module")
def fitted():
    X, Y = survey()
    return X, Y, fit(X, hidden(Y, 60))


@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize("n_unknown", [0, 6, 22])
def test_ridge_equals_refitting_on_the_known_rows(width, n_unknown):
    rng = np.random.default_rng(0)
    F, T = rng.normal(size=(30, width)) / width**0.5, rng.normal(size=(30, 2))
    is_known = np.ones((30, 2), bool)
    is_known[:n_unknown, 1] = False
    own = TagRidge.of(F.astype(np.float32), 0.3).solve(T, is_known)
    for tag in range(2):
        for row in (0, 29):
            rest = is_known[:, tag] & (np.arange(30) != row)
            oracle = Ridge(0.3, fit_intercept=False).fit(F[rest], T[rest, tag])
            assert own.left_out[row, tag] == pytest.approx(oracle.predict(F[[row]])[0], abs=1e-3)


def test_link_equals_logistic_regression_on_the_known_cells():
    rng = np.random.default_rng(0)
    F = rng.normal(size=(1, 300, 3))
    y = (rng.random((1, 300)) < expit(F @ [2, -1, 0])).astype(float)
    y[0, :50] = np.nan
    weights, _ = _newton(F, y, np.zeros((1, 300)), np.full(3, 0.5))
    oracle = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-8).fit(F[0, 50:], y[0, 50:])
    np.testing.assert_allclose(weights, oracle.coef_, atol=0.02)
    assert all(spread > 0 for _, spread, _ in PRIORS.values())


def test_no_other_cut_has_a_better_expected_f1():
    P = np.random.default_rng(0).beta(0.3, 1, (500, 1))

    def expected(cut):
        return 2 * P[cut < P].sum() / ((cut < P).sum() + P.sum())

    assert expected(best_cuts(P)) >= max(map(expected, np.linspace(0, 1, 200))) - 1e-9


@pytest.mark.statistical
def test_words_alone_beat_logistic_regression():
    def gain(seed):
        X, Y = survey(seed)
        words = TfidfVectorizer().fit_transform(X.text)
        peer = OneVsRestClassifier(LogisticRegression(C=10, class_weight="balanced"))
        found = fit(X, hidden(Y, 20)).transduction_, peer.fit(words[:20], Y[:20]).predict(words)
        return np.subtract(*(f1_score(Y[20:], own[20:], average="micro") for own in found))

    assert typical(gain, 3) > 0.03


@pytest.mark.statistical
def test_a_table_and_its_estimates():
    def figures(seed):
        X, Y = measurements(seed)
        model = fit(X, hidden(Y, 150))
        (X, Y), score = measurements(seed + 10), model.summary().to_dict()["score"]
        found = model.predict(X)
        truth = [own(Y, found, average="micro") for own in (precision_score, recall_score)]
        stated = [score[name] for name in ("precision", "recall", "estimate")]
        errors = np.abs(np.subtract(stated, [*truth, model.score(X, Y)]))
        return f1_score(Y, found, average="macro"), errors.max()

    f1, error = typical(figures, 3)
    assert f1 > 0.9
    assert error < 0.06


@pytest.mark.statistical
def test_coin_labels_on_every_row_are_not_foretold():
    def estimate(seed):
        Y = np.random.default_rng(seed).integers(2, size=(150, 2))
        facts = fit(survey(seed + 1, 150)[0], Y).summary().to_dict()
        return facts["score"]["estimate"], facts["verdict"] == "use"

    score, is_used = typical(estimate, 3)
    assert score < 0.35
    assert not is_used


def test_an_unknown_cell_is_no_absence():
    X, Y = survey()
    partly = hidden(Y, 200)
    partly.loc[:169, "wait"] = np.nan
    model = fit(X, partly)
    assert recall_score(Y.wait[200:], model.predict(X)[200:, 3]) > 0.8
    assert (model.transduction_[:170, 3] == Y.wait[:170]).mean() > 0.9
    assert (model.transduction_[:200, :3] == Y.to_numpy()[:200, :3]).all()


def test_predictions_take_the_form_of_the_labels(fitted, caplog):
    X, Y, model = fitted
    found = pd.DataFrame(model.predict(X), columns=model.classes_)
    assert list(found) == TAGS
    assert fit(X, lists(Y)[:60] + [None] * 340).predict(X).tolist() == lists(found)
    assert fit(X, pl.Series(lists(Y)[:60] + [None] * 340)).score(X, lists(found)) == 1
    assert not caplog.text
    assert fit(X, cells(Y, "|")[:60] + [""] * 340).predict(X).tolist() == cells(found, "|")
    assert "read as 4 tags" in caplog.text


def test_a_saved_model_predicts_alike_and_holds_no_row(fitted, tmp_path):
    X, _, model = fitted
    model.save(tmp_path / "tags.ulmus")
    loaded, new = ulmus.load(tmp_path / "tags.ulmus"), survey(1)[0]
    np.testing.assert_array_equal(loaded.predict_proba(new), model.predict_proba(new))
    assert loaded.summary() == model.summary()
    assert loaded.summary().to_dict()["nodes"] == {"linear": len(TAGS)}
    assert "precision" in loaded.summary()
    assert len(loaded.transduction_) == len(X)


def test_rows_are_suggested_beside_lists_of_tags():
    X, Y = survey(n=60)
    assert min(ulmus.suggest(X, [*lists(Y)[:30], *[None] * 30], n=5)) >= 30


def test_exported_probabilities_agree(tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    X, Y = measurements(n=100)
    model = fit(X, hidden(Y, 40))
    ulmus.export.to_onnx(model, tmp_path / "tags.onnx")
    session = runtime.InferenceSession(tmp_path / "tags.onnx")
    (P,) = session.run(None, {"numbers": X})
    cuts = json.loads(session.get_modelmeta().custom_metadata_map["cuts"])
    assert (model.predict(X) == (cuts < P)).all()
    ulmus.export.to_c(model, tmp_path / "tags.c")
    assert f'"1" if probabilities[1] > {cuts[1]:.6g}' in (tmp_path / "tags.c").read_text()
    np.testing.assert_allclose(P, model.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("n_labels", [1, 2, 12])
def test_a_tiny_table(n_labels):
    X, Y = measurements(n=12)
    model = fit(X, hidden(Y, n_labels))
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.summary().to_dict()["verdict"] != "use"


@pytest.mark.parametrize(
    ("Y", "options", "words"),
    [
        (np.full((12, 2), 2), {}, "only 0, 1 and blanks"),
        (np.full((12, 2), np.nan), {}, "no row has a tag"),
        (np.eye(12, 2), {"n_nodes": 10}, "defaults"),
    ],
)
def test_mistakes_are_named(Y, options, words):
    with pytest.raises(ValueError, match=words):
        fit(measurements(n=12)[0], Y, **options)


def test_a_rare_tags_range_allows_for_all_of_its_few_rows_being_found():
    rng = np.random.default_rng(0)

    def rows(n):
        truth = rng.random((n, 300)) < 0.02
        has = truth & (rng.random(truth.shape) < 0.9)
        return Tagged(has, np.where(has, 0.95, 0.002), np.ones(n), truth.astype(float))

    checks, blank = rows(200), rows(500)
    finds = finds_of_tags(checks, checks.take(slice(0)), replace(blank, truth=None), 500)
    hits, true, _ = blank.outcomes()
    recall = hits / np.maximum(true, 1)
    assert np.mean((finds.recall[1] <= recall) & (recall <= finds.recall[2])) > 0.88
