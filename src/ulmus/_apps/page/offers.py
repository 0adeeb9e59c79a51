"""What Finish offers: for each error, the rows that the written table would have filled."""

from typing import Any

import numpy as np

from ulmus._apps.page.rows import Query
from ulmus._apps.page.screen import Screen
from ulmus._labeling import Sitting
from ulmus._labeling.goals import Promise

_ERRORS = (0.01, 0.02, 0.05, 0.1, 0.2)


def errors(sitting: Sitting) -> list[float | None]:
    """Return those to choose from. None fills every row."""
    usual = _ERRORS if sitting.task.has_classes else ()
    return [*sorted(own for own in {*usual, sitting.goal.max_error} if own is not None), None]


def offers(screen: Screen, _: Query) -> Any:
    """This waits for the fit. There are none while the labels are too few for a model."""
    sitting = screen.sitting
    evidence, levels = sitting.evidence, []
    if sitting.task.can_learn(evidence.codes[evidence.rows]):
        levels = [
            _all(sitting) if own is None else _promised(sitting.promise(own))
            for own in errors(sitting)
        ]
    return {"revision": evidence.revision, "levels": levels}


def _promised(promise: Promise) -> dict[str, Any]:
    return {
        "maxError": promise.max_error,
        "nFilled": promise.n_filled,
        "terms": promise.terms,
        "atRisk": promise.at_risk,
        "isTaught": promise.is_taught,
        "moreChecks": promise.more_checks,
        "wouldFill": [promise.would_fill_low, promise.would_fill_high],
    }


def _all(sitting: Sitting) -> dict[str, Any]:
    result, width = sitting.result(), None
    own = result.prediction
    if result.n_filled and own is not None and own.low is not None and own.high is not None:
        width = float(np.median((own.high - own.low)[result.source == "predicted"]))
    return {"maxError": None, "nFilled": result.n_filled, "width": width}
