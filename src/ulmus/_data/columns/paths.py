"""Cells that are paths of files. In a file's table, they count from that file's folder."""

from collections.abc import Iterable
from pathlib import Path

from ulmus._data.encoders import is_address

TEXT_SUFFIXES = (".txt", ".text", ".md")


def folder_of(table: str) -> Path:
    """A folder's own table has paths that begin with the folder, as the user named it."""
    return (Path() if Path(table).is_dir() else Path(table).parent).absolute()


def located(cells: Iterable[str | None], folder: Path) -> list[str | None]:
    """Return absolute paths. A table that was made on Windows works elsewhere too."""
    stripped = (cell and cell.strip() for cell in cells)
    return [
        str(folder / cell.replace("\\", "/")) if cell and not is_address(cell) else cell or None
        for cell in stripped
    ]
