"""numba's cache, when it is damaged, cannot be written, or is filled by another process."""

import os
import runpy
import subprocess
import sys

import numba
import numpy as np
import pytest

import ulmus
from ulmus import _head_start
from ulmus._compiling import compiled
from ulmus._elm.boosting import first_tree, steps


@pytest.fixture
def new_loop(tmp_path, monkeypatch):
    """Return what makes the same loop anew, as a later process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (source := tmp_path / "steps.py").write_text("def grow_trees(x):\n    return 2 * x\n")
    return lambda: compiled()(runpy.run_path(str(source), run_name=__name__)["grow_trees"])


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_cache_is_made_anew(new_loop, tmp_path, suffix, kept):
    assert new_loop()(4) == 8
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    for was_cached in (False, True):
        assert (loop := new_loop())(4) == 8
        assert bool(loop.stats.cache_hits) == was_cached


def test_a_cache_that_cannot_be_read_or_written_fails_no_call(new_loop, tmp_path):
    loop = new_loop()
    (folder,) = (tmp_path / "cache").iterdir()
    folder.rmdir()
    folder.touch()
    assert loop(4) == 8


def test_a_loop_comes_from_the_head_start_which_is_made_only_once(new_loop, tmp_path, monkeypatch):
    source = tmp_path / "steps.py"
    (tmp_path / "helper.py").write_text(
        "import runpy; from ulmus._compiling import compiled\n"
        f"compiled()(runpy.run_path({str(source)!r}, run_name='os')['grow_trees'])(1)"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    for name, value in {
        "_STEPS": source,
        "_PROGRAM": "helper",
        "_helpers": [],
    }.items():
        monkeypatch.setattr(_head_start, name, value)
    _head_start.start_compiling()
    assert (loop := new_loop())(4) == 8
    assert loop.stats.cache_hits
    assert _head_start._helpers.pop().wait() == 0
    _head_start.start_compiling()
    assert not _head_start._helpers
    os.utime(next(tmp_path.rglob("*.nbi")), (0, 0))  # as after an upgrade
    assert _head_start._is_cache_empty()


def test_the_first_fit_after_installing_equals_the_second(tmp_path):
    program = """
import numpy as np, ulmus
y = np.arange(300) % 3
X = np.random.default_rng(0).normal(size=(300, 5)) * [1, 2, 3, 1, 1] + 2 * np.eye(5)[y]
print(ulmus.ELMClassifier(n_jobs=1).fit(X, y).predict_proba(X).tolist())
"""
    command, cache = [sys.executable, "-c", program], {"NUMBA_CACHE_DIR": str(tmp_path)}
    first = subprocess.check_output(command, env=os.environ | cache)
    assert any(tmp_path.rglob("*grow_trees*"))
    assert subprocess.check_output(command, env=os.environ | cache) == first


def test_the_head_start_compiles_what_a_fit_calls():
    X = np.random.default_rng(0).normal(size=(40, 3))
    ulmus.ELMClassifier().fit(X, X[:, 0] > 0)
    known = list(getattr(steps, _head_start._GROWER).signatures)
    first_tree.grow_no_trees()
    assert steps.grow_trees.signatures == known
    assert (first_tree.__name__, steps.__file__) == (_head_start._PROGRAM, str(_head_start._STEPS))
