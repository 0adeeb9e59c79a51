"""A label as the page has it: a text, or a list of them for a row's tags."""

from typing import Any

from ulmus._data.columns.cells import cell_text


def shown(label: Any) -> str | list[str] | None:
    if isinstance(label, tuple | list):
        return list(map(cell_text, label))
    return None if label is None else cell_text(label)


def worded(label: Any) -> str:
    return "; ".join(own) or "no tag" if isinstance(own := shown(label), list) else own or ""
