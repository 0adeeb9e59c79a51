"""Lists the public Python surface, so that no change to it goes unnoticed.

A program that follows the last release's manual must keep working.
"""

import dataclasses
import inspect
import pkgutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

import ulmus

LAYER = "n_nodes='auto', nodes='auto', width='auto'"
RUN = "columns=None, encoder=None, random_state=0, n_jobs=None, device='cpu', verbose='auto'"
SPARSE = "l1='auto', l2='auto', criterion='auto', max_nodes=None, max_bytes=None"
BIASED = "structure='auto', alpha='auto', trust='auto'"
GRAPH = "graph_weight=0.1, n_neighbors=10, power=2, unlabeled='auto'"
BOUND = "H, y, *, alpha, trust=1.0, reference=None, delta=0.05"

SIGNATURES = {
    "ulmus": {
        "ELMAutoencoder": f"*, {LAYER}, alpha='auto', {RUN}",
        "ELMClassifier": f"*, {LAYER}, alpha='auto', forget=1.0, class_weight=None, {RUN}",
        "ELMFeatures": f"*, {LAYER}, {RUN}",
        "ELMRegressor": f"*, {LAYER}, alpha='auto', forget=1.0, {RUN}",
        "Labeler": (
            "X, y=None, *, classes=None, guesses=None, find=None, min_recall=None, store=None, "
            "person=None, task='auto', columns=None, encoder=None, random_state=0"
        ),
        "SemiSupervisedELMClassifier": (
            f"*, classes=None, {BIASED}, loss='squared', selection='loo', class_prior=None, "
            f"unlabeled='auto', {LAYER}, {RUN}"
        ),
        "SemiSupervisedELMRegressor": f"*, {BIASED}, {LAYER}, {RUN}",
        "SparseELMClassifier": f"*, {LAYER}, {SPARSE}, class_weight=None, {RUN}",
        "SparseELMRegressor": f"*, {LAYER}, {SPARSE}, {RUN}",
        "evaluate": (
            "X, y=None, *, groups=None, times=None, tested=None, folds=5, task='auto', "
            "models=None, unlabeled='auto', columns=None, encoder=None, random_state=0"
        ),
        "report": "model, X, y=None, *, new_rows=False, title=None, row_numbers=None",
        "load": "path",
        "read_table": (
            "path, *, target=None, columns=None, sheet=None, separator=None, encoding=None, "
            "header=None, header_rows=None, no_header=False, all_rows=False, decimal=None, "
            "dates=None, missing=(), exact_case=False, labels=None"
        ),
        "suggest": (
            "X, y=None, n=10, *, task='auto', unlabeled='auto', columns=None, encoder=None, "
            "random_state=0"
        ),
    },
    "baselines": {
        "LapRLS": f"*, gamma='scale', alpha=0.0001, {GRAPH}",
        "LapSVM": f"*, gamma='scale', alpha=0.0001, {GRAPH}",
        "OPELMClassifier": "*, n_nodes=100, random_state=0",
        "OPELMRegressor": "*, n_nodes=100, random_state=0",
        "PELM": "*, n_nodes=100, ranking='chi2', random_state=0",
        "SSELM": (
            f"*, n_nodes=1000, nodes='sigmoid', width=1.0, alpha=0.01, {GRAPH}, random_state=0"
        ),
        "TSVM": "*, gamma='scale', C=10.0, unlabeled_weight=0.1, unlabeled='auto'",
        "XNV": "*, gamma='scale', n_landmarks=200, alpha=0.001, unlabeled='auto', random_state=0",
    },
    "bounds": {
        "Bound": "*, training_error, complexity, sample_term, is_guarantee",
        "ball": f"{BOUND}, margin=1.0, held_out=False, n_choices=1",
        "maximal_discrepancy": f"{BOUND}, n_draws=20, random_state=0",
        "rademacher": f"{BOUND}, n_draws=20, random_state=0",
    },
    "export": {
        "Exported": (
            "*, numbers, categories, n_nodes, weight_bytes, file_bytes, data_bytes=0, "
            "codes=<factory>"
        ),
        "to_c": "model, path, *, precision='double', intervals=None, category_codes=False",
        "to_onnx": "model, path, *, precision='double'",
    },
    "model_selection": {"LabeledKFold": "n_splits=5, *, unlabeled='auto', random_state=0"},
}

