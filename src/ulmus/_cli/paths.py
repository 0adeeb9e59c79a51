"""Checking where the outputs go, before any work is done."""

from collections.abc import Iterable
from itertools import combinations
from pathlib import Path


def to_file(output: Path | None) -> Path | None:
    """None, for standard output, if the user gave "-"."""
    return None if output is None or str(output) == "-" else output


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[str | Path | None], *, force: bool
) -> None:
    """Refuse outputs that cannot be written, or would overwrite each other or an input."""
    written = [path for path in outputs if path is not None]
    read = [Path(path) for path in inputs if path is not None and str(path) != "-"]
    for path in written:
        if str(path) == "-":
            raise ValueError("only a table can go to standard output. Give the name of a file.")
        if path.is_dir():
            raise ValueError(f'"{path}" is a folder. Give the name of a file.')
        if not path.parent.is_dir():
            raise ValueError(f'cannot write "{path}": its folder does not exist. Create it.')
        if not force and any(_is_same(path, source) for source in read):
            raise ValueError(f'"{path}" is also an input. Choose another name, or use --force.')
    for one, other in combinations(written, 2):
        if one.resolve() == other.resolve():
            raise ValueError(f'two outputs would both be written to "{one}". Rename one.')


def _is_same(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and one.samefile(other)
