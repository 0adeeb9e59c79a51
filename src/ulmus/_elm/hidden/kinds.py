"""What ``nodes=`` may name."""

from collections.abc import Sequence
from typing import TypeAlias

from ulmus._elm.hidden.own import OwnFunction

Kind: TypeAlias = str | OwnFunction
Nodes: TypeAlias = Kind | Sequence[Kind]

ALIASES = {"rbf": "gaussian"}


def kinds_of(nodes: Nodes) -> list[Kind]:
    """Return one kind or several as a list, each under its own name."""
    kinds = [nodes] if isinstance(nodes, str) or callable(nodes) else nodes
    return [ALIASES.get(kind, kind) if isinstance(kind, str) else kind for kind in kinds]
