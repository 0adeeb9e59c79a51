"""What single screens ask for. None changes an answer."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ulmus._apps.page.search import search
from ulmus._apps.page.sitting import Sitting
from ulmus._data.columns.cells import cell_text

Query: TypeAlias = Mapping[str, str]

_GRID_ROWS, _FOUND_ROWS, _MOST_DOUBTS = 36, 48, 20
_ERRORS = (0.01, 0.02, 0.05, 0.1, 0.2)


def labeled(sitting: Sitting, position: int, *, whole: bool = False) -> dict[str, Any]:
    """A row's card, with its label and who gave it: the table, the user or the model."""
    card = (sitting.cards.whole if whole else sitting.cards.brief)(position)
    ((label, source),) = sitting.session.labels_of([position])
    share = None
    if label is None and (guess := sitting.session.guess(position)) is not None:
        label, share = guess.labels[0] if guess.labels else (float(f"{guess.amount:.4g}"), None)
        source = "predicted"
    text = None if label is None else cell_text(label)
    return card | {"label": text, "source": source, "confidence": share}


def _row(sitting: Sitting, query: Query) -> Any:
    return sitting.cards.whole(sitting.position(int(query.get("position", -1))))


def _class(sitting: Sitting, query: Query) -> Any:
    session = sitting.session
    labels = {cell_text(size.label): size.label for size in session.classes()}
    if (label := labels.get(query.get("name", ""))) is None:
        return []
    rows = session.predicted_as(label, _GRID_ROWS, surest=query.get("order") != "unsure")
    return [sitting.cards.brief(row) | {"confidence": share} for row, share in rows]


def _search(sitting: Sitting, query: Query) -> Any:
    if words := query.get("words", "").strip():
        rows = search(sitting.cards, words, _FOUND_ROWS + 1)
    else:
        rows = sitting.session.latest(_FOUND_ROWS)
    cards = [labeled(sitting, row) for row in rows[:_FOUND_ROWS]]
    return {"rows": cards, "isComplete": len(rows) <= _FOUND_ROWS}


def _doubts(sitting: Sitting, _: Query) -> Any:
    return [
        {
            "row": labeled(sitting, doubt.row, whole=True),
            "better": cell_text(doubt.likelier),
            "share": doubt.probability,
        }
        for doubt in sitting.session.doubtful(_MOST_DOUBTS)
    ]


def _history(sitting: Sitting, _: Query) -> Any:
    return [
        {"nAnswered": each.n_answers, "value": each.accuracy, "low": each.low, "high": each.high}
        for each in sitting.session.history()
    ]


def _offers(sitting: Sitting, _: Query) -> Any:
    """How many rows each error would fill, and then all rows. Empty if none can be filled."""
    session = sitting.session
    status = session.status()
    n_blank = status.n_rows - status.n_given - status.n_answers
    if status.next == "start" or not n_blank:
        return []
    promises = [] if session.is_amounts else [session.promise(error) for error in _ERRORS]
    offers = [
        {
            "maxError": promise.max_error,
            "nFilled": promise.n_filled,
            "moreChecks": promise.more_checks,
            "wouldFill": promise.would_fill,
        }
        for promise in promises
    ]
    return [*offers, {"maxError": None, "nFilled": n_blank - session.count_unread()}]


VIEWS: dict[str, Callable[[Sitting, Query], Any]] = {
    "row": _row,
    "class": _class,
    "search": _search,
    "doubts": _doubts,
    "history": _history,
    "offers": _offers,
}
