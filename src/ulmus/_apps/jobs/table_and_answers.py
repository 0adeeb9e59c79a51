"""A table together with answers that are kept apart from it: on sheets, or in a store."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._apps.jobs.answered_target import AnsweredTarget, spelled, tags_of
from ulmus._apps.jobs.dataset import Dataset, checked_target, open_dataset
from ulmus._apps.jobs.encoder_flag import offer_encoder
from ulmus._apps.jobs.prediction_cells import Showing
from ulmus._apps.jobs.results import Files, judge_and_save, tell_own_estimate, write_labeled
from ulmus._apps.jobs.row_identity import cells_of
from ulmus._apps.jobs.search_results import tell_search, write_findings
from ulmus._apps.jobs.shares import Split
from ulmus._apps.jobs.sheet_answers import enter_sheets
from ulmus._apps.jobs.sheet_labels import known_task, tags_form, type_answers, with_names
from ulmus._apps.jobs.sheets import open_sheet
from ulmus._apps.jobs.stored_encoder import with_stored_encoder
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._apps.options import Columns, Reading
from ulmus._apps.report.search import report_search
from ulmus._apps.report.sections import guesses_in_words, sections_of
from ulmus._data.columns import ColumnType, as_table, is_labeled
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import check_format
from ulmus._labeling import Sitting
from ulmus._labeling.counting import Shares, TooFewLabels
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.evidence.store import Store, is_store, store_beside
from ulmus._labeling.goals import Fill
from ulmus._labeling.result import Result
from ulmus._labeling.rows import Cells, Layout
from ulmus._labeling.tasks import AMOUNTS, TAGS
from ulmus._labeling.tasks.tags import Tags


@dataclass(frozen=True, eq=False)
class Labeling:
    """``dataset`` is the table as it was read. It has no target if the column ``name`` is new."""

    dataset: Dataset
    name: str
    store: Path | None
    sitting: Sitting

    def write(
        self,
        files: Files,
        max_error: float | None = None,
        showing: Showing | None = None,
        split: Split | None = None,
    ) -> Result:
        """Write the table, with the blanks filled as far as the promise reaches, if one is made."""
        sitting, showing = self.sitting, showing or Showing()
        # Mistakes are found before the slow part.
        check_format(files.table, self.dataset.table.grid, self.dataset.table.n_rows)
        if not sitting.task.can_start(sitting.evidence):
            checked_target(self.answered(sitting.evidence))
        showing.check(is_numeric=not sitting.task.has_classes)
        Fill(max_error).suits(sitting.task)
        evidence, result, model = sitting.finish(max_error)
        dataset = self.answered(evidence)
        if dataset.offers_encoder:
            offer_encoder(sitting.encoder())
        shares = None
        if files.report is not None and (evidence.checks or not evidence.n_blank):
            with suppress(TooFewLabels):
                shares = self.shares(split or Split())
        judge_and_save(model, dataset, files, result, self.sections(shares))
        if not evidence.told:
            tell_own_estimate(model)
        write_labeled(model, dataset, files.table, showing, result=result)
        return result

    def write_found(self, files: Files, *, found_only: bool = False) -> Result:
        """Write the table with what a search has read, or the found rows alone."""
        check_format(files.table, self.dataset.table.grid, self.dataset.table.n_rows)
        findings = self.sitting.findings()
        dataset = self.answered(findings.moment.evidence)
        tell_search(findings, is_last=True)
        if files.model is not None:
            self.sitting.model().save(files.model)
        if files.report is not None:
            report = report_search(findings, dataset.title, self.name, **self.sections(None))
            report.save(files.report)
        write_findings(findings, dataset, files.table, found_only=found_only)
        if files.found is not None:
            write_findings(findings, dataset, files.found, found_only=True)
        return findings.read()

    def answered(self, evidence: Evidence) -> Dataset:
        """Return the dataset with these labels."""
        dataset, is_amounts = self.dataset, self.sitting.task is AMOUNTS
        if is_amounts:
            y, sizes = evidence.decode(evidence.codes).astype(np.float64), {}
        else:
            y = spelled(evidence.values)[evidence.codes]
            counts = zip(evidence.values, evidence.class_sizes.tolist(), strict=True)
            sizes = {spelling(label): count for label, count in counts if count}
        is_answer = np.isin(np.arange(len(y)), list(evidence.answered))
        is_changed = is_answer.copy()
        if not is_amounts:  # a class may have been renamed
            codes, values = evidence.cells
            is_changed |= is_labeled(given := spelled(values)[codes]) & (given != y)
        rows = np.flatnonzero(is_changed)
        target = AnsweredTarget(
            _column(dataset, self.name, is_amounts=is_amounts),
            len(evidence.rows),
            sizes,
            dataset.row_numbers(rows),
            y[rows],
            is_answer[rows],
            np.isin(rows, list(evidence.disputes)),
            is_new=dataset.target is None,
            tags=tags_of(dataset, self.sitting.task, evidence),
        )
        return replace(dataset, target=target)

    def shares(self, split: Split) -> Shares:
        """This waits for a few quick fits."""
        return self.sitting.shares(split.segments(self.dataset, self.sitting))

    def sections(self, shares: Shares | None) -> dict[str, Any]:
        sitting = self.sitting
        return sections_of(shares, sitting.agreement(), sitting.n_rows, self.dataset.row_numbers)


@contextmanager
def open_labeling(
    table: str, target: str, reading: Reading, columns: Columns, **options: Any
) -> Iterator[Labeling]:
    """Read a table, whose ``target`` need not exist yet. See `join_answers` for the options."""
    columns = with_stored_encoder(columns, options.get("answers", ()))
    with (
        open_dataset(table, target, reading, columns, filling=True, may_be_new=True) as dataset,
        join_answers(dataset, target, columns, **options) as labeling,
    ):
        yield labeling


@contextmanager
def open_answered(
    table: str,
    target: str,
    reading: Reading,
    columns: Columns,
    answers: Sequence[Path],
    *,
    filling: bool,
    set_aside: Sequence[str] = (),
    n_jobs: int | None = 1,
) -> Iterator[tuple[Dataset, Sitting | None]]:
    """Like `open_dataset`, with the answers laid over the target. The sitting knows the checks."""
    with open_dataset(
        table,
        target,
        reading,
        with_stored_encoder(columns, answers),
        filling=filling or bool(answers),
        set_aside=set_aside,
        may_be_new=bool(answers),
        n_jobs=n_jobs,
    ) as dataset:
        if not answers:
            yield dataset, None
            return
        with join_answers(dataset, target, columns, answers=answers) as labeling:
            dataset = labeling.answered(labeling.sitting.evidence)
            yield replace(dataset, labeled_only=not filling), labeling.sitting


@contextmanager
def join_answers(
    dataset: Dataset,
    target: str,
    columns: Columns,
    *,
    answers: Sequence[Path] = (),
    keep: bool = False,
    seed: int = 0,
    background: bool = False,
    **options: Any,
) -> Iterator[Labeling]:
    """With ``keep``, answers are kept in the store beside the table.

    The files of ``answers`` are only read, and added to it. Other options are `Sitting`'s.
    """
    name = target if dataset.target is None else dataset.target.column.name
    store = store_beside(dataset.table.grid.name, name) if keep else None
    stores = [path for path in answers if is_store(path)]
    with ExitStack() as stack:
        first, *others = [store, *stores] if keep or not stores else stores
        kept = stack.enter_context(closing(Store(first, is_copy=not keep)))
        sheets = [
            stack.enter_context(open_sheet(path, dataset, name))
            for path in answers
            if path not in stores
        ]
        dataset = with_names(dataset, list(options.get("classes") or ()), columns)
        task = columns.task or known_task(dataset, kept, sheets, options.get("find"))
        dataset, targets, task = type_answers(dataset, sheets, task, columns.unlabeled)
        dataset = _naming_target(dataset, name, is_amounts=task == "regression")
        positions, cells = np.arange(dataset.table.n_rows), as_table(cells_of(dataset))
        batch = dataset.source.take(positions)
        tags = tags_form(dataset, targets) if task == TAGS.name else None
        options["encoder"] = options.get("encoder") or dataset.encoder
        sitting = Sitting(
            batch.table,
            batch.y,
            store=kept,
            others=others,
            task=Tags(tags.targets) if tags else task or "auto",
            random_state=seed,
            background=background,
            cells=cells,
            # Without a store, the next sheet's checks must be found from the last one's keys.
            layout=None if keep else Layout.whole(Cells(cells).telling_names),
            row_numbers=dataset.row_numbers(positions),
            **options,
        )
        stack.callback(sitting.close)
        enter_sheets(sitting, dataset, list(zip(sheets, targets, strict=True)))
        if (agreement := sitting.agreement()).n_rows:
            note(uncapitalized(" ".join(agreement.sentences)))
        for own in agreement.guesses:
            note(uncapitalized(guesses_in_words(own, sitting.n_rows)))
        for sentence in (*sitting.notes, *sitting.dispute_notes):
            warn(uncapitalized(sentence))
        yield Labeling(dataset, name, store, sitting)


def _column(dataset: Dataset, name: str, *, is_amounts: bool) -> ColumnType:
    known, kind = dataset.target, "number" if is_amounts else "category"
    if known is not None and known.is_numeric == is_amounts:
        return known.column
    position = dataset.table.grid.width if known is None else known.column.position
    missing = () if known is None else known.column.missing
    return ColumnType(name, position, kind, NumberStyle(dataset.decimal), missing=missing)


def _naming_target(dataset: Dataset, name: str, *, is_amounts: bool) -> Dataset:
    """Let a model remember what it predicts, also if that is a column after the last."""
    column = replace(_column(dataset, name, is_amounts=is_amounts), spellings=(), missing=())
    width = max(dataset.schema.width, column.position + 1)
    return replace(dataset, schema=replace(dataset.schema, target=column, width=width))
