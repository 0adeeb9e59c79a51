"""What a row takes: a class, tags, or an amount. Only a task tells them apart."""

from ulmus._labeling.tasks.amounts import AMOUNTS
from ulmus._labeling.tasks.choice import TASKS, task_of, task_of_answers, task_of_guesses, task_of_y
from ulmus._labeling.tasks.classes import CLASSES
from ulmus._labeling.tasks.records import Checked, Doubt, Measure, Prediction
from ulmus._labeling.tasks.tags import TAGS
from ulmus._labeling.tasks.task import Task

__all__ = [
    "AMOUNTS",
    "CLASSES",
    "TAGS",
    "TASKS",
    "Checked",
    "Doubt",
    "Measure",
    "Prediction",
    "Task",
    "task_of",
    "task_of_answers",
    "task_of_guesses",
    "task_of_y",
]
