"""What a user passes to ``fit`` or ``predict``, as a source of rows."""

from typing import Any

from ulmus._data.sources.source import Batch, MemorySource, Source, is_dask


def open_source(X: Any, y: Any = None, sample_weight: Any = None) -> Source:
    """Wrap what a user passes to ``fit`` or ``predict``. A source brings its own targets."""
    if isinstance(X, Source):
        return X
    if is_dask(X):
        from ulmus._data.sources.dask_source import DaskSource

        return DaskSource(X, y, sample_weight)
    return MemorySource(Batch.of(X, in_memory(y, "y"), in_memory(sample_weight, "sample_weight")))


def in_memory(values: Any, name: str) -> Any:
    """Compute a Dask collection that stands beside X, if its rows have an order of their own."""
    if not is_dask(values):
        return values
    from ulmus._data.sources.dask_partitions import Partitions, out_of_step

    if Partitions.of(values).shuffles:
        raise out_of_step(name, "Call persist() on the data frame before you take both from it.")
    return values.compute()
