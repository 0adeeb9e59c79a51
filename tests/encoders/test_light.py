"""The encoder that needs no torch, its cache, and where its files come from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.encoders.models import VOCABULARY, needs, onnx_weights, real_model, sentences, write_onnx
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


def test_a_damaged_cache_costs_only_a_warning(tmp_path):
    cache.Cache(tmp_path, "ab").put({b"key": np.ones(3)})
    (file,) = tmp_path.iterdir()
    file.write_bytes(b"not a database" * 100)
    store = cache.Cache(tmp_path, "ab")
    with pytest.warns(UserWarning, match="Delete the file, or set ULMUS_CACHE"):
        assert store.get([b"key"]) == {}
    store.put({b"key": np.ones(3)})
    assert store.holds([b"key", b"other"]) == {b"key"}


def test_a_full_cache_forgets_its_oldest_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 3 * 16)
    store, keys = cache.Cache(tmp_path, "ab"), [bytes([k]) for k in range(5)]
    store.put({key: np.ones(4) for key in keys})
    assert store.holds(keys) == set(keys[2:])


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


def test_an_unreachable_hub_is_an_error_with_a_cure(tmp_path, monkeypatch):
    needs("text")
    from huggingface_hub import constants

    from ulmus._data.encoders.files import fetch

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(EncoderError, match=r'cannot download the encoder "a/b".* give its folder'):
        fetch("a/b", None, "*.safetensors")


def test_a_download_is_announced_and_holds_no_code(tmp_path, monkeypatch, capsys):
    needs("text")
    from types import SimpleNamespace

    from huggingface_hub.utils import filter_repo_objects

    from ulmus._data.encoders.files import TORCH_WEIGHTS, fetch

    offered = ["config.json", "model.safetensors", "pytorch_model.bin", "vocab.py", "modeling.py"]
    taken = []

    def download(*, allow_patterns, ignore_patterns, dry_run=False, **_):
        patterns = {"allow_patterns": allow_patterns, "ignore_patterns": ignore_patterns}
        taken[:] = filter_repo_objects(offered, **patterns)
        files = [SimpleNamespace(file_size=4e6, will_download=True) for _ in taken]
        return files if dry_run else tmp_path

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    fetch("a/b", None, TORCH_WEIGHTS[0])
    assert taken == ["config.json", "model.safetensors"]
    assert 'downloading the encoder "a/b" (8 MB)' in capsys.readouterr().err
