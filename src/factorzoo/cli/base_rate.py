from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Estimate how often a published predictor is worth trading.

    Gives the monthly and the long-run base rate, what trading on it earned, and next month's
    holdings. A stock panel needs --timing; without it, DATA is read as long-short returns.
    """,
    {
        "data": "A stock panel, or long-short returns (a file, jkp or osap).",
        **shared("id", "month", "returns", "timing", "returns_file", "catalog"),
        "signed": "High values already mean high returns, so the catalog's directions are not "
        "applied. [default: for long-short returns and OSAP's signals]",
        "standard_errors": "Monthly standard errors of long-short returns, laid out like them.",
        "start": "First month reported; earlier ones still feed forecasts.",
        **shared("end"),
        "threshold": "Forecast that a month's trade must clear, % a month.",
        "cost": "Cost of a month's trading, %. [default: 1 for a stock panel, 0 for returns]",
        "scale": "A variable's return is this times its slope.",
        "absolute": "Hold on a large forecast of either sign.",
        "min_premium": "Smallest lasting mean return worth having, % a month.",
        "estimator": "Estimator of the prior variance.",
        "cap": "Largest monthly variance estimate, %²; or inf.",
        "order": "Lags in the autoregressive forecasts.",
        "window": "Months that each forecast is fitted to.",
        "portfolio": "Regression slopes, or sorted portfolios.",
        "rank": "Rank characteristics within each month.",
        "winsorize": "Share of each tail of a characteristic to pull in, such as 0.01.",
        **shared("weight", "unadjusted_price", "min_price"),
        "min_stocks": "Fewest stocks in a monthly regression.",
        "robustness": "Read the panel again to add sorts, price filters and cv to the grid.",
        "benchmark": "Factors for the strategies' alphas: a file, or a name like capm.",
        **shared("factors"),
        "macro": "Series to compare the prior variance with. Repeat for more.",
        "macro_volatility": "Daily returns, whose realised volatility is such a series.",
        "macro_growth": "Levels, whose log growth is such a series.",
        **shared("nw_lags", "seed", "threads", "out", "export", "progress"),
    },
    argument=("data", "DATA"),
)
