"""Where a label is from, as the column ``TARGET_source`` spells it."""

GIVEN, ANSWERED, PREDICTED = "given", "answered", "predicted"
DUPLICATE, SKIPPED, UNREAD = "duplicate", "skipped", "unread"  # in a search for one class
CONFLICT = "conflict"  # people differ, and the row is left blank
SOURCES = GIVEN, ANSWERED, PREDICTED, DUPLICATE, SKIPPED, UNREAD, CONFLICT
