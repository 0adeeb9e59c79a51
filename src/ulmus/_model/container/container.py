"""A safetensors file whose one metadata entry holds a version, a checksum and a JSON document."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ulmus._files import whole_file
from ulmus._types import Values

FORMAT_VERSION = 3
_KEY = "ulmus"  # a single key, because safetensors writes several in no fixed order
_SIGNATURE = b'{"__metadata__":{"ulmus"'


def _checksum(document: Any, arrays: dict[str, Values]) -> str:
    digest = hashlib.sha256(json.dumps(document).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{list(array.shape)}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def write_file(path: str | os.PathLike[str], document: Any, arrays: dict[str, Values]) -> None:
    # safetensors silently writes the wrong numbers for an array that is not in C order.
    arrays = {name: array.copy(order="C") for name, array in arrays.items()}
    entry = {"version": FORMAT_VERSION, "sha256": _checksum(document, arrays), "model": document}
    content = save(arrays, metadata={_KEY: json.dumps(entry, allow_nan=False)})
    with whole_file(path) as draft:
        draft.write_bytes(content)


def read_file(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Values]]:
    """Return the document and the arrays, once the version and the checksum have passed."""
    with Path(path).open("rb") as file:
        if file.read(8 + len(_SIGNATURE))[8:] != _SIGNATURE:
            raise ValueError(
                f'"{path}" is not an Ulmus model. Give a file written by save() or "ulmus fit".'
            )
    try:
        with safe_open(path, framework="numpy") as content:
            entry = json.loads(content.metadata()[_KEY])
            version = entry["version"]
            if version <= FORMAT_VERSION:
                names = content.keys()
                arrays = {name: content.get_tensor(name) for name in names}
                is_whole = version >= 1 and entry["sha256"] == _checksum(entry["model"], arrays)
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise _damaged(path) from error
    if version > FORMAT_VERSION:
        raise ValueError(
            f'"{path}" has format version {version}, and this release of Ulmus reads up to '
            f"{FORMAT_VERSION}. Upgrade Ulmus."
        )
    if not is_whole:
        raise _damaged(path)
    return entry["model"], arrays


def _damaged(path: str | os.PathLike[str]) -> ValueError:
    return ValueError(
        f'"{path}" is damaged: it was cut short or changed. Copy it again, or fit the model anew.'
    )
