"""Faults of stock data that flatter a sort, in the words that `sort` and `vet` share."""

import re

ADJUSTED_PRICE = (
    "an adjusted price is set by later splits and dividends, so a sort on it looks ahead; leave it "
    "out, or use the price as it was quoted."
)
ONLY_SURVIVORS = "Almost no stock leaves this panel: a sample of survivors flatters risky stocks."

_ADJUSTED_NAMES = re.compile(
    r"adj(usted)?[\W_]?(close|open|price|prc)|(close|price|prc)[\W_]?adj(usted)?", re.I
)


def is_adjusted_price(name: str) -> bool:
    """Such a level is set by later splits and dividends, so it knows the future."""
    return bool(_ADJUSTED_NAMES.fullmatch(name))
