"""The page's shares: the columns that can split them, and the split that was last shown."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ulmus._apps.jobs.paths import check_outputs
from ulmus._apps.jobs.shares import Split, typed_columns, write_shares
from ulmus._apps.jobs.table_and_answers import Labeling
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.report.shares import describe_shares
from ulmus._labeling.counting import TooFewLabels
from ulmus._labeling.counting.segments import MOST_SEGMENTS
from ulmus._labeling.counting.shares import USUAL_CHECKS
from ulmus._phrases import capitalized


class Counting:
    def __init__(self, labeling: Labeling) -> None:
        self._labeling, self.split = labeling, Split()
        self.saved: dict[str, Any] | None = None  # what the last table was of

    def show(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """This waits for a few quick fits."""
        split, first = _split(chosen), min(USUAL_CHECKS, self._labeling.sitting.evidence.n_blank)
        try:
            shares, self.split = self._labeling.shares(split), split
        except TooFewLabels as error:
            return {"basis": capitalized(str(error)), "nFirstChecks": first}
        drawn = describe_shares(shares) | {"nFirstChecks": first * shares.needs_checks}
        return drawn | self._columns

    def save(self, chosen: Mapping[str, Any], outputs: Outputs, *, replace: bool) -> None:
        split, labeling = _split(chosen), self._labeling
        shares, by = labeling.shares(split), re.sub(r"\W+", "-", split.by or "")[:40].strip("-")
        path = outputs.beside("shares" + f"-by-{by}" * bool(by) + "-weighted" * bool(split.weight))
        check_outputs([labeling.dataset.table.grid.name, labeling.store], table=path)
        with outputs.claiming([path], replace=replace):
            write_shares(shares, labeling.dataset, path)
        self.saved = {"file": str(path), "revision": shares.count.moment.evidence.revision}
        self.saved |= {"by": split.by or "", "weight": split.weight or ""}

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        dataset = self._labeling.dataset
        target = [] if dataset.target is None else dataset.target.positions
        cells = typed_columns(
            dataset, set(range(dataset.table.grid.width)) - {*target, *dataset.added}
        )
        return {
            kind: [name for name in cells.column_names if suits(cells[name])]
            for kind, suits in {"segments": _has_segments, "weights": _has_weights}.items()
        }


def _split(chosen: Mapping[str, Any]) -> Split:
    return Split(*(str(own) if (own := chosen.get(name)) else None for name in ("by", "weight")))


def _has_segments(cells: pa.ChunkedArray) -> bool:
    most = min(MOST_SEGMENTS, len(cells) // 2)
    return not pa.types.is_nested(cells.type) and 1 < len(pc.unique(cells)) <= most


def _has_weights(cells: pa.ChunkedArray) -> bool:
    is_number = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    return is_number and not cells.null_count and 0 <= pc.min(cells).as_py() < pc.max(cells).as_py()
