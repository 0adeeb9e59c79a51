"""All that every screen needs, sent after each action and whenever the page asks."""

import re
from typing import Any

from ulmus._apps.page.sitting import Sitting
from ulmus._apps.page.views import labeled
from ulmus._data.columns.cells import cell_text

_VERDICTS = {
    "start": "Just starting",
    "label": "Keep going",
    "check": "Time for checks",
    "finish": "You can finish",
}


def describe(sitting: Sitting) -> dict[str, Any]:
    session = sitting.session
    revision, status = session.revision, session.status()
    last = sitting.last[1] if sitting.last and sitting.last[0] == revision else None
    quality = None
    if status.accuracy is not None:
        quality = {"value": status.accuracy, "low": status.low, "high": status.high}
        quality |= {"baseline": status.baseline, "error": status.error}
    question = trouble = None
    try:
        question = _question(sitting, revision)
    except OSError as error:  # drawing a check writes to the store, after the answer was saved
        trouble = as_sentence(str(error))
    # The verdict has said the advice's first words already.
    advice = as_sentence(re.sub(r"^(Go on|You can finish): ", "", status.advice))
    return {
        "revision": revision,
        "isAmount": session.is_amounts,
        "isLearning": status.is_learning,
        "nGiven": status.n_given,
        "nAnswered": status.n_answers,
        "nChecks": status.n_checks,
        "nSkipped": status.n_skipped,
        "nBlank": status.n_rows - status.n_given - status.n_answers,
        "quality": quality,
        "advice": {"next": status.next, "word": _VERDICTS[status.next], "sentence": advice},
        "classes": [
            {
                "name": cell_text(size.label),
                "labeled": size.n_labeled,
                "predicted": size.n_predicted,
            }
            for size in session.classes()
        ],
        "question": question,
        "trouble": trouble,
        "checksLeft": sitting.checks_left,
        "last": last,
        "canUndo": bool(status.n_answers or status.n_skipped or last),
        "store": str(sitting.store),
        "notes": [as_sentence(note) for note in (*sitting.notes, *session.notes)],
    }


def _question(sitting: Sitting, revision: Any) -> dict[str, Any] | None:
    """A guess stays as it was first shown, though the model moves on: keys go by it."""
    session, cards = sitting.session, sitting.cards
    questions = session.questions(2, checks=True) if sitting.checks_left else []
    if not questions:
        sitting.checks_left, questions = 0, session.questions(2)
    if not questions:
        return None
    first, *later = questions
    made_for = (revision, first.row, first.is_check)
    kept = sitting.asked[1] if sitting.asked and sitting.asked[0] == made_for else None
    if kept is not None and (kept["guesses"] or kept["estimate"] is not None):
        return kept
    guess = None if first.is_check else session.guess(first.row)
    if kept is not None and guess is None:
        return kept
    question = {
        "row": cards.whole(first.row),
        "isCheck": first.is_check,
        "guesses": [(cell_text(label), share) for label, share in guess.labels] if guess else [],
        "estimate": guess.amount if guess else None,
        "similar": [labeled(sitting, row) for row, _ in guess.similar] if guess else [],
        "nextPictures": [a for each in later for a in cards.addresses(each.row).values()],
    }
    sitting.asked = made_for, question
    return question


def as_sentence(message: str) -> str:
    """In a terminal it follows "note: " or "error: ", and so begins with a small letter."""
    return message[:1].upper() + message[1:]
