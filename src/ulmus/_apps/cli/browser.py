"""Opening an address that holds a secret, without putting it on a command line.

Every user of a machine can read its command lines. So the browser is given a file that only this
user can read, and which leads to the address.
"""

import html
import os
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SECONDS_TO_START = 120  # a browser has read the file by then, even on a slow machine
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={0}">
<title>Ulmus</title>
<a href="{0}">Open the labeling page</a>
"""


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    # A browser that is a snap, as on Ubuntu, sees neither /tmp nor the hidden folders of the home.
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises where there is none)
    handle, name = tempfile.mkstemp(".html", "ulmus-", home if os.access(home, os.W_OK) else None)
    path = Path(name)
    removal = threading.Timer(_SECONDS_TO_START, path.unlink, kwargs={"missing_ok": True})
    try:
        with os.fdopen(handle, "w") as file:
            file.write(_PAGE.format(html.escape(address)))
        removal.start()
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
        yield
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)
