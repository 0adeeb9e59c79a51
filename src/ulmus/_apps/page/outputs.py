"""Where the finish screen writes: beside the table, and over nothing unasked."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ulmus._data.tables.unpacking import COMPRESSIONS


@dataclass(frozen=True)
class Outputs:
    usual: Path  # of the table
    write_files: Callable[..., None]  # (table, max_error=, model=, report=)

    def write(
        self, name: str, max_error: float | None, *, model: bool, report: bool, replace: bool
    ) -> dict[str, list[str] | str]:
        """Return the files that were ``written``, or else the ``existing`` ones in the way."""
        name = name.strip()
        if not name.isprintable() or PureWindowsPath(name).name != name or name[:1] in ".-":
            raise ValueError(f'give the table a name with no folder, such as "{self.usual.name}".')
        table = self.usual.with_name(name)
        if not table.suffix:
            table = table.with_suffix(self.usual.suffix)
        plain = table.with_suffix("") if table.suffix.lower() in COMPRESSIONS else table
        extras = {
            "model": plain.with_suffix(".ulmus") if model else None,
            "report": plain.with_suffix(".html") if report else None,
        }
        paths = [path for path in (table, *extras.values()) if path is not None]
        if not replace and (existing := [path.name for path in paths if path.exists()]):
            return {"existing": existing}
        self.write_files(table, max_error=max_error, **extras)
        return {"written": [path.name for path in paths], "folder": str(table.parent)}
