"""What a person should know of how a changed table has taken their answers, and of others'."""

from collections.abc import Callable, Iterator

from ulmus._labeling.agreement import name_of
from ulmus._labeling.evidence import Evidence, Journal
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.evidence.lines import Entry
from ulmus._labeling.goals import Find, Goal
from ulmus._labeling.tasks import CLASSES, Task
from ulmus._phrases import capitalized, counted, cures, first_few, quoted
from ulmus._types import Ints

_NAMED, _NAMED_DISPUTES = 8, 3


def row_name(numbers: Ints | None, position: int) -> str:
    """``numbers`` are the rows' in their file. An earlier table may have been longer."""
    if numbers is None:
        return f"position {position}"
    last = len(numbers) - 1
    return f"row {numbers[min(position, last)] + max(position - last, 0)}"


def set_aside(journal: Journal, name_row: Callable[[int], str]) -> Iterator[str]:
    def then(entry: Entry) -> str:
        label, position = quoted(spelling(entry.value)), entry.details.get("position")
        return label if position is None else f"{label} for what was {name_row(position)}"

    if lost := journal.lost:
        yield (
            f"Set aside {counted(len(lost), 'answer')} whose row is gone, or has changed beyond "
            f"knowing: {first_few(map(then, lost[:_NAMED]), len(lost))}. Nothing is deleted."
        )


def voices_of(evidence: Evidence, row: int) -> str:
    return ", ".join(
        f"{name_of(said.entry.source)}: {quoted(spelling(evidence.values[said.code]))}"
        for said in evidence.voices.of(row)
    )


def disputes_of(evidence: Evidence, name_row: Callable[[int], str]) -> Iterator[str]:
    if rows := sorted(evidence.disputes):
        named = (f"{name_row(row)} ({voices_of(evidence, row)})" for row in rows[:_NAMED_DISPUTES])
        yield (
            f"Answers differ in {first_few(named, len(rows))}. "
            f"Such a row stays blank until you {cures().settle}."
        )


def guess_notes(task: Task, goal: Goal, evidence: Evidence) -> Iterator[str]:
    if task is not CLASSES or (matched := evidence.guessed) is None:
        return
    if said := matched.note():
        yield capitalized(said)
    if isinstance(goal, Find) and goal.code(evidence) not in matched.codes:
        yield f"No guess names {quoted(goal.label)}, so the search does without them."


def notes_of(journal: Journal, name_row: Callable[[int], str]) -> Iterator[str]:
    evidence = journal.evidence
    yield from set_aside(journal, name_row)
    if rows := sorted(evidence.conflicts):

        def shown(code: int) -> str:
            return quoted(spelling(evidence.values[code]))

        pairs = (
            f"{name_row(row)} ({shown(evidence.codes[row])} in the table, answered "
            f"{shown(evidence.conflicts[row].code)})"
            for row in rows[:_NAMED]
        )
        yield (
            f"Labels conflict in {first_few(pairs, len(rows))}. The table's are newer, and stand. "
            "To overrule one, answer its row again."
        )
    if (n_void := journal.n_void) and evidence.n_blank:
        yield (
            f"The table has changed, so {counted(n_void, 'earlier check')} can no longer measure "
            "the model. They still teach it, and new ones will be asked."
        )
