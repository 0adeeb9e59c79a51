"""What a row's own guess says of its class: the guesses' confusions, learned from the labels.

Behind each guessed class, the true one is the same with some chance, and else any class by its
share. Each guessed class may stray from that pattern, as far as the labels show it.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import gammaln, softmax

from ulmus._data.columns.labels import UNLABELED
from ulmus._fits.reference.blend import Blends, Expert
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.reference import Reference
from ulmus._model.records.guess_weights import GuessWeights
from ulmus._types import Floats, Ints

# The chance that a guess is more than luck, and how often that is so.
_SKILLS = {0.0: 0.1, 0.2: 0.1, 0.4: 0.15, 0.6: 0.2, 0.75: 0.2, 0.9: 0.15, 0.97: 0.1}
_WORTHS = (1000.0, 40.0, 10.0)  # of that pattern, in labels for each guessed class
# The first of both is pure luck. It is so much likelier for guesses that seem random, given so
# many rows and labels.
_SUSPICION, _TELLING_ROWS, _TELLING_LABELS = 1000, 100, 10
# Log priors of the factors of the columns' logits and the guesses'. The two overlap.
_MIXES: dict[tuple[float, ...], float] = {
    (columns, own): -2 * np.log(columns / 0.6) ** 2 - 4 * np.log(own) ** 2
    for columns, own in product((0.25, 0.4, 0.6, 0.8, 1.0), (0.7, 1.0, 1.4))
}


@dataclass(frozen=True, eq=False)
class OwnGuesses:
    codes: Ints  # (the reference's rows, columns of guesses)
    weights: GuessWeights
    left_out: Floats  # (l, k): the labeled rows' logits, given their guesses


def weigh_guesses(
    reference: Reference, known: Known, guesses: Ints, labeled: Ints, seem_random: bool
) -> OwnGuesses:
    """``guesses`` are those of the reference's rows.

    They ``seem_random`` if the columns cannot foretell them. Labels must then show their worth.
    """
    is_suspect = seem_random and len(guesses) >= _TELLING_ROWS and len(labeled) >= _TELLING_LABELS
    base, logits = np.log(known.shares), np.log(reference.left_out + 1e-9)
    tables, held_out = zip(
        *(_confusions(own, own[labeled], known, is_suspect) for own in guesses.T), strict=True
    )
    overlap = guesses.shape[1] ** -0.5  # Several guessers tend to make the same mistakes.
    has_guess = (guesses[labeled] != UNLABELED).any(axis=1)
    experts = [
        Expert("", own.__getitem__, own[has_guess])
        for own in (logits - base, overlap * np.sum(held_out, axis=0))
    ]
    blends = Blends.by_prior(experts, _MIXES, {1.0: 0.0}, known.take(has_guess), base)
    weight, trust = blends.weights() @ blends.factors
    logits[has_guess] = blends.held_out()
    scaled = (trust * overlap * np.array(tables)).astype(np.float32)
    return OwnGuesses(guesses, GuessWeights(float(weight), (1 - weight) * base, scaled), logits)


def _confusions(
    column: Ints, at_labels: Ints, known: Known, is_suspect: bool
) -> tuple[Floats, Floats]:
    """Return what each guess adds to the logits; and each label's, had it not been given."""
    shares, k, has_guess = known.shares, len(known.shares), at_labels != UNLABELED
    guessed, codes = at_labels[has_guess], known.codes[has_guess]
    counts, each = np.zeros((k, k)), np.arange(len(codes))
    np.add.at(counts, (guessed, codes), 1)
    sizes, seen = counts.sum(axis=1), np.nonzero(counts)
    skill, worth = np.array(list(product(_SKILLS, _WORTHS))).T[:, :, None]

    def pattern(guess: Ints, truth: Ints) -> Floats:
        return worth * (skill * (guess == truth) + (1 - skill) * shares[truth])

    merits = np.log(np.repeat(list(_SKILLS.values()), len(_WORTHS)))
    merits[0] += is_suspect * np.log(_SUSPICION)
    merits += (gammaln(pattern(*seen) + counts[seen]) - gammaln(pattern(*seen))).sum(axis=1)
    merits += (gammaln(worth) - gammaln(worth + sizes)).sum(axis=1)

    def chances(guess: Ints, counts: Floats, beliefs: Floats) -> Floats:
        """The posterior mean of each class behind each ``guess``."""
        parts = beliefs / (worth + counts.sum(axis=1))
        P = parts.sum(axis=0)[:, None] * counts
        P += np.outer((worth * (1 - skill) * parts).sum(axis=0), shares)
        P[np.arange(len(P)), guess] += (worth * skill * parts).sum(axis=0)
        return P

    table = chances(np.arange(k), counts, softmax(merits)[:, None])
    others = counts[guessed]
    others[each, codes] -= 1
    own = (pattern(guessed, codes) + others[each, codes]) / (worth + sizes[guessed] - 1)
    left_out = chances(guessed, others, softmax(merits[:, None] - np.log(own), axis=0))
    usual = (np.bincount(column[column != UNLABELED], minlength=k) + 1) @ table
    usual /= usual.sum()
    held_out = np.zeros((len(at_labels), k))
    held_out[has_guess] = np.log(left_out / usual)
    return np.log(table / usual), held_out
