"""What a few-label fit says of itself must be true, on inputs where it once was not."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.seeds import typical
from ulmus import ELMClassifier, SemiSupervisedELMClassifier


def fit(X, y, count, **parameters):
    given = np.where(np.arange(len(y)) < count, y, np.nan)
    return SemiSupervisedELMClassifier(**parameters).fit(X, given)


@pytest.mark.statistical
def test_coin_flips_are_called_about_half_right_and_no_help():
    facts = []
    for seed in range(20):
        X, rng = (load_iris, load_wine)[seed % 2]().data, np.random.default_rng(seed)
        y = np.append([0, 1], rng.integers(2, size=len(X) - 2))
        facts.append(fit(rng.permutation(X), y, (10, 30)[seed // 10]).summary().to_dict())
    assert np.mean([own["score"]["estimate"] for own in facts]) < 0.58
    assert sum(bool(own["unlabeled_helped"]) for own in facts) <= 1


@pytest.mark.statistical
def test_copies_of_coin_flips_count_once():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)).repeat(2, axis=0), rng.integers(2, size=150).repeat(2)
    accuracy = fit(X, y, 160).summary().to_dict()["score"]
    assert accuracy["low"] < 0.5 < accuracy["high"]
    assert accuracy["high"] - accuracy["low"] > 0.17  # the width that 80 labels allow


def test_a_blank_copy_takes_the_label_that_its_row_has_several_times():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(12, 6)), (10, 1)), np.tile(rng.integers(3, size=12), 10)
    assert (fit(X, y, 36).transduction_ == y).all()


@pytest.mark.statistical
def test_rows_that_repeat_by_coincidence_all_count():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 2)).astype(float)
    chances = 0.1 + 0.3 * X[:, 0] + 0.4 * X[:, 1]
    model = fit(X, (rng.random(600) < chances).astype(int), 400)
    assert np.abs(model.predict_proba(X)[:, 1] - chances).max() < 0.12


@pytest.mark.statistical
def test_a_class_of_three_percent_is_ranked_nearly_as_well_as_by_logistic_regression():
    gaps = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1500, 3))
        y = (rng.random(1500) < expit(3 * X[:, 0] - 6.5)).astype(int)
        model, peer = fit(X, y, 300), LogisticRegression().fit(X[:300], y[:300])
        ours, theirs = (roc_auc_score(y[300:], m.predict_proba(X)[300:, 1]) for m in (model, peer))
        gaps.append(theirs - ours)
        assert y[model.label_issues_].sum() <= 1
        assert not model.summary().to_dict()["unlabeled_helped"]
    assert np.mean(gaps) < 0.03


@pytest.mark.statistical
def test_a_class_of_sixteen_percent_is_not_doubted_and_no_help_is_claimed():
    flagged, given = [], []
    for seed, count in enumerate((100, 200, 300)):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(700, 6))
        y = (rng.random(700) < expit(X[:, 0] + X[:, 1] / 2 - 2)).astype(int)
        model = fit(X, y, count)
        facts = model.summary().to_dict()
        assert not facts["unlabeled_helped"]
        assert facts["labels_alone_score"] == pytest.approx(facts["left_out_score"], abs=0.04)
        assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y[:count].mean(), abs=0.04)
        flagged += y[model.label_issues_].tolist()
        given += y[:count].tolist()
    assert (np.bincount(flagged, minlength=2) / np.bincount(given)).max() < 0.04


@pytest.mark.statistical
def test_seven_labels_to_one_do_not_cut_a_moon():
    X, y = make_moons(400, noise=0.06, random_state=0)
    given = np.full(400, np.nan)
    given[np.flatnonzero(y == 0)[:7]], given[np.flatnonzero(y == 1)[0]] = 0, 1
    models = (SemiSupervisedELMClassifier(random_state=seed).fit(X, given) for seed in range(5))
    assert np.mean([model.score(X, y) for model in models]) > 0.95  # a cut moon costs 0.12 or more


@pytest.mark.statistical
@pytest.mark.parametrize("count", [150, 450])
def test_rules_are_learned_as_well_as_from_the_labels_alone(count):
    def gain(seed):
        X = np.random.default_rng(seed).normal(size=(3000, 8))
        y = ((X[:, 0] > 0) & (X[:, 1] < 0.5) | (X[:, 2] > 1)).astype(int)
        alone = ELMClassifier().fit(X[:count], y[:count]).score(X[600:], y[600:])
        return fit(X[:600], y[:600], count).score(X[600:], y[600:]) - alone

    assert typical(gain, 3) > -0.02
