"""The rivals that the br-ELM and L1-L2-ELM papers compare with, as scikit-learn estimators."""

from ulmus.baselines._laplacian import LapRLS, LapSVM
from ulmus.baselines._opelm import OPELMClassifier, OPELMRegressor
from ulmus.baselines._pelm import PELM
from ulmus.baselines._sselm import SSELM
from ulmus.baselines._tsvm import TSVM
from ulmus.baselines._xnv import XNV

__all__ = ["PELM", "SSELM", "TSVM", "XNV", "LapRLS", "LapSVM", "OPELMClassifier", "OPELMRegressor"]
