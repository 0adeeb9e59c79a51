"""The record that names a pretrained model, and the check that its files are still the same."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ulmus._data.encoders import hub
from ulmus._data.encoders.extras import EncoderError, require
from ulmus._data.encoders.files import (
    CARD,
    ONNX_WEIGHTS,
    TORCH_WEIGHTS,
    fingerprint,
    names_in,
    needed,
    needed_by_format_2,
    read_settings,
    weights_among,
)
from ulmus._data.encoders.prompts import prompt_of

# Pinned, so that "auto" means the same weights on every day, and a second run needs no network.
_DEFAULTS = {
    "text": (
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        ONNX_WEIGHTS[0],
        ("onnx/model_quantized.onnx", "tokenizer.json"),
    ),
    "image": (
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        TORCH_WEIGHTS[0],
        ("config.json", "model.safetensors", "preprocessor_config.json"),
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
    files: tuple[str, ...] = ()  # that the fingerprint is of
    prompt: str = ""  # goes before each text

    @property
    def is_onnx(self) -> bool:
        return self.weights in ONNX_WEIGHTS

    @property
    def is_of_format_2(self) -> bool:
        """Such a record must go on giving the vectors that its model was fitted to."""
        return not self.files

    @property
    def identity(self) -> str:
        """Records with the same identity give the same vectors."""
        facts = (self.fingerprint, self.prompt, self.is_of_format_2 and self.name)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def folder(self) -> Path:
        """Return the folder of the model's files, downloading them if need be."""
        _require_libraries(self.name, self.weights)
        if self.weights not in (*TORCH_WEIGHTS, *ONNX_WEIGHTS):
            raise EncoderError(f'the encoder "{self.name}" has weights of an unknown format.')
        if self.revision is None:
            if not (folder := Path(self.name)).is_dir():
                raise EncoderError(
                    f'the model was fitted with the encoder in the folder "{self.name}", which is '
                    "not there. Put it back, or fit the model again."
                )
        elif not self._is_in(folder := hub.snapshot(self.name, self.revision)):
            files = self.files or self._among(hub.listing(self.name, self.revision)[1])
            hub.download(self.name, self.revision, files)
        if not self._is_in(folder):
            raise EncoderError(
                f'the files of the encoder "{self.name}" differ from those that the model was '
                "fitted with (their fingerprint is another). Restore them, or fit the model again."
            )
        return folder

    def _is_in(self, folder: Path) -> bool:
        # Other programs add files to the hub's cache, but none changes what a commit holds.
        files = self.files if self.revision and self.files else self._among(names_in(folder))
        return fingerprint(folder, files) == self.fingerprint

    def _among(self, names: Sequence[str]) -> tuple[str, ...]:
        return (needed_by_format_2 if self.is_of_format_2 else needed)(names, self.weights)


def default_model(medium: str) -> Pretrained:
    """Return the model that ``"auto"`` stands for."""
    name, revision, weights, files = _DEFAULTS[medium]
    if medium == "text":
        require("text", "The default encoder for texts")
    else:
        require("pretrained", "Reading pictures")
    folder = hub.download(name, revision, files)
    return Pretrained(name, revision, weights, medium, fingerprint(folder, files), files)


def find_model(name: str | os.PathLike[str]) -> Pretrained:
    """Return the model in this folder, or else the one of this name on the hub."""
    if (local := Path(name).expanduser()).is_dir():
        return _described(str(local.resolve()), None, local, names_in(local))
    if not isinstance(name, str) or local.is_absolute() or name.startswith("."):
        raise EncoderError(
            f'the encoder "{name}" is not a folder. Give the one that holds the model.'
        )
    for medium, (default, *_) in _DEFAULTS.items():
        if name == default:
            return default_model(medium)
    require("pretrained", f'The encoder "{name}"')
    return _newest(name)


@cache
def _newest(name: str) -> Pretrained:
    """Return the hub's newest commit, or if that is not to be had, the one in the cache."""
    known = hub.known_revision(name)
    cached = names_in(hub.snapshot(name, known)) if known else []
    try:
        revision, names = hub.listing(name, None, is_needed=not weights_among(cached))
        if weights := weights_among(names):
            hub.download(name, revision, [*needed(names, weights), *{CARD} & set(names)])
            if revision != known:
                hub.remember_revision(name, revision)
    except EncoderError:
        if not (known and weights_among(cached)):
            raise
        revision, names = known, cached
    return _described(name, revision, hub.snapshot(name, revision), names)


def _described(name: str, revision: str | None, folder: Path, names: list[str]) -> Pretrained:
    if not (weights := weights_among(names)):
        raise EncoderError(
            f'the encoder "{name}" holds no weights that Ulmus can read. Give a '
            "sentence-transformers or a transformers model, which has a config.json and a "
            "model.safetensors."
        )
    _require_libraries(name, weights)
    files, medium = needed(names, weights), _medium(folder)
    prompt = prompt_of(folder, name) if medium == "text" else ""
    return Pretrained(name, revision, weights, medium, fingerprint(folder, files), files, prompt)


def _require_libraries(name: str, weights: str) -> None:
    require("text" if weights in ONNX_WEIGHTS else "pretrained", f'The encoder "{name}"')


def _medium(folder: Path) -> str:
    sees = (
        (folder / "preprocessor_config.json").is_file()
        or "image_processor" in read_settings(folder / "processor_config.json")
        or "pretrained_cfg" in read_settings(folder / "config.json")  # timm's
    )
    return "image" if sees and not (folder / "modules.json").is_file() else "text"
