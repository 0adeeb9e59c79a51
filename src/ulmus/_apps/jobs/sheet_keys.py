"""The key beside each row of a sheet, and finding the row again by it."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.words import fold
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.questions import Question
from ulmus._labeling.rows import NOT_FOUND, Cells, Hashes, Layout, Rows, Sketch, find_rows
from ulmus._labeling.rows.alignment import aligned
from ulmus._labeling.rows.hashes import Strictness
from ulmus._types import Bools, Ints

# The first letter keeps a spreadsheet from taking a key for a number or a date.
_KEY = re.compile(
    r"([qcas])([0-9a-f]{16})-(\d{1,15})-(\d{1,18})(?:-(\d{1,15})-(\d{1,15})(?:-(\d{1,10}))?)?(t?)"
)


class Key(NamedTuple):
    kind: str  # a question, a check, a check that was aimed at a promise, or a conflict to settle
    sum: int  # the hash of the row's cells
    copy: int  # its place among equal rows
    seed: int  # of the sample that checks are drawn from
    counts: dict[str, int]  # of that sample. Keys of release 0.2 have none, and overlook case.
    extra: int | None  # the seed of its person's own order, or the `digest` of a conflict
    is_for_tags: bool

    @classmethod
    def read(cls, text: str) -> "Key | None":
        if (match := _KEY.fullmatch(text.strip())) is None:
            return None
        counts = {"blank": int(match[5]), "given": int(match[6])} if match[5] else {}
        extra = int(match[7]) if match[7] else None
        numbers = int(match[2], 16), int(match[3]), int(match[4])
        return cls(match[1], *numbers, counts, extra, bool(match[8]))

    @property
    def strictness(self) -> Strictness:
        return "exact" if self.counts else "any case"


def write_keys(sitting: Sitting, questions: Sequence[Question], *, settles: bool) -> list[str]:
    cells, sample, evidence = sitting.cells, sitting.journal.sample, sitting.evidence
    rows, (blank, given) = Rows(Layout.whole(cells.telling_names), cells), sample.counts.values()
    tags = "t" * (sitting.task.name == "tags")
    own = "" if evidence.person is None else f"-{sample.seed_of(evidence.person)}"

    def key(row: int, is_check: bool) -> str:
        kind = "s" if settles else "qca"[is_check + (row in evidence.aimed)]
        extra = (f"-{digest(evidence, row)}" if settles else own) + tags
        return (
            f"{kind}{rows.sums[row]:016x}-{rows.copies[row]}-{sample.seed}-{blank}-{given}{extra}"
        )

    return [key(*question) for question in questions]


def digest(evidence: Evidence, row: int) -> int:
    """Of the labels that people have given a row. A sheet settles only those that it has shown."""
    labels = {fold(spelling(evidence.values[said.code])) for said in evidence.voices.of(row)}
    return zlib.crc32("\n".join(sorted(labels)).encode(errors="replace"))


@dataclass(frozen=True, eq=False)
class Keyed:
    view: Rows  # the table, by the columns that the keys were made of
    positions: Ints
    is_intact: Bools


def find_keyed(keys: Sequence[Key], shown: Cells, cells: Cells) -> Keyed:
    """Find a sheet's rows by their keys, or else by the cells that it has ``shown``."""
    sums, copies = np.array([key.sum for key in keys], np.uint64), np.array([k.copy for k in keys])
    layouts = [Layout.whole(names, keys[0].strictness) for names in _candidates(shown, cells)]
    view = Rows(layouts[0], cells)
    if ((positions := view.find(sums, copies)) != NOT_FOUND).all():
        return Keyed(view, positions, positions != NOT_FOUND)
    layout = max(layouts, key=lambda own: sum(_n_hits(own, t, sums) for t in (shown, cells)))
    on_sheet = Rows(layout, shown)
    # A spreadsheet may have saved a cell in another form, and then that row shows nothing.
    faithful = np.flatnonzero((on_sheet.sums == sums) & on_sheet.is_present.all())
    hashes = on_sheet.hashes(faithful)
    view = aligned(layout, hashes, cells)
    positions = view.find(sums, copies)
    is_intact = positions != NOT_FOUND
    if len(faithful) and not is_intact[faithful].all():
        found = find_rows(layout, list(map(Sketch, hashes, copies[faithful].tolist())), cells)
        # Another table has the same numbers, so the search also overrules a lone hit of a key.
        positions[faithful], is_intact[faithful] = found.positions, found.is_intact
    return Keyed(view, positions, is_intact)


def _candidates(shown: Cells, cells: Cells) -> list[list[str]]:
    """The table may have gained, lost or renamed columns since, and the sheet too."""
    common = [name for name in shown.names if name in cells.telling_names]
    either = [name for name in shown.names if name in common or name in shown.telling_names]
    return [own for own in (cells.telling_names, common, either, shown.telling_names) if own]


def _n_hits(layout: Layout, cells: Cells, sums: Hashes) -> int:
    rows = Rows(layout, cells)
    return int(np.isin(sums, rows.sums).sum()) if rows.is_present.all() else 0
