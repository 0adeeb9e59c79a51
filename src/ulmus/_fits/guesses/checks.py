"""How good a column of guesses is. Only rows that were drawn at random can tell."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from ulmus._data.columns.labels import UNLABELED
from ulmus._model.estimate.estimate import LEVEL, Estimate
from ulmus._types import Ints


@dataclass(frozen=True, eq=False)
class GuessQuality:
    accuracy: Estimate  # among the rows that have a guess
    n_checks: int  # that have one
    confusions: list[tuple[int, int, int]]  # guessed class, true class, checks; the commonest first


def judge_guesses(guesses: Ints, truth: Ints) -> GuessQuality | None:
    """Compare the class numbers of random checks, answered blind. None if no check has a guess."""
    guesses, truth = guesses[guesses != UNLABELED], truth[guesses != UNLABELED]
    if not (n := len(guesses)):
        return None
    is_wrong = guesses != truth
    right = n - int(np.count_nonzero(is_wrong))
    low, high = binomtest(right, n).proportion_ci(LEVEL, "exact")
    pairs = Counter(zip(guesses[is_wrong].tolist(), truth[is_wrong].tolist(), strict=True))
    confusions = [(*pair, count) for pair, count in pairs.most_common()]
    return GuessQuality(Estimate(right / n, float(low), float(high)), n, confusions)
