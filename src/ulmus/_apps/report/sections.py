"""What a sitting adds to any report, for ``sitting.html``: the shares, and people's agreement."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ulmus._apps.report.shares import describe_shares
from ulmus._labeling.agreement import Agreement, name_of
from ulmus._labeling.counting import Shares
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.guessing import GuessAgreement
from ulmus._phrases import counted
from ulmus._types import Ints

_MOST_CONFLICTS = 20


def guesses_in_words(own: GuessAgreement, n_rows: int) -> str:
    """Guesses that pass over the hard rows look better than they are, so say what they cover."""
    if own.accuracy is None or own.n_guessed == n_rows:
        return own.sentence
    others = counted(n_rows - own.n_guessed, "row")
    return f"{own.sentence} That leaves out the {others} with no guess."


def sections_of(
    shares: Shares | None, agreement: Agreement, n_rows: int, row_numbers: Callable[[Ints], Ints]
) -> dict[str, Any]:
    shown = agreement.conflicts[:_MOST_CONFLICTS]
    numbers = row_numbers(np.array([own.row for own in shown], np.intp))
    answers = ([(name_of(k), spelling(v)) for k, v in own.answers.items()] for own in shown)
    return {
        "shares": shares and describe_shares(shares),
        "agreement": agreement,
        "guesses": [guesses_in_words(own, n_rows) for own in agreement.guesses],
        "conflicts": list(zip(numbers, answers, strict=True)),
    }
