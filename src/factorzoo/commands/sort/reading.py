"""A result of `sort` as its report reads it."""

import math
from functools import cached_property

import polars as pl

from factorzoo.commands.common.shipped_prior import shipped_prior
from factorzoo.commands.sort.result import SortResult
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.options.sorts import JUNE
from factorzoo.report.wording import counted
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.corrections import critical_t

_SORTS_STOCKS = pl.col("outcome").is_in(labels.SORTS_STOCKS)


def amount(value: float) -> str:
    """A sum of money in round words, such as 23 million."""
    rounded = float(f"{value:.2g}")
    for size, word in (1e12, "trillion"), (1e9, "billion"), (1e6, "million"):
        if rounded >= size:
            return f"{rounded / size:,g} {word}"
    return f"{rounded:,.0f}"


class Reading:
    """A signal whose low values clearly win, or are said to, is `turned`, to low less high."""

    def __init__(self, result: SortResult) -> None:
        self.result, self.settings, self.period = result, result.settings, result.period
        self.digits = 2 if self.period == "month" else 3
        self.needed_t = critical_t(self.settings["significance"])
        originals = result.signals.filter(pl.col("twin_of").is_null())
        self.tries = int((originals["periods"] >= MIN_MONTHS).sum())
        long_only = self.settings["long_only"]
        clear = _SORTS_STOCKS | ~pl.col("direction_chosen") | long_only
        self.low_wins = result.signals.filter(clear, direction=-1)["signal"].to_list()
        # Long only is the winning portfolio's already.
        self.turned = [] if long_only else self.low_wins

    def faced(self, table: pl.DataFrame) -> pl.DataFrame:
        """A table of long-short means on each signal's side, with a `title` that says so."""
        turned = pl.col("signal").is_in(self.turned)
        sides = {name: -pl.col(name) for name in ("break_even", "ic", "ic_t", "alpha", "alpha_t")}
        for prefix in ("", "ordinary_"):
            sides |= {prefix + name: -pl.col(prefix + name) for name in ("gross", "t", "sharpe")}
            sides |= {prefix + x: pl.col(f"{prefix}reversed_{x}") for x in ("net", "net_t")}
        faced = table.with_columns(
            (
                pl.when(turned).then(other).otherwise(name).alias(name)
                for name, other in sides.items()
                if name in table
            ),
            title=pl.when(pl.col("signal").is_in(self.low_wins))
            .then(pl.col("signal") + " (reversed)")
            .otherwise("signal"),
        )
        if "break_even" not in faced:
            return faced
        # What loses money before costs breaks even at no cost at all.
        return faced.with_columns(pl.when(pl.col("break_even") >= 0).then("break_even"))

    @cached_property
    def signals(self) -> pl.DataFrame:
        return self.faced(self.result.signals)

    @cached_property
    def distinct(self) -> pl.DataFrame:
        """The signals that are no twin of another."""
        return self.signals.filter(pl.col("twin_of").is_null())

    def named(self, *outcomes: str) -> list[str]:
        return self.distinct.filter(pl.col("outcome").is_in(outcomes))["title"].to_list()

    def moved(self, column: str) -> pl.Expr:
        """Whether leaving out the extreme stock returns changes a mean by a tenth, and visibly."""
        given = pl.col(column)
        least = (0.1 * given.abs()).clip(2 * 10**-self.digits)
        return (given - pl.col(f"ordinary_{column}")).abs() > least

    def overturned(self, column: str, t: str) -> pl.Expr:
        """Whether it moves an estimate so far that the conclusion changes."""
        # That a loss after costs is significant too is no finding.
        least = -math.inf if column == "net" else -self.needed_t
        given, ordinary = (
            (pl.col(name) > self.needed_t).cast(pl.Int8) - (pl.col(name) < least).cast(pl.Int8)
            for name in (t, f"ordinary_{t}")
        )
        return self.moved(column) & (given != ordinary)

    @cached_property
    def decided_by_extremes(self) -> pl.DataFrame:
        return self.signals.filter(pl.col("outcome") != pl.col("ordinary_outcome"))

    @cached_property
    def changed_by_extremes(self) -> pl.DataFrame:
        """The signals whose outcome they decide, or whose significant return they move."""
        decided = pl.col("signal").is_in(self.decided_by_extremes["signal"].to_list())
        return self.signals.filter((self.moved("gross") & _SORTS_STOCKS) | decided)

    @cached_property
    def only_small(self) -> pl.DataFrame:
        """Without the smallest fifth, these lose their significance and a third of their return."""
        whole = self.signals.filter(_SORTS_STOCKS).select("signal", whole="gross")
        larger = self.faced(self.result.subsets).filter(subset=labels.NO_SMALL)
        both = larger.join(whole, "signal", maintain_order="left")
        return both.filter(pl.col("t") < self.needed_t, pl.col("gross") < pl.col("whole") * 2 / 3)

    def cheaper(self, name: str) -> pl.DataFrame:
        """Of the ways to trade a signal that clearly paid, the likeliest to go on paying.

        That `chance` comes from `vet`'s forecast. It is empty if that way is the signal's own.
        """
        ways = self.faced(self.result.trading).filter(signal=name)
        tried = max((ways.height - 1) * self.tries, 1)
        needed = critical_t(self.settings["significance"] / tried)
        clear = pl.min_horizontal("net_t", "ordinary_net_t") > needed
        others = [labels.HELD_LONGER, labels.HELD_SHORTER, labels.BAND]
        ways = ways.filter(clear, pl.col("way").is_in([labels.AS_SORTED, *others]))
        chances = [
            shipped_prior().mean.chance_after_costs(sharpe, t, cost / gross, tried)
            for sharpe, t, cost, gross in ways.select("sharpe", "t", "cost", "gross").rows()
        ]
        ways = ways.with_columns(pl.Series("chance", chances, pl.Float64))
        return ways.top_k(1, by=["chance", "net_t"]).filter(pl.col("way").is_in(others))

    def designs_passed(self, name: str, column: str) -> tuple[int, int]:
        """In how many designs a t-statistic is significant, and how many there are."""
        t = self.faced(self.result.designs).filter(signal=name)[column]
        return int((t > self.needed_t).sum()), t.count()

    @property
    def costs(self) -> str:
        settings, flat = self.settings, self.result.flat_cost
        kinds = ["the stocks' bid-ask spreads"]
        if flat is not None:
            assumed = "assumed " if settings["trade_cost"] is None else ""
            kinds = [f"{assumed}costs of {flat:g}% of the value traded"]
        if settings["borrow_fee"]:
            kinds.append("borrowing fees")
        if settings["capital"]:
            kinds.append(f"price impact at a capital of {amount(settings['capital'])}")
        return " and ".join([", ".join(kinds[:-1]), kinds[-1]]) if kinds[1:] else kinds[0]

    @property
    def trading_rules(self) -> list[str]:
        """How the design differs from trading long and short every period, in phrases."""
        settings, period = self.settings, self.period
        rebalance = settings["rebalance"]
        rules = {
            f"held for {settings['hold']} {period}s": settings["hold"] > 1,
            "rebalanced each June": rebalance == JUNE,
            f"rebalanced every {rebalance} {period}s": rebalance not in (1, JUNE),
            "with a buy/hold band": settings["band"],
            f"{counted(settings['lag'], period)} late": settings["lag"],
            f"neutral to {listed(settings['neutral'] or ())}": settings["neutral"],
            "long only": settings["long_only"],
        }
        return [phrase for phrase, applies in rules.items() if applies]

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
        named = {
            "30/30": "the top and bottom 30%",
            "2x3": "a 2x3 factor",
            "deciles": "deciles",
            "quintiles": "quintiles",
        }
        return named.get(portfolio, f"{portfolio} portfolios")
