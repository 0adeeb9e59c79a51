"""The shares as the report and the page draw them, and a report of them alone."""

from collections.abc import Mapping
from typing import Any

from ulmus._apps.report.page import Report, environment
from ulmus._labeling.counting import Shares
from ulmus._labeling.evidence.labels import spelling

_MOST_LINES = 600


def describe_shares(shares: Shares) -> dict[str, Any]:
    """Return plain data. All lines have one axis, on which ``places`` run from 0 to 1."""
    segments = shares.segment_names
    names = shares.names[: max(_MOST_LINES // len(segments), 1)]
    values = shares.values[..., : len(names)]
    least, most = (values.min() if shares.are_amounts else 0), values.max()
    places, offers = (values - least) / (most - least or 1), shares.offers()

    def line(j: int, k: int) -> dict[str, Any]:
        likely, low, high = map(shares.spell, values[:, j, k])
        span = "" if low == high else f"{low} to {high}"
        return {"name": segments[j], "figure": likely, "range": span} | {
            "places": places[:, j, k].tolist()
        }

    return {
        "title": ("Mean" if shares.are_amounts else "Shares") + shares.segments.description,
        "basis": shares.basis,
        "cautions": shares.cautions,
        "comparisons": shares.comparisons(),
        "outlook": shares.spell_offers(offers),
        "offers": [(shares.spell_margin(own.margin), own.n_checks) for own in offers],
        "isSplit": shares.segments.names is not None,
        "areAmounts": shares.are_amounts,
        "groups": [
            {"name": spelling(name), "lines": [line(j, k) for j in range(len(segments))]}
            for k, name in enumerate(names)
        ],
        "nHidden": len(shares.names) - len(names),
    }


def report_shares(sections: Mapping[str, Any], title: str, target: str, n_rows: int) -> Report:
    about = {"file": title, "target": target, "n_rows": n_rows}
    return Report(environment().get_template("shares.html").render(sections, **about))
