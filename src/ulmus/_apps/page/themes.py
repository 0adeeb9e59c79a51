"""The groups on the Themes screen, which a person merges and splits before they become classes."""

import threading
from itertools import chain, count, zip_longest
from typing import Any

import numpy as np

from ulmus._apps.page.cards import Cards
from ulmus._data.columns.cells import cell_text
from ulmus._fits.themes import Theme
from ulmus._labeling import Sitting

_MOST_EXAMPLES = 8  # of merged themes
_FEWEST_ROWS = 50  # fewer are sooner read than grouped


class Board:
    """Nothing here is an answer, so nothing is stored. Its methods wait for the fit."""

    def __init__(self, sitting: Sitting, cards: Cards) -> None:
        self._sitting, self._cards, self._lock = sitting, cards, threading.Lock()
        self._themes: dict[int, Theme] | None = None
        self._ids = count()
        self._is_quick = not sitting.is_drafting  # or themes would wait for the encoder

    @property
    def is_opening(self) -> bool:
        """Whether the page starts here: with texts or pictures, and no idea of their classes."""
        evidence = self._sitting.evidence
        has_media = any(own.role in ("text", "picture") for own in self._cards.columns)
        is_new = not (evidence.class_codes or evidence.skipped)
        return self._is_quick and has_media and is_new and evidence.n_blank >= _FEWEST_ROWS

    def change(self, how: str, ids: list[int], n: int | None) -> list[dict[str, Any]]:
        """Look "anew", "split" or "merge" some, or else leave them. Then return all."""
        with self._lock:
            if self._themes is None or how == "anew":
                self._themes = self._numbered(self._sitting.themes(n))
            elif how in ("split", "merge"):
                if not ids or not self._themes.keys() >= set(ids):
                    raise ValueError("those themes have changed meanwhile. Reload the page.")
                old = [self._themes[own] for own in ids]
                new = self._sitting.themes(2, old[0].rows) if how == "split" else [_merged(old)]
                pairs = [pair for pair in self._themes.items() if pair[0] not in ids[1:]]
                place = [own for own, _ in pairs].index(ids[0])
                pairs[place : place + 1] = self._numbered(new).items()
                self._themes = dict(pairs)
            return [self._shown(*pair) for pair in self._themes.items()]

    def _numbered(self, themes: list[Theme]) -> dict[int, Theme]:
        return {next(self._ids): theme for theme in themes}

    def _shown(self, number: int, theme: Theme) -> dict[str, Any]:
        sitting, evidence = self._sitting, self._sitting.evidence
        scale = sitting.n_rows / len(sitting.start().pool.positions)
        rows = [row for row in theme.examples.tolist() if row not in evidence.checks]
        labels = map(evidence.label, rows)
        return {
            "id": number,
            "name": theme.name,
            "size": round(scale * len(theme.rows)),
            "examples": [
                self._cards.brief(row) | {"label": None if label is None else cell_text(label)}
                for row, label in zip(rows, labels, strict=True)
            ],
        }


def _merged(themes: list[Theme]) -> Theme:
    """Each part keeps examples, or the model would not learn that it belongs."""
    in_turn = chain.from_iterable(zip_longest(*(own.examples.tolist() for own in themes)))
    examples = [row for row in in_turn if row is not None][:_MOST_EXAMPLES]
    return Theme(themes[0].name, np.concatenate([own.rows for own in themes]), np.array(examples))
