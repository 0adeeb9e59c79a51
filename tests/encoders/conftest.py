import pytest

from tests.cli.conftest import ulmus  # noqa: F401
from tests.encoders.models import write_bert, write_onnx, write_vit


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("ULMUS_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def light(tmp_path_factory):
    return write_onnx(tmp_path_factory.mktemp("light"))


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def vit(tmp_path_factory):
    return write_vit(tmp_path_factory.mktemp("vit"), add_pooling_layer=False)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that a light model is run on."""
    pytest.importorskip("onnxruntime")
    pytest.importorskip("tokenizers")
    from ulmus._data.encoders.onnx_text import OnnxText

    seen, run = [], OnnxText.__call__
    monkeypatch.setattr(
        OnnxText, "__call__", lambda self, texts, n: seen.extend(texts) or run(self, texts, n)
    )
    return seen
