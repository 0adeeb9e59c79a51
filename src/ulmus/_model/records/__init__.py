"""Fitted models as frozen records."""
