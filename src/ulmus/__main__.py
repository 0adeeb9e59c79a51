"""``python -m ulmus`` is the ``ulmus`` command."""

import sys

from ulmus._apps.cli import main

if __name__ == "__main__":
    sys.exit(main())
