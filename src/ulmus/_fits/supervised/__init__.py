"""The ridge and sparse fits, as functions from rows to a fitted record."""
