"""Thin scikit-learn classes that wire columns, hidden layer, moments and readout together."""
