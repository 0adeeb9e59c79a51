"""The labeling page: a local server round one sitting, and its static files.

``serving`` puts a ``Desk`` on a loopback port. The desk says "starting" until it is given a
``Screen``: the sitting, with what shows its rows and writes its files. The browser keeps no answer
of its own, so a reload loses nothing.
"""

from ulmus._apps.page.opening import open_page

__all__ = ["open_page"]
