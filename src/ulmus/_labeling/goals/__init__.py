"""What a sitting is for. A goal picks the rows, estimates, and says when to stop."""

from ulmus._labeling.goals.fill import Fill
from ulmus._labeling.goals.find import Find
from ulmus._labeling.goals.goal import Goal
from ulmus._labeling.goals.moment import Moment
from ulmus._labeling.goals.search import Search
from ulmus._labeling.goals.terms import Promise

__all__ = ["Fill", "Find", "Goal", "Moment", "Promise", "Search"]
