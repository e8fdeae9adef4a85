"""Variables from CRSP's monthly file, as known at the end of a month."""

import polars as pl
from polars import col as c

from factorzoo.wrds.formulas import (
    LeastSquares,
    growth,
    lag,
    log,
    trailing_max,
    trailing_median,
    trailing_sum,
)
from factorzoo.wrds.variables.declaration import DIFFERS, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.terms import CAP, TURNOVER

CAPM = LeastSquares.trailing(c.mkt, c.ret - c.rf, periods=60, at_least=24)
EXCESS_TURNOVER = TURNOVER - c.market_turnover


def log_return(start: int, stop: int) -> pl.Expr:
    """Over months [−start, −stop), where −1 is the month just ended."""
    return lag(trailing_sum(c.ret.log1p(), start - stop), stop)


def past_return(start: int, stop: int) -> pl.Expr:
    """The compound return over months [−start, −stop), all of which are needed."""
    return log_return(start, stop).exp() - 1


# fmt: off
VARIABLES = (
    Variable(
        1, "beta", "Beta", "1973-05", +1, "Fama and MacBeth (1973)", PYANOMALY,
        "Slope of the excess return on Mkt-RF over the last 60 months, at least 24 of them.",
        CAPM.slopes()[0],
    ),
    Variable(
        2, "beta_sq", "BetaSq", "1973-05", -1, "Fama and MacBeth (1973)", OSAP,
        "The square of beta.",
        CAPM.slopes()[0] ** 2,
    ),
    Variable(
        3, "idiovol_capm", "IdioVolCAPM", "1973-05", -1, "Fama and MacBeth (1973)", DIFFERS,
        "Residual standard deviation of the regression that gives beta (divisor n − 2).",
        CAPM.residual_sd(),
    ),
    Variable(
        9, "ret_36_12", "Ret, 36-12", "1985-07", -1, "De Bondt and Thaler (1985)", OSAP,
        "Compound return of the 24 months that end a year ago.",
        past_return(36, 12),
    ),
    Variable(
        23, "ret_1_0", "Ret, 1-0", "1990-07", -1, "Jegadeesh (1990)", OSAP,
        "The last month's return.",
        c.ret,
    ),
    Variable(
        24, "ret_12_1", "Ret, 12-1", "1990-07", +1, "Jegadeesh (1990)", OSAP,
        "Compound return of the 11 months before the last.",
        past_return(12, 1),
    ),
    Variable(
        26, "mcap_monthly", "MonthlyMcap", "1992-06", -1, "Fama and French (1992)", OSAP,
        "Log of the stock's market value, in $ millions, at the end of the last month.",
        log(CAP),
    ),
    Variable(
        31, "ret_6_1", "Ret, 6-1", "1993-03", +1, "Jegadeesh and Titman (1993)", OSAP,
        "Compound return of the 5 months before the last.",
        past_return(6, 1),
    ),
    Variable(
        41, "turnover", "LagTOver", "1998-08", -1, "Datar, Naik and Radcliffe (1998)", DIFFERS,
        "Shares traded in the last month over shares outstanding.",
        TURNOVER,
    ),
    Variable(
        58, "composite_issuance", "ε[%ΔMcap]", "2006-08", -1, "Daniel and Titman (2006)", PYANOMALY,
        "Log growth of market value over 60 months, less the log return of those months.",
        log(CAP) - lag(log(CAP), 60) - log_return(60, 0),
    ),
    Variable(
        65, "shares_growth", "%ΔShares", "2008-04", -1, "Pontiff and Woodgate (2008)", PYANOMALY,
        "Growth over 12 months of CRSP's shares outstanding, adjusted for splits.",
        growth(c.shares * c.share_factor, 12),
    ),
    Variable(
        76, "detrended_turnover", "ΔAdjTOver", "2009-10", +1, "Garfinkel (2009)", READING,
        "The month's turnover less the market's (value-weighted), less the median of that gap "
        "over the 9 months before.",
        EXCESS_TURNOVER - lag(trailing_median(EXCESS_TURNOVER, 9)),
    ),
    Variable(
        80, "max_ret_monthly", "MaxRet", "2011-02", -1,
        "Bali, Cakici and Whitelaw (2011)", READING,
        "The largest monthly return of the last 12, as Table 1 has it. The cited paper uses the "
        "largest daily return of one month.",
        trailing_max(c.ret, 12),
    ),
    Variable(
        84, "ret_12_6", "Ret, 12-6", "2012-03", +1, "Novy-Marx (2012)", OSAP,
        "Compound return of the 6 months that end half a year ago.",
        past_return(12, 6),
    ),
)
# fmt: on
