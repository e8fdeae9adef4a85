"""The panel that the tests of `Search` share."""

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months

STOCKS, MONTHS, HOLDOUT = 50, 120, "2007-01"
OPTIONS = {"timing": "same-month", "portfolio": 5}
RET, X = pl.col("ret"), pl.col("x")


def made_panel(seed=2, strength=0.007):
    """Stock by stock, so that the order of the file is not that of the dates."""
    random = np.random.default_rng(seed)
    x, y, noise = random.standard_normal((3, STOCKS, MONTHS))
    x += 3 * random.standard_normal((STOCKS, 1))
    returns = 0.06 * noise + strength * np.roll(x, 1, axis=1) / 3
    months = np.tile(format_months(12 * 2000 + np.arange(MONTHS)).to_numpy(), STOCKS)
    keys = {"permno": np.repeat(100 + np.arange(STOCKS), MONTHS), "month": months}
    return pl.DataFrame({**keys, "ret": returns.ravel(), "x": x.ravel(), "y": y.ravel()})


PANEL = made_panel()
