"""The encoder that needs no torch, and the prompts of text models."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.encoders.models import VOCABULARY, onnx_weights, real_model, sentences, write_onnx
from ulmus._data.encoders import EncoderError, cache, embed, extras, find_model, running_on
from ulmus._data.encoders.passages import MOST_PASSAGES, passages


def vectors(model, texts):
    found = embed(model, texts).vectors
    return np.array([found[text] for text in texts])


def test_vectors_are_those_of_the_unrounded_model(light):
    texts, (table, matrix) = sentences(20)[0], onnx_weights()
    exact = [table[[VOCABULARY.index(w) for w in t.split()]].mean(axis=0) @ matrix for t in texts]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors(find_model(light), texts), exact, atol=0.01)


@pytest.mark.parametrize("is_real", [False, True])
def test_a_vector_does_not_depend_on_the_texts_beside_it(light, is_real, tmp_path, monkeypatch):
    model, texts = real_model("text") if is_real else find_model(light), sentences(24)[0]
    with running_on(2, None):
        together = vectors(model, texts)
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path))
    alone = np.vstack([vectors(model, [text]) for text in texts[:6]])
    np.testing.assert_allclose(alone, together[:6], atol=1e-6)


def test_the_default_model_knows_what_texts_mean():
    texts = ["My card was declined", "The payment was refused", "It rains in the mountains"]
    V = vectors(real_model("text"), texts)
    assert V[0] @ V[1] > 0.35 > 0.15 > V[0] @ V[2]
    assert len(embed(real_model("text"), ["\ud800 😀 \x00", "x" * 100_000, None]).vectors) == 2


def test_each_distinct_text_is_encoded_once_and_kept(light, encoded):
    model = find_model(light)
    first = vectors(model, ["rain", "soup", "rain"])
    second = vectors(model, ["soup", "train"])
    assert sorted(encoded) == ["rain", "soup", "train"]
    assert (first[1] == second[0]).all()


def test_other_weights_do_not_share_the_cache(light, tmp_path):
    other = find_model(write_onnx(tmp_path, seed=1))
    assert not np.allclose(vectors(find_model(light), ["rain"]), vectors(other, ["rain"]))


def test_a_stopped_run_keeps_its_finished_steps(light, encoded, monkeypatch):
    monkeypatch.setattr("ulmus._data.encoders.embedding._STEP_COST", 200)
    model, texts, put = find_model(light), sentences(40)[0], cache.Cache.put

    def put_and_stop(self, vectors):
        put(self, vectors)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, running_on(1, None):
        patch.setattr(cache.Cache, "put", put_and_stop)
        with pytest.raises(KeyboardInterrupt):
            embed(model, texts)
    assert 0 < len(encoded) < 20
    embed(model, texts)
    assert sorted(encoded) == sorted(set(texts))


@given(st.integers(1, 3000))
def test_passages_reach_from_start_to_end(n_words):
    words = [f"w{k}" for k in range(n_words)]
    pieces = [piece.split() for piece in passages(" ".join(words), lambda text: len(text.split()))]
    read = [word for piece in pieces for word in piece]
    assert len(pieces) <= MOST_PASSAGES
    assert max(map(len, pieces)) < 200
    assert (read[0], read[-1]) == (words[0], words[-1])
    assert read == words or n_words > 128 * MOST_PASSAGES
    assert set(read) <= set(words)


def test_a_long_text_is_judged_by_its_end_too(light):
    start = "the " * 400
    rain, soup, words = np.split(
        vectors(find_model(light), [start + "rain " * 90, start + "soup " * 90, "snow"]), 3
    )
    assert np.vdot(rain - soup, words) > 0.1


def test_a_missing_extra_is_named(light, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(EncoderError, match=r'pip install "ulmus\[text\]"'):
        find_model(light)
    with pytest.raises(EncoderError, match=r'pip install "ulmus\[pretrained\]"'):
        find_model("owner/model")


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(EncoderError, match="holds no weights"):
        find_model(tmp_path)
    with pytest.raises(EncoderError, match="is not a folder"):
        find_model("./elsewhere")


def test_damaged_weights_are_named(tmp_path):
    (write_onnx(tmp_path) / "onnx" / "model_quantized.onnx").write_bytes(b"\xff" * 50)
    with pytest.raises(EncoderError, match="cannot be run"):
        embed(find_model(tmp_path), ["rain"])


@pytest.mark.parametrize(
    ("name", "settings", "card", "prompt"),
    [
        ("a", {"prompts": {"x": "soup ", "y": "rice "}, "default_prompt_name": "y"}, "", "rice "),
        ("a", {"prompts": {"query": "soup ", "Classification": "rice "}}, "", "rice "),
        ("a", {"prompts": {"query": "soup ", "document": "rice "}}, "", "soup "),
        ("a", {"prompts": {"query": "soup ", "document": ""}}, "", ""),
        ("multilingual-e5-base", {}, "", "query: "),
        ("e5", {"prompts": {"query": "", "document": ""}}, "", "query: "),
        ("renamed", {}, 'Start each text with "query: " or "passage: ".', "query: "),
        ("multilingual-e5-large-instruct", {}, "", ""),
        ("base512", [], "", ""),
    ],
)
def test_a_model_gets_the_prompt_that_it_expects(light, tmp_path, name, settings, card, prompt):
    folder = write_onnx(tmp_path / name)
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings))
    (folder / "README.md").write_text(card)
    model, plain = find_model(folder), find_model(light)
    assert model.fingerprint != plain.fingerprint
    assert (vectors(model, ["rain"]) == vectors(plain, [f"{prompt}rain"])).all()
