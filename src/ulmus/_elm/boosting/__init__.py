"""From rows and their targets to box nodes: sums of symmetric trees, grown by gradient boosting."""

from ulmus._elm.boosting.growth import Boxes, grow_boxes
from ulmus._elm.boosting.losses import Loss
from ulmus._elm.boosting.rows import BinnedRows, Binner

__all__ = ["BinnedRows", "Binner", "Boxes", "Loss", "grow_boxes"]
