"""Accounting variables that involve the market's value of the firm, or payouts to its owners."""

from polars import col as c

from factorzoo.wrds.formulas import lag, log, or_zero, ratio
from factorzoo.wrds.variables.declaration import DIFFERS, GHZ, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.terms import (
    ACCRUALS,
    BOOK_EQUITY,
    DEBT,
    LEVERAGE,
    MARKET_EQUITY,
    less_industry_mean,
)

BOOK_TO_MARKET = ratio(BOOK_EQUITY, MARKET_EQUITY)
PAYOUT = c.dvc + c.prstkc
NET_PAYOUT = PAYOUT - c.sstk
TOBINS_Q = ratio(c.at + MARKET_EQUITY - c.ceq - or_zero(c.txdb), c.at)
KAPLAN_ZINGALES = (
    ratio(-1.002 * (c.ib + c.dp) - 39.368 * c.dvt - 1.315 * c.che, lag(c.ppent))
    + 0.283 * TOBINS_Q
    + 3.139 * LEVERAGE
)

# fmt: off
VARIABLES = (
    Variable(
        5, "debt_to_price", "Debt/Price", "1979-06", +1,
        "Litzenberger and Ramaswamy (1979)", PYANOMALY,
        "(dltt + dlc) / ME.",
        ratio(DEBT, MARKET_EQUITY),
    ),
    Variable(
        6, "dividend_to_price", "Divd/Price", "1979-06", +1,
        "Litzenberger and Ramaswamy (1979)", GHZ,
        "dvt / ME.",
        ratio(c.dvt, MARKET_EQUITY),
    ),
    Variable(
        7, "mcap", "Mcap", "1981-03", -1, "Banz (1981)", READING,
        "Log of ME.",
        log(MARKET_EQUITY),
    ),
    Variable(
        8, "earnings_to_price", "Earn/Price", "1982-08", +1, "Basu (1983)", GHZ,
        "ib / ME.",
        ratio(c.ib, MARKET_EQUITY),
    ),
    Variable(
        11, "assets_to_mcap", "Assets/Mcap", "1988-06", +1, "Bhandari (1988)", OSAP,
        "at / ME.",
        ratio(c.at, MARKET_EQUITY),
    ),
    Variable(
        13, "leverage_to_price", "Levrg/Price", "1988-06", +1, "Bhandari (1988)", OSAP,
        "lt / ME.",
        ratio(c.lt, MARKET_EQUITY),
    ),
    Variable(
        25, "book_to_market", "BkVal", "1992-06", +1, "Fama and French (1992)", PYANOMALY,
        "BE / ME. Table 1 says only 'book value'. We take the ratio: the date is that of the "
        "cited paper, no other row holds it, and Table 2's slope is positive where size's is "
        "negative.",
        BOOK_TO_MARKET,
    ),
    Variable(
        27, "sales_to_price", "Sales/Price", "1992-06", +1,
        "Barbee, Mukherji and Raines (1996)", OSAP,
        "sale / ME.",
        ratio(c.sale, MARKET_EQUITY),
    ),
    Variable(
        36, "kaplan_zingales", "KaplanZingales", "1997-02", -1,
        "Kaplan and Zingales (1997)", DIFFERS,
        "(−1.002 (ib + dp) − 39.368 dvt − 1.315 che) / last year's ppent + 0.283 Q + 3.139 "
        "leverage, where Q = (at + ME − ceq − txdb) / at and a blank txdb is 0. The "
        "direction is that of Lamont, Polk and Saá-Requejo (2001): constrained firms earn less.",
        KAPLAN_ZINGALES,
    ),
    Variable(
        42, "book_to_market_adj", "Adj[BkVal/Mcap]", "2000-02", +1,
        "Asness, Porter and Stevens (2000)", DIFFERS,
        "BE / ME less its industry's mean.",
        less_industry_mean(BOOK_TO_MARKET),
    ),
    Variable(
        43, "mcap_adj", "AdjMcap", "2000-02", -1, "Asness, Porter and Stevens (2000)", GHZ,
        "ME less its industry's mean, in $ millions.",
        less_industry_mean(MARKET_EQUITY),
    ),
    Variable(
        46, "rd_to_mcap", "R&D/Mcap", "2001-12", +1,
        "Chan, Lakonishok and Sougiannis (2001)", OSAP,
        "xrd / ME.",
        ratio(c.xrd, MARKET_EQUITY),
    ),
    Variable(
        48, "advertising_to_mcap", "Advert/Mcap", "2001-12", +1,
        "Chan, Lakonishok and Sougiannis (2001)", OSAP,
        "xad / ME.",
        ratio(c.xad, MARKET_EQUITY),
    ),
    Variable(
        50, "cash_flow_to_price", "OpCF/Price", "2004-04", +1,
        "Desai, Rajgopal and Venkatachalam (2004)", DIFFERS,
        "oancf / ME. Where oancf is blank, as it is before 1987, ib less accruals takes its "
        "place.",
        ratio(c.oancf.fill_null(c.ib - ACCRUALS), MARKET_EQUITY),
    ),
    Variable(
        61, "net_payout_to_price", "NetPO/Price", "2007-04", +1,
        "Boudoukh, Michaely, Richardson and Roberts (2007)", OSAP,
        "(dvc + prstkc − sstk) / ME.",
        ratio(NET_PAYOUT, MARKET_EQUITY),
    ),
    Variable(
        62, "payout_to_price", "PO/Price", "2007-04", +1,
        "Boudoukh, Michaely, Richardson and Roberts (2007)", DIFFERS,
        "(dvc + prstkc) / ME.",
        ratio(PAYOUT, MARKET_EQUITY),
    ),
    Variable(
        63, "net_payout_ratio", "NetPO", "2007-04", +1,
        "Boudoukh, Michaely, Richardson and Roberts (2007)", READING,
        "(dvc + prstkc − sstk) / ib.",
        ratio(NET_PAYOUT, c.ib),
    ),
    Variable(
        74, "return_on_cash", "RetOnCash", "2009-01", -1, "Chandrashekar and Rao (2009)", GHZ,
        "(ME + dltt − at) / che.",
        ratio(MARKET_EQUITY + c.dltt - c.at, c.che),
    ),
)
# fmt: on
