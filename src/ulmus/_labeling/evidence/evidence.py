"""What the log comes to: each row's label as things stand, and who gave it."""

import math
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.values import find_blanks
from ulmus._data.columns.words import fold
from ulmus._data.tables.label_sources import ANSWERED, CONFLICT, GIVEN
from ulmus._fits.guesses import Matched
from ulmus._labeling.evidence.codebook import Codebook
from ulmus._labeling.evidence.guesses import GuessColumns
from ulmus._labeling.evidence.labels import (
    ONE_LABEL,
    Label,
    as_label,
    as_tags,
    identity,
    is_of_tags,
)
from ulmus._labeling.evidence.lines import Entry
from ulmus._labeling.evidence.voices import Person, Said, Voices
from ulmus._types import Bools, Ints, Values


@dataclass(eq=False)
class Evidence(Codebook):
    """Only `after` makes one with other contents."""

    given: Ints  # each row's code in the table itself, or UNLABELED
    codes: Ints  # and now
    # Those that were named, and so exist even without a row, with their descriptions.
    classes: dict[int, str] = field(default_factory=dict)
    told: list[Said] = field(default_factory=list)  # in order
    said: dict[int, Said] = field(default_factory=dict)  # by row: the last word, the latest last
    voices: Voices = field(default_factory=Voices)
    person: Person = None  # who is at work
    # The rows whose label in the table has changed since they were answered. The table's stands.
    conflicts: dict[int, Said] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    n_skips: dict[int, int] = field(default_factory=dict)  # by row, answered since or not
    remarks: dict[int, str] = field(default_factory=dict)  # a reader's notes, by row
    confirmed: set[int] = field(default_factory=set)  # told the label that they had
    checks: dict[int, int | None] = field(default_factory=dict)  # row: the step that first met it
    drawn_at: dict[int, int] = field(default_factory=dict)  # of each check: the step
    drawn_for: dict[int, Person] = field(default_factory=dict)
    # Checks that were drawn among the surest rows only, with the step whose model said which.
    aimed: dict[int, int] = field(default_factory=dict)
    first_said: dict[int, Said] = field(default_factory=dict)  # of checks that were asked again
    since_check: int = 0  # the person's other answers since the last check
    revision: int = 0  # it changes with every label, class or skip
    # The table's own labels, which no renaming touches.
    cells: tuple[Ints, list[Label]] = (np.arange(0), [])
    open_cells: dict[int, Ints] = field(default_factory=dict)  # by tag: the rows that omit it
    guesses: GuessColumns | None = None
    cleared: set[int] = field(default_factory=set)  # the table's rows that the next removal reaches

    @classmethod
    def of(
        cls, y: Values | None, n_rows: int, tags: Mapping[Label, Ints] | None = None
    ) -> "Evidence":
        """Given ``tags``, with the rows for which each is unknown, y holds tuples of them."""
        own = cls(np.full(n_rows, UNLABELED, np.int32), np.empty(0, np.int32))
        own.open_cells = {own._code(tag): rows for tag, rows in (tags or {}).items()}
        own.classes = dict.fromkeys(own.open_cells, "")
        read = as_label if tags is None else as_tags
        if y is not None:
            rows = np.flatnonzero(~find_blanks(y))
            cells = y[rows].tolist()
            try:
                codes = {cell: own._code(read(cell)) for cell in dict.fromkeys(cells)}
            except TypeError:
                raise ValueError(f"y holds several values in a cell. {ONE_LABEL}") from None
            own.given[rows] = [codes[cell] for cell in cells]
            for code in codes.values():
                own._name(code, 0)
        own.codes, own.cells = own.given.copy(), (own.given.copy(), list(own.values))
        return own

    def after(self, entries: Iterable[Entry], revision: int) -> "Evidence":
        """Return the evidence with these further lines, whose rows are positions."""
        own = Evidence(**{f.name: copy(getattr(self, f.name)) for f in fields(self)})
        own.revision = revision
        for row, said in own.conflicts.items():
            own.codes[row] = said.code
        for entry in entries:
            own._apply(entry)
        own._heed_corrections()
        return own

    @cached_property
    def rows(self) -> Ints:
        """The labeled rows."""
        return np.flatnonzero(self.codes != UNLABELED)

    @cached_property
    def answered(self) -> dict[int, Said]:
        """The rows whose label is a person's answer, the latest last."""
        return {
            row: said
            for row, said in self.said.items()
            if said.code != UNLABELED and row not in self.conflicts
        }

    @cached_property
    def disputes(self) -> dict[int, tuple[Said, ...]]:
        """The rows on which people differ. The earliest answer gives the code, but no label."""
        differing = self.voices.differing().items()
        return {r: own for r, own in differing if r in self.answered and not self._fullest(own)}

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows that have each code."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def class_sizes(self) -> Ints:
        """The same, but a row of tags counts for each of those."""
        sizes = np.zeros_like(self.sizes)
        for code in np.flatnonzero(self.sizes).tolist():
            sizes[self.members(code)] += self.sizes[code]
        return sizes

    @property
    def class_codes(self) -> list[int]:
        """In the order of their first mention."""
        disputed = (self.members(said.code) for own in self.disputes.values() for said in own)
        used = np.flatnonzero(self.class_sizes).tolist()
        return sorted({*self.classes, *used}.union(*disputed))

    @cached_property
    def guessed(self) -> Matched | None:
        """The guesses as codes of single classes."""
        return None if self.guesses is None else self.guesses.matched(self.spellings)

    @property
    def spellings(self) -> dict[str, int]:
        """Codes by the names that a guess may have, also after a renaming or a merge."""
        present = {identity(self.values[code]): code for code in self.class_codes}
        taken = set(map(fold, present))
        former = {name: code for name, code in self.formerly.items() if not is_of_tags(name)}
        return present | {name: code for name, code in former.items() if fold(name) not in taken}

    @property
    def n_blank(self) -> int:
        return len(self.codes) - len(self.rows)

    @property
    def was_blank(self) -> Bools:
        """The rows that the table gives no label, or whose label was taken back or removed."""
        was_blank = self.given == UNLABELED
        was_blank[[said.row for said in self.told if said.code == UNLABELED]] = True
        return was_blank

    @cached_property
    def first_codes(self) -> Ints:
        """The codes that measure. To count second thoughts on missed checks alone would flatter."""
        codes = self.codes.copy()
        codes[list(self.first_said)] = [said.code for said in self.first_said.values()]
        return np.where(self.codes == UNLABELED, UNLABELED, codes)

    @cached_property
    def n_lessons(self) -> int:
        """The number of answers so far to rows that are no checks."""
        return sum(said.row not in self.checks for said in self.told)

    def lessons(self, until: float = math.inf, with_checks: Collection[int] = ()) -> Ints:
        """Return each row's code as it was after some step, with no other check labeled."""
        codes = self.given.copy()
        for row, code, entry in self.told:
            if entry.step <= until and row in self.said and row not in self.conflicts:
                codes[row] = code
        codes[list(self.checks.keys() - set(with_checks))] = UNLABELED
        return codes

    def is_open(self, row: int) -> bool:
        return bool(self.codes[row] == UNLABELED) and row not in self.skipped

    def awaits(self, row: int) -> bool:
        """Whether the person is still to answer it. Under a name, that goes for others' checks."""
        is_common = self.person is not None and row in self.checks
        return self.is_open(row) or (is_common and (self.person, row) not in self.voices.met)

    def label(self, row: int) -> Label | None:
        return None if self.codes[row] == UNLABELED else self.values[self.codes[row]]

    def cell(self, row: int) -> Label | None:
        """Return the label in the table itself."""
        codes, values = self.cells
        return None if codes[row] == UNLABELED else values[codes[row]]

    def source(self, row: int) -> str | None:
        if row in self.answered:
            return CONFLICT if row in self.disputes else ANSWERED
        return None if self.codes[row] == UNLABELED else GIVEN

    def _apply(self, entry: Entry) -> None:
        if entry.action == "rename":
            self._rename(*entry.value)
        elif entry.action == "remove":
            self._remove(entry)
        elif entry.action in ("class", "declare"):
            known = self.classes.get(code := self._code(entry.value), "")
            self.classes[code] = entry.details.get("description", known)
            # The table's labels are taken to have been given with the first list of tags at hand.
            self._name(code, entry.step if self.told or entry.action == "class" else 0)
        elif entry.row is None:
            return
        elif entry.action == "answer":
            self._answer(entry.row, entry)
        elif entry.action == "skip":
            self._count_turn(entry.row, entry)
            self.voices.met.add((entry.source, entry.row))
            if self.codes[entry.row] == UNLABELED:
                self.skipped.add(entry.row)
                self.n_skips[entry.row] = self.n_skips.get(entry.row, 0) + 1
                self._meet(entry.row, entry.step)
        elif entry.action == "clear":
            self.cleared.add(entry.row)
        elif entry.action == "note":
            self.remarks[entry.row] = entry.value
            if not entry.value:
                del self.remarks[entry.row]
        elif entry.action == "check":
            self.drawn_at.setdefault(entry.row, entry.step)
            self.drawn_for.setdefault(entry.row, entry.source)
            self.checks.setdefault(entry.row, None)
            if "aimed" in entry.details:
                self.aimed[entry.row] = entry.details["aimed"] or entry.step

    def _answer(self, row: int, entry: Entry) -> None:
        # Another copy of the store has not heard of this one's renamings.
        is_brought = "merged" in entry.details and entry.value is not None
        own = Said(
            row, self._code(self._renamed(entry.value) if is_brought else entry.value), entry
        )
        if own.code != UNLABELED:
            self._count_turn(row, entry)
        said = self.voices.hear(own, set(map(self.find_former, entry.details.get("settles", ()))))
        self._name(own.code, entry.step)
        said = self._fullest(self.voices.of(row)) or said
        is_same = self.codes[row] == said.code
        if entry.details.get("again") and row in self.said:
            self.first_said.setdefault(row, self.said[row])
        elif said is own:
            self.first_said.pop(row, None)
        self.codes[row] = said.code
        self.told.append(own._replace(code=said.code))
        self.skipped.discard(row)
        self.confirmed.discard(row)
        if not is_same:
            self.said.pop(row, None)
        self.said[row] = said
        if own.code != UNLABELED:
            if is_same and entry.chosen not in ("pick", "check"):  # or it was pasted in since
                self.confirmed.add(row)
            self._meet(row, entry.step)

    def _count_turn(self, row: int, entry: Entry) -> None:
        is_new = self.codes[row] == UNLABELED or self.checks.get(row, entry.step) is None
        if (is_new or self.awaits(row)) and self.person in (None, entry.source):
            self.since_check = 0 if row in self.checks else self.since_check + 1

    def _meet(self, row: int, step: int) -> None:
        if row in self.checks and self.checks[row] is None:
            self.checks[row] = step

    def _remove(self, entry: Entry) -> None:
        """Whoever removed a class in a store of their own had not seen who else uses it."""
        codes, gone = set(self.holding(entry.value)), identity(entry.value)
        users = [v for own in self.voices.standing.values() for v in own if v.code in codes]
        authors = [said for said in users if said.entry.source == entry.source]
        cleared, self.cleared = list(self.cleared), set()
        if "merged" not in entry.details or len(authors) == len(users):
            later = np.setdiff1d(np.flatnonzero(np.isin(self.given, list(codes))), cleared)
            labels = self.decode(self.given[later])
            self._rename(entry.value, None)
            self._give_anew(later, labels, entry.step)
            return
        for row, code, answer in authors:
            tags = self.values[code]
            rest = [t for t in tags if identity(t) != gone] if isinstance(tags, tuple) else None
            self._answer(row, answer._replace(value=rest))

    def _give_anew(self, rows: Ints, labels: Values, step: int) -> None:
        """What the table has said since a class was removed makes a new class of that name."""
        codes = {label: self._code(label) for label in dict.fromkeys(labels)}
        for code in codes.values():
            self._name(code, step)
        self.given[rows] = [codes[label] for label in labels]
        unanswered = np.setdiff1d(rows, list(self.said))
        self.codes[unanswered] = self.given[unanswered]

    def _rename(self, old: Label, new: Label | None) -> None:
        """Rename a class, or merge it into ``new`` if there is one of that name, or remove it."""
        if (code := self.code_of.get(identity(old))) is None:
            return
        labels = (self.values[own] for own in self.code_of.values())
        sets = [own for own in labels if isinstance(own, tuple)]
        self._recode(old, new)
        for own in sets:
            if len(rest := [tag for tag in own if identity(tag) != identity(old)]) < len(own):
                self._recode(own, as_tags([*rest, new]))
        if new is not None and code in self.named_at:
            other = self.code_of[identity(new)]
            self.named_at[other] = min(
                self.named_at[code], self.named_at.get(other, self.named_at[code])
            )

    def _recode(self, old: Label, new: Label | None) -> None:
        code, other = self._respell(old, new)
        if other == code:
            return

        def merged(said: Said) -> Said:
            return said._replace(code=other) if said.code == code else said

        self.codes[self.codes == code] = self.given[self.given == code] = other
        self.told = list(map(merged, self.told))
        self.said = {row: merged(said) for row, said in self.said.items()}
        self.first_said = {row: merged(said) for row, said in self.first_said.items()}
        self.voices.recode(merged)
        if (description := self.classes.pop(code, None)) is not None and new is not None:
            self.classes.setdefault(other, description)

    def _heed_corrections(self) -> None:
        """A label that came into the table after an answer is the later word."""
        self.conflicts = {}
        for row, voices in self.voices.standing.items():
            if len(voices) > 1 or (voices and self.codes[row] == UNLABELED):  # its class is removed
                first = next((v for v in voices if v.code != self.given[row]), voices[0])
                self.said[row] = self._fullest(voices) or first
                self.codes[row] = self.said[row].code
        rows = np.fromiter(self.said, np.intp, len(self.said))
        is_other = (self.given[rows] != UNLABELED) & (self.given[rows] != self.codes[rows])
        for row in rows[is_other].tolist():
            said, cell = self.said[row], self.cell(row)
            # Format 1 did not keep what the table said, and there an answer always stood.
            then = said.entry.details.get("cell", cell if said.entry.time is None else None)
            # The answer itself may have been pasted in, under a name that was once another class's.
            known = {identity(own) for own in (then, self.label(row)) if own is not None}
            if cell is not None and identity(cell) not in known:
                self.codes[row] = self.given[row]
                if said.code == UNLABELED:
                    del self.said[row]
                else:
                    self.conflicts[row] = said
