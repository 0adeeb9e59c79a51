"""The lines of the log that make, rename and remove classes."""

from typing import Any

import numpy as np

from ulmus._labeling.arguments import class_name
from ulmus._labeling.evidence import Evidence, Journal, Label, Line
from ulmus._labeling.evidence.labels import identity, spelling
from ulmus._labeling.guessing import respellings
from ulmus._labeling.tasks import Task
from ulmus._phrases import quoted


def declaring(journal: Journal, named: list[tuple[Label, str]]) -> list[Line]:
    """Add the classes that are new, or newly described. One that was renamed stays so."""
    known = {identity(e.value): e.details.get("description", "") for e in journal.declared()}
    return [
        Line("declare", None, name, {"description": text} if text else {})
        for name, text in named
        if identity(name) not in known or text not in ("", known[identity(name)])
    ]


def adding(task: Task, name: Any, description: str | None) -> list[Line]:
    details = {} if description is None else {"description": description}
    return [Line("class", None, _name(task, name), details)]


def renaming(task: Task, evidence: Evidence, old: Any, new: Any) -> list[Line]:
    old, new = _known(task, evidence, old), _name(task, new)
    details = {"merge": True} if evidence.find(new) in evidence.class_codes else {}
    return [Line("rename", None, [old, new], details)] * (spelling(old) != spelling(new))


def respelling(evidence: Evidence) -> list[Line]:
    """A listed "Billing" and an answer "billing" are one class."""
    return [Line("rename", None, pair, {"merge": True}) for pair in respellings(evidence)]


def removing(task: Task, evidence: Evidence, name: Any) -> list[Line]:
    """The table's rows are named, since those that it gives this class later are to keep it."""
    label = _known(task, evidence, name)
    rows = np.flatnonzero(np.isin(evidence.given, evidence.holding(label))).tolist()
    return [*(Line("clear", row) for row in rows), Line("remove", None, label)]


def _name(task: Task, name: Any) -> Label:
    if not task.has_classes:
        raise ValueError("these labels are amounts, and have no classes.")
    return class_name(name)


def _known(task: Task, evidence: Evidence, name: Any) -> Label:
    if evidence.find(label := _name(task, name)) not in evidence.class_codes:
        raise ValueError(f"there is no class {quoted(label)}.")
    return label
