"""Texts and tables in one blend: honest with no blank row, and steady as the labels grow."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from tests.few_labels.texts import noise_texts, topic_texts
from ulmus import SemiSupervisedELMClassifier
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, classify
from ulmus._fits.reference import meanings
from ulmus._fits.reference.kernel_ridge import Ridge, fit_ridge, leave_each_out
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.priors import Hint
from ulmus._fits.reference.space import Space
from ulmus._fits.structure.views import make_views


@pytest.mark.parametrize("n_blank", [0, 3])
@pytest.mark.parametrize("kind", ["wide table", "texts"])
def test_evenly_dealt_coins_are_half_right_however_few_rows_are_blank(kind, n_blank):
    facts = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = {"note": noise_texts(44, rng)} if kind == "texts" else rng.normal(size=(44, 150))
        y = np.append(rng.permutation(np.arange(44 - n_blank) % 2), [np.nan] * n_blank)
        facts.append(SemiSupervisedELMClassifier().fit(X, y).summary().to_dict())
    assert np.mean([own["score"]["estimate"] for own in facts]) < 0.6
    assert sum(own["verdict"] == "do not use" for own in facts) >= 4


def test_a_hidden_label_is_not_read_off_the_count_of_the_others():
    T = np.eye(2)[np.arange(40) % 2] - 0.5
    centered_identity = np.eye(40) - 1 / 40
    left_out = leave_each_out(np.linalg.inv(centered_identity + 0.01 * np.eye(40)), T)
    assert_allclose(left_out, 0, atol=1e-9)


@pytest.mark.parametrize("n_columns", [60, 59])
def test_the_exact_fit_and_the_one_in_a_span_are_kernel_ridge(n_columns):
    X = np.random.default_rng(0).normal(size=(60, 3))
    X[-1] = X[0]  # so that 59 rows span all
    K, T, basis = rbf_kernel(X).astype(np.float32), np.sign(X[:, :2]), np.arange(n_columns)
    ridge = fit_ridge(K[:, basis], basis, 0.2)
    assert isinstance(ridge, Ridge) == (n_columns == 60)

    def refit(held):
        rest = np.delete(np.arange(60), held)
        model = KernelRidge(alpha=0.2, kernel="precomputed").fit(K[np.ix_(rest, rest)], T[rest])
        return model.predict(K[:, rest])

    assert_allclose(ridge.left_out(T), [refit([i])[i] for i in range(60)], atol=0.02)
    assert_allclose(K[:, basis] @ ridge.coef(T, np.array([2, 7])), refit([2, 7]), atol=0.02)


def test_texts_with_more_labels_than_columns_are_classified_alike(monkeypatch):
    texts, codes = topic_texts(400, 3, np.random.default_rng(0), topical=2)
    pool = Pool(open_source({"note": texts}), engine=Engine())
    exact = classify(pool, np.arange(200), codes[:200], 3).probabilities
    monkeypatch.setattr(meanings, "_MOST_COLUMNS", 180)
    in_span = classify(pool, np.arange(200), codes[:200], 3).probabilities
    assert 0 < np.abs(in_span - exact).mean() < 0.03


def test_wrong_labels_of_texts_are_set_aside():
    caught, lost = 0, 0
    for seed in range(4):
        rng, truth = np.random.default_rng(seed), np.arange(300) % 3
        Z = (rng.normal(size=(300, 40)) + 6 * np.eye(40)[truth]).astype(np.float32)
        (view,) = make_views(Z, {"all": np.ones(40)}, Engine(), rng)
        codes = np.append((truth[:5] + 1) % 3, truth[5:60])
        known = Known.of(np.arange(60), codes, np.arange(60, 300), None)
        space = Space.of(view, Engine())
        no_names = [Hint(np.zeros((300, 3), np.float32), {0.0: 1.0})]
        credible = meanings.first_guess(space, known, no_names, Engine(), quick=False).credible
        caught, lost = caught + (~credible[:5]).sum(), lost + (~credible[5:]).sum()
    assert caught >= 17
    assert lost <= 1
