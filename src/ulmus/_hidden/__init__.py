"""X → H: additive and radial nodes, and how they are drawn."""

from ulmus._hidden.activations import ADDITIVE, KINDS, RADIAL, Activation
from ulmus._hidden.drawing import draw_layer, median_distance, radial_group
from ulmus._hidden.layer import HiddenLayer, NodeGroup, Stage, apply_metric, run_stages

__all__ = [
    "ADDITIVE",
    "KINDS",
    "RADIAL",
    "Activation",
    "HiddenLayer",
    "NodeGroup",
    "Stage",
    "apply_metric",
    "draw_layer",
    "median_distance",
    "radial_group",
    "run_stages",
]
