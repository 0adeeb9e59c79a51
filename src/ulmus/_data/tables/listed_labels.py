"""A target whose cells are lists, as doccano writes them: ``[]`` is blank, and ``["a"]`` is ``a``.

A list of several stays a list, for ``columns.tags`` to read. Among such, ``[]`` is "no tag" if
other cells are blank, or if an earlier run has taken it for an answer.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_text
from ulmus._data.columns.tags import Listed, listed_items
from ulmus._data.columns.words import SURE_GAPS, are_among, fold
from ulmus._data.tables.grid import Cells, Grid, Part
from ulmus._data.tables.label_sources import CONFLICT
from ulmus._data.tables.output import Answer, NewCells, Output
from ulmus._phrases import quoted


def with_plain_labels(grid: Grid, target: int) -> Grid:
    cells = first_words(grid, target)
    if spans := [cell for cell in cells if cell.startswith(("[[", '[{"'))]:
        raise ValueError(
            f"column {quoted(grid.names[target])} holds structures such as {quoted(spans[0])}. "
            "Ulmus predicts a class or an amount for a whole row. Choose another --target."
        )
    lists = [items for items in map(listed_items, cells) if items is not None]
    has_words = any(not items or isinstance(items[0], str) for items in lists)
    # Ranges such as [0, 10] are classes.
    if not (has_words or (len(lists) == len(cells) and 1 in map(len, lists))):
        return grid
    name, has_several = f"{grid.names[target]}_source", any(len(items) > 1 for items in lists)
    source = grid.names.index(name) if has_several and name in grid.names else None
    is_answer = has_several and source is None and _has_blanks(grid, target)
    parts = [_Unlisted(part, target, is_answer, source) for part in grid.parts]
    return replace(grid, parts=parts, listed={target: Listed.of(cells)})


def with_listed_labels(output: Output) -> Output:
    """Put the new labels into lists, as the file has its own."""
    if output.fills not in output.grid.listed or not output.whole:
        return output
    form = output.grid.listed[output.fills]

    def listed(answer: Answer) -> Answer:
        assert answer.filled is not None
        labels = zip(answer.filled.text.to_pylist(), answer.is_refilled, strict=True)
        lists = [form.join(form.split(text or "")) if is_new else None for text, is_new in labels]
        return replace(answer, filled=NewCells(pa.array(lists, pa.string())))

    return replace(output, answers=map(listed, output.answers), with_lists=True)


def first_words(grid: Grid, position: int) -> list[str]:
    """The different cells of a column, in the first part where it has any."""
    with suppress(ValueError):  # the survey will say what is wrong
        for part in grid.parts:
            cells = pc.unique(as_text(part.read(grid.first_row).columns[position])).drop_null()
            if words := [cell for cell in cells.to_pylist() if fold(cell) not in SURE_GAPS]:
                return words
    return []


def _has_blanks(grid: Grid, position: int) -> bool:
    cells = grid.parts[0].read(grid.first_row)
    return bool((are_among(cells.columns[position], SURE_GAPS) & ~cells.empty_lines()).any())


@dataclass(frozen=True)
class _Unlisted:
    part: Part
    target: int
    is_empty_an_answer: bool
    source: int | None  # the column that says so for each row

    def read(self, first_row: int) -> Cells:
        cells, j = self.part.read(first_row), self.target
        coded = as_text(cells.columns[j]).dictionary_encode()
        plain = pa.array(map(_plain_text, coded.dictionary.to_pylist()), pa.string())
        is_answer = np.full(len(cells), self.is_empty_an_answer)
        if self.source is not None:
            is_answer = ~are_among(cells.columns[self.source], SURE_GAPS | {CONFLICT})
        is_answer &= ~are_among(cells.columns[j], SURE_GAPS)
        plain = plain.take(coded.indices)
        plain = pc.if_else(is_answer & are_among(plain, SURE_GAPS), "[]", plain)
        columns = [*cells.columns[:j], plain, *cells.columns[j + 1 :]]
        return replace(cells, columns=columns, saved=cells.saved | {j: cells.as_saved(j)})


def _plain_text(cell: str) -> str:
    items = listed_items(cell)
    return cell if items is None or len(items) > 1 else "".join(map(str, items))
