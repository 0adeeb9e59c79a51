"""Adding other people's stores to a sitting's."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from ulmus._labeling.evidence import Journal, Store, StoreError
from ulmus._labeling.notes import set_aside
from ulmus._phrases import quoted


def combine(
    journal: Journal, path: str | os.PathLike[str], name_row: Callable[[int], str]
) -> Iterator[str]:
    """Add what the journal lacks of a store, which is only read. Yield what was left out."""
    if not Path(path).is_file():
        raise StoreError(f"there is no store {quoted(path)} to add.")
    with closing(Store(path, is_copy=True)) as store:
        if (task := store.setting("task")) is not None:
            with journal.lock:
                ours = journal.store.settle("task", task, journal.store.has_answers)
            if ours != task:
                raise ValueError(
                    f"{store.name} holds answers for {task}, and {journal.store.name} for {ours}. "
                    "Combine only those of one column."
                )
        other = journal.beside(store)
        journal.merge(other.log, str(path))
        yield from (f"In {store.name}: {note}" for note in set_aside(other, name_row))
