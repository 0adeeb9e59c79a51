"""Handing a surveyed file to the typer, whose doubts then come with a flag."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar

from ulmus._data.columns import Advice, Schema, Typer
from ulmus._data.tables.options import Note, check_width
from ulmus._data.tables.surveying import FileTable
from ulmus._phrases import listed, quoted


@dataclass(frozen=True)
class _Flags(Advice):
    table: FileTable
    note: Note
    topics: Collection[str]

    cures: ClassVar[Mapping[str, str]] = {
        "decimal": "If that is wrong, use --decimal {mark}.",
        "words": "If those are gaps, use --missing.",
        "case": "To tell them apart, use --exact-case.",
        "codes": "If they are amounts, use --numeric {name}.",
        "gap label": 'If it is a class, use --unlabeled "".',
        "class label": "If it is not, use --unlabeled {label}.",
        "single labels": "If it holds names or free text, choose another --target.",
        "classes": "If they are amounts, use --task regression.",
        "tags": "To keep each cell whole, use --task classification.",
        "amounts": "If its numbers name classes, use --task classification.",
        "other": "",
    }

    def tell(self, topic: str, fact: str, **details: str) -> None:
        if topic in self.topics:
            super().tell(topic, fact, **details)

    def say(self, text: str) -> None:
        self.note(text)

    def ambiguous_date(self, name: str, position: int, cell: str) -> None:
        raise ValueError(
            f"{self.table.locate(position, cell)}: {self.either_order(cell)} "
            "Use --dates day-first or --dates month-first."
        )


def typer_for(table: FileTable, note: Note, topics: Collection[str] = _Flags.cures) -> Typer:
    grid, options = table.grid, table.options
    return Typer(
        grid.names,
        dict(enumerate(table.samples)),
        _Flags(table, note, topics),
        options.decimal,
        options.day_first,
        options.missing,
        options.exact_case,
        has_semicolons=grid.dialect.separator == ";",
        pointed=table.pointed,
        leveled=grid.categorical,
        levels=grid.levels,
    )


def learn_schema(
    table: FileTable, typer: Typer, declared: Mapping[int, str], kept: Collection[int] = ()
) -> Schema:
    """Type every column that is neither empty nor ``declared`` to be dropped."""
    grid, columns, empty = table.grid, [], []
    for position, name in enumerate(grid.names):
        if position in declared:
            if declared[position] != "dropped":
                columns.append(typer.declare(position, declared[position]))
        elif column := typer.guess(position):
            columns.append(typer.keep(column) if position in kept else column)
        elif grid.header and grid.header[position].strip():
            empty.append(name)
    typer.finish()
    if empty:
        typer.advice.say(f"left out {listed(empty)} (no values).")
    if not columns:
        raise ValueError(f"{grid.name} has no column to learn from, apart from the target.")
    schema = Schema(tuple(columns))
    check_width(len(schema.names))
    if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
        raise ValueError(f"{grid.name} gives two columns named {quoted(repeated[0])}. Rename one.")
    return schema
