"""Moments → weights, one solver a file, and the calibration of their outputs."""
