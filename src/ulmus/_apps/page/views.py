"""What single screens ask for. None changes an answer."""

from collections.abc import Callable
from typing import Any

from ulmus._apps.page import people, rows
from ulmus._apps.page.labels import shown
from ulmus._apps.page.offers import offers
from ulmus._apps.page.rows import Query, standing
from ulmus._apps.page.screen import Screen
from ulmus._apps.report.sections import guesses_in_words
from ulmus._model.estimate.checked import LEAST_CHECKS

_GRID_ROWS, _MOST_DOUBTS = 36, 20


def _row(screen: Screen, query: Query) -> Any:
    return screen.cards.whole(screen.position(int(query.get("position", -1))))


def _class(screen: Screen, query: Query) -> Any:
    """Blank rows that are guessed to be of a class, ``without`` those that were crossed out."""
    if (label := screen.classes().get(query.get("name", ""))) is None:
        return []
    without, surest = (
        set(screen.positions(query.get("without", ""))),
        query.get("order") != "unsure",
    )
    found = screen.sitting.hints().predicted_as(label, _GRID_ROWS + len(without), surest=surest)
    kept = [(row, share) for row, share in found if row not in without][:_GRID_ROWS]
    return [screen.cards.brief(row) | {"share": share, "label": None} for row, share in kept]


def _doubts(screen: Screen, _: Query) -> Any:
    listing = screen.listing()
    return [
        screen.cards.whole(doubt.row)
        | standing(listing, doubt.row)
        | {
            "other": shown(doubt.likelier),
            "tag": shown(doubt.tag),
            "isLate": doubt.is_late,
            "share": doubt.probability,
            "isClear": doubt.is_clear,
        }
        for doubt in screen.sitting.hints().doubts(_MOST_DOUBTS)
    ]


def _conflicts(screen: Screen, _: Query) -> Any:
    evidence = (listing := screen.listing()).evidence
    return [
        screen.cards.whole(row)
        | standing(listing, row)
        | {"other": shown(evidence.values[evidence.conflicts[row].code])}
        for row in sorted(evidence.conflicts)[:_MOST_DOUBTS]
    ]


def _history(screen: Screen, _: Query) -> Any:
    return [
        {"nAnswered": each.n_answers, "value": each.accuracy, "low": each.low, "high": each.high}
        for each in screen.sitting.journal.history()
        if each.accuracy is not None
    ]


def _guesses(screen: Screen, _: Query) -> Any:
    screen.guess_all()
    return {}


def _themes(screen: Screen, query: Query) -> Any:
    ids, n = [int(own) for own in query.get("ids", "").split()], query.get("n")
    return screen.themes.change(query.get("how", ""), ids, int(n) if n else None)


def _guessed(screen: Screen, _: Query) -> Any:
    return [
        {"name": own.name, "sentence": guesses_in_words(own, screen.sitting.n_rows)}
        | {"accuracy": own.accuracy if own.n_checks >= LEAST_CHECKS else None}
        for own in screen.sitting.agreement().guesses
    ]


VIEWS: dict[str, Callable[[Screen, Query], Any]] = {
    "row": _row,
    "class": _class,
    "rows": rows.listed,
    "cards": rows.cards,
    "standings": rows.standings,
    "doubts": _doubts,
    "conflicts": _conflicts,
    "disputes": people.disputes,
    "agreement": people.agreement,
    "history": _history,
    "guesses": _guesses,
    "shares": lambda screen, query: screen.counting.show(query),
    "offers": offers,
    "themes": _themes,
    "guessed": _guessed,
}
