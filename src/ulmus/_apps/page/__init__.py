"""The labeling page: a local server round one labeling session, and its static files.

``serving`` puts a ``Desk`` on a loopback port. The desk says "starting" until it is given a
``Sitting``, which is the session with the ``Cards`` that show its rows, and the ``Outputs`` that
write the results. The browser keeps no answer of its own, so a reload loses nothing.
"""

from ulmus._apps.page.cards import Cards
from ulmus._apps.page.desk import Desk
from ulmus._apps.page.outputs import Outputs
from ulmus._apps.page.server import serving
from ulmus._apps.page.shown import shown_columns
from ulmus._apps.page.sitting import Sitting

__all__ = ["Cards", "Desk", "Outputs", "Sitting", "serving", "shown_columns"]
