"""Variables from CRSP's daily file, as known at the end of a month."""

import polars as pl
from polars import col as c

from factorzoo.wrds.formulas import lag, ratio, total, trailing_max
from factorzoo.wrds.reductions import Peak, ProductSums
from factorzoo.wrds.variables.declaration import DIFFERS, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.terms import TURNOVER

_EXCESS = c.ret - c.rf
QUOTED_SPREAD = pl.when(c.ask >= c.bid).then(2 * (c.ask - c.bid) / (c.ask + c.bid))
_GAIN, _LOSS = (c.ret.abs() + c.ret) * 0.5, (c.ret.abs() - c.ret) * 0.5

RETURNS = ProductSums("returns", (c.ret,))
SPREAD = ProductSums("spread", (QUOTED_SPREAD,))
TRADING = ProductSums("trading", (TURNOVER,))
FF3 = ProductSums("ff3", (c.mkt, c.smb, c.hml, _EXCESS))
MARKET = ProductSums("market", (c.mkt, c.mkt_before, _EXCESS))
VOLUME = ProductSums("volume", (_GAIN, _LOSS, TURNOVER))
CLOSE = Peak("close", (ratio(c.price, c.price_factor),))

REDUCTIONS = (RETURNS, SPREAD, TRADING, FF3, MARKET, VOLUME, CLOSE)


def unexplained_volume() -> pl.Expr:
    """This month's mean residual under last month's fit, in last month's residual deviations."""
    fit = VOLUME.fit
    gain, loss = (lag(slope) for slope in fit.slopes())
    gain_moved, loss_moved, moved = (fit.mean(term) - lag(fit.mean(term)) for term in (1, 2, 3))
    return ratio(moved - gain * gain_moved - loss * loss_moved, lag(fit.residual_sd()))


# fmt: off
VARIABLES = (
    Variable(
        10, "spread", "AvgSpread", "1986-12", +1, "Amihud and Mendelson (1986)", DIFFERS,
        "The month's mean of the closing ask less bid, over their midpoint. Crossed quotes are "
        "left out.",
        SPREAD.fit.mean(),
    ),
    Variable(
        44, "turnover_sd", "SdTOver", "2001-01", -1,
        "Chordia, Subrahmanyam and Anshuman (2001)", PYANOMALY,
        "Standard deviation of the month's daily turnover.",
        TRADING.fit.residual_sd(),
    ),
    Variable(
        55, "price_52wk_hi", "Price-52WkHi", "2005-11", +1, "George and Hwang (2004)", OSAP,
        "The last close over the highest daily close of 12 calendar months, adjusted for splits.",
        ratio(CLOSE.last, trailing_max(CLOSE.highest, 12)),
    ),
    Variable(
        56, "idiovol_ff3", "IdioVolFF93", "2006-02", -1,
        "Ang, Hodrick, Xing and Zhang (2006)", OSAP,
        "Residual standard deviation of the month's daily excess returns on Mkt-RF, SMB and HML "
        "(divisor n − 4).",
        FF3.fit.residual_sd(),
    ),
    Variable(
        57, "tot_vol", "TotVol", "2006-02", -1, "Ang, Hodrick, Xing and Zhang (2006)", PYANOMALY,
        "Standard deviation of the month's daily returns.",
        RETURNS.fit.residual_sd(),
    ),
    Variable(
        60, "daily_beta", "DailyBeta", "2006-11", -1, "Lewellen and Nagel (2006)", DIFFERS,
        "Sum of the slopes of daily excess returns on Mkt-RF of the same day and of the day "
        "before, over the last 3 months (at least 45 days).",
        total(*MARKET.fit.pooled(periods=3, at_least=45).slopes()),
    ),
    Variable(
        77, "unexplained_volume", "UnexplVlm", "2009-10", +1, "Garfinkel (2009)", READING,
        "Daily turnover is regressed on the day's gain and loss in the month before. This is the "
        "last month's mean error under that fit, over the fit's residual standard deviation.",
        unexplained_volume(),
    ),
)
# fmt: on
