"""What single screens ask for. None changes an answer."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ulmus._apps.page.screen import Screen
from ulmus._apps.page.search import search
from ulmus._data.columns.cells import cell_text

Query: TypeAlias = Mapping[str, str]

_GRID_ROWS, _FOUND_ROWS, _MOST_DOUBTS = 36, 48, 20
_ERRORS = (0.01, 0.02, 0.05, 0.1, 0.2)


def labeled(screen: Screen, position: int, *, whole: bool = False) -> dict[str, Any]:
    """A row's card, with its label and who gave it: the table, the user or the model."""
    card = (screen.cards.whole if whole else screen.cards.brief)(position)
    evidence = screen.sitting.evidence
    label, source, share = evidence.label(position), evidence.source(position), None
    if label is None and (guess := screen.sitting.hints().guess(position)) is not None:
        label, share = guess.labels[0] if guess.labels else (float(f"{guess.amount:.4g}"), None)
        source = "predicted"
    text = None if label is None else cell_text(label)
    return card | {"label": text, "source": source, "confidence": share}


def _row(screen: Screen, query: Query) -> Any:
    return screen.cards.whole(screen.position(int(query.get("position", -1))))


def _class(screen: Screen, query: Query) -> Any:
    sitting = screen.sitting
    if (label := screen.classes().get(query.get("name", ""))) is None:
        return []
    rows = sitting.hints().predicted_as(label, _GRID_ROWS, surest=query.get("order") != "unsure")
    return [screen.cards.brief(row) | {"confidence": share} for row, share in rows]


def _search(screen: Screen, query: Query) -> Any:
    if words := query.get("words", "").strip():
        rows = search(screen.cards, words, _FOUND_ROWS + 1)
    else:
        rows = list(screen.sitting.evidence.answered)[::-1][:_FOUND_ROWS]
    cards = [labeled(screen, row) for row in rows[:_FOUND_ROWS]]
    return {"rows": cards, "isComplete": len(rows) <= _FOUND_ROWS}


def _doubts(screen: Screen, _: Query) -> Any:
    return [
        {
            "row": labeled(screen, doubt.row, whole=True),
            "better": cell_text(doubt.likelier),
            "share": doubt.probability,
        }
        for doubt in screen.sitting.hints().doubts(_MOST_DOUBTS)
    ]


def _history(screen: Screen, _: Query) -> Any:
    return [
        {"nAnswered": each.n_answers, "value": each.accuracy, "low": each.low, "high": each.high}
        for each in screen.sitting.journal.history()
        if each.accuracy is not None
    ]


def _offers(screen: Screen, _: Query) -> Any:
    """How many rows each error would fill, and then all rows. Empty if none can be filled."""
    sitting = screen.sitting
    evidence, task = sitting.evidence, sitting.task
    if not (n_blank := evidence.n_blank) or not task.can_learn(evidence.codes[evidence.rows]):
        return []
    promises = [sitting.promise(error) for error in _ERRORS if task.has_classes]
    offers = [
        {
            "maxError": promise.max_error,
            "nFilled": promise.n_filled,
            "moreChecks": promise.more_checks,
            "atRisk": promise.at_risk,
            "wouldFill": promise.would_fill,
        }
        for promise in promises
    ]
    return [*offers, {"maxError": None, "nFilled": n_blank - sitting.hints().count_unread()}]


VIEWS: dict[str, Callable[[Screen, Query], Any]] = {
    "row": _row,
    "class": _class,
    "search": _search,
    "doubts": _doubts,
    "history": _history,
    "offers": _offers,
}
