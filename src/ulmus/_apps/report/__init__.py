"""One self-contained HTML page about a fitted model and the rows that it was fitted to.

Python works out the figures, and the templates do all the wording and drawing. Charts are inline
SVG with HTML labels, so users' text only ever passes through the templates' escaping.
"""

from ulmus._apps.report.page import report

__all__ = ["report"]
