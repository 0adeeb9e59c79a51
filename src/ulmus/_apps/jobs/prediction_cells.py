"""A model's answers as cells: predictions, with their confidence or interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.base import is_classifier

from ulmus._apps.jobs.answered_target import AnsweredTarget
from ulmus._apps.jobs.cluster import map_in_order
from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.jobs.encoder_flag import naming_faults_later, unreadable_rows
from ulmus._apps.jobs.predicted_tags import predict_tags, tag_chances, tag_texts, tags_of_model
from ulmus._apps.jobs.tag_flags import with_flags
from ulmus._apps.messages import note
from ulmus._data.columns import Schema, Table, Target, is_labeled
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.table import LONG_ROWS
from ulmus._data.columns.target_column import class_values
from ulmus._data.columns.words import GAPS, find_name, fold
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import Answer, FileRows, NewCells, Output, write_table
from ulmus._data.tables.label_sources import CONFLICT
from ulmus._data.tables.pieces import Piece, reading_ahead
from ulmus._estimators.access import ranges_of
from ulmus._labeling.result import Result
from ulmus._labeling.tasks import Prediction
from ulmus._phrases import counted, listed
from ulmus._types import Bools, Floats, Ints

_CONFIDENCE_DECIMALS = 4
_PROBABILITY_DECIMALS = 6  # enough to rank rows by a rare class
_EXTRA_DIGITS = 4  # of a number, beyond the first digit of its interval's half-width


@dataclass(frozen=True)
class Showing:
    min_confidence: float | None = None
    probabilities: bool = False  # whether each class gets a column of its own

    def check(self, *, is_numeric: bool) -> None:
        if is_numeric and (self.probabilities or self.min_confidence is not None):
            flag = "--probabilities" if self.probabilities else "--min-confidence"
            raise ValueError(f"{flag} is for classes. For amounts, see the _low and _high columns.")


@dataclass(frozen=True, eq=False)
class Ready:
    """A sitting's result, whose rows need no predicting again."""

    numbers: Ints  # of all rows, as a spreadsheet shows them
    result: Result

    @property
    def has_guesses(self) -> bool:
        """Whether a promise leaves rows blank, which then get the model's guess beside them."""
        promise = self.result.promise
        return promise is not None and promise.n_filled < promise.n_blank

    def prediction(self, rows: FileRows) -> Prediction:
        assert self.result.prediction is not None
        return self.result.prediction.take(np.searchsorted(self.numbers, rows.numbers))

    def is_filled(self, rows: FileRows) -> Bools:
        return self.result.source[np.searchsorted(self.numbers, rows.numbers)] == "predicted"


