"""Quantities that several variables share. Money is in $ millions, shares in millions."""

import polars as pl
from polars import col as c

from factorzoo.wrds.formulas import change, or_zero, positive, ratio

CAP = c.price * c.shares
TURNOVER = ratio(c.volume, c.shares)

MARKET_EQUITY = c.december_cap
DEBT = c.dltt + c.dlc
LEVERAGE = ratio(DEBT, DEBT + c.seq)
BOOK_EQUITY = positive(
    pl.coalesce(c.seq, c.ceq + or_zero(c.pstk), c.at - c.lt)
    + or_zero(c.txditc)
    - or_zero(pl.coalesce(c.pstkrv, c.pstkl, c.pstk))
)
ACCRUALS = change(c.act - c.che) - change(c.lct - c.dlc - or_zero(c.txp)) - c.dp
NET_OPERATING_ASSETS = (
    c.ceq + or_zero(c.pstk) + or_zero(c.mib) + or_zero(c.dltt) + or_zero(c.dlc)
) - (c.che + or_zero(c.ivao))

GLOSSARY = {
    "ME": "Market value at the end of December of the year in which the fiscal year ends. With "
    "a permco column, that of all the firm's common stocks together.",
    "BE": "Book equity: seq (else ceq + pstk, else at − lt), plus txditc, less preferred stock "
    "(pstkrv, else pstkl, else pstk). Blank txditc and preferred stock are 0. Missing unless "
    "positive.",
    "NOA": "Net operating assets: ceq + pstk + mib + dltt + dlc − che − ivao. Blanks are 0, "
    "except in ceq and che.",
    "Accruals": "The change in (act − che), less the change in (lct − dlc − txp), less dp. A "
    "blank txp is 0.",
    "Growth": "This year's value over last year's, less 1.",
    "Average": "The mean of this year's value and last year's.",
    "Industry": "The two-digit SIC code in CRSP in the June after the fiscal year. Its mean is "
    "over the common stocks that have enough Compustat history then, whatever their price.",
}


def less_industry_mean(value: pl.Expr) -> pl.Expr:
    """The value less the equal-weighted mean of the same year's firms in its industry."""
    return pl.when(c.industry.is_not_null()).then(value - value.mean().over("_year", "industry"))
