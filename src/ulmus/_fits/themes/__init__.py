"""Groups of similar rows with names, for people who do not yet know their classes."""

from ulmus._fits.themes.themes import Theme, find_themes, unexplained_rows

__all__ = ["Theme", "find_themes", "unexplained_rows"]
