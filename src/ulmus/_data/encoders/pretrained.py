"""The record that names a pretrained model, and the check that its files are still the same."""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ulmus._data.encoders.extras import EncoderError, is_installed, require
from ulmus._data.encoders.files import ONNX_WEIGHTS, TORCH_WEIGHTS, fetch, files_of, fingerprint

# Pinned, so that "auto" means the same weights on every day, and a second run needs no network.
_DEFAULTS = {
    "text": (
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        ONNX_WEIGHTS[0],
    ),
    "image": (
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        TORCH_WEIGHTS[0],
    ),
}


@dataclass(frozen=True)
class Pretrained:
    """All that a saved model keeps of its encoder."""

    name: str  # on the hub, or the absolute path of a folder
    revision: str | None  # the hub's commit; None for a folder
    weights: str  # the pattern of the files that hold them
    medium: str  # "text" or "image"
    fingerprint: str

    @property
    def is_onnx(self) -> bool:
        return self.weights in ONNX_WEIGHTS

    def folder(self) -> Path:
        """Return the folder of the model's files, downloading them if need be."""
        _require_libraries(self.name, self.weights)
        if self.weights not in (*TORCH_WEIGHTS, *ONNX_WEIGHTS):
            raise EncoderError(f'the encoder "{self.name}" has weights of an unknown format.')
        if self.revision is not None:
            folder = _fetched(self.name, self.revision, self.weights)
        elif not (folder := Path(self.name)).is_dir():
            raise EncoderError(
                f'the model was fitted with the encoder in the folder "{self.name}", which is not '
                "there. Put it back, or fit the model again."
            )
        if fingerprint(folder, self.weights) != self.fingerprint:
            raise EncoderError(
                f'the files of the encoder "{self.name}" differ from those that the model was '
                "fitted with (their fingerprint is another). Restore them, or fit the model again."
            )
        return folder


def default_model(medium: str) -> Pretrained:
    """Return the model that ``"auto"`` stands for."""
    name, revision, weights = _DEFAULTS[medium]
    if medium == "text":
        require("text", "The default encoder for texts")
    else:
        require("pretrained", "Reading pictures")
    folder = _fetched(name, revision, weights)
    if not files_of(folder, weights):
        raise EncoderError(
            f'the encoder "{name}" was only partly downloaded. Connect to the Hugging Face hub, '
            "and try again."
        )
    return Pretrained(name, revision, weights, medium, fingerprint(folder, weights))


def find_model(name: str | os.PathLike[str]) -> Pretrained:
    """Return the model in this folder, or else the one of this name on the hub."""
    local = Path(name).expanduser()
    is_local = local.is_dir()
    if not is_local and (not isinstance(name, str) or local.is_absolute() or name.startswith(".")):
        raise EncoderError(
            f'the encoder "{name}" is not a folder. Give the one that holds the model.'
        )
    name = str(local.resolve()) if is_local else os.fspath(name)
    if name == _DEFAULTS["text"][0]:
        return default_model("text")
    if not (is_local or is_installed("pretrained")):
        require("pretrained", f'The encoder "{name}"')
    for weights in (*TORCH_WEIGHTS, *ONNX_WEIGHTS):
        folder = local if is_local else _fetched(name, None, weights)
        if files_of(folder, weights):
            _require_libraries(name, weights)
            revision = None if is_local else folder.name
            return Pretrained(
                name, revision, weights, _medium(folder), fingerprint(folder, weights)
            )
    raise EncoderError(
        f'the encoder "{name}" holds no weights that Ulmus can read. Give a sentence-transformers '
        "or a transformers model, which has a config.json and a model.safetensors."
    )


_fetched = cache(fetch)


def _require_libraries(name: str, weights: str) -> None:
    require("text" if weights in ONNX_WEIGHTS else "pretrained", f'The encoder "{name}"')


def _medium(folder: Path) -> str:
    if (folder / "modules.json").is_file():
        return "text"
    if (folder / "preprocessor_config.json").is_file():
        return "image"
    try:
        is_timm = "pretrained_cfg" in json.loads((folder / "config.json").read_bytes())
    except (OSError, TypeError, ValueError):
        return "text"  # loading it will tell what is wrong
    return "image" if is_timm else "text"
