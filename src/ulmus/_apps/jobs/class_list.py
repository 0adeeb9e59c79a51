"""``--classes``: names between commas, or a file of names and descriptions."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import median

from ulmus._apps.messages import ignore, note
from ulmus._data.columns.cells import as_text
from ulmus._data.columns.words import fold
from ulmus._data.tables import ReadOptions, open_grid, survey
from ulmus._phrases import listed, quoted

_FILE = re.compile(r"[^,]*\.(csv|tsv|txt|xlsx?|ods|jsonl?|parquet)", re.IGNORECASE)
_NAMES = re.compile(r"(\w+[ _])?(names?|class(es)?|categor(y|ies)|labels?|topics?|tags?|themes?)")
_DESCRIPTIONS = re.compile(r"(\w+[ _])?(descriptions?|definitions?|meaning)")
_DASH = re.compile(r":\s|\s[-\u2013\u2014]\s")
_LONG = 3  # words: beside such descriptions, one of a single word is a heading


def class_list(flag: str, target: str) -> dict[str, str]:
    """Return each class with its description."""
    if not (_FILE.fullmatch(flag) or ("," not in flag and Path(flag).is_file())):
        return {name.strip(): "" for name in flag.split(",") if name.strip()}
    rows = _named(_rows(flag), target)
    names = [name for name, _ in rows]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"{flag} lists {quoted(twice)} twice. Give each class one row.")
    if not rows:
        raise ValueError(f"{flag} names no class. Give each a row, with a name and a description.")
    described = ", with descriptions" * any(text for _, text in rows)
    note(f"read the classes {listed(names)}{described}.")
    return dict(rows)


def _rows(path: str) -> list[list[str]]:
    """A list this short gives a reader too little to tell its header by, so all rows are kept."""
    options = ReadOptions(header=0, all_rows=True, exact_case=True)
    if (suffix := Path(path).suffix.lower()) in (".json", ".jsonl", ".parquet"):
        options = replace(options, header=None)
    with open_grid(path, options, ignore) as grid:
        if grid.format == "text" and (suffix == ".txt" or grid.dialect.separator == " "):
            options = replace(options, separator="tab")  # names and sentences stay whole
    with open_grid(path, options, ignore) as grid:
        rows = [] if grid.header is None else [grid.header]
        for piece in survey(grid, options, ignore).rows():
            columns = (as_text(piece.column(j)).to_pylist() for j in range(grid.width))
            rows += map(list, zip(*columns, strict=True))
    rows = [own for row in rows if any(own := [(cell or "").strip() for cell in row])]
    if all(len(row) == 1 and _DASH.search(row[0]) for row in rows):
        return [[part.strip() for part in _DASH.split(row[0], 1)] for row in rows]
    return rows


def _named(rows: list[list[str]], target: str) -> list[tuple[str, str]]:
    """The first two columns count, unless a heading says otherwise."""
    if not rows:
        return []
    rows, heads = [[*row, ""] for row in rows], list(map(fold, rows[0]))
    names = [j for j, own in enumerate(heads) if _NAMES.fullmatch(own) or own == fold(target)]
    texts = [j for j, own in enumerate(heads) if _DESCRIPTIONS.fullmatch(own)]
    name = names[0] if names else int(texts == [0])
    text = texts[0] if texts else name + 1
    lengths = [len(row[text].split()) for row in rows]
    has_heading = bool(names or texts) or (lengths[0] == 1 and median(lengths) >= _LONG)
    return [(row[name], row[text]) for row in rows[has_heading:] if row[name]]
