"""How the variables marked as differing depart from other public implementations."""

DIFFERENCES = {
    "idiovol_capm": "OSAP uses one month of daily returns, where we use 60 monthly ones.",
    "spread": "OSAP and PyAnomaly estimate the spread from daily highs and lows, not from quotes.",
    "return_on_equity": "PyAnomaly divides by the same year's BE. OSAP takes ni / ceq.",
    "kaplan_zingales": "PyAnomaly has the same weights, but its Q has BE for ceq, and the market "
    "value at the fiscal year's end. OSAP scales by at.",
    "turnover": "OSAP and PyAnomaly average the volume of three months.",
    "book_to_market_adj": "PyAnomaly has ceq for BE.",
    "cash_flow_to_price": "The same as OSAP's and PyAnomaly's where there is an oancf. Elsewhere "
    "their accruals add dp, and ours subtract it, as in `accruals`.",
    "abnormal_investment": "PyAnomaly subtracts 1, which leaves the order of stocks as it is.",
    "daily_beta": "The Dimson betas of OSAP and PyAnomaly use one month, and add the next day's "
    "market.",
    "payout_to_price": "PyAnomaly has dvt for dvc. OSAP adds a term for preferred stock.",
    "profit_margin": "PyAnomaly has ebit for oiadp. OSAP takes ni / revt.",
    "return_on_operating_assets": "PyAnomaly divides ebit by the same year's book enterprise "
    "value.",
    "asset_turnover": "OSAP divides by two years' mean of NOA, built from other items. PyAnomaly "
    "divides by the same year's book enterprise value.",
    "net_share_issues": "PyAnomaly takes the growth, not its log, which leaves the order of "
    "stocks as it is.",
}
