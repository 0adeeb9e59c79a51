"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` only if the block succeeds."""
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(f'"{given}" is a folder. Give the name of a file.')
    if given.exists() and not given.is_file():
        yield given  # a device or a pipe can be written to, and must not be replaced
        return
    final = given.resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(f'cannot write "{given}": its folder does not exist. Create it.')
    draft = final.with_name(f".ulmus-{secrets.token_hex(4)}.tmp")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
