"""How good a model is: the one record of that, and what a fit finds out for it."""
