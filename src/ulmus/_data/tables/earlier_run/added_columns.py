"""Knowing a table that Ulmus wrote, by the columns that it added for a target."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow.compute as pc

from ulmus._data.columns.words import fold
from ulmus._data.tables.earlier_run.predicted_rows import Unpredicted
from ulmus._data.tables.grid import EarlierRun, Grid
from ulmus._data.tables.label_sources import PREDICTED, SOURCES
from ulmus._data.tables.listed_labels import first_words
from ulmus._data.tables.options import Note
from ulmus._phrases import listed, quoted

# A column got a number where its name was taken.
_ADDED = (
    r"_(?P<end>source|predicted(?:_\D.*)?|confidence|low|high|guess|probability(?:_.*)?)(_\d+)?"
)
_HEADS = ("source", "predicted")  # each run's first column; its figures follow


def has_added_name(name: str) -> bool:
    return bool(re.search(_ADDED + "$", name))


def as_before_labeling(
    grid: Grid, name: str, targets: Sequence[int], kept: Collection[int], note: Note
) -> Grid:
    """Return the table with the predicted labels blank again. ``kept`` columns are the user's."""
    target = targets[0]
    found = _find(grid, re.escape(name)) if grid.header else _find_unnamed(grid, target)
    ends = {j: key.removeprefix(f"{name}_") for j, key in found.items()}
    sources = [j for j in found if ends[j] == "source"]
    found = {j: key for j, key in found.items() if j not in kept or j in sources}
    if not sources:
        return replace(grid, earlier=_run(grid, found))
    note(
        f"an earlier run added {listed([grid.names[j] for j in found])}, so the labels that it "
        "predicted are blank again. If you have corrected one, clear its cell in "
        f"{quoted(grid.names[sources[0]])}, and it counts as given."
    )
    # The figures are those of the last run, which must be the one that filled the column.
    is_one_run = sum(end in _HEADS for end in ends.values()) == 1
    figures = {end: j for j, end in ends.items() if is_one_run and end not in _HEADS}
    parts, tell = grid.parts, note if len(targets) == 1 else None
    for j in reversed(targets):
        parts = [Unpredicted(part, j, sources, figures) for part in parts]
    return replace(grid, parts=parts, earlier=replace(_run(grid, found), tell=tell))


def as_before_predicting(grid: Grid, target: str, *, may_have_several: bool) -> Grid:
    """The source stays, since it tells of the target's own cells, which are left as they are."""
    found = _find(grid, re.escape(target) + r"(?:_\d+)?" * may_have_several)
    own = {j: key for j, key in found.items() if key != f"{target}_source"}
    return replace(grid, earlier=_run(grid, own))


def added_columns(grid: Grid) -> list[int]:
    """The columns that were added in labeling any of the others."""
    stems = {name.removesuffix("_source") for name in grid.names if name.endswith("_source")}
    found = (j for stem in stems.intersection(grid.names) for j in _find(grid, re.escape(stem)))
    return sorted({*found, *grid.earlier.positions})


def _run(grid: Grid, found: dict[int, str]) -> EarlierRun:
    places = {key: j for j, key in reversed(found.items())} if grid.header else {}
    # The source takes the place of a prediction, so that the figures still follow it.
    heirs = {re.sub("_predicted$", "_source", key): j for key, j in places.items()}
    return EarlierRun(tuple(found), heirs | places)


def _find(grid: Grid, stem: str) -> dict[int, str]:
    """The names that the added columns were meant to have, by their positions."""
    pattern = re.compile(f"(?P<stem>{stem}){_ADDED}")
    named = {j: match for j, name in enumerate(grid.names) if (match := pattern.fullmatch(name))}
    ends = {j: match["end"] for j, match in named.items()}
    leading = {j - 1 for j in ends if ends[j] in ("confidence", "low")}
    heads = [j for j in ends if ends[j] == "source" and _holds_sources(grid, j, j in leading)]
    heads += [j for j in ends if ends[j] == "predicted" and (heads or j in leading)]
    if not heads:
        return {}
    # A namesake to the left is the user's own, unless the columns have been sorted.
    figures = [j for j in ends if ends[j] not in _HEADS]
    own = [*heads, *([j for j in figures if j > min(heads)] or figures)]
    return {j: f"{named[j]['stem']}_{ends[j]}" for j in sorted(own)}


def _find_unnamed(grid: Grid, target: int) -> dict[int, str]:
    with suppress(ValueError):  # the survey will say what is wrong
        for part in grid.parts[:1]:
            columns = part.read(grid.first_row).columns
            for j in range(target + 1, grid.width - 1):
                words = set(pc.unique(columns[j]).to_pylist())
                if PREDICTED in words and len(words.intersection(SOURCES)) > 1:
                    ends = ["low", "high"] if j + 3 == grid.width else ["confidence"] * grid.width
                    names = (f"{grid.names[target]}_{end}" for end in ["source", *ends])
                    return dict(zip(range(j, grid.width), names, strict=False))
    return {}


def _holds_sources(grid: Grid, position: int, if_empty: bool) -> bool:
    """Whether Ulmus's words are among the first that the column holds."""
    words = set(map(fold, first_words(grid, position)))
    return not words.isdisjoint(SOURCES) if words else if_empty
