"""What a command writes is no more open than what it read."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cli.conftest import flowers, ulmus  # noqa: F401
from ulmus._apps.cli.browser import opened_in_browser
from ulmus._files import forgetting_inputs, keep_as_private_as, whole_file

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes"),
    pytest.mark.usefixtures("usual_umask"),
]
MODES = st.integers(0, 0o77).map(lambda others: 0o600 | others & 0o66)


@pytest.fixture(scope="module")
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return Path(path).stat().st_mode & 0o777


def written(path, *inputs):
    """Return the modes of the draft and of the file."""
    with forgetting_inputs():
        keep_as_private_as(inputs)
        with whole_file(path) as draft:
            draft.write_text("new")
            early = mode(draft)
    return early, mode(path)


def test_every_output_follows_its_table(ulmus, flowers):  # noqa: F811
    Path("few.csv").chmod(0o600)
    lines = {
        "label few.csv -t species -o a.xlsx --model a.ulmus --report a.html --n-nodes 9": 0o600,
        "suggest few.csv -t species -o b.csv": 0o600,
        "fit few.csv -t species --n-nodes 9 -o c.ulmus": 0o600,
        "predict c.ulmus full.csv -o d.parquet": 0o600,
        "export c.ulmus -o e.c": 0o600,
        "fit full.csv -t species --n-nodes 9 -o f.ulmus": 0o644,
    }
    for line, expected in lines.items():
        before = set(Path().iterdir())
        ulmus(line)
        assert {mode(path) for path in set(Path().iterdir()) - before} == {expected}, line


@given(table=MODES, former=st.none() | MODES)
def test_a_file_and_its_draft_are_as_open_as_all_limits_allow(tmp_path_factory, table, former):
    folder = tmp_path_factory.mktemp("modes")
    for name, own in (("table", table), ("out", former)):
        if own is not None:
            (folder / name).touch()
            (folder / name).chmod(own)
    expected = table & (former or 0o644)
    assert written(folder / "out", folder / "table") == (expected, expected)


def test_a_read_only_table_gives_a_file_that_its_owner_can_write(tmp_path):
    (tmp_path / "table").touch(0o440)
    assert written(tmp_path / "out", tmp_path / "table") == (0o640, 0o640)


def test_a_folder_counts_with_its_files(tmp_path):
    (folder := tmp_path / "notes" / "a").mkdir(parents=True)
    (folder / ".hidden").touch(0o600)
    assert written(tmp_path / "one", folder.parent) == (0o644, 0o644)
    (folder / "note.txt").touch(0o600)
    assert written(tmp_path / "two", folder.parent) == (0o600, 0o600)


@pytest.mark.parametrize("may_join", [True, False])
def test_another_group_does_not_get_the_access_of_the_tables(tmp_path, monkeypatch, may_join):
    def refuse(*_):
        raise PermissionError

    (table := tmp_path / "table").touch(0o640)
    groups = set(os.getgroups() if os.geteuid() else [4242]) - {table.stat().st_gid}
    if not groups:
        pytest.skip("needs a second group")
    os.chown(table, -1, group := min(groups))
    if not may_join:
        monkeypatch.setattr(os, "chown", refuse)
    assert written(tmp_path / "out", table)[1] == (0o640 if may_join else 0o600)
    assert ((tmp_path / "out").stat().st_gid == group) == may_join


def test_annotate_keeps_its_answers_and_its_token_from_other_users(flowers, tmp_path):  # noqa: F811
    Path("few.csv").chmod(0o600)
    (home := tmp_path / "home").mkdir()
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$@"\n')
    browser.chmod(0o700)
    before = set(Path().iterdir())
    with subprocess.Popen(
        [sys.executable, "-m", "ulmus", "annotate", "few.csv", "-t", "species", "--encoder=none"],
        env=os.environ | {"BROWSER": str(browser), "HOME": str(home)},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            arguments, address = sorted(process.stdout.readline().strip() for _ in range(2))
            (file,) = home.iterdir()
            assert arguments == file.as_uri()
            assert not file.name.startswith(".")
            assert address in file.read_text()
            new = set(Path().iterdir()) - before
            assert Path("few.csv.species.answers") in new
            assert {mode(path) for path in (file, *new)} == {0o600}
        finally:
            process.send_signal(signal.SIGTERM)
    assert not list(home.iterdir())


def test_a_browser_gets_from_the_private_file_to_the_page(browser, tmp_path, monkeypatch):
    from ulmus._apps.page.desk import Desk
    from ulmus._apps.page.server import serving

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", (asked := Queue()).put)
    with serving(Desk(file="a.csv", target="y", n_rows=1)) as address, opened_in_browser(address):
        page, file = browser.new_page(), asked.get(timeout=20)
        assert mode(url2pathname(urlsplit(file).path)) == 0o600
        with page.expect_response(address) as reply:
            page.goto(file, wait_until="commit")
        assert reply.value.status == 200
        page.close()
