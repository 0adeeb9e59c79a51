"""``ulmus demo``"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ulmus._apps.jobs.paths import check_outputs


def demo(
    *,
    report: Annotated[
        Path, Parameter(help="Where to write the report. Default: ulmus-demo.html.")
    ] = Path("ulmus-demo.html"),
) -> None:
    """Label 1,797 handwritten digits from 30 labels, and check the result."""
    from ulmus._apps.jobs.demo import label_digits

    check_outputs([], report=report)
    label_digits(report)
