import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import Ridge

from ulmus.bounds import ball, maximal_discrepancy, rademacher

ESTIMATES = [maximal_discrepancy, rademacher]
BOUNDS = [*ESTIMATES, ball]
SEPARATION = 1.5


def two_gaussians(n_rows, n_nodes, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice([-1, 1], n_rows)
    H = rng.normal(size=(n_rows, n_nodes))
    H[:, 0] += SEPARATION * y
    return H, y


def true_error(coef, intercept):
    shifts = SEPARATION * coef[0] + np.array([intercept, -intercept])
    return norm.cdf(-shifts / np.linalg.norm(coef)).mean()


def ridge_shift(H, residuals, alpha):
    A = np.column_stack([H, np.ones(len(H))])
    return A, Ridge(alpha=alpha, fit_intercept=False).fit(A, residuals).coef_


def test_the_guarantee_holds_where_it_says_something():
    delta, reference = 0.1, np.array([1.0, 0.5, 0.0])
    totals, errors = [], []
    for seed in range(100):
        H, y = two_gaussians(6000, 3, seed)
        bound = ball(H, y, alpha=500, reference=H @ reference, delta=delta, held_out=True)
        _, shift = ridge_shift(H, y - H @ reference, 500)
        assert bound.is_guarantee
        totals.append(bound.total)
        errors.append(true_error(reference + shift[:-1], shift[-1]))
    assert max(totals) < 0.5
    assert np.mean(np.greater(errors, totals)) <= delta


def test_the_ball_follows_its_formula():
    H, y = two_gaussians(80, 5)
    bound = ball(H, y, alpha=3, trust=0.5, reference=H[:, 0], margin=0.5, n_choices=3)
    A, shift = ridge_shift(H, y - 0.5 * H[:, 0], 3)
    margins = y * (0.5 * H[:, 0] + A @ shift)
    least = 2 * np.linalg.norm(shift) * np.sqrt(np.trace(A @ A.T)) / (0.5 * 80)
    assert bound.training_error == pytest.approx(np.clip(1 - margins / 0.5, 0, 1).mean())
    assert least <= bound.complexity <= 1.25 * least
    assert bound.sample_term == pytest.approx(3 * np.sqrt(np.log(2 * 64 * 3 / 0.05) / 160))
    assert not bound.is_guarantee


@pytest.mark.parametrize(("bound", "expected"), [(maximal_discrepancy, 0.519), (rademacher, 0.576)])
def test_sample_term_at_fifty_labels(bound, expected):
    result = bound(*two_gaussians(50, 3), alpha=1)
    assert result.sample_term == pytest.approx(expected, abs=1e-3)
    assert "estimate" in str(result)


@pytest.mark.parametrize("bound", ESTIMATES)
def test_a_model_that_fits_anything_has_complexity_one(bound):
    result = bound(*two_gaussians(20, 100), alpha=1e-6)
    assert (result.training_error, result.complexity) == (0, 1)


@pytest.mark.parametrize("bound", BOUNDS)
def test_a_model_that_cannot_move_has_no_complexity(bound):
    H, y = two_gaussians(40, 100)
    assert bound(H, y, alpha=np.inf, reference=H[:, 0]).complexity == pytest.approx(0)


@pytest.mark.parametrize("bound", BOUNDS)
def test_a_good_reference_shrinks_the_complexity(bound):
    H, y = two_gaussians(40, 100)
    guided = bound(H, y, alpha=100, reference=np.tanh(3 * H[:, 0]))
    assert guided.complexity < 0.8 * bound(H, y, alpha=100).complexity


@pytest.mark.parametrize("bound", BOUNDS)
@given(seed=st.integers(0, 1000), n_classes=st.integers(3, 6))
def test_many_classes_add_up_to_at_least_the_training_error(bound, seed, n_classes):
    rng = np.random.default_rng(seed)
    y, reference = np.arange(30) % n_classes, rng.normal(size=(30, n_classes))
    result = bound(rng.normal(size=(30, 4)), y, alpha=np.inf, reference=reference)
    assert result.training_error >= np.mean(reference.argmax(axis=1) != y)


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, "alpha"),
        ({"trust": -1}, "trust"),
        ({"delta": 1}, "delta"),
        ({"delta": np.nan}, "delta"),
        ({"reference": np.zeros((6, 3))}, "one column a class"),
        ({"y": ["a", "b", None, "a", "b", "a"]}, "labeled rows only"),
    ],
)
def test_bad_input_is_named(bound, options, message):
    with pytest.raises(ValueError, match=message):
        bound(**{"H": np.eye(6), "y": [0, 1] * 3, "alpha": 1} | options)


@pytest.mark.parametrize(
    ("bound", "name", "value"),
    [
        (ball, "margin", np.nan),
        (ball, "n_choices", 0),
        (ball, "held_out", "no"),
        (rademacher, "n_draws", 2.5),
    ],
)
def test_a_bounds_own_options_are_checked(bound, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        bound(np.eye(6), [0, 1] * 3, alpha=1, **{name: value})
