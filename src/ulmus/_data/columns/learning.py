"""Decide from a sample of rows what to do with each column."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._data.columns.categories import Categories, learn_categories
from ulmus._data.columns.column import QUANTITIES
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.counters import is_counter, is_needed, labeled_rows, numbers_the_rows
from ulmus._data.columns.dates import Dates, learn_dates
from ulmus._data.columns.encoded import Scattered, learn_encoded
from ulmus._data.columns.encoder import KINDS, LEFT_OUT, Encoder, Part
from ulmus._data.columns.encoder_choice import EncoderChoice
from ulmus._data.columns.frames import typed
from ulmus._data.columns.kinds import (
    are_file_names,
    distinct_whole_columns,
    is_row_number,
    string_kind,
)
from ulmus._data.columns.numbers import Extent, Numbers, scaler_for, sorted_sample
from ulmus._data.columns.stems import Stems, share_words, stems_of
from ulmus._data.columns.table import Schema, Table, infinity_error
from ulmus._data.columns.text import Text, learn_text
from ulmus._data.columns.wide import is_wide, learn_wide
from ulmus._data.columns.words import TEXT_GAPS, fold
from ulmus._phrases import listed
from ulmus._types import Ints, Values

_SEVERAL = 3  # beside fewer, a count is likely to be one of the table's few measurements
_NUMERIC = [KINDS.index(kind) for kind in ("number", "boolean", "duration")]


def learn_encoder(
    table: Table,
    *,
    seed: int,
    columns: Any = None,
    encoder: Any = None,
    y: Values | None = None,
    unlabeled: Any = None,
) -> Encoder:
    """Fit an encoder to these rows. ``columns`` and ``encoder`` are the user's, unchecked.

    ``encoder`` may also be an `EncoderChoice` already.
    ``y``, less its blanks and ``unlabeled`` marks, only decides whether a row count is used.
    Whoever has read a table, as the command line has, also tells its user what was left out.
    """
    rng = np.random.default_rng(seed)
    seed = int(rng.integers(2**31))
    is_made = isinstance(encoder, EncoderChoice)
    choice = encoder if is_made else EncoderChoice(encoder, table.names, table.n_columns)
    if table.schema is None:
        columns = choice.declare(table, columns)
    if is_raw := table.schema is None or bool(columns):
        table = typed(table, columns)
    types = _types_by_position(table)
    kinds = np.zeros(table.n_columns, np.int8)
    parts: list[Part] = []
    for position in sorted(types) if table.is_matrix else range(table.n_columns):
        kind, part = _learn_column(table, position, types.get(position), choice, parts, seed)
        kinds[position] = KINDS.index(kind)
        parts += [part] if part else []
    choice.refuse_unused()
    kept = {position for position, own in types.items() if own.is_kept}
    numbers, counters = _learn_numbers(table, kinds, kept, is_alone=not parts, seed=seed)
    if numbers and counters:
        whole = Encoder(table.names, kinds, (numbers, *parts))
        if idle := _idle_counters(whole, table, counters, y, unlabeled, rng):
            kinds[idle] = KINDS.index("identifier")
            numbers, _ = _learn_numbers(table, kinds, kept, is_alone=not parts, seed=seed)
    if is_raw:
        _warn_of_identifiers(table, np.flatnonzero(kinds == KINDS.index("identifier")).tolist())
    parts = [numbers, *parts] if numbers else parts
    return Encoder(table.names, kinds, tuple(parts), _to_keep(table.schema, types, parts))


def _types_by_position(table: Table) -> dict[int, ColumnType]:
    columns = table.schema.columns if table.schema else ()
    if table.names is None:
        return {column.position: column for column in columns}
    place = {name: j for j, name in enumerate(table.names)} if columns else {}
    return {place[name]: column for column in columns for name in column.outputs}


def _to_keep(
    schema: Schema | None, types: dict[int, ColumnType], parts: list[Part]
) -> Schema | None:
    """A model keeps the spellings of the levels that it reads, and no one's names or texts."""
    if schema is None or not schema.columns:
        return None
    leveled = (part for part in parts if isinstance(part, Categories) and part.position in types)
    levels = {types[part.position].name: part.ranked for part in leveled}

    def trimmed(own: ColumnType) -> ColumnType:
        if own.name not in levels:
            return replace(own, spellings=(), variants=())
        keys = {*TEXT_GAPS, *own.text_gaps, *map(fold, filter(None, levels[own.name]))}
        return replace(
            own,
            spellings=tuple(text for text in own.spellings if fold(text) in keys),
            variants=tuple(text for text in own.variants if fold(text) in keys),
        )

    return replace(schema, columns=tuple(map(trimmed, schema.columns)))


