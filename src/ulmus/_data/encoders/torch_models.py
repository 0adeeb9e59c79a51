"""Models that run in torch: sentence-transformers for texts, and transformers for pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from ulmus._types import Floats

_LOADING: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class TorchText:
    """Pools as the model's own settings say, and by the mean if it has none."""

    def __init__(self, folder: Path, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        with _quietly():
            self._model = SentenceTransformer(
                str(folder), device=device, model_kwargs={"dtype": torch.float32}, **_LOADING
            )

    def count_tokens(self, text: str) -> int:
        tokenizer = self._model.tokenizer
        if hasattr(tokenizer, "tokenize"):
            return len(tokenizer.tokenize(text, verbose=False))
        return len(text.split())  # a model of static embeddings, which reads any length

    def __call__(self, texts: list[str], n_threads: int) -> Floats:
        with _inference(self._model.device, n_threads):
            return self._model.encode(texts, show_progress_bar=False)


class TorchPictures:
    """Takes the class token of a transformer, and the pooled maps of a convolutional network."""

    def __init__(self, folder: Path, device: str) -> None:
        from transformers import AutoModel
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        with _quietly():
            # Pillow's resizing, so that vectors do not depend on whether torchvision is installed.
            self._processor = AutoImageProcessor.from_pretrained(folder, backend="pil", **_LOADING)
            model = AutoModel.from_pretrained(folder, dtype=torch.float32, **_LOADING)
        self._model = getattr(model, "vision_model", model).to(device).eval()
        self._device = torch.device(device)

    def __call__(self, pictures: list[Any], n_threads: int) -> Floats:
        # On the CPU a few at a time are quickest, since their activations stay in its caches.
        size = 2 * n_threads if self._device.type == "cpu" else len(pictures)
        with _inference(self._device, n_threads):
            batches = [self._run(pictures[k : k + size]) for k in range(0, len(pictures), size)]
        return torch.cat(batches).cpu().numpy()

    def _run(self, pictures: list[Any]) -> Any:
        pixels = self._processor(images=pictures, return_tensors="pt")["pixel_values"]
        outputs = self._model(pixel_values=pixels.to(self._device))
        states = outputs.last_hidden_state
        if states.ndim == 4:
            return states.mean(dim=(2, 3))
        # A dense pooler is missing from most checkpoints, and would then be filled at random.
        is_untrained = hasattr(getattr(self._model, "pooler", None), "dense")
        pooled = None if is_untrained else getattr(outputs, "pooler_output", None)
        return states[:, 0] if pooled is None else pooled


@contextmanager
def _inference(device: Any, n_threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(n_threads)
    try:
        with torch.inference_mode(), torch.autocast(device.type, enabled=False):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide transformers' bars, and its report on the heads that an encoder does not use."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
