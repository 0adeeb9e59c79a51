"""The tuned pass: blocks, threads and merging, on processors or a GPU."""

from ulmus._moments.blocks import LazyRows, Rows
from ulmus._moments.engine import Engine
from ulmus._moments.memory import require_memory
from ulmus._moments.moments import Moments

__all__ = ["Engine", "LazyRows", "Moments", "Rows", "require_memory"]
