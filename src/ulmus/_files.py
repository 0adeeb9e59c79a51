"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def is_same_file(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and one.samefile(other)


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f'"{path}" is a folder. Give the name of a file.')
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f'"{path}" is read-only. Choose another name.')
    if path.exists() and not path.is_file():
        return
    folder = path.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f'cannot write "{path}": its folder does not exist. Create it.')
    if not os.access(folder, os.W_OK):
        raise PermissionError(f'cannot write "{path}": its folder is read-only. Choose another.')


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` only if the block succeeds."""
    given = Path(path)
    check_writable(given)
    if given.exists() and not given.is_file():
        yield given  # a device or a pipe can be written to, and must not be replaced
        return
    final = given.resolve()
    draft = final.with_name(f".ulmus-{secrets.token_hex(4)}.tmp")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        # A full disk names no file, and the user does not know the draft.
        if error.errno and str(error.filename or draft) == str(draft):
            error.filename, error.filename2 = str(given), None
        raise
    finally:
        draft.unlink(missing_ok=True)
