"""The model file: arrays and plain data in and out, knowing no estimator."""

from ulmus._model.container.container import FORMAT_VERSION, read_file, write_file
from ulmus._model.container.encoding import decode, encode

__all__ = ["FORMAT_VERSION", "decode", "encode", "read_file", "write_file"]
