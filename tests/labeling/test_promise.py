"""The promise and the accuracy's interval, by simulation against made-up models."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.checks import Checks, sample_size
from ulmus._labeling.evidence.lines import Entry
from ulmus._labeling.goals.checks import next_checks
from ulmus._labeling.goals.filling import Filling
from ulmus._labeling.goals.promise import LOOKS, Ranked, mid_p
from ulmus._model.estimate.checked import Aside, Judged, of_amounts, of_classes

N = 1200


class Person:
    """Answers checks of a table whose true class is always 0, so that a guess of 1 is wrong."""

    def __init__(self, is_wrong, rng):
        self.is_wrong, self.order, self.step = is_wrong, rng.permutation(len(is_wrong)), 0
        self.labels, self.fitted, self.n_lost = Evidence.of(None, len(is_wrong)), [], 0
        self.doubts = np.linspace(0.001, 0.2, len(is_wrong))
        self.do("class", [None], 0), self.do("class", [None], 1)

    @property
    def sample(self):
        return SimpleNamespace(order=self.order, orders=[self.order], n_lost=self.n_lost, n_left=0)

    def do(self, action, rows, value=None, **details):
        lines = (Entry(0, self.step, action, row, value, details, None, "", None) for row in rows)
        self.labels = self.labels.after(lines, self.step)

    def tell(self, rows, label=0):
        self.step += 1
        self.do("answer", map(int, rows), label)

    def check(self, count, skips=lambda row: False, aim=None):
        plan = aim and self.filling().plan(aim, count)
        rows = next_checks(plan.order if aim else self.order, self.labels, count, set())
        self.do("check", rows, **({"aimed": plan.until} if aim and plan.until is not None else {}))
        self.tell([row for row in rows if not skips(row)])
        self.do("skip", filter(skips, rows))
        return rows

    def predict(self, codes):
        self.fitted.append(codes)
        return Ranked(self.is_wrong.astype(int), 1 - self.doubts)

    def filling(self):
        return Filling(self.sample, self.labels, self.predict, 1.0)

    def breaks(self, errors=(0.05, 0.1, 0.15, 0.2, 0.3)):
        filling = self.filling()
        return any(
            self.is_wrong[rows].sum() > error * len(rows)
            for error in errors
            for rows in [filling.rows(error)]
        )


def rising(rng):
    return rng.random(N) < np.linspace(0, 0.7, N) ** 1.5


@pytest.mark.parametrize("error", [0.02, 0.05, 0.1, 0.2])
def test_all_looks_together_risk_at_most_a_tenth(error):
    """Exactly, for a large set that is just too wrong: follow each count of misses."""
    chances, done, risked = np.ones(1), 0, 0.0
    for look, risk in LOOKS.items():
        chances = np.convolve(
            chances, stats.binom.pmf(np.arange(look - done + 1), look - done, error)
        )
        k, done = np.arange(look + 1), look
        passes = stats.binom.cdf(k, look, error) - stats.binom.pmf(k, look, error) / 2 <= risk
        risked += chances[passes].sum()
        chances[passes] = 0
    assert 0.05 < risked <= 0.1


@pytest.mark.parametrize(("misses", "n_wrong"), [(0, 30), (4, 100), (9, 9), (12, 990)])
def test_the_test_is_the_hypergeometric_one(misses, n_wrong):
    law = stats.hypergeom(1000, n_wrong, 120)
    assert mid_p(misses, 120, n_wrong, 1000) == pytest.approx(law.cdf(misses) - law.pmf(misses) / 2)


@pytest.mark.parametrize(("share", "aim"), [(None, None), (0.104, None), (0.104, 0.1)])
def test_the_promise_holds_for_one_who_looks_after_every_batch(share, aim):
    rng, broken, batches = np.random.default_rng(0), 0, (40, 80, 120) if aim else (60,) * 4
    for _ in range(40):
        person = Person(rising(rng) if share is None else rng.permutation(N) < share * N, rng)
        for k, count in enumerate(batches):
            person.check(count, aim=aim if k else None)
            if person.breaks([0.1]):
                broken += 1
                break
    assert broken <= 4


def test_aimed_checks_fill_more_and_leave_the_accuracy_to_the_others():
    n_filled = {None: 0, 0.05: 0}
    for seed, aim in product(range(10), n_filled):
        rng, doubts = np.random.default_rng(seed), np.linspace(0, 0.8, 3000) ** 2
        person = Person(rng.random(3000) < doubts, rng)
        person.doubts = doubts
        person.check(40), person.check(200, aim=aim)
        n_filled[aim] += len(person.filling().rows(0.05))
        assert len(Checks.of(person.sample, person.labels).rows) == (40 if aim else 240)
    assert n_filled[0.05] > 1.3 * n_filled[None]


def test_skipping_or_taking_back_the_misses_gains_nothing():
    n_filled = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        is_wrong = rising(rng)
        honest, skipper, taker = (Person(is_wrong, np.random.default_rng(seed)) for _ in range(3))
        honest.check(240)
        skipper.check(240, skips=is_wrong.__getitem__)
        taker.tell([row for row in taker.check(240) if is_wrong[row]], None)
        filled = [person.filling().promise(0.2).n_filled for person in (honest, skipper, taker)]
        assert max(filled) <= 1.02 * filled[0]  # an earlier look may see such rows as blank
        n_filled += filled[0]
    assert n_filled > N


@pytest.mark.parametrize("when", ["before", "between", "after"])
def test_confirming_right_rows_in_bulk_does_not_break_the_promise(when):
    rng, broken = np.random.default_rng(1), 0
    for _ in range(40):
        person = Person(rng.permutation(N) < 0.07 * N, rng)
        for moment in ("before", "between", "after"):
            if moment == when:
                easy = (person.labels.codes < 0) & ~person.is_wrong & (np.arange(N) < 0.6 * N)
                person.tell(np.flatnonzero(easy))
            if moment != "after":
                person.check(120)
        broken += person.breaks([0.1, 0.12])
    assert broken <= 4


def test_the_judged_model_is_frozen_at_its_look_and_knows_no_check():
    rng = np.random.default_rng(0)
    person = Person(rising(rng), rng)
    early, late = person.order[-20:], person.order[-40:-20]
    person.tell(early)
    person.check(70)
    person.tell(late)
    person.tell(early[:5], None)
    person.filling().rows(0.2)
    assert np.flatnonzero(person.fitted[0] >= 0).tolist() == sorted(early)


def test_rows_on_which_the_present_model_differs_are_not_vouched_for():
    person = Person(np.zeros(N, bool), np.random.default_rng(0))
    person.check(120)

    def predict(codes):  # the model that has seen the checks changes its mind on half of the rows
        return Ranked((np.arange(N) % 2) * (codes >= 0).any(), np.ones(N))

    rows = Filling(person.sample, person.labels, predict, 1.0).rows(0.15)
    assert len(rows) > 400
    assert np.mean(rows % 2) <= 0.15


def test_the_further_checks_that_it_names_mostly_fill_as_many_rows():
    rng, reached = np.random.default_rng(2), []
    for _ in range(20):
        person = Person(rng.random(N) < np.linspace(0.001, 0.12, N), rng)
        person.doubts = np.linspace(0.001, 0.12, N)
        person.tell(person.order[-1:], 1)
        person.tell(person.order[-2:-1])
        person.check(40)
        promise = person.filling().promise(0.1)
        assert promise.n_filled == 0 < promise.would_fill <= promise.would_fill_high
        assert f"{promise.more_checks} more checks would likely fill" in promise.sentence
        person.check(promise.more_checks, aim=0.1)
        reached.append(person.filling().promise(0.1).n_filled >= max(promise.would_fill_low, 1))
    assert np.mean(reached) >= 0.8


def test_checks_alone_teach_nothing_and_it_says_so():
    person = Person(np.ones(N, bool), np.random.default_rng(0))
    person.check(70)
    promise = person.filling().promise(0.1)
    assert (promise.more_checks, "label picks first" in promise.sentence) == (0, True)


def test_a_row_added_early_in_the_order_must_be_checked_before_the_sample_counts():
    person = Person(np.zeros(N, bool), np.random.default_rng(0))
    added, person.order = person.order[5], np.delete(person.order, 5)
    person.check(120)
    person.order = np.insert(person.order, 5, added)
    assert sample_size(person.order, person.labels) == 5
    assert len(Checks.of(person.sample, person.labels).rows) == 5
    assert person.check(1) == [added]
    assert sample_size(person.order, person.labels) == 121


def test_checks_whose_rows_were_deleted_count_as_misses():
    honest, deleter = (Person(np.zeros(N, bool), np.random.default_rng(0)) for _ in range(2))
    honest.check(120), deleter.check(120)
    deleter.n_lost = 2
    assert honest.filling().promise(0.05).n_filled > N / 2
    assert deleter.filling().promise(0.05).n_filled == 0
    assert interval(deleter).low < interval(honest).low - 0.02


def interval(person):
    checks, P = Checks.of(person.sample, person.labels), np.tile([0.8, 0.2], (N, 1))
    judged = Judged(0 * checks.rows, P[checks.rows], ~person.is_wrong[checks.rows])
    among, beyond = (person.is_wrong[rows] for rows in (checks.among, checks.beyond))
    aside = Aside(
        len(among), among.sum(), *np.divide([len(beyond), beyond.sum()], checks.n_outside)
    )
    return of_classes(judged, P, n_unknown=checks.n_unknown, aside=aside)


def made_up_model(rng, overconfidence):
    """Return probabilities of three classes, and true classes that follow a flatter version."""
    logits = rng.normal(size=(3000, 3)) * 2 + [0.8, 0, 0]
    truth = (logits / overconfidence + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return softmax(logits, axis=1), truth


@pytest.mark.parametrize("n_checks", [10, 40])
def test_the_estimate_is_closer_than_the_checks_alone_even_if_the_model_is_too_sure(n_checks):
    rng = np.random.default_rng(0)
    P, truth = made_up_model(rng, overconfidence=1.2)
    is_right, ours, theirs, baselines = P.argmax(axis=1) == truth, [], [], []
    for rows in rng.integers(3000, size=(300, n_checks)):
        own = of_classes(Judged(truth[rows], P[rows], is_right[rows]), P)
        ours.append(own.estimate), theirs.append(is_right[rows].mean())
        baselines.append(own.baseline)
    errors = [np.sqrt(np.mean((np.array(own) - is_right.mean()) ** 2)) for own in (ours, theirs)]
    assert errors[0] < 0.7 * errors[1]
    assert np.abs(np.array(baselines) - np.bincount(truth).max() / 3000).mean() < 0.05


def test_the_interval_is_the_exact_binomial_one():
    rng = np.random.default_rng(0)
    person = Person(rising(rng), rng)
    hits = int((~person.is_wrong[person.check(40)]).sum())
    exact, own = stats.binomtest(hits, 40).proportion_ci(0.9), interval(person)
    assert (own.low, own.high) == pytest.approx((exact.low, exact.high))


@pytest.mark.parametrize(
    "habit", ["skips the hard ones", "confirms the easy ones", "answers the hard ones"]
)
def test_the_interval_holds_for_the_blank_rows_whatever_the_habit(habit):
    rng, holds = np.random.default_rng(0), []
    for _ in range(100):
        person = Person(rising(rng), rng)
        if habit == "skips the hard ones":
            person.check(80, skips=lambda row, own=person: own.is_wrong[row] and row % 3 > 0)
        else:
            person.check(80)
            is_chosen = (np.arange(N) < N / 2) == (habit == "confirms the easy ones")
            person.tell(np.flatnonzero((person.labels.codes < 0) & is_chosen))
        own = interval(person)
        holds.append(own.low <= np.mean(~person.is_wrong[person.labels.codes < 0]) <= own.high)
    assert np.mean(holds) >= 0.85


@pytest.mark.parametrize("n", [10, 40])
@pytest.mark.parametrize("noise", ["normal", "laplace"])
def test_the_interval_of_r2_holds(n, noise):
    rng, holds = np.random.default_rng(0), []
    for _ in range(400):
        predicted = rng.normal(size=n)
        errors = rng.normal(size=n) if noise == "normal" else rng.laplace(size=n) / np.sqrt(2)
        own = of_amounts(predicted + 0.5 * errors, predicted)
        holds.append(own.low <= 0.8 <= own.high)
    assert 0.87 <= np.mean(holds) <= 0.99
