"""A store's log, joined to the rows of a table as it is today."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.evidence import Evidence
from ulmus._labeling.evidence.lines import Entry, Line
from ulmus._labeling.evidence.places import Places
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.evidence.steps import Step, last_step
from ulmus._labeling.evidence.store import Point, Store
from ulmus._labeling.rows import Cells, Layout, Rows
from ulmus._phrases import listed
from ulmus._types import Bools

_UNSEEN = ("check", "sample")  # they change no label


class Journal:
    """Every change goes to the store and is then read back, so memory never runs ahead of it.

    Any thread may call any method. Hold ``lock`` to read and write as one. New rows are known
    through ``layout``, by default a discreet one.
    """

    def __init__(
        self, store: Store, cells: Cells, given: Evidence, seed: int, layout: Layout | None = None
    ) -> None:
        self.lock, self._cells, self._given, self._seed = threading.RLock(), cells, given, seed
        self._layout, self._earlier_revisions = layout, 0
        self._evidence: Evidence = given
        self._open(store)
        if self.lost and not self._places.is_familiar:
            changed = self._places.changed
            cause = f"The columns {listed(changed)} are gone, or hold other cells. " * bool(changed)
            raise ValueError(
                f"no answer in {store.name} matches a row of this table. {cause}Use the table "
                "that they were given for, or move that file away to start anew."
            )

    @property
    def evidence(self) -> Evidence:
        """As it is now, with all that another process has added."""
        with self.lock:
            self._refresh()
            return self._evidence

    @property
    def sample(self) -> Sample:
        with self.lock:
            self._refresh()
            return self._sample

    @property
    def lost(self) -> list[Entry]:
        """The answers that are set aside, since their rows are gone or in doubt."""
        if None not in self._places.positions.values():
            return []
        latest = {entry.row: entry for entry in self._standing() if entry.action == "answer"}
        return [e for e in latest.values() if e.value is not None and self._position(e) is None]

    @property
    def n_void(self) -> int:
        """The number of checks that a change of the table has voided, until new ones are met."""
        if any(self.evidence.checks.values()):
            return 0
        standing = self._standing()
        checks = (e for e in standing if e.action == "check" and e.value != self._sample.seed)
        met = _met(standing)
        return sum(entry.row in met for entry in checks)

    def prepare(self) -> None:
        """Hash the rows now, for which the first answer would otherwise wait."""
        with self.lock:
            self._places.present.sketches(self._sample.order[:1])

    def declared(self) -> list[Entry]:
        """Return the classes that were ever named beforehand, renamed since or not."""
        return [entry for entry in self._entries if entry.action == "declare"]

    def history(self) -> list[Point]:
        with self.lock:
            n_answers = len(self.evidence.answered)
            return [point for point in self.store.history() if point.n_answers <= n_answers]

    def note(self, point: Point) -> None:
        with self._writing():
            self.store.add_history(point)

    def write(self, lines: Sequence[Line]) -> None:
        """Put these lines on disk as one step."""
        if lines:
            with self._writing():
                self._add(lines)

    def draw(self, rows: Sequence[int], **details: Any) -> None:
        """Note that these rows are the sample's checks."""
        with self.lock:
            new = [row for row in rows if row not in self.evidence.checks]
            self.add_checks(
                self._sample.seed, self._sample.rows, self._sample.counts, new, **details
            )

    def add_checks(
        self,
        seed: int,
        view: Rows,
        counts: dict[str, int],
        rows: Sequence[int | None],
        **details: Any,
    ) -> None:
        """Add checks of a sample that may be new. None stands for one that was met, and is lost."""
        if not rows:
            return
        with self._writing():
            self._add_sample(seed, view, counts)
            self._add([Line("check", row, seed, details) for row in rows])

    def draw_anew(self) -> None:
        """Begin another sample. The checks so far stop counting."""
        with self._writing():
            seed = 1 + max(e.value for e in self._entries if e.action == "sample")
            self._add_sample(seed, self._places.present, self._sample.counts)

    def last_step(self) -> Step | None:
        """Return what `undo` would take back."""
        with self.lock:
            return last_step(self._entries, self._placed)

    def undo(self) -> Step | None:
        with self._writing():
            if (step := self.last_step()) is not None:
                self._add([Line("undo", None, step.entries[0].step)])
        return step

    def close(self) -> None:
        with self.lock:
            self.store.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.lock:
            self._refresh()
            try:
                with self.store.writing():
                    self._read()  # what another process wrote while this one waited
                    yield
            except BaseException:
                self._places.forget_unwritten()
                raise
            self._read()

    def _add(self, lines: Sequence[Line]) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        rows = [line.row for line in lines if line.row is not None]
        ids = self._places.ids(rows, anew=any(line.action == "check" for line in lines))
        self.store.add_step(
            [
                own._replace(row=None if own.row is None else ids[own.row], time=own.time or now)
                for own in lines
            ]
        )

    def _add_sample(self, seed: int, view: Rows, counts: dict[str, int]) -> None:
        if not any(entry.action == "sample" and entry.value == seed for entry in self._entries):
            details = {"layout": self._places.layout_number(view), **counts}
            self._add([Line("sample", None, seed, details)])

    def _open(self, store: Store) -> None:
        self._load(store)
        if store.is_kept and self._places.whole:
            with store.writing():
                self._complete_format_1()
            self._load(store)

    def _load(self, store: Store) -> None:
        self.store, self._places = store, Places(store, self._cells, self._layout)
        self._entries: list[Entry] = store.entries(after=0)
        self._places.locate(_row_ids(self._entries))
        self.replay()

    def _complete_format_1(self) -> None:
        """Do the part of the migration that needs the table."""
        for entry in self.store.entries(after=0):
            row = self._places.positions.get(entry.row or 0)
            if entry.action == "answer" and row is not None and _is_bare(entry):
                is_over = self._evidence.given[row] != self._evidence.codes[row]
                self.store.set_details(entry, cell=self._evidence.cell(row) if is_over else None)
            elif entry.action == "sample" and "blank" not in entry.details:
                self.store.set_details(entry, **self._sample.counts)
        self._places.shorten_hashes(_row_ids(e for e in self._entries if e.action == "check"))

    def _refresh(self) -> None:
        if self.store.is_replaced:
            self._move_to_new_file()
        self._read()

    def _read(self) -> None:
        if not (entries := self.store.entries(after=self._entries[-1].id if self._entries else 0)):
            return
        self._places.locate(_row_ids(entries))
        self._entries += entries
        if any(e.action in ("undo", "sample") or e.row is None for e in entries):
            self.replay()
        else:
            self._evidence = self._evidence.after(self._counting(entries), self._revision())

    def replay(self) -> None:
        """Go through the whole log, and judge anew which checks count."""
        self._sample = self._standing_sample()
        self._evidence = self._given.after(self._counting(self._standing()), self._revision())

    def _revision(self) -> int:
        last = next((e.id for e in reversed(self._entries) if e.action not in _UNSEEN), 0)
        return self._earlier_revisions + last

    def _standing(self) -> list[Entry]:
        undone = {entry.value for entry in self._entries if entry.action == "undo"}
        return [entry for entry in self._entries if entry.step not in undone]

    def _counting(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """Put positions for ids. Only the intact checks of the standing sample remain checks."""
        for entry in entries:
            is_check = entry.value == self._sample.seed and entry.row in self._places.intact
            if (entry.action != "check" or is_check) and (own := self._placed(entry)) is not None:
                yield own

    def _placed(self, entry: Entry) -> Entry | None:
        position = self._position(entry)
        return None if position is None and entry.row is not None else entry._replace(row=position)

    def _position(self, entry: Entry) -> int | None:
        return None if entry.row is None else self._places.positions[entry.row]

    def _standing_sample(self) -> Sample:
        """Return the latest sample that still stands for the table's rows, or else a new one."""
        standing = self._standing()
        is_drawn_from: Bools = self._given.given == UNLABELED
        # Answers may have been copied into the table.
        asked = (e for e in standing if e.action in ("check", "answer") and _had_no_cell(e))
        is_drawn_from[[row for row in map(self._position, asked) if row is not None]] = True
        met = _met(standing)
        samples = [entry for entry in standing if entry.action == "sample"]
        for entry in reversed(samples):
            checks = [e for e in standing if e.action == "check" and e.value == entry.value]
            rows = [
                self._position(e) if e.row in self._places.intact else None
                for e in checks
                if e.row in met
            ]
            view = self._places.view(entry.details["layout"])
            if own := Sample(entry.value, view, is_drawn_from).since(entry.details, rows):
                return own
        seed = max((entry.value + 1 for entry in samples), default=self._seed)
        return Sample(seed, self._places.present, is_drawn_from)

    def _move_to_new_file(self) -> None:
        """Go on in the file that has taken the store's place, and add to it what it lacks."""
        ours = [own for own in map(self._placed, self._standing()) if own is not None]
        undone = {_mark(e) for e in map(self._placed, self._entries) if e} - set(map(_mark, ours))
        old, sample, self._earlier_revisions = self.store, self._sample, self._revision() + 1
        self._open(Store(old.path))
        old.close()
        theirs = [own for own in map(self._placed, self._standing()) if own is not None]
        known = {_mark(own) for own in map(self._placed, self._entries) if own is not None}
        missing = [e for e in ours if e.action not in ("undo", "sample") and _mark(e) not in known]
        with self._writing():
            for step in {entry.step for entry in theirs if _mark(entry) in undone}:
                self._add([Line("undo", None, step)])
            if any(entry.action == "check" for entry in missing):
                self._add_sample(sample.seed, sample.rows, sample.counts)
            for _, entries in groupby(missing, key=lambda entry: entry.step):
                self._add([entry.line for entry in entries])


def _row_ids(entries: Iterable[Entry]) -> set[int]:
    return {entry.row for entry in entries if entry.row is not None}


def _met(entries: Iterable[Entry]) -> set[int | None]:
    """The rows that were answered or skipped. A sheet's lost checks have none."""
    return {None, *(entry.row for entry in entries if entry.action in ("answer", "skip"))}


def _is_bare(entry: Entry) -> bool:
    return entry.time is None and "cell" not in entry.details


def _had_no_cell(entry: Entry) -> bool:
    return entry.details.get("cell") is None


def _mark(entry: Entry) -> tuple[Any, ...]:
    """What makes two lines the same in two copies of a store."""
    return entry.action, entry.row, repr(entry.value), entry.time, entry.source
