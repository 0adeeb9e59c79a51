"""Nested records ↔ JSON plus named arrays. Decoding builds only the records that it is given.

None, booleans, integers, finite floats, strings and lists stand as they are. Everything else is an
object whose ``"is"`` says what it holds.
"""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import numpy as np

from ulmus._types import Values

Records = Mapping[str, type]

_SPELLED: dict[str, Any] = {
    "float": float,
    "bytes": bytes.fromhex,
    "decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
}


def encode(value: Any, records: Records, arrays: dict[str, Values]) -> Any:
    """Return ``value`` as JSON data, and add its arrays to ``arrays``."""

    def each(items: Any) -> list[Any]:
        return [encode(item, records, arrays) for item in items]

    match value:
        case np.generic():
            return {"is": "scalar", "array": encode(np.array([value]), records, arrays)}
        case np.ndarray() if value.dtype.kind in "OUS":
            return {"is": "objects", **_layout(value), "items": each(value.ravel().tolist())}
        case np.ndarray() if value.dtype.kind in "biufmM":
            name = str(len(arrays))
            # Keeping the order keeps the order of BLAS's sums, and so every bit of a prediction.
            order = "F" if value.flags.f_contiguous and not value.flags.c_contiguous else "C"
            flat = value.ravel(order)  # type: ignore[arg-type]
            arrays[name] = flat.view(np.int64) if value.dtype.kind in "mM" else flat
            return {"is": "array", **_layout(value), "order": order, "name": name}
        case float() if not math.isfinite(value):
            return {"is": "float", "text": str(value)}
        case _ if value is None or type(value) in (bool, int, float, str):
            return value
        case bytes():
            return {"is": "bytes", "text": value.hex()}
        case Decimal():
            return {"is": "decimal", "text": str(value)}
        case date():
            kind = "datetime" if isinstance(value, datetime) else "date"
            return {"is": kind, "text": value.isoformat()}
        case list():
            return each(value)
        case tuple():
            return {"is": "tuple", "items": each(value)}
        case dict():
            return {"is": "dict", "keys": each(value), "values": each(value.values())}
        case _ if is_dataclass(value) and records.get(type(value).__name__) is type(value):
            names = [field.name for field in fields(value)]
            contents = each(getattr(value, name) for name in names)
            return {"is": type(value).__name__, "fields": dict(zip(names, contents, strict=True))}
    raise TypeError(
        f"a model file cannot hold a value of type {type(value).__name__}. "
        "Use text or numbers for labels and categories."
    )


def _layout(array: Values) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": list(array.shape)}


def decode(data: Any, records: Records, arrays: Mapping[str, Values]) -> Any:
    """Undo ``encode``. Malformed data raises KeyError, TypeError or ValueError."""

    def each(items: Any) -> list[Any]:
        return [decode(item, records, arrays) for item in items]

    if not isinstance(data, dict):
        return each(data) if isinstance(data, list) else data
    match data["is"]:
        case "scalar":
            return decode(data["array"], records, arrays)[0]
        case "objects":
            objects = np.fromiter(each(data["items"]), dtype=object)
            return objects.astype(data["dtype"]).reshape(data["shape"])
        case "array":
            flat = arrays[data["name"]].view(data["dtype"])
            return flat.reshape(data["shape"], order=data["order"])
        case "tuple":
            return tuple(each(data["items"]))
        case "dict":
            return dict(zip(each(data["keys"]), each(data["values"]), strict=True))
        case kind if kind in _SPELLED:
            return _SPELLED[kind](data["text"])
        case kind:
            contents = data["fields"]
            return records[kind](**dict(zip(contents, each(contents.values()), strict=True)))
