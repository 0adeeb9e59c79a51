"""Going on from the columns of guesses that earlier sittings had.

Left among the other columns, they would be shown beside the checks, which then are not blind.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ulmus._data.columns import Table
from ulmus._data.columns.frames import declared_kinds
from ulmus._labeling.evidence import Store
from ulmus._phrases import listed


class Resumed(NamedTuple):
    table: Table
    columns: Any  # the estimator's parameter
    guesses: Any
    notes: list[str]


def resumed(store: Store, table: Table, columns: Any, guesses: Any) -> Resumed:
    """Unless there are ``guesses``, take the columns that the store names, away from the model."""
    names, kept = table.names or (), [] if guesses is not None else store.setting("guesses") or []
    notes = []
    # A store that is only read may serve a command that takes no guesses.
    if store.is_kept and (missing := [name for name in kept if name not in names]):
        notes.append(
            f"Earlier sittings had the guesses {listed(missing)}. Without them the model and its "
            "figures are others. To use them, pass them again."
        )
    if not (found := {n: table.column(names.index(n)).strings() for n in kept if n in names}):
        return Resumed(table, columns, guesses, notes)
    if table.schema is None:
        return Resumed(table, dict(columns or {}) | dict.fromkeys(found, "drop"), found, notes)
    # A file's cells are typed already, and ``columns`` would have them typed again.
    rest = {name: table.column(j) for j, name in enumerate(names) if name not in found}
    types = tuple(own for own in table.schema.columns if own.name not in found)
    table = Table(tuple(rest.values()), tuple(rest), replace(table.schema, columns=types))
    return Resumed(table, columns, found, notes)


def remember(store: Store, guesses: Sequence[str], table: Table, columns: Any) -> None:
    """A pandas rule names its guesses after the column that it read, which must stay a column."""
    names = table.names or ()
    kinds = declared_kinds(columns, names) if names else {}
    read = {name for j, name in enumerate(names) if kinds.get(j) != "dropped"}
    store.set("guesses", [f"made from {name}" if name in read else name for name in guesses])
