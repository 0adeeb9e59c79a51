"""``ulmus annotate``"""

import time
from contextlib import nullcontext
from typing import Annotated

from cyclopts import Parameter, validators

from ulmus._apps import options as shared
from ulmus._apps.messages import note, tell
from ulmus._files import keep_as_private_as
from ulmus._phrases import counted


def annotate(
    table: shared.NamedTable,
    /,
    *,
    target: Annotated[
        str | None, Parameter(alias="-t", help="The column to fill in. It need not exist yet.")
    ] = None,
    person: shared.Person = None,
    answers: Annotated[
        shared.Answers,
        Parameter(help="Somebody's sheet or store, to add to your answers. Can be repeated."),
    ] = (),
    port: Annotated[
        int,
        Parameter(
            help="The port on this machine. Default: any free one.",
            validator=validators.Number(gte=0, lte=65535),
        ),
    ] = 0,
    no_browser: Annotated[bool, Parameter(help="Only print the page's address.")] = False,
    seed: shared.Seed = 0,
    start: shared.Start = shared.FROM_LABELS,
    finding: shared.Finding = shared.AS_STORED,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
) -> None:
    """Label a table in your browser, while a model learns and says when to stop.

    Each answer is saved beside the table at once, and the same command resumes.
    """
    from ulmus._apps.cli.browser import opened_in_browser
    from ulmus._apps.jobs.dataset import require_target
    from ulmus._apps.page import open_page

    target = require_target(target, reading, table)
    options = vars(finding) | {"start": start, "seed": seed, "person": person, "answers": answers}
    keep_as_private_as([table, reading.labels])
    with (
        open_page(table, target, reading, columns, port=port, **options) as page,
        nullcontext() if no_browser else opened_in_browser(page.address),
    ):
        print(page.address, flush=True)
        note("open that address to label. Ctrl-C stops; every answer is saved as you give it.")
        try:
            page.prepare()
            while True:
                time.sleep(0.2)  # a signal that reaches another thread waits for this one
        except KeyboardInterrupt:
            n_answers = len(page.labeling.sitting.evidence.answered)
            tell(
                f'\nStopped, with {counted(n_answers, "answer")} in "{page.labeling.store}". '
                "The same command resumes."
            )
