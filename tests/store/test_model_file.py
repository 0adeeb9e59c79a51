import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file
from sklearn.exceptions import NotFittedError

import ulmus
from tests.encoders.models import real_model
from tests.store.samples import FOLDER, answers, fitted_models, table
from ulmus._model.container import FORMAT_VERSION, read_file, write_file
from ulmus._model.container.catalog import RECORDS

RELEASED = sorted(FOLDER.glob("version_*/*.ulmus"))


def public_attributes(model):
    names = [name for name in dir(type(model)) if name.endswith("_") and name[0] != "_"]
    return [name for name in names if name not in ("features_", "feature_names_in_")]


@pytest.fixture(scope="module")
def models():
    return fitted_models()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.ulmus"


def test_every_estimator_answers_identically_after_loading(models, path):
    assert {type(m).__name__ for m in models.values()} == {n for n in ulmus.__all__ if "ELM" in n}
    for name, model in models.items():
        model.save(path)
        loaded = ulmus.load(path)
        assert type(loaded) is type(model)
        for method, expected in answers(name, model).items():
            assert_array_equal(answers(name, loaded)[method], expected, strict=True)
        for attribute in public_attributes(model):
            assert repr(getattr(loaded, attribute)) == repr(getattr(model, attribute)), attribute
        if hasattr(model, "summary"):
            assert loaded.summary() == model.summary()
        first = path.read_bytes()
        loaded.save(path)
        assert path.read_bytes() == first


def test_a_foreign_structure_is_kept_as_a_description(models, path):
    models["semi_clusters"].save(path)
    assert ulmus.load(path).structure == "KMeans(n_clusters=3, random_state=0)"


def test_a_new_process_predicts_one_row(models, path):
    models["semi_classifier"].save(path)
    program = (
        "import sys, ulmus; from tests.store.samples import table;"
        "print(ulmus.load(sys.argv[1]).predict_proba(table()[0].iloc[[4]]).tolist())"
    )
    command = [sys.executable, "-c", program, str(path)]
    printed = subprocess.check_output(command, cwd=FOLDER.parents[1])
    assert_allclose(json.loads(printed), models["semi_classifier"].predict_proba(table()[0])[[4]])


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_released_files_still_open_whole(file):
    # A pretrained model computes in 8-bit integers, which processors round differently.
    tolerance = 0.05 if file.stem == "encoded" and real_model("text") else 1e-5
    model = ulmus.load(file)
    expected = json.loads((file.parent / "answers.json").read_text())[file.stem]
    for method, found in answers(file.stem, model).items():
        if found.dtype.kind == "f":
            assert_allclose(found, expected[method], rtol=1e-5, atol=tolerance)
        else:
            assert found.tolist() == expected[method]
    for attribute in public_attributes(model):
        getattr(model, attribute)
    if hasattr(model, "summary"):
        assert type(model).__name__ in model.summary()
    if file.stem == "stream":
        X, _, y = table()
        assert model.partial_fit(X, y).summary().to_dict()["n_rows"] == 2 * len(X)


def test_the_reference_files_cover_every_record():
    text = "".join(json.dumps(read_file(file)[0]) for file in RELEASED)
    assert [name for name in RECORDS if f'"is": "{name}"' not in text] == []


def test_any_damage_is_noticed_or_harmless(models, path):
    model, rng = models["regressor"], np.random.default_rng(0)
    model.save(path)
    whole, X = path.read_bytes(), table()[0]
    messages = []
    for trial in range(600):
        content = bytearray(whole)
        place = int(rng.integers(len(whole) if trial % 4 else 200))
        if trial % 3 == 0:
            del content[place:]
        else:
            content[place] ^= 1 << int(rng.integers(8))
        path.write_bytes(content)
        try:
            loaded = ulmus.load(path)
        except ValueError as error:
            messages.append(str(error))
        else:
            assert_array_equal(loaded.predict(X), model.predict(X))
    assert len(messages) > 590
    assert all(str(path) in message for message in messages)


def test_foreign_and_newer_files_are_explained(models, path, monkeypatch):
    save_file({"weights": np.ones(3)}, path)
    with pytest.raises(ValueError, match="is not an Ulmus model"):
        ulmus.load(path)
    with monkeypatch.context() as later:
        later.setattr("ulmus._model.container.container.FORMAT_VERSION", FORMAT_VERSION + 1)
        models["regressor"].save(path)
    with pytest.raises(ValueError, match="Upgrade Ulmus"):
        ulmus.load(path)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_save_leaves_the_old_file(models, path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    path.write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(failure):
        models["regressor"].save(path)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


def test_an_unfitted_model_is_not_saved(path):
    with pytest.raises(NotFittedError):
        ulmus.ELMRegressor().save(path)


def test_a_parameter_from_a_later_release_is_not_called_damage(models, path):
    models["regressor"].save(path)
    document, arrays = read_file(path)
    document["parameters"]["keys"].append("novelty")
    document["parameters"]["values"].append(1)
    write_file(path, document, arrays)
    with pytest.raises(ValueError, match="later release: upgrade"):
        ulmus.load(path)


def test_a_loaded_model_fits_again_to_the_classes_of_a_series(path):
    X, y, _ = table()
    options = {"classes": pd.Series(y).drop_duplicates(), "random_state": np.random.SeedSequence(0)}
    ulmus.SemiSupervisedELMClassifier(n_nodes=18, **options).fit(X[["size"]], y).save(path)
    assert ulmus.load(path).fit(X[["size"]], y).classes_.tolist() == ["ash", "elm", "oak"]


def test_labels_of_numpys_string_type_are_saved(path):
    X, y, _ = table()
    model = ulmus.ELMClassifier(n_nodes=18).fit(X, y.astype(np.dtypes.StringDType()))
    model.save(path)
    assert ulmus.load(path).classes_.tolist() == ["ash", "elm", "oak"]
