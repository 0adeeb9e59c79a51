"""What a row takes: a class, or an amount. Only a task tells them apart."""

from ulmus._labeling.tasks.amounts import AMOUNTS
from ulmus._labeling.tasks.choice import TASKS, task_of
from ulmus._labeling.tasks.classes import CLASSES
from ulmus._labeling.tasks.task import Checked, Measure, Prediction, Task

__all__ = ["AMOUNTS", "CLASSES", "TASKS", "Checked", "Measure", "Prediction", "Task", "task_of"]
