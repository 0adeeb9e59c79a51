"""The report of a search for one class: what a methods section needs."""

from typing import Any

import numpy as np

from ulmus._apps.report.axes import Axis
from ulmus._apps.report.page import Report, environment
from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.encoder import LEFT_OUT
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.findings import Findings

_WORDS = 15


def report_search(findings: Findings, title: str, target: str, **sections: Any) -> Report:
    search, reading = findings.search, findings.reading
    encoder = findings.moment.learner.ranker.encoder
    template = environment().get_template("search.html")
    return Report(
        template.render(
            _curve(findings),
            search=search,
            label=spelling(search.label),
            description=reading.description,
            n_given=search.n_read - len(reading.answered),
            n_skipped=int(reading.is_skipped.sum()),
            n_lost=reading.records.sample.n_lost,
            words=findings.words(_WORDS),
            columns=[own for own in encoder.notes() if own.kind not in LEFT_OUT],
            models=sorted({own.model.name for own in encoder.parts if isinstance(own, Encoded)}),
            seed=reading.records.sample.seed,
            file=title,
            target=target,
            **sections,
        )
    )


def _curve(findings: Findings) -> dict[str, Any]:
    """Each find is a step up. The axis goes on to the last record, to show what was spared."""
    search, reads = findings.search, findings.curve
    n_answered = len(findings.reading.answered)
    across, up = Axis(0, max(n_answered + search.n_unread, 1)), Axis(0, 1.08 * search.n_found + 1)
    xs = np.r_[0, np.repeat(reads, 2), n_answered]
    ys = np.repeat(np.arange(search.n_found + 1), 2)
    return {
        "points": list(zip(across.place(xs), up.place(ys.astype(float)), strict=True)),
        "x_ticks": across.ticks(whole=True),
        "y_ticks": up.ticks(whole=True),
    }
