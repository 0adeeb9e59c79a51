"""Each class's share of the rows, or the mean amount, with an interval that trusts no model."""

from ulmus._labeling.counting.count import Count, TooFewLabels
from ulmus._labeling.counting.segments import Segments
from ulmus._labeling.counting.shares import Shares

__all__ = ["Count", "Segments", "Shares", "TooFewLabels"]
