"""Accounting variables on growth, investment and how they are financed."""

from polars import col as c

from factorzoo.wrds.formulas import average, change, growth, lag, log, or_zero, ratio, total
from factorzoo.wrds.variables.declaration import DIFFERS, GHZ, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.terms import NET_OPERATING_ASSETS, less_industry_mean

DEPRECIATION_RATE = ratio(c.dp, c.ppent)
INVESTMENT_RATE = ratio(c.capx, c.sale)
USUAL_INVESTMENT_RATE = total(*(lag(INVESTMENT_RATE, years) for years in (1, 2, 3))) / 3
EXTERNAL_FINANCE = c.sstk - c.prstkc - c.dv + c.dltis - c.dltr + or_zero(c.dlcch)
RD_CAPITAL = total(c.xrd, *((1 - age / 5) * or_zero(lag(c.xrd, age)) for age in (1, 2, 3, 4)))

# fmt: off
VARIABLES = (
    Variable(
        28, "depreciation_rate_growth", "%Δ[Deprc/PP&E]", "1992-09", +1,
        "Holthausen and Larcker (1992)", OSAP,
        "Growth of dp / ppent.",
        growth(DEPRECIATION_RATE),
    ),
    Variable(
        29, "depreciation_to_assets", "D&A/Assets", "1992-09", +1,
        "Holthausen and Larcker (1992)", READING,
        "dp / at.",
        ratio(c.dp, c.at),
    ),
    Variable(
        30, "depreciation_rate", "Deprc/PP&E", "1992-09", +1,
        "Holthausen and Larcker (1992)", OSAP,
        "dp / ppent.",
        DEPRECIATION_RATE,
    ),
    Variable(
        32, "sales_growth", "%ΔSales", "1994-12", -1,
        "Lakonishok, Shleifer and Vishny (1994)", GHZ,
        "Growth of sale.",
        growth(c.sale),
    ),
    Variable(
        45, "advertising_to_sales", "AdvertRate/Ret", "2001-12", +1,
        "Chan, Lakonishok and Sougiannis (2001)", READING,
        "xad / sale. Table 1 says 'advertising expense rate to returns'; we read that as revenue.",
        ratio(c.xad, c.sale),
    ),
    Variable(
        47, "rd_to_sales", "R&D/Sales", "2001-12", +1,
        "Chan, Lakonishok and Sougiannis (2001)", GHZ,
        "xrd / sale.",
        ratio(c.xrd, c.sale),
    ),
    Variable(
        49, "inventory_change", "ΔInvtry/Assets", "2002-06", -1, "Thomas and Zhang (2002)", OSAP,
        "The change in invt / average at.",
        ratio(change(c.invt), average(c.at)),
    ),
    Variable(
        51, "abnormal_investment", "Invmt/Lag[AvgInvmt]", "2004-12", -1,
        "Titman, Wei and Xie (2004)", DIFFERS,
        "capx / sale over its mean in the three years before.",
        ratio(INVESTMENT_RATE, USUAL_INVESTMENT_RATE),
    ),
    Variable(
        52, "net_operating_assets", "NetOpAssets/Sales", "2004-12", -1,
        "Hirshleifer, Hou, Teoh and Zhang (2004)", READING,
        "NOA / last year's sale, as Table 1 has it. The cited paper divides by last year's at.",
        ratio(NET_OPERATING_ASSETS, lag(c.sale)),
    ),
    Variable(
        53, "book_equity_growth", "%ΔBkVal", "2005-09", -1,
        "Richardson, Sloan, Soliman and Tuna (2005)", GHZ,
        "Growth of ceq.",
        growth(c.ceq),
    ),
    Variable(
        54, "long_term_debt_growth", "%ΔLtDebt", "2005-09", -1,
        "Richardson, Sloan, Soliman and Tuna (2005)", READING,
        "Growth of dltt, as Table 1 has it. Green, Hand and Zhang use lt.",
        growth(c.dltt),
    ),
    Variable(
        59, "external_finance", "NetExtnlFin/Assets", "2006-10", -1,
        "Bradshaw, Richardson and Sloan (2006)", OSAP,
        "(sstk − prstkc − dv + dltis − dltr + dlcch) / at, where a blank dlcch is 0.",
        ratio(EXTERNAL_FINANCE, c.at),
    ),
    Variable(
        70, "assets_adj", "AdjAssets", "2008-05", +1, "Soliman (2008)", READING,
        "at less its industry's mean, in $ millions, as Table 1 has it. The cited paper is about "
        "sales over assets.",
        less_industry_mean(c.at),
    ),
    Variable(
        71, "capex_growth", "%ΔInvmtX", "2008-07", -1, "Xing (2008)", GHZ,
        "Growth of capx.",
        growth(c.capx),
    ),
    Variable(
        72, "asset_growth", "%ΔInvmt", "2008-08", -1, "Cooper, Gulen and Schill (2008)", OSAP,
        "Growth of at.",
        growth(c.at),
    ),
    Variable(
        73, "net_share_issues", "ΔAdjShares", "2008-08", -1, "Fama and French (2008)", DIFFERS,
        "The change in the log of csho × ajex.",
        change(log(c.csho * c.ajex)),
    ),
    Variable(
        75, "tangibility", "Tangibility", "2009-04", +1, "Hahn and Lee (2009)", OSAP,
        "(che + 0.715 rect + 0.547 invt + 0.535 ppent) / at.",
        ratio(c.che + 0.715 * c.rect + 0.547 * c.invt + 0.535 * c.ppent, c.at),
    ),
    Variable(
        82, "rd_capital", "R&Dcapital", "2011-09", +1, "Li (2011)", OSAP,
        "Five years of xrd, weighted 1, 0.8, 0.6, 0.4 and 0.2, over at. The latest year is "
        "needed; a blank earlier one is 0.",
        ratio(RD_CAPITAL, c.at),
    ),
    Variable(
        83, "inventory_growth", "%ΔInvtry", "2012-01", -1, "Belo and Lin (2012)", PYANOMALY,
        "Growth of invt, not adjusted for inflation.",
        growth(c.invt),
    ),
)
# fmt: on
