"""Texts and pictures → vectors of unit length, through a pretrained model.

``find_model`` turns a hub name or a folder into a ``Pretrained``: a small record that names the
model and its fingerprint. ``embed`` runs it, once for each distinct value that the cache on disk
lacks. The extras' libraries are imported only when a model is used.
"""

from ulmus._data.encoders.behind import Behind
from ulmus._data.encoders.embedding import Embedded, costs_of, embed, fill_cache, running_on
from ulmus._data.encoders.extras import EncoderError, is_installed
from ulmus._data.encoders.pictures import PICTURE_SUFFIXES, is_address, thumbnail
from ulmus._data.encoders.pretrained import Pretrained, default_model, find_model
from ulmus._data.encoders.shelves import leaving_no_vectors

__all__ = [
    "PICTURE_SUFFIXES",
    "Behind",
    "Embedded",
    "EncoderError",
    "Pretrained",
    "costs_of",
    "default_model",
    "embed",
    "fill_cache",
    "find_model",
    "is_address",
    "is_installed",
    "leaving_no_vectors",
    "running_on",
    "thumbnail",
]
