"""The words that the tables of `sort` hold, and that its report looks for."""

SURVIVES, UNCERTAIN, TOO_COSTLY = "survives costs", "uncertain after costs", "too costly"
NO_ALPHA, NO_EVIDENCE, TOO_SHORT, SUSPECT = "no alpha", "no evidence", "too short", "suspect"
SORTS_STOCKS = (SURVIVES, UNCERTAIN, NO_ALPHA, TOO_COSTLY)
OUTCOMES = (*SORTS_STOCKS, NO_EVIDENCE, TOO_SHORT, SUSPECT)

AS_SORTED, HELD_LONGER, HELD_SHORTER = "as sorted", "held longer", "held less long"
BAND, NO_BAND = "buy/hold band", "without the band"
LATE, NO_LAG = "one period late", "without the lag"
NO_SMALL = "Without the smallest fifth"
SIZE_GROUPS, WITHIN, SIX_PORTFOLIOS = "Size ({})", "Within {}", "2x3"
HALVES = "Small", "Big"
SIZE_FIFTHS = "Smallest", "2", "3", "4", "Largest"
OTHER_FIFTHS = "Lowest", "2", "3", "4", "Highest"
MEAN_OF_GROUPS, HIGH_LESS_LOW = "Mean of the groups", "high less low"
RETURN, EXCESS_RETURN, ALPHA = "return", "excess return", "alpha"
ALONE, CONTROLLED, TOGETHER = "Alone", "With controls", "Together"

# Up to so many signals all get the closer look. Among more, those that pass or lead do.
ALL_CLOSELY, LEADING = 20, 3
