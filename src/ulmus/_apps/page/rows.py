"""The view of all rows. A list is positions alone, and the page fetches the cards that it shows."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from ulmus._apps.page.labels import shown
from ulmus._apps.page.screen import Screen
from ulmus._labeling.listing import SOURCES, Listing

Query: TypeAlias = Mapping[str, str]

_MOST_LISTED = 5_000
# The store compares each answered row with all others. So many cells take it about two seconds.
_MOST_COMPARED = 5e9
_GUESSED = ("predicted", "blank")


def standing(listing: Listing, row: int) -> dict[str, Any]:
    label, source, guess, confidence, person = listing.standing(row)
    return {
        "label": shown(label),
        "source": source,
        "guess": guess if confidence is None else shown(guess),
        "confidence": confidence,
        "person": person,
        "isSkipped": row in listing.evidence.skipped,
        "isConfirmed": row in listing.evidence.confirmed,
        "isConflict": row in listing.evidence.conflicts,
    }


def listed(screen: Screen, query: Query) -> Any:
    """This never waits. If it ``isBehind``, the page asks for "guesses", and then for it again."""
    is_current, listing = screen.has_guessed_all, screen.listing()
    source, name, person = query.get("source") or None, query.get("name"), query.get("person")
    if source not in (None, *SOURCES) or (name and name not in screen.classes()):
        raise ValueError("there is no such source or class.")
    rows = listing.rows(source, screen.classes()[name] if name else None, person)
    if words := query.get("words", "").strip():
        rows = screen.search.find(words).among(rows)
    needs_guesses = source in _GUESSED or (bool(name) and source in (None, "skipped"))
    return {
        "count": len(rows),
        "positions": rows[:_MOST_LISTED].tolist(),
        "mostLabeled": math.ceil(
            _MOST_COMPARED / screen.sitting.n_rows / len(screen.cards.columns)
        ),
        "isBehind": needs_guesses and person is None and not is_current,
        "people": listing.people(),
    }


def cards(screen: Screen, query: Query) -> Any:
    listing, words = screen.listing(), query.get("words", "").strip()
    found = screen.search.find(words) if words else None
    return [
        (screen.cards.found(row, found.words, found.columns) if found else screen.cards.brief(row))
        | standing(listing, row)
        for row in screen.positions(query.get("rows", ""))
    ]


def standings(screen: Screen, query: Query) -> Any:
    listing = screen.listing()
    return [standing(listing, row) for row in screen.positions(query.get("rows", ""))]
