"""Writing a file whole or not at all, and no more open than the files that it came from.

A command names its inputs to `keep_as_private_as`. Every writer then goes through `whole_file`,
or calls `restrict` before it writes in place.
"""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_STANDARD_INPUT = 0


class _Access(NamedTuple):
    mode: int
    group: int


_inputs: set[_Access] = set()  # of the whole process, since the page writes from other threads


def keep_as_private_as(inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    """From now on, give others no access to what is written that they lack to one of these.

    "-" is standard input. A folder counts with all that is in it, and a pipe sets no limit.
    """
    for name in (os.fspath(path) for path in inputs if path):
        _inputs.update(_accesses(_STANDARD_INPUT if name == "-" else name))
        for folder, folders, files in os.walk(name):
            folders[:] = [own for own in folders if not own.startswith(".")]
            shown = [*folders, *(own for own in files if not own.startswith("."))]
            _inputs.update(*(_accesses(Path(folder, own)) for own in shown))


@contextmanager
def forgetting_inputs() -> Iterator[None]:
    """The limits of `keep_as_private_as` end with the block."""
    try:
        yield
    finally:
        _inputs.clear()


def restrict(path: Path, replacing: Path | None = None) -> None:
    """Create the file if it is missing, and take away the access that the inputs do not give.

    If it is ``replacing`` a file, it starts from that one's access, and else from the umask's.
    """
    former = _accesses(replacing) if replacing else []
    limits, allowed = [*former, *_inputs], 0o777
    for limit in limits:
        allowed &= limit.mode | stat.S_IRWXU
    with suppress(FileExistsError):
        path.touch(allowed & 0o666, exist_ok=False)
    now = path.stat()
    mode = allowed & (former[0].mode if former else now.st_mode)
    # Where an input is open to its group and not to everyone, no other group may take that place.
    groups = {limit.group for limit in limits if limit.mode >> 3 & ~limit.mode & stat.S_IRWXO}
    if groups - {now.st_gid}:
        with suppress(OSError):
            os.chown(path, -1, min(groups))
        if groups != {path.stat().st_gid}:
            mode &= ~stat.S_IRWXG | mode << 3
    if mode != now.st_mode & 0o777:
        with suppress(OSError):  # it is another user's, or its file system has no modes
            path.chmod(mode)


def _accesses(path: int | str | Path) -> list[_Access]:
    with suppress(OSError, ValueError):  # whoever reads the file will say what is wrong
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
            return [_Access(status.st_mode & 0o777, status.st_gid)]
    return []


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
        restrict(draft, replacing=final)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(final)
    except OSError as error:
        # A full disk names no file, and the user does not know the draft.
        if error.errno and str(error.filename or draft) == str(draft):
            error.filename, error.filename2 = str(given), None
        raise
    finally:
        draft.unlink(missing_ok=True)
