"""Cross-validation when most rows have no label."""

from ulmus.model_selection._folds import LabeledKFold

__all__ = ["LabeledKFold"]
