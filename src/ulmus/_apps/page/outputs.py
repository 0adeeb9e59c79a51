"""Where the finish screen writes: beside the table, and over nothing unasked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ulmus._apps.page.refusals import Unclear
from ulmus._data.tables.decoding.unpacking import COMPRESSIONS, plain_suffix
from ulmus._labeling.result import Result

# What follows a dot is otherwise part of the name, as in "charges v1.2".
_FORMATS = {".csv", ".tsv", ".tab", ".psv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet"}
_FORMATS |= {".xlsx", ".xlsm", ".xls", ".ods", ".arff", ".ris", ".sav", ".dta", *COMPRESSIONS}


@dataclass
class Outputs:
    usual: Path  # of the table
    write_files: Callable[..., Result]  # (table, max_error=, model=, report=, found=)
    written: dict[str, Any] | None = None  # what the last write came to
    _own: dict[Path, int] = field(default_factory=dict)  # the files written so far, and when

    def write(
        self,
        name: str,
        max_error: float | None,
        revision: int,
        *,
        model: bool,
        report: bool,
        found: bool,
        replace: bool,
    ) -> None:
        table = self._table(name.strip())
        extras = {
            "model": _plain(table).with_suffix(".ulmus") if model else None,
            "report": _plain(table).with_suffix(".html") if report else None,
            "found": _tagged(table, "found") if found else None,
        }
        paths = [path for path in (table, *extras.values()) if path is not None]
        with self.claiming(paths, replace=replace):
            self.written = None
            result = self.write_files(table, max_error=max_error, **extras)
        self.written = {
            "files": [path.name for path in paths],
            "folder": str(table.parent),
            "revision": revision,
            "maxError": max_error,
            "nFilled": result.n_filled,
            "nBlank": int(np.equal(result.source, np.array(None)).sum()),
        }

    @contextmanager
    def claiming(self, paths: Sequence[Path], *, replace: bool) -> Iterator[None]:
        """Inside, these files are written. Ask first, if any is not this page's own."""
        others = [p.name for p in paths if p.exists() and self._own.get(p) != p.stat().st_mtime_ns]
        if others and not replace:
            words = f"This folder already has {', '.join(others)}."
            raise Unclear("Replace what is there?", words, {"Replace": {"replace": True}})
        yield
        self._own |= {path: path.stat().st_mtime_ns for path in paths}

    def beside(self, tag: str) -> Path:
        """Return the name for a table of figures: a workbook beside a workbook, and else CSV."""
        path = _plain(_tagged(self.usual, tag))
        return path.with_suffix(".xlsx" if path.suffix.lower() in (".xlsx", ".xlsm") else ".csv")

    def _table(self, name: str) -> Path:
        if not name.isprintable() or PureWindowsPath(name).name != name or name[:1] in ".-":
            raise ValueError(f'give the table a name with no folder, such as "{self.usual.name}".')
        table = self.usual.with_name(name)
        if table.suffix.lower() in (*_FORMATS, plain_suffix(self.usual)):
            return table
        return table.with_name(name + self.usual.name.removeprefix(_plain(self.usual).stem))


def _tagged(table: Path, tag: str) -> Path:
    stem = _plain(table).stem
    kept = stem.removesuffix("-labeled")
    return table.with_name(f"{kept}-{tag}{table.name.removeprefix(stem)}")


def _plain(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
