"""People's files and frames ↔ a matrix."""
