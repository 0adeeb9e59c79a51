"""Fetching models from a mock of the hub on loopback, in good times and bad."""

import hashlib
import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from tests.encoders.models import needs, write_onnx
from ulmus._data.encoders import EncoderError, default_model, embed, find_model, hub, pretrained

COMMIT = "a" * 40
FAULTS = {
    "silent": "timed out.*Check the connection",
    "hangs up": "Check the connection",
    "login page": "another page answers.*Log in",
    407: "a proxy asks for a login",
    403: "forbids it.*HF_TOKEN",
    404: "neither a folder nor a model",
    500: "Check the connection",
}


class Hub(BaseHTTPRequestHandler):
    """Serves its server's ``files`` under any name, unless that has a ``fault``."""

    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.asked.append(path)
        name = path.partition("/resolve/")[2].partition("/")[2]
        if server.fault == "silent":
            server.is_over.wait()
        elif server.fault == "login page":
            self.reply(200, b"<html>Welcome to the hotel</html>")
        elif isinstance(server.fault, int):
            self.reply(server.fault)
        elif server.fault == "gated" and name:
            self.reply(403, **{"X-Error-Code": "GatedRepo"})
        elif name in server.files and not server.fault:
            tag = hashlib.sha256(server.files[name]).hexdigest()
            self.reply(200, server.files[name], ETag=tag, **{"X-Repo-Commit": server.commit})
        elif server.fault != "hangs up":
            siblings = [{"rfilename": name} for name in server.files]
            about = {"id": "a/b", "sha": server.commit, "siblings": siblings}
            self.reply(200, json.dumps(about).encode())

    do_HEAD = do_GET

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *_):
        pass


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def server(light, tmp_path, monkeypatch):
    needs("pretrained")
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.commit, server.fault, server.asked = files_of(light), COMMIT, None, []
        server.is_over, address = threading.Event(), f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(pretrained, "_newest", pretrained._newest.__wrapped__)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.is_over.set()
        server.shutdown()


@pytest.fixture
def spoil(server, monkeypatch):
    def start(fault):
        server.fault = fault
        if fault == "silent":
            monkeypatch.setattr(hub, "PATIENCE_SECONDS", 0.1)
            monkeypatch.setattr(hub, "GLANCE_SECONDS", 0.1)

    return start


def rain(model):
    return embed(model, ["rain"]).vectors["rain"]


def test_a_download_is_announced_and_holds_what_the_model_needs_and_no_code(server, capsys):
    wanted = ["config.json", "config_sentence_transformers.json", "modules.json", "bpe.codes"]
    wanted += ["model.safetensors", "2_Dense/config.json", "2_Dense/pytorch_model.bin"]
    others = ["pytorch_model.bin", "vocab.py", "modeling.py", "onnx/model.onnx", "tf_model.h5"]
    server.files = dict.fromkeys(wanted + others, b"{}") | {"model.safetensors": bytes(2_000_000)}
    model = find_model("a/b")
    assert set(model.files) == set(files_of(model.folder())) == set(wanted)
    assert 'downloading the encoder "a/b" (2 MB) from http://127' in capsys.readouterr().err


@pytest.mark.parametrize("fault", [*FAULTS, "gated"])
def test_a_cached_model_works_whatever_ails_the_hub(server, spoil, fault):
    model = find_model("a/b")
    server.commit = "b" * 40
    spoil(fault)
    assert find_model("a/b") == model


@pytest.mark.parametrize(("fault", "words"), [*FAULTS.items(), ("gated", "is gated. Accept its")])
def test_each_fault_is_named_when_a_model_must_be_fetched(spoil, fault, words):
    spoil(fault)
    with pytest.raises(EncoderError, match=words):
        find_model("a/b")
    with pytest.raises(EncoderError, match=words):
        default_model("text")


def test_offline_is_an_error_with_a_cure(server, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(EncoderError, match=r'cannot download the encoder "a/b".* give its folder'):
        find_model("a/b")
    assert not server.asked


def test_the_default_and_a_saved_model_ask_only_for_what_is_missing(server):
    server.commit = pretrained._DEFAULTS["text"][1]
    model = default_model("text")
    (model.folder() / "added_tokens.json").write_text("{}")  # by another program
    server.asked.clear()
    assert default_model("text") == model
    assert rain(model).any()
    assert not server.asked
    (model.folder() / "tokenizer.json").unlink()
    assert (model.folder() / "tokenizer.json").is_file()
    assert {path.rpartition("/")[2] for path in server.asked} == {"tokenizer.json"}


def test_weights_beside_an_onnx_graph_are_fetched_and_read(server, light, tmp_path):
    import onnx

    graph = write_onnx(tmp_path / "apart") / "onnx" / "model_quantized.onnx"
    apart = {"location": f"{graph.name}_data", "size_threshold": 200}
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, **apart)
    server.files = files_of(tmp_path / "apart")
    model = find_model("a/b")
    assert "onnx/model_quantized.onnx_data" in model.files
    np.testing.assert_allclose(rain(model), rain(find_model(light)), atol=1e-6)


def test_a_record_of_format_2_fetches_its_files_and_gains_no_prompt(server, light):
    whole = hashlib.sha256()
    for name, content in sorted(server.files.items()):
        whole.update(name.encode() + hashlib.sha256(content).digest())
    old = replace(find_model(light), name="a/b", revision=COMMIT, files=())
    old = replace(old, fingerprint=whole.hexdigest())
    settings = {"prompts": {"own": "soup "}, "default_prompt_name": "own"}
    server.files["config_sentence_transformers.json"] = json.dumps(settings).encode()
    assert old.folder().is_dir()
    assert rain(find_model("a/b")) @ rain(find_model(light)) < 0.9
    assert (rain(old) == rain(find_model(light))).all()
