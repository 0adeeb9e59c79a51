"""What the page shows of a search for one class."""

from typing import Any

import numpy as np

from ulmus._data.columns.cells import cell_text
from ulmus._labeling import Sitting
from ulmus._labeling.findings import Findings
from ulmus._labeling.goals.find import VERDICTS

_WORDS = 6
_BADGES = {
    "start": "None found yet",
    "label": "Keep reading",
    "check": "Drawing at random",
    "finish": "You can finish",
}


def describe_search(sitting: Sitting, question: dict[str, Any] | None) -> dict[str, Any]:
    """Return the part of the state that a search adds, or has in its own way."""
    search = (findings := sitting.findings()).search
    own = {
        "label": cell_text(search.label),
        "other": _other(findings),
        "description": findings.reading.description,
        "isOfTexts": findings.moment.learner.ranker.reads_texts,
        "holds": search.holds,
        "nFound": search.n_found,
        "nRead": search.n_read,
        "nUnread": search.n_unread,
        "nAnswered": len(findings.reading.answered),
        "finds": findings.curve.tolist(),
    }
    if question is not None:
        row, evidence = question["row"]["position"], findings.moment.evidence
        question = question | {
            "words": findings.moment.learner.ranker.words(np.array([row]), _WORDS),
            "note": evidence.remarks.get(row, ""),
            "isAgain": row in evidence.skipped,
        }
    advice = {"next": search.next, "word": _BADGES[search.next], "sentence": search.advice}
    return {"search": own, "question": question, "advice": advice, "checksForFigure": 0}


def _other(findings: Findings) -> str:
    """Name the second key's answer. Among several classes, none of them may stand for "no"."""
    evidence, name = findings.moment.evidence, cell_text(findings.search.label)
    others = [k for k in evidence.class_codes if k != findings.reading.code]
    if len(others) == 1:
        return cell_text(evidence.values[others[0]])
    return VERDICTS.get(name.lower(), f"not {name}")
