"""Writing a table that an earlier run has labeled: what carries over, and what has changed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_bools
from ulmus._data.columns.words import fold
from ulmus._data.tables.label_sources import GIVEN
from ulmus._data.tables.layout.row_notes import MOST_QUOTED, about_rows, quoted_row
from ulmus._data.tables.output import Answer, NewCells, Output

_CHANGED = (
    "the earlier prediction has changed in {count}, which had: {rows}. If one of those was your "
    "correction, enter it again, and clear the source beside it."
)


def following_earlier_run(output: Output) -> Iterator[Answer]:
    """Yield the answers, in which a label that was answered stays so.

    A corrected class can look like any prediction, so the classes that change are named.
    """
    tell, quotes, n_changed = output.grid.earlier.tell, list[str](), 0
    for answer in output.answers:
        rows, earlier = answer.rows, answer.rows.cells.earlier
        if earlier is None or answer.filled is None or not output.whole:
            yield answer
            continue
        source, *figures = answer.added
        before = pc.coalesce(rows.examples_of(earlier.sources), source.text)
        is_given = as_bools(pc.equal(source.text, GIVEN))
        yield replace(answer, added=[NewCells(pc.if_else(is_given, before, source.text)), *figures])
        if not any(name.endswith("_low") for name in output.added[1:2]):  # amounts always move
            old, new = rows.examples_of(earlier.predictions), answer.filled.text.fill_null("")
            for k in np.flatnonzero(as_bools(pc.not_equal(old, new))).tolist():
                if fold(label := old[k].as_py()) not in ("", fold(new[k].as_py())):
                    n_changed += 1
                    if n_changed <= MOST_QUOTED:
                        quotes.append(quoted_row(rows.numbers[k], [label]))
    if tell and n_changed:
        tell(about_rows(_CHANGED, quotes, n_changed))
