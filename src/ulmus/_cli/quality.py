"""Telling the user how good a fitted model is likely to be, and what to check."""

from typing import Any

from ulmus._cli.dataset import Dataset, checked_target
from ulmus._cli.messages import counted, note, warn

_MOST_ISSUES = 5
_LEAST_JUDGED = 20  # fewer labels say little about how common each class is
_HELPED = {
    True: " The unlabeled rows helped.",
    False: " The unlabeled rows did not help measurably.",
    None: "",
}


def tell_quality(model: Any, dataset: Dataset) -> None:
    facts, target = model.summary().to_dict(), checked_target(dataset)
    helped, score = _HELPED[facts.get("unlabeled_helped")], facts.get("left_out_score")
    caveat = " That may be a little high; ulmus evaluate tests it more strictly."
    remark = helped + caveat * bool(facts.get("left_out_may_be_high"))
    sizes = target.class_sizes.values()
    guessing = max(sizes, default=0) / (sum(sizes) or 1)
    if not target.is_numeric and max(sizes) == 1:
        note("no class has two labels, so the accuracy cannot be estimated.")
    elif accuracy := facts.get("accuracy"):
        note(
            f"estimated accuracy {accuracy['estimate']:.0%} (90% interval {accuracy['low']:.0%} "
            f"to {accuracy['high']:.0%}).{helped}"
        )
        score = accuracy["estimate"]
    elif score is not None and target.is_numeric:
        note(f"estimated R² {score:.3f} (1 is perfect, and 0 is as good as the average).{remark}")
        if score <= 0:
            warn("the model does no better than giving every row the average.")
    elif score is not None:
        note(f"estimated accuracy {score:.1%} (guessing gets {guessing:.1%}).{remark}")
    if score is not None and sum(sizes) >= _LEAST_JUDGED and score <= guessing + 1e-9:
        warn("the model does no better than giving every row the commonest class.")
    if facts.get("n_remote"):
        warn(
            f"no labeled row resembles {counted(facts['n_remote'], 'row')}, so a class may be "
            "missing. ulmus suggest picks such rows for you to label."
        )
    if issues := facts.get("label_issues"):
        numbers = ", ".join(map(str, dataset.row_numbers(issues[:_MOST_ISSUES])))
        more = f" and {len(issues) - _MOST_ISSUES:,} more" if len(issues) > _MOST_ISSUES else ""
        note(f"given labels that may be wrong: row{'s' * (len(issues) > 1)} {numbers}{more}.")
