"""What the rows' guesses teach: they are taken for labels, and each row's own is left out."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, softmax

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.sources.sampling import draw_positions
from ulmus._fits.few_labels.columns import column_reference, fit_heard
from ulmus._fits.few_labels.labels_alone import Parts
from ulmus._fits.few_labels.meanings import has_meanings
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Hints
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.reference import Reference, know
from ulmus._fits.structure.neighbors import nearest_neighbors
from ulmus._types import Floats, Ints

_MOST_GUESSES = 4000  # more add little but time
_LUCK = 3.0  # the log-likelihood that random guesses seldom gain, beyond a half for each class
_SHARPNESSES = np.array([1, 1.4, 2, 2.8, 4])
_NOISES = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6])[:, None, None]
_HOSTS = 5  # sampled rows, that a labeled row from outside the sample stands for


def guessed_shares(guesses: Ints, n_classes: int) -> Floats:
    counts = np.bincount(guesses[guesses != UNLABELED], minlength=n_classes) + 1
    return counts / counts.sum()


@dataclass(frozen=True, eq=False)
class Lesson:
    reference: Reference
    parts: Parts
    is_patterned: bool  # whether the columns foretell the guesses better than luck would


def lesson_of(
    rows: LabeledPool, guesses: Ints, n_classes: int, kind: str, *, quick: bool
) -> Lesson | None:
    """Return None unless two classes are guessed. No label goes into it, so the pool keeps it."""
    pool, own = rows.pool, guesses[rows.pool.positions]
    quick |= has_meanings(pool)  # Self-training would confirm the guesses' errors.
    version = own.tobytes(), n_classes, kind
    lesson = pool.geometry.latest(
        ("guesses", quick), version, lambda: _learn(pool, own, n_classes, kind, quick=quick)
    )
    if lesson is None:
        return None
    logits = lesson.reference.logits
    if len(guests := rows.Z[len(pool.Z) :]):
        view, first = pool.geometry.views[0], pool.geometry.distinct.first
        asked = view.with_rows(guests).components[len(first) :]
        hosts = nearest_neighbors(view.components, min(_HOSTS, len(first)), pool.engine, asked)
        logits = np.vstack([logits, logits[first[hosts.positions]].mean(axis=1)])
    left_out, remote = probabilities_of(logits[rows.labeled]), np.zeros(len(logits), bool)
    reference = replace(lesson.reference, logits=logits, left_out=left_out, remote=remote)
    return replace(lesson, reference=reference)


def _learn(pool: Pool, guesses: Ints, n_classes: int, kind: str, *, quick: bool) -> Lesson | None:
    rng, votes = pool.geometry.rng("guesses"), np.zeros((len(guesses), n_classes + 1), np.float32)
    for column in guesses.T:  # Blanks fall in the last place, and luck breaks ties.
        votes[np.arange(len(votes)), column] += 1 + rng.random(len(votes)) / 100
    places = np.flatnonzero(votes[:, :-1].any(axis=1))
    places = places[draw_positions(len(places), _MOST_GUESSES, rng)]
    codes = votes[places, :-1].argmax(axis=1)
    rows = pool.with_labels(pool.positions[places], codes)
    shares = guessed_shares(guesses, n_classes)
    known = know(rows.distinct, rows.labeled, codes[rows.kept], None, shares)
    found = fit_heard(
        known.has_label,
        known,
        lambda own: column_reference(rows, own, kind, Hints(), None, quick=quick),
    )
    if found is None:
        return None
    (reference, parts), base = found, np.log(known.shares).astype(np.float32)
    logits, held_out = reference.logits - base, np.log(reference.left_out + 1e-9) - base
    logits[places] += held_out[rows.owner] + base - log_softmax(reference.logits[places], axis=1)
    sharpness, gain = _without_noise(held_out, known)
    reference = Reference(
        sharpness * logits + base,
        reference.left_out,
        labels_alone=None,
        view=reference.view,
        sources={"guesses": 1.0},
        remote=reference.remote,
        gains={f"guessed {name}": sharpness * own for name, own in reference.gains.items()},
    )
    parts = {f"guessed {name}": make for name, make in parts.items()}
    return Lesson(reference, parts, gain > _LUCK + n_classes / 2)


def _without_noise(held_out: Floats, known: Known) -> tuple[float, float]:
    """Return the factor from logits of the guesses to those of the classes, and what they gain.

    Where even the surest rows miss their guesses, some of those are noise, and the rest surer.
    """
    shares, each = known.shares[known.codes], np.arange(len(known.codes))
    base = np.log(known.shares)
    own = [probabilities_of(t * held_out + base)[each, known.codes] for t in _SHARPNESSES]
    gains = np.log((1 - _NOISES) * np.array(own) / shares + _NOISES).sum(axis=2)
    beliefs = softmax(gains - np.log(_SHARPNESSES) ** 2).sum(axis=0)
    return float(beliefs @ _SHARPNESSES), float(gains[0, 0])