# The methods and attributes of each fitted estimator, besides its parameters and scikit-learn's.
COLUMNS = {"n_features_in_", "feature_names_in_"}
PREDICTS = COLUMNS | {"predict(X)", "score(X, y, sample_weight=None)"}
CLASSIFIES = {"classes_", "decision_function(X)"}
SAVES = {"n_nodes_", "save(path, *, moments=False)"}
OURS = PREDICTS | SAVES | {"coef_", "intercept_", "features_", "feature_importances_", "summary()"}
CLASSIFIER = OURS | CLASSIFIES | {"predict_proba(X)"}
REGRESSOR = OURS | {"predict_interval(X, *, coverage=0.9)"}
FIT = "fit(X, y=None, sample_weight=None)"
FULL_CLASSIFIER = CLASSIFIER | {FIT, "partial_fit(X, y, classes=None, sample_weight=None)"}
FULL_REGRESSOR = REGRESSOR | {FIT, "partial_fit(X, y, sample_weight=None)"}
SEMI = {"fit(X, y=None, *, graph=None)", "alpha_", "trust_", "transduction_"}
WITH_GUESSES = {  # each in place of the one before it
    *("fit(X, y=None, *, graph=None)", "fit(X, y=None, *, guesses=None, graph=None)"),
    *("predict(X)", "predict(X, *, guesses=None)"),
    *("predict_proba(X)", "predict_proba(X, *, guesses=None)"),
}
PRUNED = {"l1_", "l2_", "paths_", "support_"}
RIVAL = PREDICTS | CLASSIFIES | {"fit(X, y)"}
HIDDEN = {"weights_", "biases_", "encode(X)"}
TRANSFORMS = {"fit(X, y=None)", "transform(X)", "get_feature_names_out(input_features=None)"}

MEMBERS = {
    "ELMClassifier": FULL_CLASSIFIER | {"alpha_"},
    **dict.fromkeys(["ELMFeatures", "ELMAutoencoder"], COLUMNS | SAVES | TRANSFORMS | HIDDEN),
    "ELMRegressor": FULL_REGRESSOR | {"alpha_"},
    "SemiSupervisedELMClassifier": (CLASSIFIER | SEMI) ^ WITH_GUESSES
    | {"label_issues_", "predict_unknown(X)"},
    "SemiSupervisedELMRegressor": REGRESSOR | SEMI,
    "SparseELMClassifier": FULL_CLASSIFIER | PRUNED,
    "SparseELMRegressor": FULL_REGRESSOR | PRUNED,
    **dict.fromkeys(["LapRLS", "LapSVM", "SSELM", "TSVM", "XNV"], RIVAL),
    **dict.fromkeys(["OPELMClassifier", "PELM"], RIVAL | {"n_nodes_"}),
    "OPELMRegressor": (RIVAL - CLASSIFIES) | {"n_nodes_"},
}
SCIKIT_LEARNS = {"fit_transform", "get_metadata_routing", "get_params", "set_output", "set_params"}

EVERY_SUMMARY = (
    "advice baseline_score columns details estimator leaks left_out_score n_nodes n_rows nodes "
    "quality score task verdict warnings"
)
FEW_LABELS = "alpha labels_alone_score n_labeled structure trust unlabeled_helped"
FACTS = {
    "ELMClassifier": "alpha classes left_out_may_be_high",
    "SparseELMRegressor": (
        "best_at_end bytes criterion l1 l2 n_bytes n_nodes_by_output n_nodes_offered n_outputs "
        "unneeded_columns"
    ),
    "SemiSupervisedELMClassifier": f"{FEW_LABELS} classes label_issues n_remote unknown_share",
    "SemiSupervisedELMRegressor": f"{FEW_LABELS} half_widths n_outputs",
}

MODULES = {name: ulmus if name == "ulmus" else getattr(ulmus, name) for name in SIGNATURES}
PUBLIC = {name: getattr(module, name) for module in MODULES.values() for name in module.__all__}


def signature(function):
    plain = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(plain))[1:-1]


def public_names(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def keys(facts):
    return " ".join(sorted(facts))


def rows():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["a", "b"])
    return X, np.arange(12) % 2


@cache
def fitted(name):
    return PUBLIC[name]().fit(*rows())


