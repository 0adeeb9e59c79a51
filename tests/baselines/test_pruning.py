import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LinearRegression, lars_path
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.seeds import typical
from ulmus.baselines import PELM, OPELMClassifier, OPELMRegressor
from ulmus.baselines._opelm import least_angle_order
from ulmus.baselines._pelm import relevance
from ulmus.baselines._pruned_base import _prefix_fits


@parametrize_with_checks([cls(n_nodes=20) for cls in (OPELMRegressor, OPELMClassifier, PELM)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("blank", [None, np.nan, ""])
def test_blank_labels_are_refused_with_the_cure(blank):
    with pytest.raises(ValueError, match="SemiSupervisedELMClassifier"):
        OPELMClassifier().fit(np.eye(3), ["ash", "elm", blank])


def centered_problem(n_outputs):
    rng = np.random.default_rng(0)
    H, T = rng.normal(size=(40, 10)) + 0.5 * rng.normal(size=(40, 1)), rng.normal(size=(40, 3))
    H -= H.mean(axis=0)
    return H / np.linalg.norm(H, axis=0), (T - T.mean(axis=0))[:, :n_outputs]


def test_one_output_is_ranked_as_by_lars():
    H, T = centered_problem(1)
    assert_array_equal(least_angle_order(H, T), lars_path(H, T[:, 0], method="lar")[1])


def test_several_outputs_are_ranked_as_by_many_small_steps():
    H, T = centered_problem(3)
    order, fit = [], np.zeros_like(T)
    while len(order) < H.shape[1]:
        best = np.linalg.norm(H.T @ (T - fit), axis=1).argmax()
        if best not in order:
            order.append(best)
            goal = H[:, order] @ np.linalg.lstsq(H[:, order], T)[0]
        fit += 1e-4 * (goal - fit)
    assert_array_equal(least_angle_order(H, T), order)


def test_a_prefix_is_scored_by_its_true_leave_one_out_error():
    H, T = centered_problem(2)
    fit = list(_prefix_fits(H, T))[4]
    left_out = cross_val_predict(LinearRegression(), H[:, :4], T, cv=LeaveOneOut())
    assert OPELMRegressor()._score(*fit) == pytest.approx(np.mean((T - left_out) ** 2))


def test_relevance_is_chi_squared_or_mutual_information():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=100)
    outputs = codes + rng.normal(size=100)
    bins = outputs.argsort().argsort() // 20
    expected = chi2_contingency(crosstab(bins, codes).count).statistic
    assert_allclose(relevance(outputs[:, None], codes, "chi2"), expected)
    gain = relevance(outputs[:, None], codes, "information_gain")
    assert_allclose(gain, mutual_info_score(bins, codes))


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("model", "load", "least"),
    [
        (OPELMRegressor(), load_diabetes, 0.4),
        (OPELMClassifier(), load_wine, 0.93),
        (PELM(), load_wine, 0.93),
        (PELM(ranking="information_gain"), load_wine, 0.93),
    ],
)
def test_it_prunes_and_predicts_well(model, load, least):
    X, y = load(return_X_y=True)

    def measure(seed):
        seeded = clone(model).set_params(random_state=seed)
        return cross_val_score(seeded, X, y, cv=4).mean(), seeded.fit(X, y).n_nodes_

    score, n_nodes = typical(measure, 3)
    assert score > least
    assert 0 < n_nodes < 70
