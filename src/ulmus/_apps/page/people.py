"""What the page shows of several people: how far they agree, and where they differ."""

from dataclasses import asdict
from typing import Any

from ulmus._apps.page.labels import shown
from ulmus._apps.page.rows import Query, standing
from ulmus._apps.page.screen import Screen
from ulmus._data.columns.cells import cell_text
from ulmus._labeling.agreement import name_of
from ulmus._labeling.evidence import Evidence

_MOST_DISPUTES = 20


def describe_people(evidence: Evidence) -> dict[str, Any]:
    """Return their part of the state."""
    names = {evidence.person, *(person for person, _ in evidence.voices.met)} - {None}
    return {
        "person": evidence.person,
        "people": sorted(map(str, names)),
        "nDisputes": len(evidence.disputes),
    }


def agreement(screen: Screen, _: Query) -> Any:
    own = screen.sitting.agreement()
    classes = (each for each in own.classes if each.n_rows)
    return {
        "sentences": own.sentences,
        "pairs": [asdict(pair) | {"sources": [*map(name_of, pair.sources)]} for pair in own.pairs],
        "classes": [asdict(each) | {"name": cell_text(each.name)} for each in classes],
    }


def disputes(screen: Screen, _: Query) -> Any:
    evidence = (listing := screen.listing()).evidence
    return [
        screen.cards.whole(row)
        | standing(listing, row)
        | {"answers": [(name_of(v.entry.source), shown(evidence.values[v.code])) for v in own]}
        for row, own in sorted(evidence.disputes.items())[:_MOST_DISPUTES]
    ]
