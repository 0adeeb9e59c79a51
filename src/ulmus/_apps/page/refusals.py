"""The two reasons, besides a mistake, for which an action is not carried out."""

from typing import Any


class Stale(Exception):
    """The page acted on what it showed, but another has changed the answers since."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state


class Unclear(Exception):
    """The person must choose first. The page sends the action again, with the choice's details."""

    def __init__(self, title: str, words: str, choices: dict[str, dict[str, Any]]) -> None:
        self.question = {"title": title, "words": words, "choices": list(choices.items())}