def _learn_column(
    table: Table,
    position: int,
    own: ColumnType | None,
    choice: EncoderChoice,
    earlier: list[Part],
    seed: int,
) -> tuple[str, Part | None]:
    """Return a column's kind and its part. Numeric columns get theirs later, all together."""
    kind = own.kind if own and own.kind != "vector" else table.column(position).kind
    if kind == "dropped":
        return kind, None
    if kind == "image":
        if (model := choice.model(position, kind)) is None:
            raise ValueError(
                f"{table.label(position)} holds pictures, which need an encoder. "
                'Pass encoder="auto".'
            )
        if choice.is_put_off:
            return kind, Scattered(position)
        return kind, learn_encoded(table, position, model, seed)
    if kind in ("date", "time"):
        alike = [p.position for p in earlier if isinstance(p, Dates) and p.kind == kind]
        rng = np.random.default_rng(seed)
        dates = learn_dates(table, position, kind, alike[-1] if alike else None, rng)
        return (kind if dates else "constant"), dates
    if kind in QUANTITIES:
        return kind, None
    counts = Counter(table.column(position).strings())
    if len(counts) == 1:
        return "constant", None
    is_kept = own is not None and own.is_kept
    if kind == "string" and not is_kept and are_file_names(counts):
        return "identifier", None  # the folders that they lie in would give the classes away
    if kind == "string" and (kind := string_kind(counts)) != "text":
        are_single = 2 * [*counts.values()].count(1) > table.n_rows - counts[None]
        if are_single and (stems := _learn_stems(table, position, seed)):
            return "text", stems
    if kind == "text":
        if (model := choice.model(position, kind)) and not choice.is_put_off:
            return kind, learn_encoded(table, position, model, seed)
        if text := learn_text(position, table.column(position).strings(), seed):
            return kind, text
        kind = "identifier" if len(counts) == table.n_rows else "category"
    if kind == "identifier" and not is_kept:
        return kind, None
    return "category", learn_categories(position, counts)


def _learn_stems(table: Table, position: int, seed: int) -> Stems | None:
    stems = stems_of(table.column(position)).column(0)
    if not share_words(stems):
        return None
    counts = Counter(stems.values)
    is_few = sum(count == 1 for count in counts.values()) <= table.n_rows / 20 and len(counts) <= 50
    part: Categories | Text | None
    part = learn_categories(0, counts) if is_few else learn_text(0, stems.values, seed)
    return Stems(position, part) if part else None


def _learn_numbers(
    table: Table, kinds: Ints, kept: set[int], *, is_alone: bool, seed: int
) -> tuple[Part | None, list[int]]:
    """Return the part for all numeric columns, and those of them that count the rows.

    Those that are left out are marked in ``kinds``.
    """
    positions = np.flatnonzero(np.isin(kinds, _NUMERIC))
    if not positions.size:
        return None, []
    X = table.numbers(positions)
    extent = Extent.of(X)
    if (infinite := np.isinf(extent.low) | np.isinf(extent.high)).any():
        raise infinity_error(table, positions[infinite][0])
    if not (varies := extent.varies).all():
        kinds[positions[~varies]] = KINDS.index("constant")
        X, positions, extent = X[:, varies], positions[varies], extent.select(varies)
    if not positions.size:
        return None, []
    if is_wide(X):
        return learn_wide(X, extent.high - extent.low, positions, seed), []

    ordered = sorted_sample(X, np.random.default_rng(seed))
    whole = {
        j: table.column(at).values
        for j in distinct_whole_columns(ordered)
        if KINDS[kinds[at := positions[j]]] == "number" and at not in kept
    }
    names = table.names or (None,) * table.n_columns
    ids = [j for j in whole if is_row_number(whole[j], names[positions[j]])]
    counters = [int(positions[j]) for j in whole if j not in ids and is_counter(whole[j])]
    # A count is all there is to go on in a table such as arange(n)[:, None].
    if ids and not (is_alone and len(ids) == len(positions)):
        kinds[positions[ids]] = KINDS.index("identifier")
        used = np.delete(np.arange(len(positions)), ids)
        ordered, positions, extent = ordered[used], positions[used], extent.select(used)
    return Numbers(positions, scaler_for(ordered, extent)) if positions.size else None, counters


def _idle_counters(
    encoder: Encoder,
    table: Table,
    counters: list[int],
    y: Values | None,
    unlabeled: Any,
    rng: np.random.Generator,
) -> list[int]:
    """With too few targets to judge by, several other columns are taken to do the job."""
    if (is_count := np.isin(encoder.origins, counters)).all():
        return []
    if y is None or not len(rows := labeled_rows(y, unlabeled, rng)):
        plain = [j for j in counters if numbers_the_rows(table.column(j).values)]
        return plain if (~is_count).sum() >= _SEVERAL else []
    Z = encoder.encode(table.take(rows), np.float64)
    return [] if is_needed(Z, is_count, y[rows]) else counters


def _warn_of_identifiers(table: Table, positions: list[int]) -> None:
    if positions:
        names = [table.names[j] if table.names else f"x{j}" for j in positions]
        kind = "category" if table.column(positions[0]).holds_strings else "number"
        warnings.warn(
            f"left out {listed(names)} ({LEFT_OUT['identifier']}). To keep a column, pass "
            f'columns={{"{names[0]}": "{kind}"}}; "drop" leaves it out without this warning.',
            stacklevel=2,
        )
