"""``load``: a model file back to its estimator."""

import os
from typing import Any

from ulmus._estimators.autoencoder import ELMAutoencoder
from ulmus._estimators.features import ELMFeatures
from ulmus._estimators.ridge import ELMClassifier, ELMRegressor
from ulmus._estimators.semi_classifier import SemiSupervisedELMClassifier
from ulmus._estimators.semi_regressor import SemiSupervisedELMRegressor
from ulmus._estimators.sparse import SparseELMClassifier, SparseELMRegressor
from ulmus._model.container.files import read_model, unknown_model

ESTIMATORS: dict[str, Any] = {
    estimator.__name__: estimator
    for estimator in (
        ELMAutoencoder,
        ELMClassifier,
        ELMFeatures,
        ELMRegressor,
        SemiSupervisedELMClassifier,
        SemiSupervisedELMRegressor,
        SparseELMClassifier,
        SparseELMRegressor,
    )
}


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model that ``save`` wrote, in this release or an earlier one.

    The file holds only arrays and plain data, so opening it runs no code from it. The model comes
    back on the CPU; ``set_params(device="cuda")`` moves it.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or comes from a later release.
    """
    saved = read_model(path)
    try:
        model = ESTIMATORS[saved.estimator](**saved.parameters | {"device": "cpu"})
    except (LookupError, TypeError) as error:
        raise unknown_model(path) from error
    attributes = {"_state": saved.state, "_stream": saved.stream}
    vars(model).update({name: value for name, value in attributes.items() if value is not None})
    return model
