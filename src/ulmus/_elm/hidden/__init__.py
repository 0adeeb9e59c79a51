"""X → H: additive, radial and box nodes, and how they are drawn."""

from ulmus._elm.hidden.activations import ADDITIVE, KINDS, RADIAL, Activation
from ulmus._elm.hidden.boxes import BoxGroup, LevelReader, LevelScores
from ulmus._elm.hidden.cells import distinct_rows, median_distance
from ulmus._elm.hidden.drawing import draw_layer, radial_group
from ulmus._elm.hidden.kinds import Nodes, kinds_of
from ulmus._elm.hidden.layer import (
    AnyStage,
    HiddenLayer,
    NodeGroup,
    Stage,
    apply_metric,
    run_stages,
)
from ulmus._elm.hidden.stand_ins import StandIns, column_values, unordered

__all__ = [
    "ADDITIVE",
    "KINDS",
    "RADIAL",
    "Activation",
    "AnyStage",
    "BoxGroup",
    "HiddenLayer",
    "LevelReader",
    "LevelScores",
    "NodeGroup",
    "Nodes",
    "Stage",
    "StandIns",
    "apply_metric",
    "column_values",
    "distinct_rows",
    "draw_layer",
    "kinds_of",
    "median_distance",
    "radial_group",
    "run_stages",
    "unordered",
]
