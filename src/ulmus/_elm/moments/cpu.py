"""The pass and the prediction on processor cores."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ulmus._elm.hidden import AnyStage, HiddenLayer, Stage
from ulmus._elm.hidden.layer import with_spans
from ulmus._elm.moments.blocks import FEWEST_BLOCK_ROWS, Rows, block_spans, chunk_spans
from ulmus._elm.moments.products import Layout, fill_block
from ulmus._elm.moments.syrk import add_products
from ulmus._progress import task
from ulmus._threads import in_order
from ulmus._types import Floats, Precision

_ACTIVATION_OPERATIONS = 100  # what one activation costs, in the time of a product's operations
_ACTIVATIONS_WORTH_COMPILING = 1e7


class _Sum:
    """A running sum of BBᵀ, in its upper triangle, or else of ``vectors`` @ BBᵀ."""

    def __init__(self, height: int, dtype: np.dtype[Any], vectors: Floats | None) -> None:
        self._vectors = vectors
        self.total = np.zeros((height, height) if vectors is None else vectors.shape, dtype)

    def add(self, block: Floats) -> None:
        if self._vectors is None:
            add_products(self.total, block)
        else:
            self.total += (self._vectors @ block) @ block.T


def _stages(layer: HiddenLayer, n_rows: int, dtype: np.dtype[Any]) -> list[AnyStage]:
    stages = layer.stages(dtype)
    if dtype != np.float32 or n_rows * layer.n_nodes < _ACTIVATIONS_WORTH_COMPILING:
        return stages
    from ulmus._elm.hidden.fused import fused_activation

    return [
        stage._replace(fused=fused_activation(stage.kind)) if isinstance(stage, Stage) else stage
        for stage in stages
    ]


def _blocks(
    n_rows: int, height: int, dtype: np.dtype[Any], fewest_rows: int = FEWEST_BLOCK_ROWS
) -> Iterator[tuple[slice, Floats]]:
    """Yield each block's rows, and room for it in one buffer that is used again and again."""
    spans = block_spans(n_rows, height * dtype.itemsize, fewest_rows)
    buffer = np.empty(height * -(-n_rows // len(spans)), dtype=dtype)
    for span in spans:
        length = span.stop - span.start
        yield span, buffer[: height * length].reshape(height, length)


def _chunks(layer: HiddenLayer, n_rows: int, n_outputs: int, n_threads: int) -> list[slice]:
    operations = layer.n_nodes * (2 * layer.n_inputs + _ACTIVATION_OPERATIONS + n_outputs)
    return chunk_spans(n_rows, 8 * layer.n_inputs, operations, n_threads)


def sum_products(
    layer: HiddenLayer,
    layout: Layout,
    Z: Rows,
    T: Rows,
    weights: Floats | None,
    n_threads: int,
    times: Floats | None = None,
) -> tuple[Floats, int]:
    """Return the sum of the blocks' products BBᵀ, and how many separate sums went into it.

    Only the upper triangle is right. With ``times``, return BBᵀ @ times without forming BBᵀ.
    """
    dtype, height = layout.hidden_shift.dtype, layout.height
    stages = _stages(layer, len(Z), dtype)
    vectors = None if times is None else np.ascontiguousarray(times.T, dtype)
    shape = (height, height) if vectors is None else vectors.shape
    # Fresh memory costs more in page faults than used memory to clear.
    spare: list[_Sum] = []

    def one_chunk(chunk: slice) -> _Sum:
        inputs = np.asarray(Z[chunk], dtype=dtype)
        tail = layout.tail(T[chunk], None if weights is None else weights[chunk])
        try:
            products = spare.pop()
            products.total.fill(0)
        except IndexError:
            products = _Sum(height, dtype, vectors)
        for span, block in _blocks(len(inputs), height, dtype):
            weighted = weights is not None
            fill_block(np, stages, layout.hidden_shift, inputs[span], tail[span], weighted, block)
            products.add(block)
        return products

    chunks = _chunks(layer, len(Z), shape[0], n_threads)
    total = np.zeros(shape)
    with task("Learning", len(chunks)) as advance:
        for products in in_order(one_chunk, chunks, min(n_threads, len(chunks))):
            total += products.total
            spare.append(products)
            advance(1)
    return total if vectors is None else total.T, len(chunks)


def output_chunks(
    layer: HiddenLayer, Z: Rows, coef: Floats | None, dtype: Precision, n_threads: int
) -> Iterator[tuple[slice, Floats]]:
    """Yield H @ coef, or H itself, a chunk at a time."""
    stages = _stages(layer, len(Z), np.dtype(dtype))
    readout: Floats | None = None if coef is None else np.ascontiguousarray(coef, dtype)
    n_outputs = layer.n_nodes if coef is None else coef.shape[1]
    # BLAS copies the nodes' weights for each block. Where those are few, the cache matters more.
    fewest_rows = min(max(64, 2 * layer.n_inputs), FEWEST_BLOCK_ROWS)

    def one_chunk(chunk: slice) -> tuple[slice, Floats]:
        inputs = np.asarray(Z[chunk], dtype=dtype)
        outputs = np.zeros((len(inputs), n_outputs), dtype=dtype)
        # Group by group, so that boxes, whose nodes are few and dear, get long blocks.
        for stage, nodes in with_spans(stages):
            # Blocks of many nodes are too short to be worth preparing one by one.
            run, ready = (
                (stage.run_from, stage.inputs(np, inputs))
                if isinstance(stage, Stage)
                else (stage.run, inputs)
            )
            for span, block in _blocks(len(inputs), stage.n_nodes, inputs.dtype, fewest_rows):
                run(np, ready[span], block)
                if readout is None:
                    outputs[span, nodes] = block.T
                else:
                    outputs[span] += block.T @ readout[nodes]
        return chunk, outputs

    chunks = _chunks(layer, len(Z), 2 * n_outputs, n_threads)
    return in_order(one_chunk, chunks, min(n_threads, len(chunks)))
