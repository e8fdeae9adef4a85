"""The words that the tables of `sort` hold, and that its report looks for."""

SURVIVES, UNCERTAIN, TOO_COSTLY = "survives costs", "uncertain after costs", "too costly"
NO_EVIDENCE, TOO_SHORT, SUSPECT = "no evidence", "too short", "suspect"
SORTS_STOCKS = (SURVIVES, UNCERTAIN, TOO_COSTLY)
OUTCOMES = (*SORTS_STOCKS, NO_EVIDENCE, TOO_SHORT, SUSPECT)

AS_SORTED, HELD_LONGER = "as sorted", "held longer"
BAND, LATE = "buy/hold band", "one period late"
ALONE, CONTROLLED, TOGETHER = "Alone", "With controls", "Together"

# Up to so many signals all get the closer look. Among more, only the leading ones do.
ALL_CLOSELY, LEADING = 20, 3
