"""What a sitting is for. A goal picks the rows, estimates, and says when to stop."""

from ulmus._labeling.goals.fill import Fill
from ulmus._labeling.goals.filling import Promise
from ulmus._labeling.goals.goal import Goal
from ulmus._labeling.goals.moment import Moment

__all__ = ["Fill", "Goal", "Moment", "Promise"]
