"""Rows and labels → a model, as functions."""
