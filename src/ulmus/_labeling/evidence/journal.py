"""A store's log, joined to the rows of a table as it is today."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ulmus._labeling.evidence.drawn import met_rows, new_orders, standing_sample
from ulmus._labeling.evidence.evidence import Evidence
from ulmus._labeling.evidence.lines import Entry, Line
from ulmus._labeling.evidence.merging import Log
from ulmus._labeling.evidence.places import Places
from ulmus._labeling.evidence.samples import Sample
from ulmus._labeling.evidence.steps import Step, last_step
from ulmus._labeling.evidence.store import Point, Store
from ulmus._labeling.rows import Cells, Layout, Rows
from ulmus._phrases import listed

_UNSEEN = ("check", "sample", "order")  # they change no label
_PERSONAL = ("answer", "skip", "note", "undo")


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
        met = met_rows(standing)
        return sum(entry.row in met for entry in checks)

    @property
    def own_revision(self) -> int:
        """The evidence's revision, were it not for other people's answers."""
        with self.lock:
            person = self.evidence.person
            return self._revision(lambda e: e.source == person or e.action not in _PERSONAL)

    @property
    def log(self) -> Log:
        with self.lock:
            standing, entries = self._standing(), list[Entry]()
            steps, met = {entry.step for entry in standing}, met_rows(standing)
            for entry in self._entries:
                if entry.action == "check" and entry.row not in self._places.intact:
                    entries += [entry._replace(row=None)] * (entry.row in met)
                elif (own := self._placed(entry)) is not None:
                    entries.append(own)
            return Log(entries, steps, self._sample, self._evidence)

    def beside(self, store: Store) -> "Journal":
        """Return the journal of another store, for the same table."""
        return Journal(store, self._cells, self._given, self._seed, self._layout)

    def work_as(self, person: str | None) -> None:
        with self.lock:
            self._given = replace(self._given, person=person)
            self.replay()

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
        """Put these lines on disk as one step. Those without a source are the person's."""
        if lines:
            with self._writing():
                self._add([own._replace(source=own.source or self._given.person) for own in lines])

    def draw(self, rows: Sequence[int], **details: Any) -> None:
        """Note that these rows are the sample's checks."""
        with self.lock:
            new = [row for row in rows if row not in self.evidence.checks]
            sample, person = self._sample, self._given.person
            if new:
                seeds = [] if person is None else [sample.seed_of(person)]
                seed = self.join(sample.seed, sample.rows, sample.counts, seeds)
                self.write([Line("check", row, seed, details) for row in new])

    def join(
        self,
        seed: int,
        view: Rows,
        counts: dict[str, int],
        other_seeds: Collection[int] = (),
        checks: Collection[int | None] = (),
    ) -> int:
        """Make way for the checks of a sample, and return the seed that their lines must have.

        It becomes part of the standing one, if both stand. None is a check that is lost.
        """
        with self._writing():
            standing, own = self._sample, Sample(seed, view, self._sample.is_drawn_from)
            is_new = not any(e.action == "sample" and e.value == seed for e in self._entries)
            is_part = is_new and self._evidence.checks and own.since(counts, checks)
            whole = standing.seed if is_part else seed
            self._add_sample(whole, view, counts)
            layout = self._places.layout_number(view)
            self._add(new_orders(self._entries, whole, (seed, *other_seeds), layout))
        return whole

    def merge(self, other: Log, name: str | None = None) -> None:
        """Add what this log lacks of another. ``name`` is for that one's unnamed person."""
        with self.lock:
            ours, sample, seed = self.log, other.sample, None
            steps = list(ours.lacks(other, name))
            if any(line.action == "check" for lines in steps for line in lines):
                for view in (sample.rows, *sample.other_views):
                    seed = self.join(sample.seed, view, sample.counts, sample.other_seeds)
            with self._writing():
                self._add([Line("undo", None, step) for step in ours.undone_in(other)])
                for lines in steps:
                    self._add([x._replace(value=seed) if x.action == "check" else x for x in lines])

    def draw_anew(self) -> None:
        """Begin another sample. The checks so far stop counting."""
        with self._writing():
            seed = 1 + max(e.value for e in self._entries if e.action == "sample")
            self._add_sample(seed, self._places.present, self._sample.counts)

    def last_step(self) -> Step | None:
        """Return what `undo` would take back."""
        with self.lock:
            return last_step(self._entries, self._placed, self._given.person)

    def undo(self) -> Step | None:
        with self._writing():
            if (step := self.last_step()) is not None:
                self._add([Line("undo", None, step.entries[0].step, source=self._given.person)])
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
        if any(e.row is None or _takes_back(e) for e in entries):
            self.replay()
        else:
            self._evidence = self._evidence.after(self._counting(entries), self._revision())

    def replay(self) -> None:
        """Go through the whole log, and judge anew which checks count."""
        standing, labels = self._standing(), self._given
        if any(map(_takes_back, standing)):
            labels = labels.after(filter(None, map(self._placed, standing)), 0)
        self._sample = standing_sample(standing, self._places, labels.was_blank, self._seed)
        self._evidence = self._given.after(self._counting(standing), self._revision())

    def _revision(self, counts: Callable[[Entry], bool] = lambda _: True) -> int:
        ids = (e.id for e in reversed(self._entries) if e.action not in _UNSEEN and counts(e))
        return self._earlier_revisions + next(ids, 0)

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

    def _move_to_new_file(self) -> None:
        """Go on in the file that has taken the store's place, and add to it what it lacks."""
        ours, old, before = self.log, self.store, vars(self).copy()
        new, self._earlier_revisions = Store(old.path), self._revision() + 1
        try:
            self._open(new)
            self.merge(ours)
        except BaseException:  # only the old one has those answers, so the next call tries again
            vars(self).update(before)
            new.close()
            raise
        old.close()


def _row_ids(entries: Iterable[Entry]) -> set[int]:
    return {entry.row for entry in entries if entry.row is not None}


def _takes_back(entry: Entry) -> bool:
    """Whether it may blank a row that the table has labeled, which checks must then reach."""
    is_over_table = entry.action == "answer" and (entry.time is None or "cell" in entry.details)
    return entry.action == "remove" or (is_over_table and entry.value is None)


def _is_bare(entry: Entry) -> bool:
    return entry.time is None and "cell" not in entry.details
