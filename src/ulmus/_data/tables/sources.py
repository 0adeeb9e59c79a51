"""Where a label is from, as the column ``TARGET_source`` spells it."""

SOURCES = GIVEN, ANSWERED, PREDICTED = "given", "answered", "predicted"
