"""The optional libraries that encoders need."""

from importlib.util import find_spec

_MODULES = {
    "text": ("huggingface_hub", "onnx", "onnxruntime", "platformdirs", "tokenizers"),
    "pretrained": ("huggingface_hub", "PIL", "platformdirs", "sentence_transformers", "torch"),
}


class EncoderError(ValueError):
    """An encoder cannot be had: an extra is missing, the hub is out of reach, or files differ."""


def is_installed(extra: str) -> bool:
    """Say whether the extra "text" or "pretrained" is installed, without importing it."""
    return all(find_spec(module) is not None for module in _MODULES[extra])


def require(extra: str, purpose: str) -> None:
    if not is_installed(extra):
        raise EncoderError(
            f'{purpose} needs the "{extra}" extra. Install it: pip install "ulmus[{extra}]"'
        )
