"""All that every screen needs, sent after each action and whenever the page asks."""

from typing import Any

from ulmus._apps.page.finding import describe_search
from ulmus._apps.page.offers import errors
from ulmus._apps.page.people import describe_people
from ulmus._apps.page.screen import Screen
from ulmus._apps.page.steps import in_words
from ulmus._data.columns.cells import cell_text
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.status import Status
from ulmus._labeling.tasks import Task
from ulmus._model.estimate.checked import LEAST_CHECKS
from ulmus._phrases import capitalized

_VERDICTS = {
    "start": "Just starting",
    "label": "Keep going",
    "check": "Time for checks",
    "finish": "You can finish",
}


def describe(screen: Screen) -> dict[str, Any]:
    sitting = screen.sitting
    with sitting.journal.lock:
        evidence, status, step = sitting.evidence, sitting.status(), sitting.journal.last_step()
        own_revision = sitting.journal.own_revision
    question = trouble = None
    try:
        question = screen.asking.question()
    except OSError as error:  # drawing a check writes to the store, after the answer was saved
        trouble = capitalized(str(error))
    run = screen.asking.run
    state = {
        "revision": evidence.revision,
        "ownRevision": own_revision,
        **describe_people(evidence),
        "task": sitting.task.name,
        **_figures(evidence, status),
        "advice": _advice(sitting.task, evidence, status),
        "isDrafting": sitting.is_drafting,
        "hasFreshGuesses": sitting.hints().is_current,
        "classes": _classes(screen, evidence, status),
        "nLate": _n_late(screen),
        "opensOnThemes": screen.themes.is_opening,
        "hasGuessColumns": evidence.guesses is not None,
        "keyStyle": screen.keys.style,
        "question": question,
        "trouble": trouble,
        "run": run and {"kind": run.kind, "nLeft": run.n_left(evidence)},
        "last": screen.last[1] if screen.last and screen.last[0] == own_revision else None,
        "undo": step and in_words(step, screen.cards),
        "errors": errors(sitting),
        "maxError": sitting.goal.max_error,
        "output": screen.outputs.usual.name,
        "written": screen.outputs.written,
        "savedShares": screen.counting.saved,
        "store": str(sitting.journal.store.path),
        "notes": [capitalized(note) for note in (*screen.notes, *sitting.notes)],
    }
    return state | describe_search(sitting, question) if sitting.is_search else state


def _figures(evidence: Evidence, status: Status) -> dict[str, Any]:
    """A few checks give a range so wide that its middle would mislead."""
    n_aimed = len(evidence.aimed.keys() & evidence.answered.keys())  # they measure no accuracy
    quality, n_missing = None, max(LEAST_CHECKS - status.n_checks + n_aimed, 0)
    if status.accuracy is not None and not n_missing:
        quality = {"value": status.accuracy, "low": status.low, "high": status.high}
        quality |= {"baseline": status.baseline, "error": status.error}
        quality |= {"precision": status.precision, "recall": status.recall}
    return {
        "isLearning": status.is_learning,
        "nGiven": status.n_given,
        "nAnswered": status.n_answers,
        "nChecks": status.n_checks,
        "nSkipped": status.n_skipped,
        "nBlank": status.n_blank,
        "nConflicts": len(evidence.conflicts),
        "quality": quality,
        "checksForFigure": n_missing if n_missing < status.n_blank else 0,
    }


def _advice(task: Task, evidence: Evidence, status: Status) -> dict[str, str]:
    is_early = status.next == "start" and status.is_learning
    if is_early and (task.can_learn(evidence.codes[evidence.rows]) or task.can_start(evidence)):
        return {"next": "label", "word": "Learning", "sentence": "The first fit is under way."}
    return {"next": status.next, "word": _VERDICTS[status.next], "sentence": status.advice}


def _classes(screen: Screen, evidence: Evidence, status: Status) -> list[dict[str, Any]]:
    """A class's ``id`` outlasts a new name."""
    classes = dict(zip(evidence.class_codes, status.classes, strict=False))
    names = {code: cell_text(own.name) for code, own in classes.items()}
    keys = screen.keys.of(names, len(evidence.values))
    return [
        {
            "id": code,
            "name": names[code],
            "description": own.description,
            "key": keys[code],
            "labeled": own.n_labeled,
            "predicted": own.n_predicted,
            "found": _ranged(own.found, own.found_low, own.found_high),
            "missed": _ranged(own.missed, own.missed_low, own.missed_high),
            "precision": _ranged(own.precision, own.precision_low, own.precision_high),
            "recall": _ranged(own.recall, own.recall_low, own.recall_high),
        }
        for code, own in classes.items()
    ]


def _n_late(screen: Screen) -> int:
    """Count the rows that likely have a tag which was first named after their answer."""
    if screen.sitting.task.name != "tags":
        return 0
    return sum(doubt.is_late for doubt in screen.sitting.hints().doubts())


def _ranged(value: float | None, low: float | None, high: float | None) -> dict[str, Any] | None:
    return None if value is None else {"value": value, "low": low, "high": high}
