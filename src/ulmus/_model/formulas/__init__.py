"""A fitted model as formulas, and as the C source whose data a budget in bytes is counted in.

``describe`` writes a model down once, in the ``language`` that both exports render. It lies below
the fits because a fit with a budget measures its candidates by the very code that will export them.
"""
