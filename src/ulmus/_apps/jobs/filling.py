"""The job of ``label``: filling a table's blanks, from its own labels or with answers beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ulmus._apps.jobs.cluster import connected
from ulmus._apps.jobs.dataset import checked_target, open_dataset, unlabeled_hint
from ulmus._apps.jobs.encoder_flag import naming_faults_later
from ulmus._apps.jobs.prediction_cells import Showing
from ulmus._apps.jobs.results import Files, judge_and_save, write_labeled
from ulmus._apps.jobs.starts import open_started
from ulmus._apps.jobs.training import Recipe, train
from ulmus._apps.messages import note, uncapitalized, warn
from ulmus._apps.options import Columns, Finding, Reading, Start
from ulmus._data.tables import check_format
from ulmus._phrases import counted


@dataclass(frozen=True)
class FillJob:
    table: str
    target: str
    reading: Reading
    columns: Columns
    recipe: Recipe
    files: Files
    showing: Showing = field(default_factory=Showing)

    def from_labels(self, scheduler: str | None) -> None:
        """The table is streamed, so it may be of any length."""
        n_jobs = self.recipe.hardware.n_jobs
        with (
            connected(scheduler) as client,
            open_dataset(
                self.table, self.target, self.reading, self.columns, filling=True, n_jobs=n_jobs
            ) as dataset,
        ):
            n_rows, known = dataset.table.n_rows, checked_target(dataset)
            check_format(self.files.table, dataset.table.grid, n_rows)
            self.showing.check(is_numeric=known.is_numeric)
            if known.n_labeled == n_rows:
                warn(f"no row is blank, so there is nothing to fill in. {unlabeled_hint(known)}")
            elif known.n_labeled is not None:
                blank = counted(n_rows - known.n_labeled, "row")
                note(f"labeling {blank} from {counted(known.n_labeled, 'label')}.")
            with naming_faults_later():
                model = train(dataset, self.recipe, "few labels", client)
            judge_and_save(model, dataset, self.files)
            write_labeled(model, dataset, self.files.table, self.showing, client=client)

    def from_answers(
        self,
        answers: Sequence[Path],
        max_error: float | None,
        start: Start,
        finding: Finding,
        *,
        found_only: bool,
    ) -> None:
        source = self.table, self.target, self.reading, self.columns, start
        options = self.recipe.for_sitting() | vars(finding)
        with naming_faults_later(), open_started(*source, answers=answers, **options) as labeling:
            if labeling.sitting.is_search:
                if max_error is not None or self.showing != Showing():
                    raise ValueError(
                        "a search for one class predicts no row, so it takes no --max-error, "
                        '--min-confidence or --probabilities. To predict them, give --find "".'
                    )
                labeling.write_found(self.files, found_only=found_only)
                return
            if found_only:
                raise ValueError("--found-only needs the class to find. Name it with --find.")
            promise = labeling.write(self.files, max_error, self.showing).promise
        if promise is not None:
            flags = f"--max-error {max_error:g} -n {promise.more_checks}"
            cure = f" To draw them, run ulmus suggest with {flags}."
            (note if promise.n_filled else warn)(
                uncapitalized(promise.sentence) + cure * bool(promise.more_checks)
            )
