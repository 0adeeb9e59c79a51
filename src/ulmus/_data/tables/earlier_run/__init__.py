"""A table that Ulmus has labeled before, so that its predictions are never taken for labels."""
