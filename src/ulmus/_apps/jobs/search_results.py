"""Writing what a search for one class has come to. No unread row gets a label."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ulmus._apps.jobs.answered_target import AnsweredTarget
from ulmus._apps.jobs.dataset import Dataset
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.tables import Answer, FileRows, NewCells, Output, write_table
from ulmus._data.tables.label_sources import DUPLICATE
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.findings import Findings
from ulmus._phrases import counted, listed, quoted


def tell_search(findings: Findings, *, is_last: bool = False) -> None:
    """``is_last`` says that a result is written, so that a missing promise is worth a warning."""
    search, evidence = findings.search, findings.moment.evidence
    note(uncapitalized(search.counts))
    if is_last and not search.holds:
        warn(f"nothing is promised yet. {search.advice}")
    else:
        note(uncapitalized(search.advice))
    if len(findings.others) > 1:  # on a sheet, one of them may have been meant as a yes
        names = listed([spelling(evidence.values[k]) for k in findings.others])
        note(f"{names} all count as not {quoted(spelling(search.label))}.")


def write_findings(
    findings: Findings, dataset: Dataset, path: Path | None, *, found_only: bool
) -> None:
    """``dataset`` has the answers laid over its target."""
    target, result, remarks = dataset.target, findings.read(), findings.moment.evidence.remarks
    assert isinstance(target, AnsweredTarget)
    numbers = dataset.row_numbers(np.arange(len(result.labels)))

    def answer(rows: FileRows) -> Answer:
        own = np.searchsorted(numbers, rows.numbers)
        texts = [None if label is None else spelling(label) for label in result.labels[own]]
        shared = np.where(result.source[own] == DUPLICATE, np.array(texts, object), np.array(None))
        labels = target.written(rows, _cells(shared), NumberStyle(dataset.decimal))
        added = [_cells(result.source[own])]
        added += [_cells(list(map(remarks.get, own.tolist())))] * bool(remarks)
        return Answer(rows, [labels, *added]) if target.is_new else Answer(rows, added, labels)

    name, table, found = target.column.name, dataset.table, findings.found()
    names = [name] * target.is_new + [f"{name}_source"] + [f"{name}_note"] * bool(remarks)
    answers = map(answer, table.take(found) if found_only else table.rows())
    fills = None if target.is_new else target.column.position
    output = Output(table.grid, answers, names, fills, not found_only, dataset.decimal)
    write_table(output, path)
    if path is not None:
        what = f"{counted(len(found), 'found record')} and " * found_only
        note(f'wrote "{path}", with {what}the new columns {listed(output.added_names)}.')


def _cells(texts: object) -> NewCells:
    return NewCells(pa.array(texts, pa.string()))
