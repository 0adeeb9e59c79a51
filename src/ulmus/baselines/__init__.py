"""The rivals that the br-ELM and L1-L2-ELM papers compare with, as scikit-learn estimators."""
