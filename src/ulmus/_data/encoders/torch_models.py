"""Models that run in torch: sentence-transformers for texts, and transformers for pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from ulmus._types import Floats

_LOADING: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_CLASS_TOKENS = ("cls_token", "class_embedding")


class TorchText:
    """Pools as the model's own settings say, and by the mean if it has none."""

    def __init__(self, folder: Path, device: str, prompt: str | None) -> None:
        from sentence_transformers import SentenceTransformer

        self._prompt = prompt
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
            return self._model.encode(texts, prompt=self._prompt, show_progress_bar=False)


class TorchPictures:
    """Takes the model's own pooled vector, or its class token, or else its patches' mean."""

    def __init__(self, folder: Path, device: str, *, is_of_format_2: bool) -> None:
        from transformers import AutoModel
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        with _quietly():
            # Pillow's resizing, so that vectors do not depend on whether torchvision is installed.
            self._processor = AutoImageProcessor.from_pretrained(folder, backend="pil", **_LOADING)
            model = AutoModel.from_pretrained(folder, dtype=torch.float32, **_LOADING)
        self._model = getattr(model, "vision_model", model).to(device).eval()
        self._device = torch.device(device)
        self._is_of_format_2 = is_of_format_2
        self._has_class_token = any(
            name.endswith(_CLASS_TOKENS) for name, _ in self._model.named_parameters()
        )
        self._order = None
        if model.config.model_type == "vit_mae":  # it would shuffle the patches, and hide most
            model.config.mask_ratio, n_patches = 0.0, model.embeddings.patch_embeddings.num_patches
            self._order = torch.arange(n_patches, dtype=torch.float32, device=device)

    def __call__(self, pictures: list[Any], n_threads: int) -> Floats:
        # On the CPU a few at a time are quickest, since their activations stay in its caches.
        size = 2 * n_threads if self._device.type == "cpu" else len(pictures)
        with _inference(self._device, n_threads):
            batches = [self._run(pictures[k : k + size]) for k in range(0, len(pictures), size)]
        return torch.cat(batches).cpu().numpy()

    def _run(self, pictures: list[Any]) -> Any:
        pixels = self._processor(images=pictures, return_tensors="pt")["pixel_values"]
        noise = {} if self._order is None else {"noise": self._order.expand(len(pixels), -1)}
        outputs = self._model(pixel_values=pixels.to(self._device), **noise)
        states = outputs.last_hidden_state
        # A dense pooler is missing from most checkpoints, and would then be filled at random.
        is_untrained = hasattr(getattr(self._model, "pooler", None), "dense")
        pooled = None if is_untrained else getattr(outputs, "pooler_output", None)
        if states.ndim == 4 and (pooled is None or self._is_of_format_2):
            return states.mean(dim=(2, 3))
        if pooled is not None:
            return pooled.flatten(1)
        return states[:, 0] if self._has_class_token or self._is_of_format_2 else states.mean(dim=1)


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