def test_every_other_module_is_private():
    found = {module.name for module in pkgutil.iter_modules(ulmus.__path__)}
    assert {name for name in found if not name.startswith("_")} == set(MODULES) - {"ulmus"}


@pytest.mark.parametrize("name", MODULES)
def test_a_module_holds_its_pinned_names_and_no_others(name):
    module, inner = MODULES[name], set(MODULES) - {"ulmus"} if name == "ulmus" else set()
    assert {own: signature(getattr(module, own)) for own in module.__all__} == SIGNATURES[name]
    assert public_names(module) - inner == set(module.__all__)


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if hasattr(thing, "fit")])
def test_an_estimator_has_its_pinned_members_and_no_others(name):
    model = fitted(name)
    members = {
        own: getattr(model, own)
        for own in public_names(model) - set(model.get_params()) - SCIKIT_LEARNS
        if not own.endswith("_request")
    }
    found = {f"{own}({signature(v)})" if callable(v) else own for own, v in members.items()}
    assert found == MEMBERS[name]


def test_the_labeler_has_its_pinned_methods_and_no_others():
    labeler = ulmus.Labeler(np.eye(3))
    assert {f"{own}({signature(getattr(labeler, own))})" for own in public_names(labeler)} == {
        "ask(n=10, *, checks=False)",
        "tell(rows, labels)",
        "themes(n=None)",
        "settle(rows, labels)",
        "agreement()",
        "shares(by=None, weights=None)",
        "predict()",
        "status()",
        "finish(max_error=0.05)",
        "model()",
    }
    labeler.finish()
    status = labeler.status()
    assert keys(status.to_dict()) == (
        "accuracy advice baseline classes conflicts error gain high low n_answers n_checks "
        "n_classes n_given n_rows n_skipped next precision promise recall search task"
    )
    assert public_names(status) >= {*status.to_dict(), "to_dict"}
    promise = status.to_dict()["promise"]
    assert (
        keys(promise)
        == "at_risk max_error more_checks n_blank n_checks n_filled uncovered would_fill "
        "would_fill_high would_fill_low"
    )


@pytest.mark.parametrize(("name", "own"), FACTS.items())
def test_a_summary_has_its_pinned_facts(name, own):
    """``ulmus inspect --json`` prints them too."""
    facts = fitted(name).summary().to_dict()
    assert set(f"{EVERY_SUMMARY} {own}".split()) <= set(facts)
    assert keys(facts["score"]) == "estimate high low"
    assert keys(facts["columns"][0]) == "action importance kind name"


@pytest.mark.parametrize(
    ("task", "measures"),
    [
        ("Classifier", "accuracy auc average_precision balanced_accuracy classes log_loss"),
        ("Regressor", "mae r2 rmse"),
    ],
)
def test_what_evaluate_and_report_return(task, measures):
    X, y = rows()
    models = {"elm": getattr(ulmus, f"ELM{task}")(nodes="tanh")}
    result = ulmus.evaluate(X, y, folds=2, models=models)
    assert public_names(result) - public_names("") == {"to_dict"}
    assert keys(result.to_dict()) == "folds models n_tested split target task warnings"
    assert set(result.to_dict()["models"][0]) == {"model", "seconds", *measures.split()}
    page = ulmus.report(fitted(f"ELM{task}"), X, y)
    assert {f"{own}({signature(getattr(page, own))})" for own in public_names(page)} == {
        "save(path)"
    }


def test_what_the_functions_and_estimators_return():
    model = fitted("SparseELMRegressor")
    fields = ["l2", "l1", "n_nodes", "df", "score", "chosen", "best_at_end"]
    assert [field.name for field in dataclasses.fields(model.paths_[0])] == fields
    assert isinstance(model.summary(), str)
    assert public_names(model.summary()) - public_names("") == {"to_dict"}
    assert public_names(ulmus.bounds.Bound) == {"total"}
    assert public_names(ulmus.model_selection.LabeledKFold) - SCIKIT_LEARNS <= {
        "get_n_splits",
        "set_split_request",
        "split",
    }


@pytest.mark.parametrize("name", PUBLIC)
def test_everything_public_has_a_docstring(name):
    thing = PUBLIC[name]
    members = public_names(thing) - SCIKIT_LEARNS if inspect.isclass(thing) else []
    assert thing.__doc__
    assert [own for own in members if not inspect.getdoc(getattr(thing, own))] == []
