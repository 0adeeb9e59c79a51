"""Where the arithmetic runs: how many threads, and on which device."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from joblib import cpu_count, effective_n_jobs

from ulmus._data.sources.source import Source
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import cpu
from ulmus._elm.moments.blocks import Rows
from ulmus._elm.moments.moments import Moments
from ulmus._elm.moments.products import Layout
from ulmus._progress import task
from ulmus._threads import Item, Result, blas_threads, in_order
from ulmus._types import Floats, Precision


@dataclass(frozen=True)
class Engine:
    """Runs a hidden layer over rows, in blocks. ``device`` is torch's, or None for NumPy."""

    n_threads: int = 1
    device: str | None = None

    @classmethod
    def create(cls, n_jobs: int | None = None, device: str = "cpu") -> "Engine":
        """Interpret an estimator's ``n_jobs`` and ``device``."""
        n_threads = (blas_threads() or cpu_count()) if n_jobs is None else effective_n_jobs(n_jobs)
        return cls(n_threads, None if device == "cpu" else _usable_gpu(device))

    def for_batches_of(self, source: Source) -> "Engine":
        """Return the engine for the work on one batch."""
        return replace(self, n_threads=1) if source.has_own_threads else self

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Return ``work(item)`` for each item, from threads with one BLAS thread each."""
        listed = list(items)
        return list(in_order(work, listed, max(1, min(self.n_threads, len(listed)))))

    def moments(
        self,
        layer: HiddenLayer,
        Z: Rows,
        T: Rows,
        weights: Floats | None = None,
        dtype: Precision = np.float32,
    ) -> Moments:
        """Make one pass, with products in ``dtype`` added up in float64."""
        layout = Layout.estimate(layer, Z, T, weights, dtype)
        epsilon = float(np.finfo(dtype).eps)
        if self.device is None:
            products, n_sums = cpu.sum_products(layer, layout, Z, T, weights, self.n_threads)
        else:
            from ulmus._elm.moments import gpu

            products, n_sums = gpu.sum_products(
                layer, layout, Z, T, weights, self.n_threads, self.device
            )
        n_rows = len(Z) if weights is None else int(np.count_nonzero(weights))
        return layout.moments(products, n_rows, n_sums, epsilon)

    def outputs(
        self,
        layer: HiddenLayer,
        Z: Rows,
        coef: Floats | None,
        dtype: Precision = np.float32,
        finish: Callable[[Floats], np.ndarray] = lambda outputs: outputs,
    ) -> np.ndarray:
        """Return ``finish(H @ coef)``, applied chunk by chunk; H itself if ``coef`` is None."""
        chunks: Iterator[tuple[slice, Floats]]
        if self.device is None:
            chunks = cpu.output_chunks(layer, Z, coef, dtype, self.n_threads)
        else:
            from ulmus._elm.moments import gpu

            chunks = gpu.output_chunks(layer, Z, coef, dtype, self.n_threads, self.device)
        with task("Predicting", len(Z)) as advance:
            for span, outputs in chunks:
                finished = finish(outputs)
                if span.start == 0:
                    result = np.empty((len(Z), *finished.shape[1:]), dtype=finished.dtype)
                result[span] = finished
                advance(len(finished))
        return result


def _usable_gpu(device: object) -> str:
    if not (isinstance(device, str) and re.fullmatch(r"cuda(:\d+)?", device)):
        raise ValueError(f'device must be "cpu", "cuda" or "cuda:N", not {device!r}.')
    try:
        import torch
    except ImportError:
        raise ValueError(
            f'device="{device}" needs PyTorch. Install the "gpu" extra, or use device="cpu".'
        ) from None
    if int(device.partition(":")[2] or 0) >= torch.cuda.device_count():
        raise ValueError(
            f'device="{device}" names a GPU that PyTorch cannot find. Check the driver and that '
            'PyTorch is a CUDA build, or use device="cpu".'
        )
    return device
