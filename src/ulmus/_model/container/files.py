"""A model's name, parameters and records, to and from its file."""

import os
from dataclasses import dataclass
from typing import Any

from ulmus._model.container import decode, encode, read_file, write_file
from ulmus._model.container.catalog import RECORDS
from ulmus._model.container.migration import with_notes, with_todays_records
from ulmus._model.records.network import Fitted, FittedFeatures
from ulmus._model.records.stream import Stream
from ulmus._types import Values
from ulmus._version import __version__

_PARTS = ("parameters", "state", "stream")


@dataclass(frozen=True, eq=False)
class Saved:
    estimator: str  # the name of its class
    parameters: dict[str, Any]
    state: Fitted | FittedFeatures
    stream: Stream | None


def write_model(path: str | os.PathLike[str], saved: Saved) -> None:
    arrays: dict[str, Values] = {}
    parts = {name: encode(getattr(saved, name), RECORDS, arrays) for name in _PARTS}
    write_file(path, {"estimator": saved.estimator, "written_by": __version__, **parts}, arrays)


def read_model(path: str | os.PathLike[str]) -> Saved:
    document, arrays = read_file(path)
    try:
        document = with_todays_records(document)
        parts = {name: decode(document[name], RECORDS, arrays) for name in _PARTS}
        if notes := decode(document.get("notes"), RECORDS, arrays):
            parts["state"] = with_notes(parts["state"], notes)
        return Saved(document["estimator"], **parts)
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise unknown_model(path) from error


def unknown_model(path: str | os.PathLike[str]) -> ValueError:
    """The checksum has passed, so the file is whole: it holds something that is unknown here."""
    return ValueError(
        f'"{path}" holds a model that Ulmus {__version__} does not know. It was probably '
        "written by a later release: upgrade Ulmus."
    )
