"""``--encoder``: the columns that it reads, and what is said when it is left out."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._apps.messages import note, warn
from ulmus._data.columns import Encoder, Table
from ulmus._data.columns.cells import as_text, is_text
from ulmus._data.columns.encoded import PictureWarning
from ulmus._data.columns.encoder_choice import are_pictures, picture_names
from ulmus._data.columns.paths import folder_of, located
from ulmus._data.columns.stems import WITHOUT_DIGITS
from ulmus._data.encoders import is_installed
from ulmus._data.tables import FileRows, FileTable
from ulmus._data.tables.formats.folders import media_of
from ulmus._estimators.access import empty_rows, picture_faults
from ulmus._phrases import first_few, listed, quoted
from ulmus._types import Bools

DECLINED = "none"
_NAMED_ROWS = 8


def chosen_encoder(flag: str | None, table: FileTable) -> str | None:
    """Return the estimators' ``encoder`` for this flag."""
    is_declined = flag is not None and flag.lower() == DECLINED
    if media_of(table.grid) != "pictures":
        return None if is_declined else flag
    if is_declined:
        raise ValueError("pictures cannot be read without an encoder. Leave out --encoder none.")
    return flag or "auto"


def media_columns(flag: str | None, table: FileTable, settled: Collection[int]) -> dict[int, str]:
    """Return the kinds of a folder's columns, or those of a table's that hold pictures."""
    grid = table.grid
    if media := media_of(grid):
        return {0: "image"} if media == "pictures" else {0: "dropped", 1: "text"}
    candidates = {
        j: as_text(sample[:: len(sample) // 200 + 1]).to_pylist()
        for j, sample in enumerate(table.samples)
        if j not in settled and is_text(sample)
    }
    if chosen_encoder(flag, table) is None:
        if flag is None and (
            names := [grid.names[j] for j, cells in candidates.items() if picture_names(cells)]
        ):
            note(f"to learn from the pictures that {listed(names)} names, {_how('pretrained')}")
        return {}
    folder, is_alone = folder_of(grid.name), len(set(range(grid.width)) - set(settled)) == 1
    return {
        j: "image"
        for j, cells in candidates.items()
        if picture_names(cells)
        and are_pictures(
            located(cells, folder), f"column {quoted(grid.names[j])}", is_alone=is_alone
        )
    }


def offer_encoder(encoder: Encoder) -> None:
    """Say what the flag would do for the texts that this reads."""
    texts = [column for column in encoder.notes() if column.kind == "text"]
    if names := [own.name for own in texts if not own.action.startswith(WITHOUT_DIGITS)]:
        note(f"read {listed(names)} by words alone. To read their meaning too, {_how('text')}")


def _how(extra: str) -> str:
    install = "" if is_installed(extra) else f'run pip install "ulmus[{extra}]" and '
    return f"{install}use --encoder auto, which downloads a small pretrained model once."


def unreadable_rows(model: Any, table: Table | None, rows: FileRows, given: Bools) -> Bools:
    """Mark the rows that get no prediction, and name their files."""
    if table is None:
        return np.zeros(0, bool)
    unreadable = empty_rows(model, table)
    if len(numbers := rows.numbers[unreadable & ~given]) and not Path(rows.file).is_dir():
        places = f"row{'s' * (len(numbers) > 1)} {first_few(numbers[:_NAMED_ROWS], len(numbers))}"
        note(f"no prediction is made without a text or picture: {places}.")
    for row, fault in picture_faults(model, table).items():
        outcome = "teaches nothing about pictures" if given[row] else "gets no prediction"
        warn(f"{fault}, so row {rows.numbers[row]} {outcome}.")
        unreadable[row] = True
    return unreadable & ~given


@contextmanager
def naming_faults_later() -> Iterator[None]:
    """Silence the library's summary of unreadable files, where ``unreadable_rows`` names each."""
    with warnings.catch_warnings(action="ignore", category=PictureWarning):
        yield
