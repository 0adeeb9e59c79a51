"""Entering sheets' checks and answers, each sheet's under a name: its person's, or its own."""

from collections.abc import Sequence

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.sheet_keys import Keyed, digest
from ulmus._apps.jobs.sheets import Sheet
from ulmus._apps.messages import note, warn
from ulmus._data.columns import Target, is_labeled
from ulmus._labeling import Sitting
from ulmus._labeling.evidence import Line
from ulmus._labeling.evidence.labels import identity, objects, spelling
from ulmus._labeling.rows import NOT_FOUND
from ulmus._phrases import listed, quoted
from ulmus._types import Ints, Values


def enter_sheets(
    sitting: Sitting, dataset: Dataset, sheets: Sequence[tuple[Sheet, Target]]
) -> None:
    """A blank answer is still to be given. What the store has already is not entered again."""
    at_work, answered = sitting.person, set[tuple[str | None, int]]()
    for sheet, target in sorted(sheets, key=lambda own: own[0].settles):
        keyed, labels = sheet.read(sitting, target, dataset)
        if sitting.task.name == "tags":  # only the sitting knows which names are not to be split
            labels = objects(sitting.task.told(labels, len(labels), sitting.evidence))
            _tell_of_new_tags(sitting, sheet, labels)
        is_answer = is_labeled(labels) & (keyed.positions != NOT_FOUND)
        person, file = sheet.person(), sheet.table.grid.name
        own = {(person, row) for row in keyed.positions[is_answer].tolist()}
        if person is not None and own & answered:  # perhaps a copy that a colleague filled in
            warn(
                f"{file} repeats rows that {quoted(person)} has answered on another sheet, so it "
                'counts as somebody else\'s. To name them, change its column "person".'
            )
            person = None
        answered |= own
        sitting.person = person or file
        if sheet.settles:
            _settle(sitting, sheet, keyed.positions, labels)
        else:
            _add_checks(sitting, sheet, keyed)
            is_new = is_answer & _are_new(sitting, keyed.positions, labels)
            sitting.tell(keyed.positions[is_new], labels[is_new], "pick", over_table=False)
        sitting.person = at_work  # which also judges anew which checks count


def _tell_of_new_tags(sitting: Sitting, sheet: Sheet, labels: Values) -> None:
    """Such a one may be a slip."""
    evidence = sitting.evidence
    new = {tag for own in labels for tag in own or () if evidence.find_former(tag) is None}
    if new and evidence.class_codes:
        names = listed(sorted(map(spelling, new)))
        note(f"{sheet.table.grid.name} brings new tags, unknown for the earlier answers: {names}.")


def _add_checks(sitting: Sitting, sheet: Sheet, keyed: Keyed) -> None:
    is_check = np.array([key.kind != "q" for key in sheet.keys])
    # A check without an answer may have been passed over for what it holds.
    rows = [
        int(row) if is_intact else None
        for row, is_intact in zip(keyed.positions[is_check], keyed.is_intact[is_check], strict=True)
    ]
    journal, evidence = sitting.journal, sitting.evidence
    key, seeds = sheet.keys[0], {key.extra for key in sheet.keys if key.extra is not None}
    seed = journal.join(key.seed, keyed.view, key.counts, seeds, rows)
    if {row in evidence.checks for row in rows if row is not None} == {True}:
        return  # or its lost ones would count again
    aim = {"aimed": evidence.revision} if any(key.kind == "a" for key in sheet.keys) else {}
    journal.write([Line("check", row, seed, aim) for row in rows if row not in evidence.checks])


def _are_new(sitting: Sitting, rows: Ints, labels: Values) -> list[bool]:
    evidence = sitting.evidence
    told = (own for own in evidence.told if own.entry.source == evidence.person)
    said = {(own.row, identity(own.entry.value)) for own in told}
    return [pair not in said for pair in zip(rows.tolist(), map(identity, labels), strict=True)]


def _settle(sitting: Sitting, sheet: Sheet, rows: Ints, labels: Values) -> None:
    """Where other answers have come since it was written, its own is only one more."""
    evidence = sitting.evidence
    is_new = is_labeled(labels) & (rows != NOT_FOUND) & _are_new(sitting, rows, labels)
    pairs = zip(sheet.keys, rows.tolist(), strict=True)
    is_same = np.array([key.extra == digest(evidence, row) for key, row in pairs])
    sitting.tell(rows[is_new & is_same], labels[is_new & is_same], "conflict", over_table=False)
    sitting.tell(rows[is_new & ~is_same], labels[is_new & ~is_same], "list", over_table=False)
