"""All that every screen needs, sent after each action and whenever the page asks."""

import re
from typing import Any

from ulmus._apps.page.screen import Screen
from ulmus._apps.page.views import labeled
from ulmus._data.columns.cells import cell_text

_VERDICTS = {
    "start": "Just starting",
    "label": "Keep going",
    "check": "Time for checks",
    "finish": "You can finish",
}


def describe(screen: Screen) -> dict[str, Any]:
    sitting = screen.sitting
    revision, status = sitting.evidence.revision, sitting.status()
    last = screen.last[1] if screen.last and screen.last[0] == revision else None
    quality = None
    if status.accuracy is not None:
        quality = {"value": status.accuracy, "low": status.low, "high": status.high}
        quality |= {"baseline": status.baseline, "error": status.error}
    question = trouble = None
    try:
        question = _question(screen, revision)
    except OSError as error:  # drawing a check writes to the store, after the answer was saved
        trouble = as_sentence(str(error))
    # The verdict has said the advice's first words already.
    advice = as_sentence(re.sub(r"^(Label more rows|Answer checks) first: ", "", status.advice))
    return {
        "revision": revision,
        "isAmount": not sitting.task.has_classes,
        "isLearning": status.is_learning,
        "nGiven": status.n_given,
        "nAnswered": status.n_answers,
        "nChecks": status.n_checks,
        "nSkipped": status.n_skipped,
        "nBlank": status.n_blank,
        "quality": quality,
        "advice": {"next": status.next, "word": _VERDICTS[status.next], "sentence": advice},
        "classes": [
            {"name": cell_text(own.name), "labeled": own.n_labeled, "predicted": own.n_predicted}
            for own in status.classes
        ],
        "question": question,
        "trouble": trouble,
        "checksLeft": screen.checks_left,
        "last": last,
        "canUndo": bool(status.n_answers or status.n_skipped or last),
        "store": str(sitting.journal.store.path),
        "notes": [as_sentence(note) for note in (*screen.notes, *sitting.notes)],
    }


def _question(screen: Screen, revision: Any) -> dict[str, Any] | None:
    """A guess stays as it was first shown, though the model moves on: keys go by it."""
    sitting, cards = screen.sitting, screen.cards
    questions = sitting.questions(2, checks=True) if screen.checks_left else []
    if not questions:
        screen.checks_left, questions = 0, sitting.questions(2)
    if not questions:
        return None
    first, *later = questions
    made_for = (revision, first.row, first.is_check)
    kept = screen.asked[1] if screen.asked and screen.asked[0] == made_for else None
    if kept is not None and (kept["guesses"] or kept["estimate"] is not None):
        return kept
    guess = None if first.is_check else sitting.hints().guess(first.row)
    if kept is not None and guess is None:
        return kept
    question = {
        "row": cards.whole(first.row),
        "isCheck": first.is_check,
        "guesses": [(cell_text(label), share) for label, share in guess.labels] if guess else [],
        "estimate": guess.amount if guess else None,
        "similar": [labeled(screen, row) for row, _ in guess.similar] if guess else [],
        "nextPictures": [a for each in later for a in cards.addresses(each.row).values()],
    }
    screen.asked = made_for, question
    return question


def as_sentence(message: str) -> str:
    """In a terminal it follows "note: " or "error: ", and so begins with a small letter."""
    return message[:1].upper() + message[1:]
