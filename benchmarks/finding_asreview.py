"""ASReview's default model, which finding.py runs in an environment of its own.

It reads a JSON list of runs, and prints each one's order up to its last relevant row.
"""

import json
import sys

import asreview
import pandas as pd
from asreview.models.models import get_ai_config


def order(titles, abstracts, labels, start, batch):
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.n_query = batch
    records = pd.DataFrame({"title": titles, "abstract": abstracts})
    simulation = asreview.Simulate(records, labels, cycle, print_progress=False)
    simulation.label(start)
    simulation.review()
    return simulation._results["record_id"].tolist()


if __name__ == "__main__":
    print(json.dumps([order(**run) for run in json.load(sys.stdin)]))
