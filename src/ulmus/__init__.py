"""Extreme learning machines: a fixed hidden layer and a linear readout.

Three families share the same columns, hidden layer and model file:

- ``SemiSupervisedELMClassifier`` and ``SemiSupervisedELMRegressor`` learn from a few labels and
  many unlabeled rows (br-ELM). ``suggest`` says which rows to label next.
- ``ELMClassifier`` and ``ELMRegressor`` are the ridge ELM, for tables that are fully labeled.
- ``SparseELMClassifier`` and ``SparseELMRegressor`` prune it to a small model (L1-L2-ELM).

``Labeler`` starts from no label: it asks for some, learns as they come, and bounds its own error.
``ELMFeatures`` is the hidden layer alone, and ``ELMAutoencoder`` one learned without labels.
``load`` opens what any of them has saved.
``read_table``, ``evaluate`` and ``report`` read a file, cross-validate and describe a model as the
command line does.
The public modules are ``baselines``, ``bounds``, ``export`` and ``model_selection``.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ulmus._version import __version__ as __version__

if TYPE_CHECKING:
    from ulmus import baselines, bounds, export, model_selection  # noqa: F401
    from ulmus._apps.report.page import report
    from ulmus._data.tables.arrow_table import read_table
    from ulmus._estimators.autoencoder import ELMAutoencoder
    from ulmus._estimators.features import ELMFeatures
    from ulmus._estimators.loading import load
    from ulmus._estimators.ridge import ELMClassifier, ELMRegressor
    from ulmus._estimators.semi_classifier import SemiSupervisedELMClassifier
    from ulmus._estimators.semi_regressor import SemiSupervisedELMRegressor
    from ulmus._estimators.sparse import SparseELMClassifier, SparseELMRegressor
    from ulmus._estimators.suggestion import suggest
    from ulmus._labeling.labeler import Labeler
    from ulmus.model_selection._evaluation import evaluate

__all__ = [
    "ELMAutoencoder",
    "ELMClassifier",
    "ELMFeatures",
    "ELMRegressor",
    "Labeler",
    "SemiSupervisedELMClassifier",
    "SemiSupervisedELMRegressor",
    "SparseELMClassifier",
    "SparseELMRegressor",
    "evaluate",
    "load",
    "read_table",
    "report",
    "suggest",
]

# Names load on first use: scikit-learn takes a second to import, and `ulmus --help` needs none.
_HOMES = {
    "ELMAutoencoder": "_estimators.autoencoder",
    "ELMClassifier": "_estimators.ridge",
    "ELMFeatures": "_estimators.features",
    "ELMRegressor": "_estimators.ridge",
    "Labeler": "_labeling.labeler",
    "SemiSupervisedELMClassifier": "_estimators.semi_classifier",
    "SemiSupervisedELMRegressor": "_estimators.semi_regressor",
    "SparseELMClassifier": "_estimators.sparse",
    "SparseELMRegressor": "_estimators.sparse",
    "evaluate": "model_selection._evaluation",
    "load": "_estimators.loading",
    "read_table": "_data.tables.arrow_table",
    "report": "_apps.report.page",
    "suggest": "_estimators.suggestion",
}
_MODULES = ("baselines", "bounds", "export", "model_selection")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"ulmus.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"ulmus.{name}")
    raise AttributeError(f"module 'ulmus' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
