"""The command line: one command a file, each of which parses, calls the library and prints.

A command's docstring is its help. Commands import NumPy, Arrow and the estimators inside their
bodies, so that ``--help`` answers at once. They raise ValueError for a user's mistake, write data
to standard output, and say all else through ``messages``.
"""

from ulmus._apps.cli.app import main

__all__ = ["main"]
