"""The files that decide what a model computes, and their fingerprint. Code is never among them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from posixpath import dirname
from typing import Any

# In the order of preference. Patterns match a whole relative path, as the hub's do.
TORCH_WEIGHTS = ("*model*.safetensors", "*pytorch_model*.bin")
ONNX_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
CARD = "README.md"
# Model files of format 2 list no files. Their fingerprints are of these and the weights.
_FORMAT_2_SETTINGS = (
    *("*config.json", "modules.json", "*.index.json"),
    *("*tokenizer.json", "*token*map.json", "*added_tokens.json", "*vocab.*", "*merges.txt"),
    "*.model",
)
_SETTINGS = (*_FORMAT_2_SETTINGS, "config_*.json", "*.codes", "*.spm", "*.tiktoken", "*.jinja")
_IGNORED = (
    ".*",
    "*.py",
    "onnx/*.json",
    "onnx/*.txt",
    "onnx/*.model",
    "openvino/*",
    "checkpoint*/*",
)


def names_in(folder: Path) -> list[str]:
    paths = (path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth))
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def weights_among(names: Sequence[str]) -> str | None:
    """Return the pattern of the best weights that a model with these files has."""
    return next((own for own in (*TORCH_WEIGHTS, *ONNX_WEIGHTS) if _matching(names, [own])), None)


def needed(names: Sequence[str], weights: str) -> tuple[str, ...]:
    """Return the files that the model is run from."""
    if weights in ONNX_WEIGHTS:
        held = _matching(names, [weights, f"{weights}?data*"])
    else:  # each part of a model has a folder, and a format, of its own
        safe, pickled = (_matching(names, [pattern]) for pattern in TORCH_WEIGHTS)
        held = safe + [name for name in pickled if dirname(name) not in map(dirname, safe)]
    return tuple(sorted([*_matching(names, _SETTINGS), *held]))


def needed_by_format_2(names: Sequence[str], weights: str) -> tuple[str, ...]:
    return tuple(sorted(_matching(names, [*_FORMAT_2_SETTINGS, weights])))


def fingerprint(folder: Path, names: Iterable[str]) -> str:
    """Return the SHA-256 of the names and digests of those of the files that are there."""
    whole = hashlib.sha256()
    for name in names:
        if (folder / name).is_file():
            whole.update(name.encode(errors="replace") + digest(folder / name))
    return whole.hexdigest()


def digest(path: Path) -> bytes:
    """Return a file's SHA-256. It is read again only if it has been touched."""
    status = path.stat()
    return _digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def read_settings(path: Path) -> dict[str, Any]:
    """A file that is missing or damaged has none. Loading the model will tell what is wrong."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


@lru_cache(maxsize=200_000)
def _digest(path: Path, version: tuple[int, ...]) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _matching(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    def matches(name: str, some: Sequence[str]) -> bool:
        return any(fnmatch(name, pattern) for pattern in some)

    return [name for name in names if matches(name, patterns) and not matches(name, _IGNORED)]
