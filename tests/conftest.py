import gc
import os
import shutil
from contextlib import contextmanager

import pytest
from hypothesis import settings

if "PYTEST_XDIST_WORKER" in os.environ:  # The workers already fill the cores.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """No test reads or fills the user's cache of vectors."""
    os.environ["ULMUS_CACHE"] = str(tmp_path_factory.mktemp("vectors"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all of a file, so that its shared fits and its browser are made once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            room = item.path.parent.name  # the page's tests share a browser between their files
            group = room if room == "browser" else f"{room}.{item.path.stem}"
            item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    """The libraries' objects are here to stay, and looking them over slows each full collection."""
    gc.freeze()


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: an archive holds a timestamp, and workers must agree."""
    return argname if isinstance(val, bytes) else None


CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def launched_browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def browser():
    with launched_browser() as own:
        yield own
