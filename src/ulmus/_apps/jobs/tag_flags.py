"""A target of several 0/1 columns: finding them, and writing tags into them."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from ulmus._apps.messages import note
from ulmus._data.columns import ColumnType, Target
from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tag_columns import TagsInColumns
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.tags import Listed
from ulmus._data.columns.words import choose, find_name, fold
from ulmus._data.tables import Answer, FileTable, Grid, NewCells, Output
from ulmus._phrases import listed

STEM = "tags"  # of the columns that are added beside them


def _names(target: str) -> list[str]:
    return [end.strip() for part in target.split(",") for end in part.split("..")]


def flag_columns(grid: Grid, target: str | None) -> list[int]:
    """Return the columns of a target such as "price,staff" or "price..wait", or else none."""
    if target is None or find_name(target, grid.names) is not None:
        return []
    names = _names(target)
    if len(names) < 2 or all(find_name(name, grid.names) is None for name in names):
        return []
    found: list[int] = []
    for part in target.split(","):
        ends = [choose(end, grid.names, owner=grid.name, noun="column") for end in _names(part)]
        found += range(min(ends), max(ends) + 1)
    return sorted(set(found))


def learn_flags(
    table: FileTable, positions: Sequence[int], task: str | None, unlabeled: Sequence[str]
) -> Target:
    if task not in (None, "tags"):
        raise ValueError(f"several targets are tags. For {task}, name one column with --target.")
    targets = TagTargets.named(table.grid.names[j] for j in positions)
    gaps = frozenset(map(fold, (*unlabeled, *table.options.missing)))
    tags, n_labeled, sizes = TagsInColumns(targets, (*positions,), gaps=gaps).surveyed(table.rows())
    if tags.has_ticks:
        note("a blank beside a mark means no. For a row that has no tag, put 0 in one column.")
    return Target(ColumnType(STEM, positions[0], "category"), n_labeled, sizes, tags=tags)


def with_flags(output: Output, target: Target | None, model: TagTargets | None) -> Output:
    """Spread the lists of tags over 0/1 columns, if the model has learned from such."""
    if model is None or not model.are_columns:
        return output
    names = list(map(cell_text, model.names))
    if target is None:
        return _predicted(output, names)
    tags = target.tags
    assert isinstance(tags, TagsInColumns)
    own = list(tags.targets.names)
    if new := [name for name in names if name not in own]:
        note(f"new columns hold {listed(new)}. To label that table again, add them to --target.")

    def spread(answer: Answer) -> Answer:
        assert answer.filled is not None
        first, *others = map(NewCells, _texts(answer.filled, [*own, *new], tags.marks))
        filled, added = others[: len(own) - 1], others[len(own) - 1 :]
        return replace(answer, added=[*answer.added, *added], filled=first, also_filled=filled)

    answers, added = map(spread, output.answers), [*output.added, *new]
    return replace(output, answers=answers, added=added, also_fills=tags.positions[1:])


def _predicted(output: Output, names: Sequence[str]) -> Output:
    def spread(answer: Answer) -> Answer:
        own = (NewCells(text, text.cast(pa.int64())) for text in _texts(answer.added[0], names))
        return replace(answer, added=[*answer.added, *own])

    added = [*output.added, *(f"{output.added[0]}_{name}" for name in names)]
    return replace(output, answers=map(spread, output.answers), added=added)


def _texts(
    lists: NewCells, names: Sequence[str], marks: tuple[str, str] = ("0", "1")
) -> list[pa.Array]:
    """Among ticks, a row without a tag gets one 0, or it would look unanswered."""
    coded = lists.text.dictionary_encode()
    sets = [set(Listed().split(text)) if text else None for text in coded.dictionary.to_pylist()]

    def column(k: int, name: str) -> pa.Array:
        cells = [
            "" if own is None else marks[name in own] or "0" * (k == 0 and not own) for own in sets
        ]
        return pa.array(cells, pa.string()).take(coded.indices)

    return [column(*pair) for pair in enumerate(names)]
