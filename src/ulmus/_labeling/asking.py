"""The next questions of a sitting: what its goal wants, from the follower's picks."""

from functools import partial

from ulmus._labeling.evidence import Journal
from ulmus._labeling.follower import Follower
from ulmus._labeling.goals import Goal
from ulmus._labeling.questions import Question


def next_questions(
    journal: Journal, follower: Follower, goal: Goal, n: int, *, checks: bool
) -> list[Question]:
    """The new checks among them are in the journal when this returns."""
    with journal.lock:
        if rows := goal.again(journal.sample, journal.evidence):
            return [Question(row, True) for row in rows[:n]]
        if checks:
            journal.draw(rows := goal.run(journal.sample, journal.evidence, n))
            return [Question(row, True) for row in rows]
        missing = n - len(follower.queue.still_open(journal.evidence))
    if missing > 0 and not follower.is_background:
        follower.pick(missing)
    with journal.lock:
        sample, evidence, queue = journal.sample, journal.evidence, follower.queue
        if follower.is_background and (outcome := follower.outcome):
            queue.ask_again(evidence, outcome.doubtful_checks)
        turns = goal.turns(sample, evidence, queue.still_open(evidence))
        rows, drawn = queue.extend(evidence, n, turns, partial(goal.checks, sample, evidence))
        # Without a page that looks ahead, picks that were only glanced at are made afresh.
        queue.pending = rows if follower.is_background else rows[:n]
        journal.draw(drawn)
        drawn_so_far = journal.evidence.checks
    return [Question(row, row in drawn_so_far) for row in rows[:n]]
