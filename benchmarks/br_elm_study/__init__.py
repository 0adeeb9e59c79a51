"""The parts of ``br_elm.py``: its problems, the tuned rivals, the bounds and the plots."""
