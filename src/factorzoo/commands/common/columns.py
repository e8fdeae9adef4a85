"""The columns that many reports show, so that each has one heading and one format."""

from factorzoo.report.page import Column

_COLUMNS = {
    "name": Column("Series"),
    "signal": Column("Signal"),
    "model": Column("Model"),
    "theme": Column("Theme"),
    "months": Column("Months"),
    "mean": Column("Mean, %"),
    "gross": Column("Gross, %"),
    "cost": Column("Cost, %"),
    "net": Column("Net, %"),
    "alpha": Column("Alpha, %"),
    "volatility": Column("Volatility, %"),
    "turnover": Column("Turnover"),
    "sharpe": Column("Sharpe ratio"),
    "t": Column("t"),
    "p": Column("p", ".3f"),
    "r2": Column("Adj. R²"),
    "grs": Column("GRS"),
}


def usual(*names: str) -> dict[str, Column]:
    return {name: _COLUMNS[name] for name in names}
