import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.tables.test_formats import workbook
from ulmus._apps.cli.app import _with_flags
from ulmus._data.tables.writers import choice

QUICK = "--nodes tanh --n-nodes 20"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ulmus", "label", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "--target" in result.stdout
    assert "cyclopts" in imported
    assert not imported & {"numpy", "pyarrow", "scipy", "sklearn", "matplotlib"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lable few.csv", '"label"'),
        ("label few.csv", "--target"),
        ("label --targte species few.csv", "--targte"),
        ("label few.csv -t species -o --force", "not --force"),
        ("label none.csv -t a", 'cannot open "none.csv"'),
        ("label . -t a", "is a folder"),
        ("label few.csv -t specis", 'no column "specis". Did you mean "species"?'),
        ("label few.csv -t 7", 'It has "id", "length"'),
        ("label few.csv -t species --drop species", "both used and left out"),
        ("label few.csv -t species --drop 1,2,3,4,6", "no column to learn from"),
        ("label few.csv -t species --unlabeled lily --unlabeled none", 'only "rose" is labeled'),
        ("label few.csv -t species --task regression", 'row 2, column "species": "rose" is not'),
        ("label few.csv -t species --min-confidence 80", "--min-confidence"),
        ("label few.csv -t weight --min-confidence 0.5", "is for classes"),
        ("label few.csv -t species -o no/out.csv", "folder does not exist"),
        ("label few.csv -t species -o out.ods", "Use .csv, .xlsx or .parquet"),
        ("label few.csv -t species -o ./few.csv", "--force"),
        ("label few.csv -t species -o a --model a", "two outputs"),
        ("label few.csv -t species --sheet 2", "not a workbook"),
        ("label few.csv -t species --encoding klingon", "not an encoding"),
        ("label few.csv -t species --separator ab", "cannot be a separator"),
        ("fit full.csv -t species -o m --n-nodes 100000000", "--n-nodes must be"),
        ("fit full.csv -t species -o m --nodes wavy", "--nodes must be"),
        ("fit full.csv -t species -o m --device abacus", "cuda"),
        ("predict full.csv few.csv", "full.csv"),
        ("label few.csv species", '"species" is not expected here'),
        ("fit few.csv -t species", "--output needs a value"),
        ("fit few.csv -t species -o full.csv", 'Name it "full.ulmus"'),
        ("label few.csv -t species --model few.csv --force", "is also an input"),
        ("predict full.csv few.csv -o full.csv --force", "is also an input"),
        ("label few.csv -t species --report full.csv", 'Name it "full.html"'),
        ("label few.csv -t species -o out.pdf", "Use .csv, .xlsx or .parquet"),
        ("label few.csv -t species --n-jobs 0", "1 or more"),
        ("inspect none.ulmus", "none.ulmus"),
    ],
)
def test_a_mistake_is_one_clear_line_and_writes_nothing(ulmus, flowers, line, message):
    result = ulmus(line, status=2)
    assert message in result.err.splitlines()[-1]
    assert (result.out, sorted(path.name for path in Path().iterdir())) == (
        "",
        ["few.csv", "full.csv"],
    )


def test_too_many_classes(ulmus):
    Path("a.csv").write_text("x,y\n" + "".join(f"{i},c{i}\n" for i in range(10_001)))
    assert "limit on classes" in ulmus("fit a.csv -t y -o m", status=2).err


def test_the_librarys_parameters_are_named_as_flags():
    assert _with_flags('Lower n_nodes. Or use device="cpu", not "n_jobs" or n_nodes.csv.') == (
        'Lower --n-nodes. Or use --device cpu, not "n_jobs" or n_nodes.csv.'
    )


def test_force_overwrites_the_input(ulmus, flowers):
    Path("link.csv").hardlink_to("few.csv")
    ulmus("label few.csv -t species -o link.csv", status=2)
    ulmus("label few.csv -t species -o few.csv --force")
    assert Path("few.csv").read_text().count("predicted") == 75


def test_force_never_loses_a_workbooks_other_sheets(ulmus):
    content = workbook(Data=[["x", "y"], [1, "a"], [2, None], [9, "b"]], Notes=[["mine"]])
    Path("a.xlsx").write_bytes(content)
    ulmus("label a.xlsx -t y -o a.xlsx --force")
    assert list(openpyxl.load_workbook("a.xlsx")["Notes"].values) == [("mine",)]


@pytest.mark.parametrize("name", ["full.csv", "new.csv"])
def test_a_read_only_output_is_refused_before_any_work(ulmus, flowers, monkeypatch, name):
    monkeypatch.setattr(os, "access", lambda *_: False)  # a mode would not stop root
    (line,) = ulmus(f"label few.csv -t species -o {name}", status=2).err.splitlines()
    assert "read-only" in line


def interrupt():
    raise KeyboardInterrupt


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def terminate():
    signal.raise_signal(signal.SIGTERM)


def hang_up():
    if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("no hang-up reaches this process")
    signal.raise_signal(signal.SIGHUP)


@pytest.mark.parametrize(
    ("accident", "status"), [(interrupt, 130), (fill_disk, 2), (terminate, 143), (hang_up, 129)]
)
def test_an_accident_leaves_no_half_written_file(ulmus, flowers, monkeypatch, accident, status):
    ulmus(f"fit full.csv -t species -o m.ulmus {QUICK}")
    Path("out.csv").write_text("old")
    before = set(Path().iterdir())
    monkeypatch.setattr(choice, "write_blocks", lambda _, file, __: (file.write(b"a"), accident()))
    said = ulmus("predict m.ulmus full.csv -o out.csv", status=status).err
    assert ('cannot write "out.csv": no space' in said) == (accident is fill_disk)
    assert (Path("out.csv").read_text(), set(Path().iterdir())) == ("old", before)


def test_users_text_cannot_drive_the_terminal(ulmus):
    Path("a.csv").write_text("\x1b[2Jx,y\n1,a\n2,b\n3,a\n4,b\n")
    said = ulmus(f"fit a.csv -t y -o m {QUICK}").err + ulmus("inspect m").out
    assert "\\x1b[2Jx" in said
    assert "\x1b" not in said
