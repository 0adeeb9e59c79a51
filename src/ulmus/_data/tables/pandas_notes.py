"""What pandas notes in a Parquet file: which columns are its index, and their types."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class PandasNotes:
    schema: pa.Schema
    index: list[Any]  # names of columns, or a range that is stored in no column
    columns: dict[str, Any]

    @classmethod
    def of(cls, schema: pa.Schema) -> "PandasNotes | None":
        """None if there are no notes, or they are damaged: the table is sound without them."""
        try:
            notes = json.loads(schema.metadata[b"pandas"])
            columns = {column["field_name"]: column for column in notes["columns"]}
            return cls(schema, list(notes["index_columns"]), columns)
        except (TypeError, KeyError, ValueError):
            return None

    def named_range(self, n_rows: int) -> tuple[str, range] | None:
        """An index such as id = 1, 2, 3 and so on, which pandas stores in these notes alone."""
        match self.index:
            case [{"name": str(name), "start": int(start), "stop": int(stop), "step": int(step)}]:
                if step and max(map(abs, (start, stop, step))) < 2**62:
                    values = range(start, stop, step)
                    # Other programs keep the notes when they drop rows.
                    if len(values) == n_rows and name and name not in self.schema.names:
                        return name, values
        return None

    def for_output(self, written: pa.Schema, *, has_all_rows: bool) -> dict[str, str]:
        """The notes that still hold. A stale one would make pandas fail or convert a column."""
        before = {field.name: field.type for field in self.schema}
        columns = [
            self.columns[field.name]
            if field.name in self.columns and before.get(field.name) == field.type
            else _untyped(field.name)
            for field in written
        ]
        index = [
            level
            for level in self.index
            if (level in written.names if isinstance(level, str) else has_all_rows)
        ]
        # The names are all text now, so "column_indexes" has no type to restore.
        notes = {"index_columns": index, "column_indexes": [], "columns": columns}
        return {"pandas": json.dumps(notes)}


def _untyped(name: str) -> dict[str, Any]:
    """A note that leaves the type to Arrow."""
    kinds = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
    return {"name": name, "field_name": name, **kinds}
