"""What a log says of its samples: which one stands, and which of its checks were met."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ulmus._labeling.evidence.lines import Entry, Line
from ulmus._labeling.evidence.places import Places
from ulmus._labeling.evidence.samples import Sample
from ulmus._types import Bools


def standing_sample(log: Sequence[Entry], places: Places, is_blank: Bools, seed: int) -> Sample:
    """Return the latest sample that still stands for the table's rows, or else a new one."""
    is_drawn_from, met = is_blank.copy(), met_rows(log)
    # Answers may have been copied into the table.
    asked = (e for e in log if e.action in ("check", "answer") and e.details.get("cell") is None)
    positions = (places.positions[entry.row] for entry in asked if entry.row is not None)
    is_drawn_from[[row for row in positions if row is not None]] = True
    samples = [entry for entry in log if entry.action == "sample"]
    for entry in reversed(samples):
        own = [e for e in log if e.action in ("check", "order") and e.value == entry.value]
        ids = [e.row for e in own if e.action == "check" and e.row in met]
        rows = [places.positions[id] if id in places.intact else None for id in ids]
        view = places.view(entry.details["layout"])
        if sample := Sample(entry.value, view, is_drawn_from).since(entry.details, rows):
            orders = [e.details for e in own if e.action == "order"]
            views = (places.view(order["layout"]) for order in orders)
            return replace(
                sample,
                other_seeds=tuple(order["seed"] for order in orders),
                other_views=tuple(view for view in views if view.is_present.all()),
            )
    seed = max((entry.value + 1 for entry in samples), default=seed)
    return Sample(seed, places.present, is_drawn_from)


def new_orders(log: Sequence[Entry], sample: int, seeds: Iterable[int], layout: int) -> list[Line]:
    """Return lines for the orders that the sample with this seed does not have yet."""
    known = {
        (entry.details.get("seed", sample), entry.details["layout"])
        for entry in log
        if entry.action in ("sample", "order") and entry.value == sample
    }
    new = (seed for seed in seeds if (seed, layout) not in (known or {(sample, layout)}))
    return [Line("order", None, sample, {"seed": seed, "layout": layout}) for seed in new]


def met_rows(log: Iterable[Entry]) -> set[int | None]:
    """The rows that were answered or skipped. A sheet's lost checks have none."""
    return {None, *(entry.row for entry in log if entry.action in ("answer", "skip"))}
