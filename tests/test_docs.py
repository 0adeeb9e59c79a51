"""Runs the examples in the manual: each page's Python blocks and ``$ ulmus`` lines, in order."""

import re
import shlex
from pathlib import Path

import pytest

from tests.encoders.models import real_model
from ulmus._apps.cli import main
from ulmus._apps.cli.app import _app

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTIONAL = {"dask": "dask", "onnx": "onnxruntime"}
MANUAL = {
    page: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
PAGES = [page for page, text in MANUAL.items() if BLOCK.search(text)]


def test_commands_on_the_readers_own_files_parse():
    blocks = re.findall(r"^```sh\n(.*?)^```", "\n".join(MANUAL.values()), re.MULTILINE | re.DOTALL)
    lines = re.findall(r"^ulmus (.*)", "".join(blocks).replace("\\\n", " "), re.MULTILINE)
    assert lines
    app = _app()
    for line in lines:
        app.parse_args(shlex.split(line, comments=True), exit_on_error=False)


def test_the_map_of_the_code_names_files_that_exist():
    paths = re.findall(r"`(_[a-z_/]+/[a-z_-]+\.(?:py|js))`", MANUAL[ROOT / "docs/architecture.md"])
    assert paths
    assert [path for path in paths if not (ROOT / "src/ulmus" / path).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, names = BLOCK.findall(MANUAL[page]), {}
    for word, module in OPTIONAL.items():
        if any(word in code for _, code in blocks):
            pytest.importorskip(module)
    if any(re.search('encoder[= ]"?auto', code) for _, code in blocks):
        real_model("text")
    for language, code in blocks:
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            arguments = shlex.split(line, comments=True)[2:] if line.startswith("$ ulmus") else []
            if arguments not in ([], ["demo"]):  # many pages show it, and the report's tests run it
                assert main(arguments) == 0, line
