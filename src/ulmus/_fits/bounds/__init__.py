"""The generalization bounds that `ulmus.bounds` makes public."""
