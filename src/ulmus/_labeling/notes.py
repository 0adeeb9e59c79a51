"""What a person should know of how a changed table has taken their answers."""

from collections.abc import Callable, Iterator

from ulmus._labeling.evidence import Journal
from ulmus._labeling.evidence.labels import spelling
from ulmus._labeling.evidence.lines import Entry
from ulmus._phrases import counted, first_few, quoted

_NAMED = 8


def notes_of(journal: Journal, name_row: Callable[[int], str]) -> Iterator[str]:
    def then(entry: Entry) -> str:
        label, position = quoted(spelling(entry.value)), entry.details.get("position")
        return label if position is None else f"{label} for what was {name_row(position)}"

    evidence = journal.evidence
    if lost := journal.lost:
        yield (
            f"Set aside {counted(len(lost), 'answer')} whose row is gone, or has changed beyond "
            f"knowing: {first_few(map(then, lost[:_NAMED]), len(lost))}. Nothing is deleted."
        )
    if rows := sorted(evidence.conflicts):
        pairs = (
            f"{name_row(row)} ({quoted(evidence.label(row))} in the table, answered "
            f"{quoted(evidence.values[evidence.conflicts[row].code])})"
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
