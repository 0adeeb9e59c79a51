"""The page reads texts through an encoder unasked. Commands that go on from its answers do too.

A store says only whether "auto" was used. It may be a stranger's, so it names no model to download.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from ulmus._apps.messages import note
from ulmus._apps.options import Columns
from ulmus._data.columns.encoded import Encoded
from ulmus._data.encoders import is_installed
from ulmus._labeling import Sitting
from ulmus._labeling.evidence.store import Store, StoreError, is_store


def store_encoder(sitting: Sitting) -> None:
    is_auto = sitting.options.get("encoder") == "auto"
    is_used = is_auto and any(isinstance(part, Encoded) for part in sitting.encoder().parts)
    with sitting.journal.lock, suppress(StoreError):  # the next answer will report the cause
        if is_used != _has_encoder(store := sitting.journal.store):
            store.set("encoder", "auto" if is_used else None)


def with_stored_encoder(columns: Columns, answers: Sequence[Path]) -> Columns:
    if columns.encoder is not None or not is_installed("text"):
        return columns
    for path in filter(is_store, answers):
        with closing(Store(path, is_copy=True)) as store:
            if _has_encoder(store):
                note(f'using --encoder auto, as the page did for "{path}".')
                return replace(columns, encoder="auto")
    return columns


def _has_encoder(store: Store) -> bool:
    return bool(store.setting("encoder") == "auto")
