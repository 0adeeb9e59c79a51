"""What a sitting adds to any report, for ``sitting.html``: the shares, and people's agreement."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ulmus._apps.report.shares import describe_shares
from ulmus._labeling.agreement import Agreement, name_of
from ulmus._labeling.counting import Shares
from ulmus._labeling.evidence.labels import spelling
from ulmus._types import Ints

_MOST_CONFLICTS = 20


def sections_of(
    shares: Shares | None, agreement: Agreement, row_numbers: Callable[[Ints], Ints]
) -> dict[str, Any]:
    shown = agreement.conflicts[:_MOST_CONFLICTS]
    numbers = row_numbers(np.array([own.row for own in shown], np.intp))
    answers = ([(name_of(k), spelling(v)) for k, v in own.answers.items()] for own in shown)
    return {
        "shares": shares and describe_shares(shares),
        "agreement": agreement,
        "conflicts": list(zip(numbers, answers, strict=True)),
    }
