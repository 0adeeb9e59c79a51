"""A JSON file that is one document: a list of rows, alone or under a key."""

import secrets
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from ulmus._data.columns.words import choose, name_key
from ulmus._data.tables.formats import label_studio
from ulmus._data.tables.options import Note, ReadOptions
from ulmus._phrases import listed, quoted

Record: TypeAlias = dict[str, Any]
Keys: TypeAlias = tuple[str, ...]

_DEEPEST = 5


@dataclass(frozen=True)
class Document:
    """What is needed to write the file again with other rows."""

    root: Any
    keys: Keys  # that lead to the rows
    tasks: label_studio.Tasks | None = None

    def record(self, number: int, stale: Collection[str], changed: Record) -> Record:
        """A row as it was saved, without its ``stale`` keys and with the ``changed`` ones."""
        saved = self.records[number - 1]
        if self.tasks:
            return self.tasks.written(saved, stale, changed)
        return {key: value for key, value in saved.items() if key not in stale} | changed

    @property
    def records(self) -> list[Record]:
        node = self.root
        for key in self.keys:
            node = node[key]
        return node

    def around_rows(self) -> tuple[Any, str]:
        """The document with a mark in place of its rows, and that mark."""
        mark = secrets.token_hex()
        return _with(self.root, self.keys, mark), mark


def find_rows(root: Any, options: ReadOptions, note: Note) -> Keys | None:
    """The keys of the list that has the expected name, or else the most cells."""
    lists = dict(_lists_of_objects(root, ()))
    paths, names = list(lists), [".".join(keys) for keys in lists]
    if options.sheet is not None and lists:
        return paths[choose(options.sheet, names, owner="the file", noun="list of rows")]
    expected = set(map(name_key, options.expected))

    def promise(keys: Keys) -> tuple[bool, int]:
        has_name = any(name_key(key) in expected for key in set().union(*lists[keys]))
        return has_name, sum(map(len, lists[keys]))

    best = max(paths, key=promise, default=None)
    if best is not None and len(paths) > 1:
        own = names.pop(paths.index(best))
        note(f"read the rows under {quoted(own)}. For {listed(names)}, use --sheet.")
    return best


def _lists_of_objects(node: Any, keys: Keys) -> Iterator[tuple[Keys, list[Record]]]:
    if isinstance(node, list) and node and all(isinstance(item, dict) for item in node):
        yield keys, node
    elif isinstance(node, dict) and len(keys) < _DEEPEST:
        for key, value in node.items():
            yield from _lists_of_objects(value, (*keys, key))


def _with(node: Any, keys: Keys, value: Any) -> Any:
    return node | {keys[0]: _with(node[keys[0]], keys[1:], value)} if keys else value
