"""Vectors on disk: who may read them, which get there, and what damage does."""

import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ulmus as library
from tests.encoders.models import sentences
from ulmus._data.encoders import embed, find_model, shelves
from ulmus._data.encoders.cache import Cache

TEXTS, Y = sentences(60)
VECTORS = {bytes([k]) * 32: np.random.default_rng(k).normal(size=99).astype("f4") for k in range(9)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "damage",
    [
        "substr(vector, 1, 9)",
        "zeroblob(length(vector))",
        "randomblob(length(vector))",
        "(SELECT vector FROM vectors WHERE rowid = 1)",
        "CAST(vector AS TEXT) || 'x'",
        "NULL",
        "7",
    ],
)
def test_a_damaged_vector_is_encoded_again_and_mended(light, cache, encoded, damage):
    model = library.ELMFeatures(encoder=light, n_nodes=9).fit({"note": TEXTS})
    good, (file,) = model.transform({"note": TEXTS}), cache.iterdir()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(f"UPDATE vectors SET vector = {damage} WHERE rowid IN (3, 4)")
    encoded.clear()
    for _ in range(2):
        assert (model.fit({"note": TEXTS}).transform({"note": TEXTS}) == good).all()
    assert len(encoded) == 2


@pytest.mark.filterwarnings("ignore:The cache")
@given(where=st.floats(0, 1), junk=st.binary(min_size=1, max_size=300), is_cut=st.booleans())
def test_no_damage_to_the_file_gives_a_wrong_vector(tmp_path_factory, where, junk, is_cut):
    Cache(file := tmp_path_factory.mktemp("damaged") / "vectors").put(VECTORS)
    whole = file.read_bytes()
    filled = np.flatnonzero(np.frombuffer(whole, np.uint8))
    at = filled[int(where * (len(filled) - 1))]
    file.write_bytes(whole[:at] + junk + (b"" if is_cut else whole[at + len(junk) :]))
    for key, vector in Cache(file).get(list(VECTORS)).items():
        assert (vector == VECTORS[key]).all()


@pytest.mark.parametrize("ruined", [b"SQLite format", b"CREATE TABLE vectors"])
def test_a_ruined_file_is_started_anew(tmp_path, ruined):
    Cache(file := tmp_path / "vectors").put(VECTORS)
    file.write_bytes(file.read_bytes().replace(ruined, ruined[:8].ljust(len(ruined), b"\x80")))
    assert Cache(file).get(list(VECTORS)) == {}
    Cache(file).put(VECTORS)
    assert Cache(file).get(list(VECTORS)).keys() == VECTORS.keys()


def test_a_cache_of_no_use_costs_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    store = Cache(tmp_path / "file" / "vectors")
    with pytest.warns(UserWarning, match="Delete the file, or set ULMUS_CACHE"):
        store.put(VECTORS)
    assert store.get([*VECTORS, b"other"]).keys() == VECTORS.keys()


def test_a_full_cache_forgets_its_oldest_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr("ulmus._data.encoders.cache.MOST_BYTES", 3 * 99 * 4)
    (store := Cache(tmp_path / "vectors")).put(VECTORS)
    assert set(store.get(list(VECTORS))) == set(list(VECTORS)[-3:])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_the_cache_is_the_users_alone(light, cache, monkeypatch):
    cache.chmod(0o755)
    for folder in (cache, cache / "new"):
        monkeypatch.setenv("ULMUS_CACHE", str(folder))
        embed(find_model(light), TEXTS)
    assert sorted(path.stat().st_mode & 0o777 for path in cache.rglob("*")) == [0o600, 0o600, 0o700]


@pytest.mark.parametrize("most_bytes", [0, 2**20])
def test_a_prediction_leaves_no_vector_and_encodes_each_text_once(
    light, cache, encoded, monkeypatch, most_bytes
):
    monkeypatch.setattr(shelves, "MEMORY_BYTES", most_bytes)
    options = {"encoder": light, "n_nodes": 9, "n_jobs": 2}
    classes = library.ELMClassifier(**options).fit({"note": TEXTS}, Y)
    amounts = library.ELMRegressor(**options).fit({"note": TEXTS}, np.arange(60.0))
    new, truth = sentences(50, seed=1)
    X, y = {"note": new * 200}, np.tile(truth, 200)  # enough for several chunks and threads
    calls = [classes.predict, classes.features_.transform, amounts.predict_interval]
    before = contents(cache)
    for k, call in enumerate([*calls, lambda X: classes.score(X, y)]):
        encoded.clear()
        call(X)
        assert sorted(encoded) == ([] if k and most_bytes else sorted(set(new)))
    assert contents(cache) == before


def test_nor_does_a_prediction_with_guesses(light, cache):
    model = library.SemiSupervisedELMClassifier(encoder=light, n_nodes=9)
    model.fit({"note": TEXTS}, Y, guesses=Y)
    new, guesses = sentences(50, seed=1)
    before = contents(cache)
    model.predict({"note": new}, guesses=guesses)
    assert contents(cache) == before


def test_a_prediction_makes_no_cache_and_a_fit_keeps_what_it_had_encoded(
    light, cache, encoded, monkeypatch
):
    model = library.ELMClassifier(encoder=light, n_nodes=9).fit({"note": TEXTS}, Y)
    monkeypatch.setenv("ULMUS_CACHE", str(folder := cache / "new"))
    encoded.clear()
    model.predict({"note": TEXTS})
    assert not folder.exists()
    model.fit({"note": TEXTS}, Y)
    shelves._shelf.cache_clear()
    model.predict({"note": TEXTS})
    assert sorted(encoded) == sorted(set(TEXTS))
