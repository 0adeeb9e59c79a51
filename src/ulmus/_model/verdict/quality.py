"""How good a model is, and what to beware of, in plain words."""

from collections.abc import Iterator

from ulmus._elm.readout.intervals import rows_needed
from ulmus._model.estimate.estimate import Estimate
from ulmus._model.verdict.advice import Adviser
from ulmus._phrases import amount, cures, listed, percent, quoted

_NOTABLE_COPIES = 0.01
UNMEASURED = "The quality is not known yet: only random checks measure it."


def describe_score(own: Estimate, baseline: float, task: str) -> str:
    """Say how good the model is, beside what needs no model."""
    ends = f"(90% interval {percent(own.low)} to {percent(own.high)})"
    if task == "tags":
        said = (
            f"An estimated {percent(own.estimate)} of the rows get all their tags right {ends}, "
            f"where the commonest answer alone gets {percent(baseline)}."
        )
        if own.precision is None or own.recall is None:
            return said
        return (
            f"{said} About {percent(own.precision)} of the tags that the model gives are right, "
            f"and it finds about {percent(own.recall)} of the true ones."
        )
    if task != "regression":
        return (
            f"Estimated accuracy {percent(own.estimate)} {ends}, where the commonest class alone "
            f"gets {percent(baseline)}."
        )
    off = "" if own.error is None else f" A prediction is off by {amount(own.error)} on average."
    return (
        f"Estimated R² {own.estimate:.3f} (90% interval {own.low:.2f} to {own.high:.2f}), where 1 "
        f"is perfect and 0 is as good as the average.{off}"
    )


def describe_quality(adviser: Adviser) -> str:
    review = adviser.review
    if (own := adviser.estimate) is None:
        if review.progress is not None:
            return UNMEASURED
        few = "Too few rows have a value" if adviser.is_numeric else "No class has two labels"
        return f"{few}, so nothing could be checked and the quality cannot be estimated."
    text = describe_score(own, review.baseline, adviser.facts["task"])
    if review.checked is not None:
        return f"{text} It was measured on random checks."
    if adviser.facts.get("left_out_may_be_high"):
        return f"{text} It may be a little high, as the same rows chose the model."
    return text


def warnings_of(adviser: Adviser) -> Iterator[str]:
    review, facts, own = adviser.review, adviser.facts, adviser.estimate
    if own is not None and own.low <= adviser.floor:
        how = "does" if own.estimate <= adviser.floor + 1e-9 else "may do"
        yield f"The model {how} no better than giving every row {adviser.constant_guess}."
    if review.beyond is not None:
        column, share = review.beyond
        yield (
            f"{percent(abs(share))} of the blank rows lie beyond the labeled ones: their "
            f"{quoted(facts['columns'][column]['name'])} is {'above' if share > 0 else 'below'} "
            "every labeled row's. The estimate says nothing about them, and their answers may be "
            "far off."
        )
    if n_remote := facts.get("n_remote"):
        rows = f"{n_remote:,} rows resemble" if n_remote > 1 else "1 row resembles"
        cure = f" Label the rows that {cures().suggest} picks." * (review.progress is None)
        yield f"{rows} no labeled row, so a class may be missing.{cure}"
    if review.leaks:
        yield leak_warning([facts["columns"][j]["name"] for j in review.leaks])
    if review.n_copies > _NOTABLE_COPIES * review.n_labeled and review.checked is None:
        yield (
            f"At least {review.n_copies:,} labeled rows are repeated: each copies an earlier "
            "row. The estimate leaves a row and its copies out together, so it holds for new "
            "rows."
        )
    if adviser.is_numeric and review.n_labeled < rows_needed(0.9):
        yield f"{review.n_labeled} values are too few for an interval that holds 90% of rows."


def leak_warning(names: list[str]) -> str:
    return (
        f"{'Each of ' * (len(names) > 1)}{listed(names)} alone predicts the target almost "
        f"perfectly. If it gives the answer away, and new rows will not have it, "
        f"{cures().drop} {quoted(names[0])}."
    )
