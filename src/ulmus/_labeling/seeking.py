"""The goal of finding a class: from a caller's words, and in the store."""

from difflib import get_close_matches
from typing import Any

from ulmus._data.columns import Table
from ulmus._data.columns.words import fold
from ulmus._fits.finding.duplicates import first_duplicate
from ulmus._labeling.arguments import class_name
from ulmus._labeling.evidence import Evidence, Journal
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.goals import Find
from ulmus._labeling.goals.find import MIN_RECALL, check_min_recall
from ulmus._phrases import quoted


def wanted_goal(journal: Journal, table: Table, find: Any, min_recall: Any) -> Find | None:
    """What is None is as the store has it. An empty name ends the search."""
    kept = journal.store.setting("find") or {}
    find = kept.get("class") if find is None else find
    if find is None or (isinstance(find, str) and not find):
        if min_recall is not None:
            raise ValueError("a recall is of one class. Also name the class to find.")
        return None
    recall = kept.get("min_recall", MIN_RECALL) if min_recall is None else min_recall
    goal = Find(class_name(find), check_min_recall(recall), first_duplicate(table))
    _refuse_slip(goal, journal.evidence)
    return goal


def keep_goal(journal: Journal, goal: Find | None) -> None:
    setting = goal and {"class": goal.label, "min_recall": goal.min_recall}
    with journal.lock:
        if (kept := journal.store.setting("find")) == setting:
            return
        if kept and not goal and journal.evidence.checks:
            journal.draw_anew()  # these have steered the picks, so they cannot measure a model
        journal.store.set("find", setting)


def _refuse_slip(goal: Find, evidence: Evidence) -> None:
    """A class that has no row yet may be found, unless it is all but the name of another."""
    wanted = fold(spelling(goal.label))
    if goal.code(evidence) is not None or any(map(str.isdigit, wanted)):
        return
    names = {fold(text := spelling(evidence.values[k])): text for k in evidence.class_codes}
    # "irrelevant" is no slip for "relevant".
    others = [name for name in names if name == wanted or not name.endswith(wanted)]
    if close := get_close_matches(wanted, others, n=1, cutoff=0.85):
        raise ValueError(
            f"there is no class {quoted(goal.label)} to find. Did you mean "
            f"{quoted(names[close[0]])}? If it is a new one, name it among the classes too."
        )
