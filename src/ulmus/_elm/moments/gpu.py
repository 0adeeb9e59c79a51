"""The pass, the prediction and the neighbor search through torch.

Threads encode the next chunks into pinned memory, a stream of its own copies them, and the device
works on the current one, all at once. On torch's CPU device the same code runs without streams.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from ulmus._elm.hidden import AnyStage, HiddenLayer, run_stages
from ulmus._elm.moments.blocks import MOST_CHUNK_ROWS, Rows, even_spans
from ulmus._elm.moments.products import Layout, fill_block
from ulmus._progress import task
from ulmus._threads import in_order
from ulmus._types import Floats, Ints, Precision

_CHUNK_BYTES = 256 << 20
_MOST_ROWS = 4 * MOST_CHUNK_ROWS
_PANEL = 2048


@contextmanager
def _full_precision(device: str) -> Iterator[None]:
    """Keep the caller's TF32 and autocast off: their ten bits or fewer would drown the moments."""
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "ieee"
    try:
        with torch.autocast(torch.device(device).type, enabled=False):
            yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


def _spans(n_rows: int, row_bytes: int) -> list[slice]:
    longest = min(_MOST_ROWS, max(1, _CHUNK_BYTES // max(row_bytes, 1)))
    return even_spans(n_rows, -(-n_rows // longest))


def _stages(layer: HiddenLayer, dtype: Any, device: str) -> list[AnyStage]:
    return [s.moved(lambda array: torch.tensor(array, device=device)) for s in layer.stages(dtype)]


def _uploads(
    read: Callable[[slice], Sequence[Floats]],
    spans: list[slice],
    dtype: Any,
    device: str,
    n_threads: int,
) -> Iterator[list[Any]]:
    """Yield each span's arrays on the device, ready for work on the current stream."""
    is_cuda = torch.device(device).type == "cuda"
    precision = getattr(torch, np.dtype(dtype).name)

    def staged(span: slice) -> list[Any]:
        tensors = []
        for array in read(span):
            tensors.append(torch.empty(array.shape, dtype=precision, pin_memory=is_cuda))
            tensors[-1].numpy()[...] = array
        return tensors

    chunks = in_order(staged, spans, min(n_threads, len(spans)))
    if not is_cuda:
        yield from chunks
        return
    copying, computing = torch.cuda.Stream(device), torch.cuda.current_stream(device)
    underway = []
    for tensors in chunks:
        with torch.cuda.stream(copying):
            copies = [tensor.to(device, non_blocking=True) for tensor in tensors]
        computing.wait_stream(copying)
        for copy in copies:
            copy.record_stream(computing)
        yield copies
        underway.append(computing.record_event())
        if len(underway) > 2:  # or the copies would run ahead and fill the device
            underway.pop(0).synchronize()


def sum_products(
    layer: HiddenLayer,
    layout: Layout,
    Z: Rows,
    T: Rows,
    weights: Floats | None,
    n_threads: int,
    device: str,
) -> tuple[Floats, int]:
    """Return the upper triangle of the blocks' products, and how many sums went into it."""
    dtype, height = layout.hidden_shift.dtype, layout.height
    stages = _stages(layer, dtype, device)
    shift = torch.tensor(layout.hidden_shift, device=device)
    total = torch.zeros((height, height), dtype=torch.float64, device=device)
    spans, n_sums = _spans(len(Z), 8 * max(height, layer.n_inputs)), 0

    def read(span: slice) -> tuple[Floats, Floats]:
        return Z[span], layout.tail(T[span], None if weights is None else weights[span])

    with _full_precision(device), task("Learning", len(spans)) as advance:
        for inputs, tail in _uploads(read, spans, dtype, device, n_threads):
            block = inputs.new_empty((height, len(inputs)))
            fill_block(torch, stages, shift, inputs, tail, weights is not None, block)
            for part in block.split(MOST_CHUNK_ROWS, dim=1):
                # torch has no syrk; panels of the upper triangle save nearly as much.
                for panel in even_spans(height, -(-height // _PANEL)):
                    total[panel, panel.start :] += part[panel] @ part[panel.start :].T
                n_sums += 1
            advance(1)
    return total.cpu().numpy(), n_sums


def output_chunks(
    layer: HiddenLayer, Z: Rows, coef: Floats | None, dtype: Precision, n_threads: int, device: str
) -> Iterator[tuple[slice, Floats]]:
    """Yield H @ coef, or H itself, a chunk at a time."""
    stages = _stages(layer, dtype, device)
    readout = None if coef is None else torch.tensor(coef.astype(dtype), device=device)
    spans = _spans(len(Z), 8 * max(layer.n_nodes, layer.n_inputs))
    chunks = _uploads(lambda span: [Z[span]], spans, dtype, device, n_threads)
    with _full_precision(device):
        for span, (inputs,) in zip(spans, chunks, strict=True):
            block = inputs.new_empty((layer.n_nodes, len(inputs)))
            run_stages(torch, stages, inputs, block)
            yield span, (block.T if readout is None else block.T @ readout).cpu().numpy()


def nearest(Z: Floats, n_neighbors: int, device: str) -> tuple[Ints, Floats]:
    """Return each row's nearest other rows, nearest first, and their squared distances."""
    points = torch.tensor(Z, device=device)
    norms = (points * points).sum(dim=1)
    found = []
    with _full_precision(device):
        for span in _spans(len(Z), Z.itemsize * len(Z)):
            scores = torch.addmm(norms, points[span], points.T, alpha=-2)
            scores.diagonal(span.start).fill_(torch.inf)
            found.append(scores.topk(n_neighbors, largest=False))
    squares = (torch.cat([part.values for part in found]) + norms[:, None]).clamp_(min=0)
    return torch.cat([part.indices for part in found]).cpu().numpy(), squares.cpu().numpy()
