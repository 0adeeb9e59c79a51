"""The parameter ``encoder``: which columns go through which pretrained model."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ulmus._checks import is_auto
from ulmus._data.columns.column import QUANTITIES
from ulmus._data.columns.frames import column_position, declared_kinds
from ulmus._data.columns.table import Table
from ulmus._data.encoders import PICTURE_SUFFIXES, Pretrained, default_model, find_model, is_address

_CELLS_TO_JUDGE = 200
_MEDIA = {"text": "texts", "image": "pictures"}


class EncoderChoice:
    """Nothing is downloaded until a column needs it. If it ``is_put_off``, no model is run."""

    def __init__(
        self, encoder: Any, names: Sequence[str] | None, n_columns: int, *, is_put_off: bool = False
    ) -> None:
        self.is_put_off = is_put_off
        self.chosen: dict[int, Pretrained] = {}  # by column, as they were asked for
        self._given_names, self._n_columns = names, n_columns
        self._general: Any = None if isinstance(encoder, Mapping) else encoder
        own = encoder if isinstance(encoder, Mapping) else {}
        for value in (self._general, *own.values()):
            if not isinstance(value, str | os.PathLike | None) or value == "":
                raise ValueError(
                    'encoder must be None, "auto", the name or the folder of a model, or a dict '
                    f"of those by column, not {encoder!r}."
                )
        own = {column_position(key, self._names, "encoder", "X"): v for key, v in own.items()}
        self._own = {position: value for position, value in own.items() if value is not None}

    def declare(self, table: Table, columns: Any) -> Any:
        """Return the parameter ``columns``, with the kinds that this choice implies added."""
        if not self._own and (self._general is None or table.is_matrix):
            return columns

        def holds_pictures(j: int) -> bool:
            column = table.column(j)
            return column.kind not in QUANTITIES and are_pictures(
                column.values, table.label(j), is_alone=table.n_columns == 1
            )

        declared = declared_kinds(columns, self._names)
        if self._general is not None:
            candidates = [j for j in range(table.n_columns) if j not in declared]
            implied = dict.fromkeys(filter(holds_pictures, candidates), "image")
        else:
            implied = {j: self._medium(j, holds_pictures) for j in self._own if j not in declared}
        return {self._names[j]: kind for j, kind in implied.items()} | dict(columns or {}) or None

    def model(self, position: int, medium: str) -> Pretrained | None:
        if model := self._model(position, medium):
            self.chosen[position] = model
        return model

    def _model(self, position: int, medium: str) -> Pretrained | None:
        """A model named for all columns serves those of its medium, and the default the others."""
        if self._general is not None:
            named = self._named
            return named if named and named.medium == medium else default_model(medium)
        if (own := self._own.get(position)) is None:
            return None
        model = default_model(medium) if is_auto(own) else find_model(own)
        if model.medium != medium:
            raise ValueError(
                f'column "{self._names[position]}" holds {_MEDIA[medium]}, and its encoder '
                f'"{model.name}" reads {_MEDIA[model.medium]}. Choose another.'
            )
        return model

    def refuse_unused(self) -> None:
        """A model that was asked for by name must have had a column to read."""
        if (named := self._named) and named not in self.chosen.values():
            raise ValueError(
                f'the encoder "{named.name}" reads {_MEDIA[named.medium]}, and no column holds '
                "any. Choose another, or leave it out."
            )

    def _medium(self, position: int, holds_pictures: Callable[[int], bool]) -> str:
        if not is_auto(own := self._own[position]):
            return find_model(own).medium
        return "image" if holds_pictures(position) else "text"

    @cached_property
    def _names(self) -> Sequence[str]:
        return self._given_names or [f"x{j}" for j in range(self._n_columns)]

    @cached_property
    def _named(self) -> Pretrained | None:
        general = self._general
        return None if general is None or is_auto(general) else find_model(general)


def picture_names(cells: Any) -> list[str]:
    """Return some of a column's cells if most are named like pictures' files, and else none."""
    filled = [cell for cell in cells if cell is not None]
    some = filled[:: len(filled) // _CELLS_TO_JUDGE + 1]
    names = [os.fspath(cell) for cell in some if isinstance(cell, str | os.PathLike)]
    named = [name for name in names if name.rstrip().lower().endswith(PICTURE_SUFFIXES)]
    return named if 2 * len(named) > len(some) else []


def are_pictures(cells: Any, label: str, *, is_alone: bool) -> bool:
    """Say whether the cells are paths of pictures. If they only seem so, warn."""
    names = picture_names(cells)
    # Unlike Path.is_file, this never raises.
    if any(os.path.isfile(name.strip()) for name in names):  # noqa: PTH113
        return True
    if names:
        problem = f"{label} names pictures, but " + (
            "by web addresses, which are not fetched. Download them, and give their paths."
            if is_address(names[0])
            else f'they are not there, as "{Path(names[0]).absolute()}". Correct the paths.'
        )
        if is_alone:
            raise ValueError(problem)
        warnings.warn(problem, stacklevel=2)
    return False
