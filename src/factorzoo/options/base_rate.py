"""The options of `base-rate` and `simulate`."""

import math
from dataclasses import replace
from typing import Literal, get_args

from factorzoo.options import sort_tables
from factorzoo.options.option import POSITIVE, RETURN, Option
from factorzoo.options.rules import (
    Choice,
    File,
    Files,
    Flag,
    Number,
    Whole,
)

Estimator = Literal["moment", "constrained", "cv"]
SlopeOrSort = Literal["slope", "30/30", "deciles"]

DATA = {
    "data": Option(
        None,
        File(),
        "A stock panel, which needs --timing; or long-short returns (a file, jkp or osap).",
    ),
    "signed": Option(
        None,
        Flag(),
        "High values already mean high returns, so the catalog's directions are not "
        "applied. [default: for long-short returns and OSAP's signals]",
    ),
    "standard_errors": Option(
        None, File(), "Monthly standard errors of long-short returns, laid out like them."
    ),
    "macro": Option(
        None, Files(), "Economic series to compare with the prior variance. Repeat it for more."
    ),
    "macro_volatility": Option(
        None, Files(), "As --macro, but it takes the volatility of daily returns."
    ),
    "macro_growth": Option(
        None, Files(), "As --macro, but it takes the log growth of levels such as GDP."
    ),
}

METHOD = {
    "as_printed": Option(
        False,
        Flag(),
        "Follow the paper's text: --estimator constrained --cap inf --scale 1 --absolute, and the "
        "threshold as the cost. Any of these that you give yourself overrules it.",
    ),
    "threshold": Option(
        1.0, RETURN, "The forecast return at which a predictor is held, % a month."
    ),
    "scale": Option(5.0, POSITIVE, "A predictor's long-short return is this times its slope."),
    "absolute": Option(
        False, Flag(), "Hold a predictor whose forecast is large in either direction."
    ),
    "estimator": Option("moment", Choice(*get_args(Estimator)), "Estimator of the prior variance."),
    "cap": Option(
        16.0,
        Number(0, open=(0,), hint="For no cap, give inf."),
        "Limit on the size of a monthly variance estimate, %²; or inf.",
    ),
    "order": Option(3, Whole(0), "Lags in the autoregressive forecasts."),
    "window": Option(60, Whole(12), "Months that each forecast is fitted to."),
    "rank": Option(
        False, Flag(), "In regressions, use each characteristic's ranks within the period."
    ),
    "robustness": Option(
        False, Flag(), "Also test other sorts, price filters and the cv estimator. This is slower."
    ),
    "runs": Option(10_000, Whole(100, 1_000_000), "Simulated markets for each point."),
    "stocks": Option(1_000, Whole(30, 10_000_000), "Stocks in each market."),
    "se": Option(
        1.0,
        Number(0.01, 100, hint="It is in % a month."),
        "True standard error of a slope, % a month.",
    ),
}

# Our readings and corrections that have an option, as the paper's text has them.
AS_PRINTED = {"estimator": "constrained", "cap": math.inf, "scale": 1.0, "absolute": True}


def _left_open(name: str) -> Option:
    """The option without a default, so that a value given beside --as-printed can be told."""
    option = METHOD[name]
    usual = option.default or "off"
    return replace(option, default=None, help=f"{option.help} [default: {usual}]")


# Unlike the other commands, `base-rate` keeps its paper's slopes and fixed thresholds.
EXCEPTIONS = {
    **{name: _left_open(name) for name in AS_PRINTED},
    "portfolio": Option(
        "slope", Choice(*get_args(SlopeOrSort)), "Regression slopes, or sorted portfolios."
    ),
    "winsorize": replace(sort_tables.TABLES["winsorize"], default=0.0),
    "min_premium": Option(0.1, RETURN, "Smallest lasting mean return worth having, % a month."),
}
