"""Accounting variables on profits, liquidity and efficiency."""

from polars import col as c

from factorzoo.wrds.formulas import average, change, growth, lag, or_zero, ratio
from factorzoo.wrds.variables.declaration import DIFFERS, GHZ, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.terms import (
    ACCRUALS,
    BOOK_EQUITY,
    LEVERAGE,
    NET_OPERATING_ASSETS,
    less_industry_mean,
)

CURRENT_RATIO = ratio(c.act, c.lct)
QUICK_RATIO = ratio(c.act - c.invt, c.lct)
SALES_TO_INVENTORY = ratio(c.sale, c.invt)
PROFIT_MARGIN = ratio(c.oiadp, c.sale)

# fmt: off
VARIABLES = (
    Variable(
        4, "earnings_per_share", "Earn/Share", "1977-06", +1, "Basu (1977)", READING,
        "ib / csho, in dollars.",
        ratio(c.ib, c.csho),
    ),
    Variable(
        12, "leverage", "Levrg", "1988-06", +1, "Bhandari (1988)", READING,
        "(dltt + dlc) / (dltt + dlc + seq).",
        LEVERAGE,
    ),
    Variable(
        14, "sales_to_cash", "Sales/Cash", "1989-11", +1, "Ou and Penman (1989)", OSAP,
        "sale / che.",
        ratio(c.sale, c.che),
    ),
    Variable(
        15, "cash_flow_to_debt", "LtCF", "1989-11", +1, "Ou and Penman (1989)", OSAP,
        "(ib + dp) / average lt. Table 1 says 'long-term cash flow'; we take the cited paper's "
        "ratio of cash flow to debt.",
        ratio(c.ib + c.dp, average(c.lt)),
    ),
    Variable(
        16, "current_ratio", "CurrRatio", "1989-11", -1, "Ou and Penman (1989)", OSAP,
        "act / lct.",
        CURRENT_RATIO,
    ),
    Variable(
        17, "current_ratio_growth", "%ΔCurrRatio", "1989-11", -1, "Ou and Penman (1989)", OSAP,
        "Growth of act / lct.",
        growth(CURRENT_RATIO),
    ),
    Variable(
        18, "quick_ratio_growth", "%ΔQuickRatio", "1989-11", -1, "Ou and Penman (1989)", GHZ,
        "Growth of (act − invt) / lct.",
        growth(QUICK_RATIO),
    ),
    Variable(
        19, "sales_to_inventory_growth", "%Δ[Sales/Invtry]", "1989-11", +1,
        "Ou and Penman (1989)", OSAP,
        "Growth of sale / invt.",
        growth(SALES_TO_INVENTORY),
    ),
    Variable(
        20, "quick_ratio", "QuickRatio", "1989-11", -1, "Ou and Penman (1989)", OSAP,
        "(act − invt) / lct.",
        QUICK_RATIO,
    ),
    Variable(
        21, "sales_to_inventory", "Sales/Invtry", "1989-11", +1, "Ou and Penman (1989)", OSAP,
        "sale / invt.",
        SALES_TO_INVENTORY,
    ),
    Variable(
        22, "sales_to_receivables", "Sales/Recv", "1989-11", +1, "Ou and Penman (1989)", OSAP,
        "sale / rect.",
        ratio(c.sale, c.rect),
    ),
    Variable(
        33, "accruals", "OpAccr", "1996-07", -1, "Sloan (1996)", OSAP,
        "Accruals / average at.",
        ratio(ACCRUALS, average(c.at)),
    ),
    Variable(
        34, "capital_turnover", "CapitalTOver", "1996-07", +1, "Haugen and Baker (1996)", OSAP,
        "sale / last year's at.",
        ratio(c.sale, lag(c.at)),
    ),
    Variable(
        35, "return_on_equity", "RetOnEquity", "1996-07", +1, "Haugen and Baker (1996)", DIFFERS,
        "ib / last year's BE.",
        ratio(c.ib, lag(BOOK_EQUITY)),
    ),
    Variable(
        37, "sales_less_inventory_growth", "%Δ[ΔSales/ΔInvtry]", "1997-04", +1,
        "Abarbanell and Bushee (1997)", GHZ,
        "Growth of sale less growth of invt.",
        growth(c.sale) - growth(c.invt),
    ),
    Variable(
        38, "sales_less_receivables_growth", "%Δ[ΔSales/ΔRecv]", "1997-04", +1,
        "Abarbanell and Bushee (1997)", GHZ,
        "Growth of sale less growth of rect.",
        growth(c.sale) - growth(c.rect),
    ),
    Variable(
        39, "sales_less_overhead_growth", "%Δ[ΔSales/ΔXG&A]", "1997-04", +1,
        "Abarbanell and Bushee (1997)", GHZ,
        "Growth of sale less growth of xsga.",
        growth(c.sale) - growth(c.xsga),
    ),
    Variable(
        40, "margin_less_sales_growth", "%Δ[ΔGrMgn/ΔSales]", "1998-01", +1,
        "Abarbanell and Bushee (1998)", GHZ,
        "Growth of (sale − cogs) less growth of sale.",
        growth(c.sale - c.cogs) - growth(c.sale),
    ),
    Variable(
        64, "return_on_invested_capital", "RetOnInvstCap", "2007-06", +1,
        "Brown and Rowe (2007)", GHZ,
        "(ebit − nopi) / (ceq + lt − che).",
        ratio(c.ebit - c.nopi, c.ceq + c.lt - c.che),
    ),
    Variable(
        66, "profit_margin", "ProfMgn", "2008-05", +1, "Soliman (2008)", DIFFERS,
        "oiadp / sale.",
        PROFIT_MARGIN,
    ),
    Variable(
        67, "profit_margin_adj", "AdjProfMgn", "2008-05", +1, "Soliman (2008)", READING,
        "oiadp / sale less its industry's mean.",
        less_industry_mean(PROFIT_MARGIN),
    ),
    Variable(
        68, "return_on_operating_assets", "RetOnOpAssets", "2008-05", +1,
        "Soliman (2008)", DIFFERS,
        "oiadp / last year's NOA.",
        ratio(c.oiadp, lag(NET_OPERATING_ASSETS)),
    ),
    Variable(
        69, "asset_turnover", "AssetTOver", "2008-05", +1, "Soliman (2008)", DIFFERS,
        "sale / last year's NOA.",
        ratio(c.sale, lag(NET_OPERATING_ASSETS)),
    ),
    Variable(
        78, "return_on_assets", "RetOnAssets", "2010-05", +1,
        "Balakrishnan, Bartov and Faurel (2010)", READING,
        "ib / last year's at. The cited paper uses quarterly reports.",
        ratio(c.ib, lag(c.at)),
    ),
    Variable(
        79, "operating_leverage", "OpLevrg", "2011-01", +1, "Novy-Marx (2011)", OSAP,
        "(cogs + xsga) / at, where a blank xsga is 0.",
        ratio(c.cogs + or_zero(c.xsga), c.at),
    ),
    Variable(
        81, "free_cash_flow", "FreeCF", "2011-05", +1, "Hou, Karolyi and Kho (2011)", READING,
        "(ni + dp − the change in (act − lct) − capx) / BE.",
        ratio(c.ni + c.dp - change(c.act - c.lct) - c.capx, BOOK_EQUITY),
    ),
    Variable(
        85, "cash_holdings", "CashHldgs", "2012-04", +1, "Palazzo (2012)", PYANOMALY,
        "che / at. The cited paper uses quarterly reports.",
        ratio(c.che, c.at),
    ),
)
# fmt: on
