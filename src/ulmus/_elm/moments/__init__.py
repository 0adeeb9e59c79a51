"""The tuned pass: blocks, threads and merging, on processors or a GPU."""

from ulmus._elm.moments.blocks import LazyRows, Rows
from ulmus._elm.moments.engine import Engine
from ulmus._elm.moments.memory import require_memory
from ulmus._elm.moments.moments import Moments

__all__ = ["Engine", "LazyRows", "Moments", "Rows", "require_memory"]
