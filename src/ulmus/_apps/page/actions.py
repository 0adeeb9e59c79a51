"""What the page can change. Each action is on disk when it returns."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, get_args

from ulmus._apps.page.number_keys import STYLES
from ulmus._apps.page.runs import Checks, Rest
from ulmus._apps.page.screen import Screen
from ulmus._apps.page.steps import in_words
from ulmus._apps.page.typed import class_named, description, note_text, tag_named, tags_named
from ulmus._labeling.evidence import Chosen
from ulmus._phrases import quoted

Details: TypeAlias = Mapping[str, Any]

# By task: how the details of an action give a label.
_READERS: dict[str, Callable[[Screen, Details], Any]] = {
    "classification": lambda screen, own: class_named(own.get("label"), screen.classes()),
    "tags": lambda screen, own: tags_named(own.get("label"), screen.classes()),
    "regression": lambda screen, own: screen.amounts.read(own.get("label"), own.get("decimal")),
}


def perform(screen: Screen, details: Details) -> None:
    name, sitting = str(details.get("action")), screen.sitting
    if name not in _ACTIONS:
        raise ValueError("the page asked for something unknown. Reload it.")
    before = sitting.journal.last_step()
    _ACTIONS[name](screen, details)
    if (now := sitting.journal.last_step()) == before or name == "person":
        return
    step = before if name == "undo" else now
    assert step is not None
    if name in ("answer", "skip", "undo"):
        screen.asking.follow(step, is_undone=name == "undo")
    said = "Undid" if name == "undo" else "Saved", in_words(step, screen.cards)
    screen.last = sitting.journal.own_revision, said


def _answer(screen: Screen, details: Details) -> None:
    _label(screen, {**details, "rows": [details.get("row")]})


def _skip(screen: Screen, details: Details) -> None:
    row, sitting = screen.position(details.get("row")), screen.sitting
    if row in sitting.evidence.skipped:  # it is among the rest, and is passed over once more
        sitting.tell([row], None)
    else:
        sitting.skip([row])


def _label(screen: Screen, details: Details) -> None:
    if not isinstance(given := details.get("rows"), list) or not given:
        raise ValueError("no row is selected.")
    rows, sitting = [screen.position(row) for row in given], screen.sitting
    chosen: Any = details["chosen"] if details.get("chosen") in get_args(Chosen) else "own"
    labels = [_READERS[sitting.task.name](screen, details)] * len(rows)
    if sitting.task.name == "tags" and details.get("adds") is True:
        evidence = sitting.evidence
        labels = [[*labels[0], *(own or ())] for own in evidence.decode(evidence.codes[rows])]
    sitting.tell(rows, labels, chosen)


def _themes(screen: Screen, details: Details) -> None:
    """Label each group's examples, all in one step."""
    groups, labels = details.get("groups"), dict[int, Any]()
    for group in groups if isinstance(groups, list) else ():
        if isinstance(group, dict) and isinstance(rows := group.get("rows"), list):
            label = class_named(group.get("label"), screen.classes())
            labels |= dict.fromkeys(map(screen.position, rows), label)
    if not labels:
        raise ValueError("no example is ticked. Tick one that belongs.")
    screen.sitting.tell(list(labels), list(labels.values()), "review")


def _settle(screen: Screen, details: Details) -> None:
    """End a conflict, for the table's label or for the answer that it had overruled."""
    row, evidence = screen.position(details.get("row")), screen.sitting.evidence
    if row not in evidence.conflicts:
        raise ValueError("that conflict is settled already.")
    code = evidence.conflicts[row].code if details.get("keep") == "answer" else evidence.codes[row]
    screen.sitting.tell([row], [evidence.values[code]], "conflict")


def _class(screen: Screen, typed: Any, *, exists: bool) -> Any:
    named = tag_named if screen.sitting.task.name == "tags" else class_named
    label = named(typed, known := screen.classes())
    if (label in known.values()) != exists:
        raise ValueError(f"there is {'no' if exists else 'already a'} class {quoted(typed)}.")
    return label


def _add(screen: Screen, details: Details) -> None:
    name = _class(screen, details.get("name"), exists=False)
    screen.sitting.add_class(name, description(details.get("description")) or None)


def _describe(screen: Screen, details: Details) -> None:
    name = _class(screen, details.get("name"), exists=True)
    screen.sitting.add_class(name, description(details.get("description")))


def _rename(screen: Screen, details: Details) -> None:
    old = _class(screen, details.get("name"), exists=True)
    is_merge = details["action"] == "merge"
    screen.sitting.rename(old, _class(screen, details.get("new"), exists=is_merge))


def _remove(screen: Screen, details: Details) -> None:
    screen.sitting.remove_class(_class(screen, details.get("name"), exists=True))


def _keys(screen: Screen, details: Details) -> None:
    if details.get("style") not in STYLES:
        raise ValueError("the number keys have no such style.")
    screen.keys.style = details["style"]


def _aim(screen: Screen, details: Details) -> None:
    screen.sitting.aim(details.get("maxError"))


def _find(screen: Screen, details: Details) -> None:
    name = details.get("name")
    screen.sitting.seek(name if name == "" else _class(screen, name, exists=True))
    screen.asking.start(None)


def _note(screen: Screen, details: Details) -> None:
    screen.sitting.note(screen.position(details.get("row")), note_text(details.get("text")))


def _person(screen: Screen, details: Details) -> None:
    screen.sitting.person, screen.last = details.get("name"), None
    screen.asking.start(None)


def _checks(screen: Screen, details: Details) -> None:
    if type(count := details.get("count")) is not int or count < 1:
        raise ValueError("give the number of checks.")
    screen.asking.start(Checks(count, details.get("isAimed") is True))


def _rest(screen: Screen, _: Details) -> None:
    if not screen.has_guessed_all:
        raise ValueError("the answers have changed meanwhile. Try again.")
    screen.asking.start(Rest(screen.listing()))


_ACTIONS: dict[str, Callable[[Screen, Details], object]] = {
    "answer": _answer,
    "skip": _skip,
    "label": _label,
    "themes": _themes,
    "settle": _settle,
    "undo": lambda screen, _: screen.sitting.undo(),
    "add": _add,
    "describe": _describe,
    "rename": _rename,
    "merge": _rename,
    "remove": _remove,
    "keys": _keys,
    "aim": _aim,
    "find": _find,
    "note": _note,
    "person": _person,
    "checks": _checks,
    "rest": _rest,
    "mixed": lambda screen, _: screen.asking.start(None),
}
