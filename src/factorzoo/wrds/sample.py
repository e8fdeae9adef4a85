"""Which stock-months are in the sample, and why the others are not."""

from dataclasses import dataclass

import polars as pl

from factorzoo.data.series.window import parse_window
from factorzoo.wrds.formulas import lag

NO_RATE = "no risk-free rate"


@dataclass(frozen=True)
class SampleRules:
    """The months wanted, the least lagged price in dollars, and the least years in Compustat."""

    start: str | None
    end: str | None
    min_price: float
    min_history: int

    def first_failure(self) -> pl.Expr:
        """For each row of the month grid, why its return is left out; missing if it is kept.

        All that concerns the stock is judged at the end of the month before. So a stock keeps the
        return with which it falls below the price limit, leaves its exchange or is delisted.
        """
        month, (start, end) = pl.col("month"), parse_window(self.start, self.end)
        rules: dict[str, pl.Expr] = {}
        if start is not None:
            rules["before the first month asked for"] = month >= start
        if end is not None:
            rules["after the last month asked for"] = month <= end
        rules |= {
            "no row in the month before": lag(pl.col("listed")),
            "not a common stock": lag(pl.col("common")),
            "not on NYSE, Amex or Nasdaq": lag(pl.col("eligible")),
            "no return": pl.col("ret").is_not_null(),
            NO_RATE: pl.col("rf").is_not_null(),
            "no price in the month before": lag(pl.col("price")).is_not_null(),
            f"price below ${self.min_price:g} in the month before": lag(pl.col("price"))
            >= self.min_price,
        }
        if self.min_history:
            rules["no link to Compustat"] = lag(pl.col("gvkey")).is_not_null()
            rules[f"fewer than {self.min_history} years in Compustat"] = (
                lag(pl.col("history")) >= self.min_history
            )
        causes = pl.Enum(list(rules))
        return pl.coalesce(
            pl.when(~passes.fill_null(False)).then(pl.lit(cause, causes))
            for cause, passes in rules.items()
        )
