"""Cells that are paths of files. In a file's table, they count from that file's folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ulmus._data.encoders import is_address

TEXT_SUFFIXES = (".txt", ".text", ".md")
_NAMED_FAULTS = 5


def folder_of(table: str) -> Path:
    """A folder's own table has paths that begin with the folder, as the user named it."""
    return (Path() if Path(table).is_dir() else Path(table).parent).absolute()


def first_faults(faults: Sequence[str]) -> str:
    """Say what is wrong with the first few files, and count the others."""
    n_more = len(faults) - _NAMED_FAULTS
    more = [f"and {n_more:,} more cannot be read"] if n_more > 0 else []
    return "; ".join([*faults[:_NAMED_FAULTS], *more])


def located(cells: Iterable[str | None], folder: Path) -> list[str | None]:
    """Return absolute paths. A table that was made on Windows works elsewhere too."""
    stripped = (cell and cell.strip() for cell in cells)
    return [
        str(folder / cell.replace("\\", "/")) if cell and not is_address(cell) else cell or None
        for cell in stripped
    ]
