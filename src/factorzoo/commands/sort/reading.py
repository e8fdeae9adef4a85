"""A result of `sort` as its report reads it."""

from functools import cached_property

import polars as pl

from factorzoo.commands.sort import labels
from factorzoo.commands.sort.result import SortResult
from factorzoo.methods.sorts.options import NO_SMALL
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.corrections import critical_t

_SORTS_STOCKS = pl.col("outcome").is_in(labels.SORTS_STOCKS)


class Reading:
    """A signal whose low values clearly win is `turned`, to low less high."""

    def __init__(self, result: SortResult) -> None:
        self.result, self.settings, self.period = result, result.settings, result.period
        self.digits = 2 if self.period == "month" else 3
        self.needed_t = critical_t(self.settings["significance"])
        self.tries = int((result.signals["periods"] >= MIN_MONTHS).sum())
        self.turned = result.signals.filter(_SORTS_STOCKS, pl.col("gross") < 0)["signal"].to_list()

    def faced(self, table: pl.DataFrame) -> pl.DataFrame:
        """A table of long-short means on each signal's side, with a `title` that says so."""
        turned = pl.col("signal").is_in(self.turned)
        sides = {name: -pl.col(name) for name in ("break_even", "ic", "ic_t", "alpha", "alpha_t")}
        for prefix in ("", "ordinary_"):
            sides |= {prefix + name: -pl.col(prefix + name) for name in ("gross", "t", "sharpe")}
            sides |= {prefix + x: pl.col(f"{prefix}reversed_{x}") for x in ("net", "net_t")}
        return table.with_columns(
            (
                pl.when(turned).then(other).otherwise(name).alias(name)
                for name, other in sides.items()
                if name in table
            ),
            title=pl.when(turned).then(pl.col("signal") + " (reversed)").otherwise("signal"),
        )

    @cached_property
    def signals(self) -> pl.DataFrame:
        return self.faced(self.result.signals)

    def named(self, *outcomes: str) -> list[str]:
        return self.signals.filter(pl.col("outcome").is_in(outcomes))["title"].to_list()

    def moved(self, column: str) -> pl.Expr:
        """Whether leaving out the extreme stock returns changes a mean by a tenth, and visibly."""
        given = pl.col(column)
        least = (0.1 * given.abs()).clip(2 * 10**-self.digits)
        return (given - pl.col(f"ordinary_{column}")).abs() > least

    @cached_property
    def decided_by_extremes(self) -> pl.DataFrame:
        return self.signals.filter(pl.col("outcome") != pl.col("ordinary_outcome"))

    @cached_property
    def changed_by_extremes(self) -> pl.DataFrame:
        decided = pl.col("signal").is_in(self.decided_by_extremes["signal"].to_list())
        return self.signals.filter(self.moved("gross") | decided)

    @cached_property
    def only_small(self) -> pl.DataFrame:
        """Without the smallest fifth, these lose their significance and a third of their return."""
        whole = self.signals.filter(_SORTS_STOCKS).select("signal", whole="gross")
        larger = self.faced(self.result.subsets).filter(subset=NO_SMALL)
        both = larger.join(whole, "signal", maintain_order="left")
        return both.filter(pl.col("t") < self.needed_t, pl.col("gross") < pl.col("whole") * 2 / 3)

    @cached_property
    def sparse(self) -> list[str]:
        """The signals that skip more than half of the periods between their first and last."""
        held = self.result.legs.with_row_index().drop_nulls("long")
        span = pl.col("index").max() - pl.col("index").min() + 1
        counts = held.group_by("signal", maintain_order=True).agg(sparse=2 * pl.len() < span)
        return counts.filter("sparse")["signal"].to_list()

    def cheaper(self, name: str) -> pl.DataFrame:
        """The best other way to trade a signal, if its net return is significant among them all."""
        ways = self.faced(self.result.trading).filter(pl.col("way") != labels.LATE, signal=name)
        needed = critical_t(self.settings["significance"] / max(ways.height * self.tries, 1))
        clear = pl.min_horizontal("net_t", "ordinary_net_t") > needed
        return ways.filter(clear, pl.col("way") != labels.AS_SORTED).top_k(1, by="net_t")

    def designs_passed(self, name: str, column: str) -> tuple[int, int]:
        """In how many designs a t-statistic is significant, and how many there are."""
        t = self.faced(self.result.designs).filter(signal=name)[column]
        return int((t > self.needed_t).sum()), t.count()

    @property
    def costs(self) -> str:
        if self.result.flat_cost is None:
            return "the stocks' bid-ask spreads"
        assumed = "assumed " * (self.settings["trade_cost"] is None)
        return f"{assumed}costs of {self.result.flat_cost:g}% of the value traded"

    @property
    def weighting(self) -> str:
        weight, cap = self.settings["weight"], self.settings["weight_cap"]
        capped = f" capped at its {cap:g} quantile" if cap else ""
        return f"weighted by {weight}{capped}" if weight else "equally weighted"

    @property
    def sort(self) -> str:
        portfolio = self.settings["portfolio"]
        if self.result.quantiles["value"].null_count() == 0:
            return "a portfolio per value"
        named = {"30/30": "the top and bottom 30%", "deciles": "deciles", "quintiles": "quintiles"}
        return named.get(portfolio, f"{portfolio} portfolios")