@dataclass(frozen=True, eq=False)
class Answerer:
    """With a ``target``, given labels stand and the others are filled in. It can be pickled."""

    model: Any
    schema: Schema
    style: NumberStyle
    showing: Showing
    target: Target | None = None
    typed_classes: bool = False  # whether classes such as 1 and true are more than text
    ready: Ready | None = None
    is_long: bool = False  # whether the table has at least LONG_ROWS

    def __post_init__(self) -> None:
        self.showing.check(is_numeric=not is_classifier(self.model))

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self.model.summary().to_dict()

    @property
    def _fills(self) -> bool:
        """Whether the labels go into a column that the file has."""
        is_new = isinstance(self.target, AnsweredTarget) and self.target.is_new
        return self.target is not None and not is_new

    def write(self, dataset: Dataset, target: str, path: Path | None, client: Any) -> None:
        """Write the table with its answers, worked out here or by a Dask ``client``."""
        fills = self.target.column.position if self.target is not None and self._fills else None
        answers, added = self._answers(dataset, client), self._names(target)
        added = added if self.target is None or self._fills else [target, *added]
        output = Output(dataset.table.grid, answers, added, fills, decimal=dataset.decimal)
        write_table(output := with_flags(output, self.target, tags_of_model(self.model)), path)
        if path is not None:
            note(f'wrote "{path}", with the new columns {listed(output.added_names)}.')

    def _names(self, target: str) -> list[str]:
        """The names of the added columns."""
        ends = ["confidence"] if is_classifier(self.model) else ["low", "high"]
        ends = ["predicted" if self.target is None else "source", *ends]
        facts = self._facts
        count = (
            len(facts["classes"]) if facts["task"] == "multilabel" else facts.get("n_outputs", 1)
        )
        stems = [target] if count == 1 else [f"{target}_{k + 1}" for k in range(count)]
        if self.showing.probabilities and count > 1:
            ends.append("probability")
        elif self.showing.probabilities:
            ends += [f"probability_{cell_text(label)}" for label in self.model.classes_.tolist()]
        ends += ["guess"] * bool(self.ready and self.ready.has_guesses)
        return [f"{stem}_{end}" for stem in stems for end in ends]

    def _answers(self, dataset: Dataset, client: Any) -> Iterator[Answer]:
        pieces, n_doubtful = dataset.table.pieces, 0
        own = replace(self, is_long=dataset.table.n_rows >= LONG_ROWS)
        remote = None if client is None else map_in_order(client, own, pieces)

        def read(piece: Piece) -> tuple[FileRows, Table | None]:
            rows = piece.read()
            return rows, own.features(rows) if remote is None else None

        for rows, table in reading_ahead(read, pieces, dataset.table.n_threads, "Predicting"):
            cells = own.cells(rows, table) if remote is None else next(remote)
            yield Answer(rows, cells[1:], cells[0]) if self._fills else Answer(rows, cells)
            n_doubtful += cells[0 if self.target is None else 1].text.null_count
        if self.showing.min_confidence:
            note(f"--min-confidence left {counted(n_doubtful, 'row')} without a prediction.")

    def __call__(self, rows: FileRows) -> list[NewCells]:
        return self.cells(rows, self.features(rows))

    def features(self, rows: FileRows) -> Table | None:
        return replace(self.schema.features(rows), is_rough=self.is_long) if len(rows) else None

    def cells(self, rows: FileRows, table: Table | None) -> list[NewCells]:
        y = None if self.target is None else self.target.values(rows)
        given = np.zeros(len(rows), bool) if y is None else is_labeled(y)
        unreadable = unreadable_rows(self.model, table, rows, given)
        ready = self.ready.prediction(rows) if self.ready else None
        with naming_faults_later():
            if tags_of_model(self.model) is not None:
                cells = self._tags(table, ready, given, y)
            elif is_classifier(self.model):
                cells = self._classes(table, ready, given, y)
            else:
                cells = self._numbers(table, ready, given, np.nan if y is None else y)
        if unreadable.any():
            cells = [_blanked(own, unreadable) for own in cells]
        if self.target is None:
            return cells
        if self.ready is not None:
            is_promised = self.ready.is_filled(rows)
            cells += [_blanked(cells[0], is_promised)] * self.ready.has_guesses
            cells[0] = _blanked(cells[0], ~is_promised)
        is_filled = cells[0].text.is_valid()
        source = pc.if_else(given, "given", pc.if_else(is_filled, "predicted", None))
        if isinstance(self.target, AnsweredTarget):
            cells[0] = self.target.written(rows, cells[0], self.style)
            source = pc.if_else(self.target.answered(rows), "answered", source)
            source = pc.if_else(is_disputed := self.target.disputed(rows), CONFLICT, source)
            cells[1:] = [_blanked(own, is_disputed) for own in cells[1:]]
        return [cells[0], NewCells(source), *cells[1:]]

    def _classes(
        self, table: Table | None, ready: Prediction | None, given: Bools, y: Any
    ) -> list[NewCells]:
        classes = [cell_text(label) for label in self.model.classes_.tolist()]
        if ready is not None and not (self.showing.probabilities and ready.probabilities is None):
            outputs = [ready]
        else:
            P = np.empty((0, len(classes))) if table is None else self.model.predict_proba(table)
            outputs = [Prediction.of_classes(P, classes)]
        if is_multilabel := self._facts["task"] == "multilabel":
            classes = ["0", "1"]
            outputs = [Prediction.of_classes(np.column_stack([1 - p, p]), classes) for p in P.T]
        cells = []
        for own in outputs:
            assert own.confidence is not None
            confidence = np.where(given, 1.0, own.confidence).round(_CONFIDENCE_DECIMALS)
            blank = given | (confidence < (self.showing.min_confidence or 0))
            best = pa.array(own.best, mask=blank)
            values = class_values(classes) if self.typed_classes else None
            typed = None if values is None else values.take(best)
            cells += [
                NewCells(pa.array(classes, pa.string()).take(best), typed),
                self._shares(confidence),
            ]
            if self.showing.probabilities and own.probabilities is not None:
                for k in range(is_multilabel, len(classes)):
                    shares = np.where(given, y == classes[k], own.probabilities[:, k].astype(float))
                    cells.append(self._shares(shares.round(_PROBABILITY_DECIMALS)))
        return cells

    def _tags(
        self, table: Table | None, own: Prediction | None, given: Bools, y: Any
    ) -> list[NewCells]:
        """The confidence is that all of a row's tags are right."""
        if own is None or (self.showing.probabilities and own.probabilities is None):
            own = predict_tags(self.model, table)
        assert own.confidence is not None
        confidence = np.where(given, 1.0, own.confidence).round(_CONFIDENCE_DECIMALS)
        blank = given | (confidence < (self.showing.min_confidence or 0))
        chances = list(tag_chances(self.model, own, y).T) if self.showing.probabilities else []
        shares = confidence, *(P.round(_PROBABILITY_DECIMALS) for P in chances)
        return [NewCells(tag_texts(self.model, own, blank)), *map(self._shares, shares)]

    def _shares(self, shares: Floats) -> NewCells:
        return NewCells(NumberStyle(self.style.decimal).write(shares), pa.array(shares))

    def _numbers(
        self, table: Table | None, ready: Prediction | None, given: Bools, y: Any
    ) -> list[NewCells]:
        if ready is not None and ready.low is not None and ready.high is not None:
            ranges = np.array([ready.low, ready.best, ready.high])[:, :, None]
        elif table is None:
            ranges = np.empty((3, 0, len(self.model.intercept_)))
        else:
            ranges = ranges_of(self.model, table)
        cells = []
        for lows, middles, highs in ranges.transpose(2, 0, 1):
            decimals = _decimals(middles, (highs - middles)[highs > middles])
            for values, own in ((middles, np.nan), (lows, y), (highs, y)):
                rounded = np.where(given, own, values.round(decimals))
                text = self.style.write(rounded)
                cells.append(NewCells(text, pa.array(rounded, from_pandas=True)))
        return cells


def _blanked(cells: NewCells, rows: Bools) -> NewCells:
    kept = pa.array(np.arange(len(rows)), mask=rows)
    return NewCells(
        cells.text.take(kept), None if cells.numbers is None else cells.numbers.take(kept)
    )


def holds_text(dataset: Dataset, name: str) -> bool:
    """Whether the table has this column, and stores text in it."""
    if (position := find_name(name, dataset.table.grid.names)) is None:
        return False
    rows = dataset.table.pieces[0].read()
    if (native := rows.cells.native) is None:
        values = pc.unique(rows.column(position)).to_pylist()
    else:
        values = [native[i][position] for i in rows.data]
    return any(isinstance(value, str) and fold(value) not in GAPS for value in values)


def _decimals(middles: Floats, half_widths: Floats) -> int:
    if not len(middles):
        return 0
    scale = max(half_widths.min() if len(half_widths) else 0, 1e-6 * np.abs(middles).max()) or 1.0
    return _EXTRA_DIGITS - int(np.floor(np.log10(scale)))
