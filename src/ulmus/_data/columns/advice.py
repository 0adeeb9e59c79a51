"""How a guess about a column reaches the user. The fact is the same everywhere, the cure is not."""

import warnings
from collections.abc import Mapping
from typing import ClassVar

from ulmus._phrases import quoted


class Advice:
    """As warnings, with the estimators' cures. A topic that has no entry is not worth a warning."""

    cures: ClassVar[Mapping[str, str]] = {
        "decimal": "If that is wrong, convert them first.",
        "words": 'If those are gaps, pass columns={{{name}: "number"}}; if not, "category".',
        "case": "To tell them apart, give the column a categorical type.",
        "dates": "The month is read first. If that is wrong, convert the column to dates.",
        "other": "",
    }

    def tell(self, topic: str, fact: str, **details: str) -> None:
        if topic in self.cures:
            self.say(f"{fact} {self.cures[topic].format(**details)}".strip())

    def say(self, text: str) -> None:
        warnings.warn(text, stacklevel=4)

    def ambiguous_date(self, name: str, position: int, cell: str) -> None:
        self.tell("dates", f"in {quoted(name)}, {self.either_order(cell)}")

    @staticmethod
    def either_order(cell: str) -> str:
        return f"{quoted(cell)} could have the day or the month first."
