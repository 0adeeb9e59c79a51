"""What scikit-learn, and Ulmus itself, promise of every estimator."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import ulmus

ESTIMATORS = [getattr(ulmus, name) for name in ulmus.__all__ if "ELM" in name]
PREDICTORS = [cls for cls in ESTIMATORS if hasattr(cls, "predict")]
DRAWN_FROM_ROWS = (
    "Scaling and nodes are drawn from the rows, so repeating a row changes the layer. "
    "With a fixed layer, weights do equal repeats: see test_ridge_elm.py."
)

# These checks fit many times, to test containers and attributes. They get a layer that needs no
# search. All others run at the defaults, as does the training check on read-only float32.
PLUMBING = re.compile(
    "estimator_sparse_(array|matrix)|not_an_array|_train$|positive_only|dtype_object|n_features_in"
    "|is_fitted|pipeline_consistency|overwrite|dict_unchanged|returns_self|takes_y|predict1d"
    "|supervised_y_2d|equivalence_on|regressors_int|memmap_input"
)


def expected_failures(estimator):
    return {
        "check_sample_weight_equivalence_on_dense_data": DRAWN_FROM_ROWS,
        "check_sample_weight_equivalence_on_sparse_data": DRAWN_FROM_ROWS,
    }


@pytest.mark.filterwarnings("ignore:The first batch fixes .* only 1[05] rows")
@parametrize_with_checks([cls() for cls in ESTIMATORS], expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    if PLUMBING.search(check.func.__name__) and check.keywords.get("X_dtype") != "float32":
        estimator = clone(estimator).set_params(nodes="tanh", n_nodes=60)
        if "structure" in estimator.get_params():
            estimator.set_params(structure="none")
    check(estimator)


VARIANTS = [
    ulmus.ELMClassifier(nodes="kernel"),
    ulmus.ELMRegressor(nodes=np.arctan, n_nodes=60, forget=0.9999),
]


@pytest.mark.filterwarnings("ignore:The first batch fixes .* only 1[05] rows")
@parametrize_with_checks(VARIANTS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks_of_the_family(estimator, check):
    if PLUMBING.search(check.func.__name__):
        estimator = clone(estimator).set_params(width=1.0)
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_feature_names_and_set_output(check):
    check("ELMFeatures", ulmus.ELMFeatures())


def iris(cls):
    X, y = load_iris(return_X_y=True, as_frame=True)
    if is_classifier(cls()):
        return X, y
    return X.iloc[:, :3], X.iloc[:, 3]


@pytest.mark.parametrize("cls", PREDICTORS)
def test_pipeline_grid_search_clone_and_pickle(cls):
    X, y = iris(cls)
    order = np.random.default_rng(0).permutation(len(X))
    pipeline = make_pipeline(StandardScaler(), cls(nodes="laplace"))
    grid = {f"{pipeline.steps[-1][0]}__n_nodes": [1, 40]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(X.iloc[order], y.iloc[order])
    assert search.best_score_ > 0.85
    best = search.best_estimator_
    assert_array_equal(pickle.loads(pickle.dumps(best)).predict(X), best.predict(X))
    assert_array_equal(clone(best).fit(X.iloc[order], y.iloc[order]).predict(X), best.predict(X))


@pytest.fixture(scope="module", params=PREDICTORS)
def fitted(request):
    X, y = iris(request.param)
    return request.param().fit(X, y), X, y


def test_outputs_follow_from_public_attributes(fitted):
    model, X, _ = fitted
    outputs = model.features_.transform(X) @ model.coef_.T + model.intercept_
    expected = model.decision_function(X) if is_classifier(model) else model.predict(X)[:, None]
    assert_allclose(outputs, expected, atol=1e-9)


def test_columns_are_matched_by_name(fitted):
    model, X, _ = fitted
    assert_array_equal(model.predict(X[X.columns[::-1]]), model.predict(X))
    with pytest.raises(ValueError, match="no column"):
        model.predict(X.iloc[:, 1:])


def test_a_failed_fit_leaves_the_model_as_it_was(fitted):
    model, X, y = fitted
    before = model.predict(X)
    with pytest.raises(ValueError, match=r'infinity in column "sepal length'):
        model.fit(pd.concat([X.iloc[:1] * [np.inf, *[1] * (X.shape[1] - 1)], X.iloc[1:]]), y)
    assert_array_equal(model.predict(X), before)


@pytest.mark.parametrize("cls", ESTIMATORS)
@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"nodes": "tahn"}, 'Did you mean "tanh"'),
        ({"nodes": ["tanh", "auto"]}, "each of nodes must be one of"),
        ({"n_nodes": 0}, "from 1 to 100,000"),
        ({"n_nodes": 10**9}, "from 1 to 100,000"),
        ({"width": -1}, "width must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"random_state": "x"}, "random_state must be"),
        ({"device": "cuda:99"}, 'device="cpu"'),
    ],
)
def test_bad_parameters_are_explained(cls, parameters, message):
    with pytest.raises(ValueError, match=message):
        cls(**parameters).fit(*iris(cls))
