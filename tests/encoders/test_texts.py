"""Columns and folders of texts, from the estimators and the command line."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import is_classifier

import ulmus as library
from tests.encoders.models import TOPICS, real_model, sentences, write_onnx
from ulmus._apps.report.typical import typical_words
from ulmus.export import to_c

TEXTS, Y = sentences(90)
X = {"note": TEXTS, "size": np.arange(90) % 7}
NEW = {"note": ["frost and snow", "some cheese", None, "hotel with a road"], "size": [1, 2, 3, 4]}


@pytest.mark.parametrize("family", ["ELM", "SparseELM", "SemiSupervisedELM"])
@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_every_family_takes_an_encoder_and_saves_only_its_name(light, family, task, tmp_path):
    model = getattr(library, family + task)(encoder=light, n_nodes=40)
    model.fit(X, Y if is_classifier(model) else 1.0 * (Y == "food"))
    expected = ["weather", "food", "travel"] if is_classifier(model) else [0, 1, 0]
    found = model.predict(NEW)[[0, 1, 3]]
    assert list(found if is_classifier(model) else found.round()) == expected
    assert f"24 numbers from {light}" in model.summary().to_dict()["columns"][0]["action"]
    model.save(tmp_path / "m.ulmus")
    assert (library.load(tmp_path / "m.ulmus").predict(NEW) == model.predict(NEW)).all()


def test_suggest_and_evaluate_take_an_encoder(light, encoded):
    assert set(Y[library.suggest(X, n=6, encoder=light)]) == set(TOPICS)
    assert sorted(encoded) == sorted(set(TEXTS))
    other = {"note": sentences(30, seed=1)[0]}
    library.evaluate(other, Y[:30], folds=2, encoder=light)
    assert sorted(encoded) == sorted({*TEXTS, *other["note"]})


def test_a_saved_model_refuses_other_weights(tmp_path):
    folder = write_onnx(tmp_path / "model")
    library.ELMClassifier(encoder=folder, n_nodes=20).fit(X, Y).save(tmp_path / "m.ulmus")
    write_onnx(folder, seed=1)
    with pytest.raises(ValueError, match="differ from those that the model was fitted with"):
        library.load(tmp_path / "m.ulmus").predict(X)
    shutil.rmtree(folder)
    with pytest.raises(ValueError, match="which is not there"):
        library.load(tmp_path / "m.ulmus").predict(X)


def test_export_says_that_it_does_not_cover_encoders(light, tmp_path):
    with pytest.raises(ValueError, match="does not cover pretrained encoders"):
        to_c(library.ELMClassifier(encoder=light, n_nodes=20).fit(X, Y), tmp_path / "m.c")


def test_a_dict_chooses_the_columns(light, encoded):
    tags = [TOPICS[topic][k % 2] for k, topic in enumerate(Y)]
    library.ELMFeatures(encoder={"tag": light}).fit(X | {"tag": tags})
    assert set(encoded) == set(tags)
    with pytest.raises(ValueError, match='Did you mean "note"'):
        library.ELMFeatures(encoder={"notes": light}).fit(X)
    with pytest.raises(ValueError, match='encoder must be None, "auto"'):
        library.ELMFeatures(encoder=True).fit(X)


def test_nothing_is_downloaded_unasked_or_unneeded(ulmus, monkeypatch):
    monkeypatch.setattr("ulmus._data.encoders.pretrained.hub", None)
    library.ELMFeatures(encoder="auto").fit(np.eye(5))
    Path("t.csv").write_text("\n".join(["note,topic", *map(",".join, zip(TEXTS, Y, strict=True))]))
    assert "use --encoder auto" in ulmus("fit t.csv -t topic --n-nodes 9 -o m.ulmus").err
    assert "--encoder" not in ulmus("fit t.csv -t topic --n-nodes 9 -o n.ulmus --encoder none").err
    codes = (f"{'XY'[i % 2]}MART*{i},{'ab'[i % 2]}" for i in range(40))
    Path("t.csv").write_text("\n".join(["shop,topic", *codes]))
    assert "--encoder" not in ulmus("fit t.csv -t topic --n-nodes 9 -o o.ulmus").err


def test_a_folder_of_texts_is_labeled(ulmus, light):
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    for k, (text, topic) in enumerate(zip(TEXTS[:45], Y, strict=False)):
        (folder := Path("notes", topic * (k < 6))).mkdir(parents=True, exist_ok=True)
        (folder / f"{k:02}.txt").write_text(f"{text} café", encodings[k % 4])
    Path("notes/empty.txt").touch()
    Path("notes/table.xlsx").touch()
    result = ulmus(f"label notes --encoder {light} --report r.html")
    labels = {Path(row["file"]).stem: row["label"] for row in result.rows}
    assert labels == {f"{k:02}": topic for k, topic in enumerate(Y[:45])} | {"empty": ""}
    assert sum(text.endswith(" café") for text in result.column("text")) == 45
    assert '"notes/empty.txt" is empty' in result.err
    assert ".xlsx" in result.err
    typical = re.search(r'id="typical".*?</section>', Path("r.html").read_text(), re.DOTALL)[0]
    assert "<bdi>cheese</bdi>" in typical


def test_typical_words_are_those_of_the_class_alone():
    lists = typical_words(TEXTS, [np.arange(90) % 3 == k for k in range(3)])
    assert [set(words[:6]) for words in lists] == list(map(set, TOPICS.values()))


def test_the_default_model_labels_texts_that_share_no_telling_word():
    real_model("text")
    things = {
        "animal": "dog cat horse sheep rabbit tiger wolf goat monkey elephant fox deer",
        "vehicle": "truck bus tram bicycle van taxi train scooter tractor sedan jeep motorcycle",
        "fruit": "pear peach mango cherry plum banana grape melon lemon apricot papaya strawberry",
    }
    pairs = [(f"I saw a {word} today", k) for k, words in things.items() for word in words.split()]
    texts, truth = np.array(pairs, object).T
    y = np.where(np.arange(36) % 12 < 2, truth, None)
    model = library.SemiSupervisedELMClassifier(encoder="auto").fit({"note": texts}, y)
    assert (model.transduction_ == truth).mean() > 0.9
