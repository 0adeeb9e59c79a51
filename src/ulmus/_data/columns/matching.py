"""Finding the columns that a model was fitted on in a new table."""

import difflib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ulmus._data.columns.column import Column
from ulmus._data.columns.table import Schema, Table
from ulmus._data.columns.words import find_name
from ulmus._phrases import quoted
from ulmus._types import Bools


def named_like(table: Table, schema: Schema, outputs: tuple[str, ...]) -> Table:
    """Give a user's columns the names that the model knows them by. ``outputs`` has them all."""
    wanted = [column.name for column in schema.columns]
    if table.is_series and len(wanted) == 1:
        return replace(table, names=tuple(wanted))
    if table.names is not None and (schema.has_names or table.names == outputs):
        names = list(table.names)
        for name in set(wanted).difference(names):
            if (place := find_name(name, [_as_read(own) for own in table.names])) is not None:
                names[place] = names[place] if names[place] in outputs else name
        return replace(table, names=tuple(names))
    if table.names is not None and set(wanted) <= set(table.names) and schema.target:
        return table
    if table.n_columns == len(outputs):
        return replace(table, names=outputs)
    if (places := schema.places(table.n_columns)) is None:
        cure = " For one row, pass a list that holds it, or a dict." * table.is_series
        raise ValueError(
            f"X has {table.n_columns} features, but Ulmus is expecting {len(outputs)} features as "
            f"input. Pass the columns that the model was fitted on.{cure}"
        )
    return Table(tuple(map(table.column, places)), tuple(wanted))


def _as_read(name: str) -> str:
    """The name that a file's column has here, where pandas calls it "Unnamed: 2" or "x.1"."""
    name = re.sub(r"^Unnamed: (\d+)$", lambda blank: f"column_{int(blank[1]) + 1}", name)
    return re.sub(r"(?<=\D)\.(\d+)$", lambda repeat: f"_{int(repeat[1]) + 1}", name)


def select(table: Table, names: tuple[str, ...], is_needed: Bools) -> Table:
    """Return these columns, with blanks for any that is absent and not needed."""
    if table.names == names:
        return table
    place = {name: j for j, name in enumerate(table.names or ())}
    if missing := [n for n, need in zip(names, is_needed, strict=True) if need and n not in place]:
        raise no_column("X", missing, place.keys() - set(names))
    blank = Column("number", np.broadcast_to(np.float32("nan"), table.n_rows))
    cells = tuple(table.column(place[name]) if name in place else blank for name in names)
    return replace(table, cells=cells, names=names)


def no_column(owner: str, missing: Sequence[str], spare: Collection[str]) -> ValueError:
    lowered = {name.lower(): name for name in sorted(spare)}
    close = difflib.get_close_matches(missing[0].lower(), lowered, n=1)
    more = f" (nor {len(missing) - 1} more)" if len(missing) > 1 else ""
    cure = f"Is it {quoted(lowered[close[0]])}?" if close else "Add it; its cells may be blank."
    return ValueError(
        f"{owner} has no column {quoted(missing[0])}{more}, which the model was fitted on. {cure}"
    )
