from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ulmus._fits.finding.stopping import ENOUGH, RISK, Draws, breaking_count, draws_needed


def misses(n_unread, count):
    return Draws(n_unread - np.arange(count), np.zeros(count, int), np.zeros(count, bool))


@settings(derandomize=True, max_examples=200)
@given(st.integers(0, 3000), st.integers(1, 100))
def test_the_breaking_count_is_the_first_that_falls_short(n_found, percent):
    count, wanted = breaking_count(n_found, percent / 100), Fraction(percent, 100)
    assert Fraction(n_found, n_found + count) < wanted
    assert count == 1 or Fraction(n_found, n_found + count - 1) >= wanted


@pytest.mark.parametrize(("n_unread", "n_hidden"), [(500, 1), (500, 3), (40, 8), (5, 5), (3, 4)])
def test_without_a_hit_it_is_the_hypergeometric_test(n_unread, n_hidden):
    count = draws_needed(n_unread, n_hidden, 0.0)
    if n_unread < n_hidden:
        assert count == 0
        return
    before, after = stats.hypergeom.pmf(0, n_unread, n_hidden, [count - 1, count])
    assert after <= RISK + 1e-12
    assert before > RISK - 1e-12
    assert np.exp(-misses(n_unread, count).log_ratios(n_hidden)[-1]) == pytest.approx(after)


def worst_chance(n_given, n_hidden, n_others, min_recall, history=()):
    """The chance of a broken promise, if a devil who knows all answers picks between the draws."""
    hits = np.array([is_hit for _, _, is_hit in history], bool)
    n_found = n_given + hits.sum()
    if n_found >= min_recall * (n_found + n_hidden):
        return 0.0
    is_drawn = np.array([own for own, _, _ in history], bool)
    n_unread = np.array([count for _, count, _ in history], int)
    draws = Draws(n_unread[is_drawn], np.cumsum(hits[::-1])[::-1][is_drawn], hits[is_drawn])
    if draws.log_ratios(breaking_count(n_found, min_recall)).max() >= ENOUGH:
        return 1.0

    def after(is_drawn, is_hit):
        left = n_hidden - is_hit, n_others - (not is_hit)
        step = is_drawn, n_hidden + n_others, is_hit
        return min(left) >= 0 and worst_chance(n_given, *left, min_recall, (*history, step))

    share = n_hidden / (n_hidden + n_others)
    by_lot = share * after(True, True) + (1 - share) * after(True, False)
    return max(by_lot, after(False, True), after(False, False))


@pytest.mark.parametrize(
    "case", [(5, 2, 7, 0.8), (3, 3, 5, 0.8), (4, 4, 4, 0.7), (2, 5, 3, 0.5), (9, 3, 5, 0.8)]
)
def test_no_way_of_reading_breaks_the_promise_too_often(case):
    assert 0.02 < worst_chance(*case) <= RISK + 1e-12


def test_a_lost_draw_costs_no_less_than_a_hit_would():
    kept = misses(200, 90)
    lost = Draws(kept.n_unread, kept.n_later, kept.is_hit, n_lost=1).log_ratios(3)[-1]
    for at in (0, 45, 90):
        is_hit = np.arange(91) == at
        known = Draws(201 - np.arange(91), np.cumsum(is_hit[::-1])[::-1], is_hit)
        assert lost <= known.log_ratios(3)[-1] + 1e-9
