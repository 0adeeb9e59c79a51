"""The line that an answer becomes, given what is known of its row."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence import Chosen, Evidence, Label, Line

_BLIND = ("pick", "check", "own")  # the other ways to a row show the label that it has


@dataclass(frozen=True, eq=False)
class Telling:
    evidence: Evidence
    pending: Collection[int]  # the rows that were asked
    chosen: Chosen
    over_table: bool

    def line(self, row: int, value: Label | None) -> Line:
        evidence, chosen = self.evidence, self.chosen
        voices, own = evidence.voices.of(row), evidence.voices.own(evidence.person, row)
        is_blank, is_check = evidence.codes[row] == UNLABELED, row in evidence.checks
        details: dict[str, Any] = {"position": row}
        if self.over_table and (cell := evidence.cell(row)) is not None:
            details["cell"] = cell
        if chosen == "conflict":
            details["settles"] = [evidence.values[said.code] for said in voices]
            return Line("answer", row, value, details, chosen=chosen)
        if len(voices) > bool(own) and (own or chosen not in _BLIND):
            details["seen"] = True
        if row in self.pending and own and is_check:
            details["again"] = True
        is_first = is_blank or evidence.checks.get(row, 0) is None or evidence.awaits(row)
        if is_first and "seen" not in details:
            chosen = "check" if is_check else "pick" if row in self.pending else chosen
        is_skip = value is None and (is_blank or (voices and not own))
        return Line("skip" if is_skip else "answer", row, value, details, chosen=chosen)
