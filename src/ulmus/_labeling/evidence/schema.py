"""The store's tables, and how those of format 1 become them."""

import json
import sqlite3

import numpy as np

from ulmus._labeling.rows import Layout

_TABLES = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "layouts": "id INTEGER PRIMARY KEY, fields TEXT NOT NULL, digest TEXT NOT NULL, "
    "UNIQUE (fields, digest)",
    "rows": "id INTEGER PRIMARY KEY AUTOINCREMENT, layout INTEGER NOT NULL REFERENCES layouts, "
    "cells BLOB NOT NULL, copy INTEGER NOT NULL, alike INTEGER NOT NULL, margin INTEGER, "
    "UNIQUE (layout, cells, copy)",
    "log": "id INTEGER PRIMARY KEY, step INTEGER NOT NULL, action TEXT NOT NULL, "
    "row INTEGER REFERENCES rows, value TEXT NOT NULL, details TEXT NOT NULL, source TEXT, "
    "time TEXT, chosen TEXT",
    "history": "answers INTEGER PRIMARY KEY, accuracy REAL, low REAL, high REAL, advice TEXT, "
    "needs_labels INTEGER",
}


def create_tables(db: sqlite3.Connection) -> None:
    for name, columns in _TABLES.items():
        db.execute(f"CREATE TABLE {name} ({columns})")


def from_format_1(db: sqlite3.Connection) -> None:
    """Its rows keep their whole hashes, until a journal has found them in their table."""
    old = {
        name: db.execute(f"SELECT * FROM {name}").fetchall()
        for name in ("settings", "rows", "log", "history")
    }
    for name in old:
        db.execute(f"DROP TABLE {name}")
    create_tables(db)
    settings = dict(old["settings"])
    names, layouts = json.loads(settings.get("columns", "[]")), dict[tuple[str, ...], int]()

    def layout_of(own: list[str]) -> int:
        if tuple(own) not in layouts:
            layouts[tuple(own)] = len(layouts) + 1
            fields = json.dumps(Layout.whole(own, "any case").to_plain())
            db.execute("INSERT INTO layouts VALUES (?, ?, '')", (len(layouts), fields))
        return layouts[tuple(own)]

    positions = {id: position for id, _, _, position in old["rows"]}
    for id, blob, copy, _ in old["rows"]:
        cells = np.frombuffer(blob, "<u8")  # 0 stands for a column that the table lacked
        layout = layout_of([name for name, cell in zip(names, cells, strict=True) if cell])
        values = id, layout, cells[cells != 0].tobytes(), copy
        db.execute("INSERT INTO rows VALUES (?, ?, ?, ?, 0, NULL)", values)
    seed = json.loads(settings.get("seed", "0"))
    checks = {row for _, _, action, row, _ in old["log"] if action == "check"}
    for id, step, action, row, value in old["log"]:
        if action == "check":
            value = json.dumps(seed)
        chosen = "check" if action in ("answer", "skip") and row in checks else None
        details = json.dumps({"position": positions[row]} if action == "answer" else {})
        line = id, step, action, row, value, details, chosen
        db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, ?)", line)
    if checks:
        step, details = len(old["log"]) + 1, json.dumps({"layout": layout_of(names)})
        db.execute(
            "INSERT INTO log VALUES (NULL, ?, 'sample', NULL, ?, ?, NULL, NULL, NULL)",
            (step, json.dumps(seed), details),
        )
    db.executemany(
        "INSERT INTO settings VALUES (?, ?)", [s for s in old["settings"] if s[0] == "task"]
    )
    db.executemany("INSERT INTO history VALUES (?, ?, ?, ?, NULL, NULL)", old["history"])
