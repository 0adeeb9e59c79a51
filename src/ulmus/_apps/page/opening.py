"""Handing a table and its answers to the labeling page."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.new_sheet import guess_positions
from ulmus._apps.jobs.paths import check_outputs
from ulmus._apps.jobs.results import Files
from ulmus._apps.jobs.starts import open_started
from ulmus._apps.jobs.stored_encoder import store_encoder
from ulmus._apps.jobs.table_and_answers import Labeling
from ulmus._apps.messages import note
from ulmus._apps.options import Columns, Reading
from ulmus._apps.page.cards import Cards
from ulmus._apps.page.counting import Counting
from ulmus._apps.page.desk import Desk
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.page.screen import Screen
from ulmus._apps.page.server import serving
from ulmus._apps.page.shown import shown_columns
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.encoders import EncoderError, is_installed
from ulmus._data.tables import check_format
from ulmus._data.tables.decoding.unpacking import COMPRESSIONS
from ulmus._files import restrict
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.result import Result
from ulmus._phrases import Cures, advising
from ulmus._progress import listening

_LONGEST_SEARCH = 100_000  # rows. A search encodes them all before its first question.
_LONG_TEXT = 500  # characters a row. A search finds those as soon by their words alone.
_CURES = Cures(
    suggest="the labeling page",
    drop="leave out the column",
    find="choose Change beside it under Classes",
)


@dataclass(frozen=True)
class Page:
    """It shows that it is starting, until ``prepare`` has the first question."""

    address: str
    desk: Desk
    labeling: Labeling
    path: Path
    notes: list[str]
    is_encoder_unasked: bool

    def prepare(self) -> None:
        """Return when the pool's rows are encoded too. The page may be in use long before."""
        dataset, sitting = self.labeling.dataset, self.labeling.sitting
        target = dataset.target and dataset.target.column
        with listening(self.desk.show_work), advising(_CURES):
            self._read(sitting.begin)
            encoder = sitting.encoder()
            hidden = _giving_away(dataset, sitting.evidence)
            cards = Cards(*shown_columns(dataset.table, sitting.table, encoder, hidden))
        sitting.journal.prepare()
        style = target.style if target and target.is_quantity else NumberStyle(dataset.decimal)
        counting = Counting(self.labeling)
        outputs = Outputs(self._usual_output(), partial(self._write, counting))
        self.desk.open(Screen(sitting, cards, outputs, counting, style, self.notes))
        if sitting.is_drafting:
            with listening(self.desk.show_work), advising(_CURES):
                self._read(sitting.start)
        store_encoder(sitting)

    def _read(self, step: Callable[[], object]) -> object:
        """An encoder that the user did not ask for must not stand in the way."""
        sitting, dataset = self.labeling.sitting, self.labeling.dataset
        has_pictures = any(column.kind == "image" for column in dataset.schema.columns)
        if not self.is_encoder_unasked or has_pictures:
            return step()
        if dataset.encoder is None:
            why_not = 'To read their meaning too, run pip install "ulmus[text]".'
        elif sitting.is_search and self._is_long():
            why_not = "To read their meaning too, which takes long here, use --encoder auto."
        else:
            try:
                return step()
            except EncoderError as error:
                why_not = f"The pretrained model is not to be had: {error}"
        sitting.options.pop("encoder", None)
        if any(column.kind == "text" for column in sitting.encoder().notes()):
            self.notes.append(f"texts are read by their words alone. {why_not}")
            note(self.notes[-1])
        return step()

    def _is_long(self) -> bool:
        table = self.labeling.sitting.table
        some = table.take(np.arange(0, table.n_rows, table.n_rows // 200 + 1))
        columns = map(some.column, range(some.n_columns))
        cells = (cell or "" for own in columns if own.holds_strings for cell in own.values)
        return table.n_rows > _LONGEST_SEARCH or sum(map(len, cells)) > _LONG_TEXT * some.n_rows

    def _usual_output(self) -> Path:
        """Beside the input, and in its format if that can be written."""
        path, table = self.path, self.labeling.dataset.table
        plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
        own = path.with_name(f"{plain.stem}-labeled{path.name.removeprefix(plain.stem)}")
        with suppress(ValueError):
            check_format(own, table.grid, table.n_rows)
            if path.is_file() and own.suffix:
                return own
        suffix = ".xlsx" if table.grid.format == "workbook" else ".csv"
        return path.with_name(f"{plain.stem}-labeled{suffix}")

    def _write(
        self, counting: Counting, table: Path, *, max_error: float | None, **extras: Any
    ) -> Result:
        inputs = [self.path, self.labeling.store, self.labeling.dataset.table.options.labels]
        check_outputs(inputs, table=table, **extras)
        if self.labeling.sitting.is_search:
            return self.labeling.write_found(Files(table, **extras))
        with advising(_CURES):
            return self.labeling.write(Files(table, **extras), max_error, split=counting.split)


def _giving_away(dataset: Dataset, evidence: Evidence) -> list[int]:
    """Return the columns that tell a row's label or a guess at it. Checks must be blind."""
    target = () if dataset.target is None else dataset.target.positions
    return [*target, *dataset.table.grid.earlier.positions, *guess_positions(dataset, evidence)]


@contextmanager
def open_page(
    table: str, target: str, reading: Reading, columns: Columns, *, port: int = 0, **options: Any
) -> Iterator[Page]:
    """Read the table, and serve the page. The options are those of `open_started`."""
    path = Path(table).absolute()
    if table == "-" or (path.exists() and not (path.is_file() or path.is_dir())):
        raise ValueError("annotate keeps its answers beside the table. Give the name of a file.")
    if (is_unasked := columns.encoder is None) and is_installed("text"):
        columns = replace(columns, encoder="auto")
    with (
        open_started(
            table, target, reading, columns, keep=True, background=True, **options
        ) as labeling,
        _sharing(labeling.store) as is_shared,
    ):
        notes = []
        if is_shared:
            notes.append("another ulmus annotate has this table open. Both show the same answers.")
            note(notes[-1])
        desk = Desk(file=path.name, target=labeling.name, n_rows=labeling.dataset.table.n_rows)
        with serving(desk, port) as address, closing(desk):
            yield Page(address, desk, labeling, path, notes, is_unasked)


@contextmanager
def _sharing(store: Path | None) -> Iterator[bool]:
    """Yield whether another page has this store. SQLite's lock works everywhere, and ends with
    its process."""
    assert store is not None
    marker = store.with_name(f".{store.name}.open")
    restrict(store)  # an earlier sitting may have left it more open than the table is now
    restrict(marker)
    with closing(sqlite3.connect(marker, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            is_shared = False
        except sqlite3.OperationalError as error:
            is_shared = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        try:
            yield is_shared
        finally:
            if not is_shared:
                lock.close()
                marker.unlink(missing_ok=True)
