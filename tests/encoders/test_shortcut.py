"""A long table's classifier sends to the encoder only the rows whose words leave it unsure."""

import numpy as np
import pytest

import ulmus
from tests.encoders.models import needs, sentences
from ulmus import Labeler, SemiSupervisedELMClassifier
from ulmus._fits.few_labels import pool, shortcut
from ulmus._labeling import learner

N_ROWS, N_POOL = 2500, 500


@pytest.fixture(autouse=True)
def short_tables_are_long(monkeypatch):
    needs("text")
    monkeypatch.setattr(shortcut, "LONG_TABLE", 1000)
    monkeypatch.setattr(pool, "_USUAL_ROWS", N_POOL)
    monkeypatch.setattr(learner, "_MOST_ROWS", N_POOL)


def with_few(truth, count=18):
    return np.where(np.arange(len(truth)) < count, truth, None)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_few_rows_are_encoded_and_each_is_predicted_alone(light, encoded, tmp_path, n_classes):
    texts, truth = sentences(N_ROWS)
    truth = np.where(truth == "food", "travel", truth) if n_classes == 2 else truth
    X = {"note": texts, "price": np.random.default_rng(0).normal(size=N_ROWS)}
    model = SemiSupervisedELMClassifier(encoder=light).fit(X, with_few(truth))
    assert N_POOL < len(encoded) < N_POOL + 0.3 * N_ROWS
    assert np.mean(model.transduction_ == truth) > 0.99
    assert "from their words alone" in model.summary()

    P = model.predict_proba(X)
    np.testing.assert_array_equal(model.classes_[P.argmax(axis=1)], model.predict(X))
    assert abs(P.max(axis=1).mean() - np.mean(model.predict(X) == truth)) < 0.1
    model.save(path := tmp_path / "long.ulmus")
    loaded = ulmus.load(path)
    for rows in (slice(None, None, -3), *(slice(k, k + 1) for k in range(12))):
        some = {name: own[rows] for name, own in X.items()}
        np.testing.assert_allclose(loaded.predict_proba(some), P[rows], atol=1e-6)

    strange = [f"rain storm wind zebra{k} quartz jumble" for k in range(5)]
    model.predict({"note": strange, "price": np.zeros(5)})
    assert set(strange) <= set(encoded)


def test_a_result_is_what_its_model_predicts(light, encoded):
    texts, truth = sentences(N_ROWS)
    labeler = Labeler({"note": texts}, with_few(truth), encoder=light)
    labeler.tell(rows := labeler.ask(60, checks=True), truth[rows])
    filled, is_blank = labeler.finish(0.1), labeler._sitting.evidence.codes < 0
    assert len(encoded) < 0.6 * N_ROWS
    is_filled = is_blank & (filled != None)  # noqa: E711
    assert is_filled.mean() > 0.5
    predicted = labeler.model().predict({"note": texts})
    np.testing.assert_array_equal(filled[is_filled], predicted[is_filled])
    status = labeler.status()
    assert status.low <= np.mean((predicted == truth)[is_blank]) <= status.high


def test_a_table_of_few_distinct_texts_takes_no_shortcut(light):
    texts, truth = sentences(90)
    X, y = {"note": texts * 20}, with_few(np.tile(truth, 20))
    assert "words alone" not in SemiSupervisedELMClassifier(encoder=light).fit(X, y).summary()


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_not_given_up_for_speed(seed):
    """The shortcut takes its rows for the usual class, which costs one row in a hundred."""
    margins, is_rare = np.random.default_rng(seed).random(2000), np.arange(2000) < 20
    margins[is_rare] *= 0.4
    P = np.column_stack([~is_rare, is_rare]).astype(float)
    is_sure = shortcut._surest(margins, P, P[:, 0])
    assert not is_sure[is_rare].any()
    assert is_sure.mean() > 0.55
