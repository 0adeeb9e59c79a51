"""Runs a model over the values that its cache lacks."""

import hashlib
import threading
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from ulmus._data.encoders.extras import EncoderError
from ulmus._data.encoders.files import digest
from ulmus._data.encoders.passages import passages
from ulmus._data.encoders.pictures import BadPicture, picture_path, read_picture
from ulmus._data.encoders.pretrained import Pretrained
from ulmus._data.encoders.shelves import shelf_of
from ulmus._progress import task
from ulmus._types import Floats, Ints

_PICTURE_SIDE = 512  # pictures are first reduced to this, which is more than models look at
_MOST_READERS = 8  # each may hold a large picture whole
_VECTORS_AT_ONCE = 5_000
# Costs are in characters of text.
_COST_OF_A_TEXT = 10  # beside its characters
_COSTLIEST_TEXT = 3_000  # of a longer one, only passages are read
_COST_OF_A_PICTURE = 2_000
_STEP_COST = 20_000  # for each thread

_damaged: dict[bytes, str] = {}  # by digest, so that each is decoded once
_hardware: ContextVar[tuple[int | None, str]] = ContextVar("hardware", default=(None, "cpu"))
_running = threading.Lock()  # a model takes all cores, so callers take turns


@dataclass(frozen=True, eq=False)
class Embedded:
    """The vector of each value, or else what is wrong with the file that it names."""

    vectors: dict[str, Floats]
    faults: dict[str, str]


@contextmanager
def running_on(n_threads: int, device: str | None) -> Iterator[None]:
    """Inside, models use this many threads, and those of torch this device."""
    token = _hardware.set((n_threads, device or "cpu"))
    try:
        yield
    finally:
        _hardware.reset(token)


def embed(model: Pretrained, values: Iterable[str | None]) -> Embedded:
    """Encode texts, or the pictures at these paths. Gaps are passed over."""
    folder, cache = model.folder(), shelf_of(model.identity)
    keys, faults = _keys(model.medium, values)
    known = cache.get(list(keys.values()))
    for vectors in _run(model, folder, {k: v for v, k in keys.items() if k not in known}):
        cache.put(vectors)
        known |= vectors
    vectors_by_value = {value: known[key] for value, key in keys.items() if key in known}
    return Embedded(vectors_by_value, faults | _damaged_among(keys))


def fill_cache(model: Pretrained, values: Iterable[str | None]) -> dict[str, str]:
    """Do as ``embed`` does without holding the vectors, and return the faults."""
    folder, cache = model.folder(), shelf_of(model.identity)
    keys, faults = _keys(model.medium, values)
    digests, known = list(keys.values()), set[bytes]()
    for start in range(0, len(digests), _VECTORS_AT_ONCE):
        known.update(cache.get(digests[start : start + _VECTORS_AT_ONCE]))
    for vectors in _run(model, folder, {k: v for v, k in keys.items() if k not in known}):
        cache.put(vectors)
    return faults | _damaged_among(keys)


def costs_of(medium: str, values: Collection[str]) -> Ints:
    """Return how much work each value is to encode, in characters of text."""
    if medium != "text":
        return np.full(len(values), _COST_OF_A_PICTURE)
    return np.minimum(np.fromiter(map(len, values), np.intp), _COSTLIEST_TEXT) + _COST_OF_A_TEXT


def _keys(medium: str, values: Iterable[str | None]) -> tuple[dict[str, bytes], dict[str, str]]:
    distinct = dict.fromkeys(filter(None, values))
    if medium == "text":
        return {text: hashlib.sha256(_utf8(text)).digest() for text in distinct}, {}
    keys, faults = {}, {}
    for name in distinct:
        try:
            keys[name] = digest(picture_path(name))
        except BadPicture as fault:
            faults[name] = str(fault)
        except OSError as error:
            faults[name] = f"cannot be read ({error.strerror})"
    return keys, faults


def _damaged_among(keys: dict[str, bytes]) -> dict[str, str]:
    return {name: _damaged[key] for name, key in keys.items() if key in _damaged}


def _run(
    model: Pretrained, folder: Path, values: dict[bytes, str]
) -> Iterator[dict[bytes, Floats]]:
    """Yield vectors in steps of a few seconds, so that little is lost if the run is stopped."""
    keys = [key for key in values if key not in _damaged]
    if not keys:
        return
    n_threads, device = _hardware.get()
    n_threads = n_threads or cpu_count()
    if model.medium == "text":
        keys.sort(key=lambda key: len(values[key]))  # alike lengths fill batches
        what, work = "texts", _embed_texts
    else:
        what, work = "pictures", _embed_pictures
    costs = costs_of(model.medium, [values[key] for key in keys])
    steps = np.cumsum(costs) // (_STEP_COST * n_threads)
    network = partial(_network, model, folder, "cpu" if model.is_onnx else device)
    with task(f"Encoding {len(keys):,} {what}", float(costs.sum())) as advance:
        for rows in np.split(np.arange(len(keys)), np.flatnonzero(np.diff(steps)) + 1):
            with _running, _blaming(model):
                vectors = work(network, {keys[row]: values[keys[row]] for row in rows}, n_threads)
            yield vectors
            advance(float(costs[rows].sum()))


def _embed_texts(
    network: Callable[[], Any], texts: dict[bytes, str], n_threads: int, /
) -> dict[bytes, Floats]:
    pieces = [passages(_utf8(text).decode(), network().count_tokens) for text in texts.values()]
    vectors = _unit(network()([piece for some in pieces for piece in some], n_threads))
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    return dict(zip(texts, _unit(np.add.reduceat(vectors, starts)), strict=True))


def _embed_pictures(
    network: Callable[[], Any], names: dict[bytes, str], n_threads: int, /
) -> dict[bytes, Floats]:
    pictures = {}

    def read(key: bytes) -> None:
        try:
            pictures[key] = read_picture(names[key], _PICTURE_SIDE)
        except BadPicture as fault:
            _damaged[key] = str(fault)

    # Pillow warns of odd metadata, and of sizes below our own limit.
    with (
        warnings.catch_warnings(action="ignore"),
        ThreadPoolExecutor(min(n_threads, _MOST_READERS)) as threads,
    ):
        list(threads.map(read, names))
    if not (good := [key for key in names if key in pictures]):
        return {}
    vectors = network()([pictures[key] for key in good], n_threads)
    return dict(zip(good, _unit(vectors), strict=True))


@lru_cache(maxsize=3)
def _network(model: Pretrained, folder: Path, device: str) -> Any:
    if model.is_onnx:
        from ulmus._data.encoders.onnx_text import OnnxText

        return OnnxText(folder, model.weights, model.prompt)
    from ulmus._data.encoders.torch_models import TorchPictures, TorchText

    if model.medium != "text":
        return TorchPictures(folder, device, is_of_format_2=model.is_of_format_2)
    # Format 2 fetched no prompts, and left a folder's to sentence-transformers.
    is_left_open = model.is_of_format_2 and model.revision is None
    return TorchText(folder, device, None if is_left_open else model.prompt)


@contextmanager
def _blaming(model: Pretrained) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own kinds, and a model may be anything
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise EncoderError(
            f'the encoder "{model.name}" cannot be run ({cause}). Give a sentence-transformers or '
            "a vision model that needs no code of its own."
        ) from error


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # half of a surrogate pair would stop the tokenizer


def _unit(vectors: Floats) -> Floats:
    vectors = np.nan_to_num(vectors.astype(np.float32), posinf=0, neginf=0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
