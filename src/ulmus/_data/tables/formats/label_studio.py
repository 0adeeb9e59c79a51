"""Label Studio's tasks as rows: a column for each key of their data, and each choice or number.

Ulmus's columns go into the data. An answer goes back as an annotation, and a prediction as one of
the task's predictions, which Label Studio offers for review.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ulmus._data.columns.cells import cell_text
from ulmus._data.columns.tags import Listed
from ulmus._data.tables.label_sources import GIVEN, PREDICTED

Task = dict[str, Any]

_MODEL = "ulmus"
_TYPES = ("choices", "number", "rating")


@dataclass(frozen=True)
class Tasks:
    controls: dict[str, Task]  # by column: the from_name, to_name and type of its results
    keys: dict[str, str]  # of the data, by column

    @classmethod
    def of(cls, records: Sequence[Task], expected: Sequence[str]) -> "Tasks | None":
        """None unless the records are tasks."""
        if not all(isinstance(task.get("data"), dict) for task in records):
            return None
        if not any("annotations" in task or "predictions" in task for task in records):
            return None
        controls = {
            result["from_name"]: {key: result.get(key) for key in ("from_name", "to_name", "type")}
            for task in records
            for result in _results([*_annotations(task), *_own_predictions(task)])
        }
        if len(controls) == 1 and "annotations" in expected:
            controls = {"annotations": controls.popitem()[1]}
        keys = dict.fromkeys(key for task in records for key in task["data"])
        return cls(controls, {"data." * (k in controls or k == "id") + k: k for k in keys})

    def row(self, task: Task) -> Task:
        row = {"id": task.get("id")} | {name: task["data"].get(k) for name, k in self.keys.items()}
        for name, control in self.controls.items():
            row[name] = _value(_annotations(task), control)
            if row.get(source := f"{name}_source") == PREDICTED:
                if row[name] is None:
                    row[name] = _value(_own_predictions(task), control)
                else:  # a person has reviewed it since
                    row[source] = GIVEN
        return row

    def written(self, task: Task, stale: Collection[str], changed: Task) -> Task:
        task = task | {"data": {k: v for k, v in task["data"].items() if k not in stale}}
        for name, value in changed.items():
            stem = name.removesuffix("_predicted")
            is_new = f"{name}_source" in changed and name not in self.keys
            if name not in self.controls and not is_new:
                task["data"][self.keys.get(name, name)] = value
            if stem in self.controls or is_new:
                is_prediction = name != stem or changed.get(f"{name}_source") in (PREDICTED, None)
                task |= self._with_label(task, stem, value, changed, is_prediction=is_prediction)
        return task

    def _with_label(
        self, task: Task, name: str, value: Any, row: Task, *, is_prediction: bool
    ) -> Task:
        shown = next(iter(task["data"]), "text")
        kind = "number" if f"{name}_low" in row else "choices"
        control = self.controls.get(name, {"from_name": name, "to_name": shown, "type": kind})
        ours = [own for own in _own_predictions(task) if _value([own], control) is not None]
        predictions = [own for own in task.get("predictions") or [] if own not in ours]
        if value in (None, "", []):
            return {"predictions": predictions}
        kind = control["type"]
        value = Listed().split(cell_text(value)) if kind == "choices" else value
        result = [control | {"value": {kind: round(value) if kind == "rating" else value}}]
        if not is_prediction:
            annotations = [*(task.get("annotations") or []), {"result": result}]
            return {"annotations": annotations, "predictions": predictions}
        score = {} if (sure := row.get(f"{name}_confidence")) is None else {"score": sure}
        return {"predictions": [*predictions, {"model_version": _MODEL, **score, "result": result}]}


def _objects(value: Any) -> list[Task]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _annotations(task: Task) -> list[Task]:
    """The one that counts comes last: the ground truth, or else the latest."""
    done = [own for own in _objects(task.get("annotations")) if not own.get("was_cancelled")]
    return sorted(done, key=lambda own: bool(own.get("ground_truth")))


def _own_predictions(task: Task) -> list[Task]:
    return [own for own in _objects(task.get("predictions")) if own.get("model_version") == _MODEL]


def _results(annotations: Sequence[Task]) -> list[Task]:
    return [
        result
        for own in annotations
        for result in _objects(own.get("result"))
        if result.get("type") in _TYPES
        and isinstance(result.get("from_name"), str)
        and isinstance(result.get("value"), dict)
    ]


def _value(annotations: Sequence[Task], control: Task) -> Any:
    """A number, one choice, or a list of several."""
    own = [one for one in _results(annotations) if one["from_name"] == control["from_name"]]
    value = own[-1]["value"].get(own[-1]["type"]) if own else None
    return next(iter(value), None) if isinstance(value, list) and len(value) < 2 else value
