"""The tags of a file: in the cells of one column, or as a 0/1 column for each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.cells import as_text
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.table import CellRows
from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import PartlyTagged, TagTargets, tag_sets
from ulmus._data.columns.tags import Listed
from ulmus._data.columns.words import TEXT_GAPS, fold
from ulmus._phrases import quoted
from ulmus._types import Floats, Values

_NO_FOR = {"1": "0", "true": "false", "yes": "no", "y": "n", "x": "0", "✓": "0", "✔": "0"}
_MEANINGS = (
    dict.fromkeys(_NO_FOR, 1.0)
    | dict.fromkeys(_NO_FOR.values(), 0.0)
    | dict.fromkeys(TEXT_GAPS, np.nan)
)


@dataclass(frozen=True, eq=False)
class TagsInCells:
    targets: TagTargets  # how a model of them answers

    @classmethod
    def of(cls, cells: TagCells) -> "TagsInCells":
        return cls(TagTargets.named(cells.names, cells=cells))

    @property
    def cells(self) -> TagCells:
        return self.targets.cells or TagCells(Listed())

    def read(self, rows: CellRows, column: ColumnType) -> Values:
        """Return each row's sorted tags, or None."""
        coded = as_text(rows.column(column.position)).dictionary_encode()
        own = [
            None if fold(text) in column.missing else tuple(sorted(self.cells.split(text)))
            for text in coded.dictionary.to_pylist()
        ]
        return np.fromiter([*own, None], object)[coded.indices.fill_null(-1).to_numpy()]

    def sizes(self, counts: Mapping[str, int]) -> dict[str, int]:
        sizes = Counter[str]()
        for text, count in counts.items():
            sizes.update(dict.fromkeys(self.cells.split(text), count))
        return dict(sizes)


@dataclass(frozen=True, eq=False)
class TagsInColumns(TagsInCells):
    """A row without any mark has no answer. Within Ulmus, its tags travel as a JSON list."""

    positions: tuple[int, ...] = ()
    marks: tuple[str, str] = ("0", "1")  # as the file has them; the first is "" beside ticks
    gaps: frozenset[str] = frozenset()  # the user's own words

    @property
    def has_ticks(self) -> bool:
        """Whether a blank beside a mark means "no". Otherwise that tag is unknown for the row."""
        return not self.marks[0]

    def read(self, rows: CellRows, column: ColumnType) -> Values:
        Y, names = self._matrix(rows), self.targets.names
        is_blank = np.isnan(Y)
        is_open = is_blank & (not self.has_ticks)
        sets, places = tag_sets(np.hstack([Y == 1, is_open]), range(2 * len(names)))

        def label(marked: Sequence[int]) -> tuple[str, ...] | PartlyTagged:
            has = tuple(sorted(names[k] for k in marked if k < len(names)))
            unknown = tuple(names[k - len(names)] for k in marked[len(has) :])
            return PartlyTagged(has, unknown) if unknown else has

        labels = np.fromiter(map(label, sets), object, len(sets))[places]
        return np.where(is_blank.all(axis=1), np.array(None), labels)

    def surveyed(self, pieces: Iterable[CellRows]) -> tuple["TagsInColumns", int, dict[str, int]]:
        """Return these with the file's own marks, its labeled rows' number, and each tag's."""
        spelled, sizes = Counter[str](), np.zeros(len(self.positions), int)
        n_labeled = n_zeros = n_blanks = 0
        for rows in pieces:
            Y = self._matrix(rows)
            Y = Y[~np.isnan(Y).all(axis=1)]
            sizes, n_labeled = sizes + (Y == 1).sum(axis=0), n_labeled + len(Y)
            n_zeros, n_blanks = n_zeros + (Y == 0).sum(), n_blanks + np.isnan(Y).sum()
            for j in self.positions:
                spelled.update(
                    map(str.strip, as_text(rows.column(j)).drop_null().unique().tolist())
                )
        usual = {self._meaning(text): text for text, _ in reversed(spelled.most_common())}
        yes = usual.get(1.0, "1")
        no = "" if n_blanks > n_zeros else usual.get(0.0, _NO_FOR[fold(yes)])
        by_name = dict(zip(self.targets.names, sizes.tolist(), strict=True))
        return replace(self, marks=(no, yes)), n_labeled, by_name

    def _meaning(self, text: str) -> float:
        return np.nan if fold(text) in self.gaps else _MEANINGS.get(fold(text), np.inf)

    def _matrix(self, rows: CellRows) -> Floats:
        columns = []
        for j, name in zip(self.positions, self.targets.names, strict=True):
            coded = as_text(rows.column(j)).fill_null("").dictionary_encode()
            texts = coded.dictionary.to_pylist()
            columns.append(np.array([*map(self._meaning, texts)])[coded.indices.to_numpy()])
            if len(strays := np.flatnonzero(np.isinf(columns[-1]))):
                cell = texts[coded.indices[strays[0]].as_py()]
                raise ValueError(
                    f"{rows.place(strays[0], name)}: {quoted(cell)} is neither 1 nor 0. Several "
                    "targets are tags, with one column for each. Correct it, or name one target."
                )
        return np.column_stack(columns)
