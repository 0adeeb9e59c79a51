"""What ``summary()`` returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ulmus._data.columns import ColumnNote
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets, NumberTargets, Targets
from ulmus._model.estimate.review import Review
from ulmus._model.records.network import Fitted
from ulmus._model.verdict.advice import Adviser
from ulmus._model.verdict.quality import describe_quality, warnings_of
from ulmus._phrases import counted, first_few, percent

_MOST_LISTED = 30
_MOST_ISSUES = 10
_MOST_ALIKE = 5


class Summary(str):
    """A model's description: text that reads well when printed or echoed at a prompt."""

    _facts: dict[str, Any]

    def __new__(cls, text: str, facts: dict[str, Any] | None = None) -> "Summary":
        summary = super().__new__(cls, text)
        summary._facts = facts or {}
        return summary

    def __repr__(self) -> str:
        return str(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the same facts as plain data, ready for JSON."""
        return dict(self._facts)


def summarize(estimator: str, fitted: Fitted, details: list[str], own: dict[str, Any]) -> Summary:
    """Open with the verdict, and end with ``details``, the family's lines. ``own`` is its facts."""
    network, review = fitted.network, fitted.review
    notes, importances = network.encoder.notes(), network.importances.tolist()
    nodes: Counter[str] = Counter()
    for group in network.layer.groups:
        nodes[group.kind] += group.n_nodes
    task, facts = _describe_task(fitted.targets)
    facts = {"estimator": estimator, **facts, "n_rows": fitted.n_rows}
    if fitted.left_out_score is not None:
        facts["left_out_score"] = fitted.left_out_score
        facts["left_out_may_be_high"] = fitted.left_out_may_be_high
    facts |= own | {"n_nodes": network.layer.n_nodes, "nodes": dict(nodes)}
    facts["columns"] = [
        asdict(note) | {"importance": share} for note, share in zip(notes, importances, strict=True)
    ]
    if review is None:
        opening = _quality_of_old_file(facts)
    else:
        facts |= _judge(review, facts)
        opening = [facts["advice"], facts["quality"]]
        opening += [f"Warning: {warning}" for warning in facts["warnings"]]
    given = f", {facts['n_labeled']:,} of them labeled" if "n_labeled" in facts else ""
    layer = ", ".join(f"{count:,} {kind}" for kind, count in nodes.items()) or "no"
    facts["details"] = [*details, f"Hidden layer: {layer} nodes. {fitted.layer_note}".strip()]
    lines = [
        *opening,
        "",
        f"{estimator}: {task}, fitted to {fitted.n_rows:,} rows{given}.",
        *_describe_labels(facts),
        *_describe_columns(notes, importances),
        "Details:",
        *(f"  {line}" for line in facts["details"]),
    ]
    return Summary("\n".join(lines).lstrip(), facts)


def _judge(review: Review, facts: dict[str, Any]) -> dict[str, Any]:
    adviser = Adviser(review, facts)
    advice, estimate = adviser.advice(), adviser.estimate
    return {
        "verdict": advice.verdict,
        "next": advice.next,
        "advice": advice.sentence,
        "quality": describe_quality(adviser),
        "warnings": list(warnings_of(adviser)),
        "score": estimate and estimate.to_dict(),
        "baseline_score": review.baseline,
        "leaks": [facts["columns"][j]["name"] for j in review.leaks],
    }


def _quality_of_old_file(facts: dict[str, Any]) -> list[str]:
    """A file of format 1 keeps a score, but nothing to weigh it against."""
    score = facts["score"]["estimate"] if "score" in facts else facts.get("left_out_score")
    if score is None:
        return []
    figure = f"R² {score:.3f}" if facts["task"] == "regression" else f"accuracy {percent(score)}"
    return [f"Estimated {figure}. Fit the model again for a verdict."]


def _describe_task(targets: Targets) -> tuple[str, dict[str, Any]]:
    count = targets.n_outputs
    if isinstance(targets, NumberTargets):
        task = "one output" if count == 1 else f"{count:,} outputs"
        return task, {"task": "regression", "n_outputs": count}
    if isinstance(targets, TagTargets):
        return counted(count, "tag"), {"task": "tags", "classes": list(targets.names)}
    if not isinstance(targets, ClassTargets):
        return f"{count:,} labels", {"task": "multilabel", "classes": list(range(count))}
    classes = targets.classes.values
    names = [
        label if isinstance(label, str | int | float) else str(label)
        for label in (classes.astype(str) if classes.dtype.kind in "mM" else classes).tolist()
    ]
    return f"{len(names):,} classes", {"task": "classification", "classes": names}


def _describe_labels(facts: dict[str, Any]) -> Iterator[str]:
    if (helped := facts.get("unlabeled_helped")) is not None:
        write = "R² {:.3f}".format if facts["task"] == "regression" else percent
        yield (
            f"The unlabeled rows {'helped' if helped else 'did not help measurably'}: on hidden "
            f"labels the model scored {write(facts['left_out_score'])}, and the labels alone "
            f"{write(facts['labels_alone_score'])}."
        )
    if issues := facts.get("label_issues"):
        positions = first_few(issues[:_MOST_ISSUES], len(issues))
        yield f"Labels that look wrong, by position from 0: {positions}."


def _describe_columns(notes: Sequence[ColumnNote], importances: Sequence[float]) -> list[str]:
    """Give each column a line, or in a wide table, each treatment."""
    if len(notes) <= _MOST_LISTED:
        width = max(len(note.name) for note in notes)
        return ["Columns, with their importance:"] + [
            f"  {note.name:<{width}}  {share:4.0%}  {note.kind}: {note.action}"
            for note, share in zip(notes, importances, strict=True)
        ]
    ranked = sorted(zip(importances, notes, strict=True), key=lambda pair: -pair[0])
    groups: dict[tuple[str, str], list[str]] = {}
    for _, note in ranked:
        groups.setdefault((note.kind, note.action), []).append(note.name)
    lines = ["Columns, the most important first:"]
    for (kind, action), names in groups.items():
        lines.append(f"  {first_few(names[:_MOST_ALIKE], len(names))}  {kind}: {action}")
    return lines
