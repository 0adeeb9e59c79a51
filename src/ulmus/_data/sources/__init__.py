"""All the rows, batch by batch: from memory, or from a cluster."""

from ulmus._data.sources.opening import open_source
from ulmus._data.sources.source import Batch, Source, join_batches

__all__ = ["Batch", "Source", "join_batches", "open_source"]
