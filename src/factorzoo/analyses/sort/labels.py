"""The words that the tables of `sort` hold, and that its report looks for."""

import re

SURVIVES, UNCERTAIN, TOO_COSTLY = "survives costs", "uncertain after costs", "too costly"
NO_EVIDENCE, TOO_SHORT, SUSPECT = "no evidence", "too short", "suspect"
SORTS_STOCKS = (SURVIVES, UNCERTAIN, TOO_COSTLY)
OUTCOMES = (*SORTS_STOCKS, NO_EVIDENCE, TOO_SHORT, SUSPECT)

AS_SORTED, HELD_LONGER = "as sorted", "held longer"
BAND, LATE = "buy/hold band", "one period late"
ALONE, CONTROLLED, TOGETHER = "Alone", "With controls", "Together"

_ADJUSTED_PRICE = re.compile(
    r"adj(usted)?[\W_]?(close|open|price|prc)|(close|price|prc)[\W_]?adj(usted)?", re.I
)


def is_adjusted_price(name: str) -> bool:
    """Such a level is set by later splits and dividends, so it knows the future."""
    return bool(_ADJUSTED_PRICE.fullmatch(name))
