"""A model in words: whether to use it, its summary, and its rules."""
