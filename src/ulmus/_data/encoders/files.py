"""A model's files, from a folder or the Hugging Face hub. Code is never among them."""

import hashlib
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any

from ulmus._data.encoders.extras import EncoderError

# In the order of preference. Patterns match a whole relative path, as the hub's do.
TORCH_WEIGHTS = ("*model*.safetensors", "*pytorch_model*.bin")
ONNX_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SETTINGS = (
    *("*config.json", "modules.json", "*.index.json"),
    *("*tokenizer.json", "*token*map.json", "*added_tokens.json", "*vocab.*", "*merges.txt"),
    "*.model",
)
_IGNORED = (
    ".*",
    "*.py",
    "onnx/*.json",
    "onnx/*.txt",
    "onnx/*.model",
    "openvino/*",
    "checkpoint*/*",
)


def fetch(name: str, revision: str | None, weights: str) -> Path:
    """Return the folder that holds the hub model's settings and these weights, if it has any."""
    from huggingface_hub import errors, snapshot_download

    request: dict[str, Any] = {
        "repo_id": name,
        "revision": revision,
        "allow_patterns": [*_SETTINGS, weights],
        "ignore_patterns": list(_IGNORED),
    }
    try:
        try:
            files = snapshot_download(**request, dry_run=True, tqdm_class=_bar(shown=False))
        except errors.DryRunError as error:
            try:
                return Path(snapshot_download(**request, local_files_only=True))
            except errors.LocalEntryNotFoundError:
                raise error.__cause__ or error from None
        if size := sum(file.file_size for file in files if file.will_download):
            _announce(name, size)
        shown = bool(size) and sys.stderr is not None and sys.stderr.isatty()
        return Path(snapshot_download(**request, tqdm_class=_bar(shown=shown)))
    except Exception as error:  # the hub's client passes on the errors of several libraries
        raise _hub_error(name, error) from error


def files_of(folder: Path, weights: str) -> list[Path]:
    """Return the files that decide what a model computes, or none if it lacks these weights."""
    names = sorted(
        path.relative_to(folder).as_posix()
        for depth in ("*", "*/*", "*/*/*")
        for path in folder.glob(depth)
        if path.is_file()
    )
    names = [name for name in names if not _matches(name, _IGNORED)]
    if not any(fnmatch(name, weights) for name in names):
        return []
    return [folder / name for name in names if _matches(name, (*_SETTINGS, weights))]


def fingerprint(folder: Path, weights: str) -> str:
    """Return the SHA-256 of the names and digests of the model's files."""
    whole = hashlib.sha256()
    for path in files_of(folder, weights):
        whole.update(path.relative_to(folder).as_posix().encode(errors="replace") + digest(path))
    return whole.hexdigest()


def digest(path: Path) -> bytes:
    """Return a file's SHA-256. It is read again only if it has been touched."""
    status = path.stat()
    return _digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


@lru_cache(maxsize=200_000)
def _digest(path: Path, version: tuple[int, ...]) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _announce(name: str, size: int) -> None:
    from huggingface_hub.constants import ENDPOINT

    amount = f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"
    print(f'note: downloading the encoder "{name}" ({amount}) from {ENDPOINT}.', file=sys.stderr)


def _bar(*, shown: bool) -> Any:
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": not shown})

    return Bar


def _hub_error(name: str, error: Exception) -> EncoderError:
    from huggingface_hub import errors

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
        return EncoderError(
            f'the encoder "{name}" is neither a folder nor a model that the Hugging Face hub '
            'serves. Check the name, which looks like "owner/model"; for a private model, set '
            "HF_TOKEN."
        )
    cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
    return EncoderError(
        f'cannot download the encoder "{name}" ({cause}). Check the connection to the Hugging '
        "Face hub, or download the model elsewhere and give its folder as the encoder."
    )
