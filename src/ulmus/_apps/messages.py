"""What the commands say. Users' text in it must not be able to drive the terminal."""

import json
import math
import re
import sys
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _harmless(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def tell(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def note(text: str) -> None:
    tell(f"note: {text}")


def ignore(text: str) -> None:
    """Drop a note that repeats what was said of the table."""


def warn(text: str) -> None:
    tell(f"warning: {text}")


def show(text: str) -> None:
    """Print a command's result."""
    encoding = sys.stdout.encoding or "utf-8"
    print(_harmless(text).encode(encoding, "backslashreplace").decode(encoding))


def show_json(facts: dict[str, Any]) -> None:
    print(json.dumps(_finite(facts), indent=2, default=str))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def uncapitalized(sentence: str) -> str:
    """A sentence of the library's, as it follows "note:"."""
    return sentence[:1].lower() + sentence[1:] if sentence[1:2].islower() else sentence
