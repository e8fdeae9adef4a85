"""The tables of the report of `sort`."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from factorzoo.commands.sort.paper import wording
from factorzoo.commands.sort.reading import Reading, amount
from factorzoo.methods.sorts import labels
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView

MOST_PANELS = 6
_MOST_ROWS = 500
_MOST_HELD = 5
_ORDINARY = "Without extreme returns"
_BOTH = ("gross", "net")
_ERRORS = wording.ERRORS


def _ordinary(column: Column) -> Column:
    return replace(column, below=column.below and f"ordinary_{column.below}", group=_ORDINARY)


def _in_words(rows: pl.DataFrame) -> pl.DataFrame:
    capacities = [None if value is None else amount(value) for value in rows["capacity"]]
    return rows.with_columns(capacity=pl.Series(capacities, dtype=pl.String))


class Views:
    """Tables by signal have a panel for each of the first few."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.result, self.period = reading, reading.result, reading.period
        self.names = self.result.signals["signal"].head(MOST_PANELS).to_list()
        self.several, self.form = len(self.names) > 1, f".{reading.digits}f"
        self.units = f"Returns are in % a {self.period}, {reading.weighting}."
        self.net_note = (
            f"{self.units} Net returns are after {reading.costs}. The break-even cost is in % of "
            f"the value traded. {_ERRORS}"
        )
        self.means = {
            "gross": Column("Gross", self.form, below="t"),
            "turnover": Column("Turnover", ".0%"),
            "cost": Column("Cost", self.form),
            "net": Column("Net", self.form, below="net_t"),
            "break_even": Column("Break-even", self.form),
        }

    def _view(
        self,
        name: str,
        caption: str,
        rows: pl.DataFrame,
        columns: Mapping[str, Column],
        note: str,
        panel: str | None = None,
        doubtful: tuple[str, ...] = (),
    ) -> TableView | None:
        """`doubtful` columns are repeated without extreme returns, if that changes a finding."""
        shown = rows.filter(pl.col("signal").is_in(self.names)) if panel else rows.head(_MOST_ROWS)
        if shown.height < rows.height:
            note += " The result's tables have the other signals."
        known = {key: column for key, column in columns.items() if shown[key].count()}
        tested = [(key, str(columns[key].below)) for key in doubtful]
        if any(shown.select(self.reading.overturned(*pair).any()).item() for pair in tested):
            known |= {f"ordinary_{key}": _ordinary(columns[key]) for key in doubtful}
        if panel in ("signal", "title") and not self.several:
            panel = None
        return TableView(name, caption, shown, known, note, panel=panel) if shown.height else None

    def signals(self) -> TableView | None:
        columns = {
            "title": Column("Signal"),
            "outcome": Column("Outcome"),
            **self.means,
            "ic": Column("IC", ".3f", below="ic_t"),
            "alpha": Column(wording.alpha_title(self.result), below="alpha_t"),
        }
        caption = "Long-short returns, before and after costs."
        note = self.net_note
        if model := wording.benchmark_of(self.result):
            note = " ".join(
                [note, *wording.on_models(self.result, [model]), "They are before costs."]
            )
        return self._view("signals", caption, self.reading.signals, columns, note)

    def summary(self) -> TableView:
        """For the terminal, a line per signal."""
        columns = {
            "title": Column("Signal"),
            "outcome": Column("Outcome"),
            "gross": Column("Gross, %", self.form),
            "t": Column("t"),
            "turnover": Column("Turnover", ".0%"),
            "net": Column("Net, %", self.form),
            "net_t": Column("t"),
            "break_even": Column("Break-even, %", self.form),
        }
        return TableView("top", "", self.reading.distinct, columns)

    def extremes(self) -> TableView | None:
        given, without = "As given", _ORDINARY
        columns = {"title": Column("Signal")}
        for prefix, group in (("", given), ("ordinary_", without)):
            columns |= {
                f"{prefix}gross": Column("Gross", self.form, below=f"{prefix}t", group=group),
                f"{prefix}net": Column("Net", self.form, below=f"{prefix}net_t", group=group),
                f"{prefix}outcome": Column("Outcome", group=group),
            }
        caption = "Signals whose results depend on extreme stock returns."
        note = f"{self.units} A stock whose return is left out earns its portfolio's. {_ERRORS}"
        return self._view(
            "without_extremes", caption, self.reading.changed_by_extremes, columns, note
        )

    def legs(self) -> TableView | None:
        mean, fall = "Mean", "Worst drawdown, %"
        columns = {
            "signal": Column("Signal"),
            "long": Column("High", self.form, group=mean),
            "short": Column("Low", self.form, group=mean),
            "long_excess": Column("High − all", self.form, below="long_excess_t"),
            "short_excess": Column("Low − all", self.form, below="short_excess_t"),
            "monotonicity": Column("Monotonicity"),
            "drawdown": Column("Gross", ".0f", group=fall),
            "net_drawdown": Column("Net", ".0f", group=fall),
        }
        note = (
            f"{self.units} “All” is all the stocks sorted. Monotonicity is the rank correlation "
            "of the portfolios' order with their mean returns. Drawdowns are those of high less "
            f"low. {_ERRORS}"
        )
        if self.reading.settings["long_only"]:
            del columns["short_excess"]
            columns["long"] = Column("Held", self.form, group=mean)
            columns["short"] = Column("All", self.form, group=mean)
            columns["long_excess"] = Column("Held − all", self.form, below="long_excess_t")
            note = note.replace("high less low", "the portfolio held less all")
        return self._view(
            "legs",
            "Returns of the long and short legs.",
            self.result.signals,
            columns,
            note,
            doubtful=tuple(key for key in columns if key.endswith("_excess")),
        )

    def decay(self) -> TableView | None:
        decay, over = self.result.decay, f"IC by horizon, {self.period}s"
        rows, columns = side_by_side(decay, ["signal"], "horizon", value="ic", format=".3f")
        columns = {key: replace(column, group=over) for key, column in columns.items()}
        note = f"Mean Spearman correlations. {_ERRORS} Their lags allow for the overlap."
        needed = (
            decay.group_by("horizon").agg(pl.col("critical_t").max()).drop_nulls().sort("horizon")
        )
        if needed.height:
            values = ", ".join(f"{t:.2f} at {horizon}" for horizon, t in needed.rows())
            note += f" The 5% critical values of Kiefer and Vogelsang are {values}."
        caption = "Prediction at longer horizons."
        return self._view("decay", caption, rows, {"signal": Column("Signal"), **columns}, note)

    def trading(self) -> TableView | None:
        period, rules = self.period, self.reading.trading_rules
        ways = {
            labels.AS_SORTED: "Your design" if rules else "Rebalanced at each sort",
            labels.BAND: "Buy/hold band",
            labels.NO_BAND: "Without the band",
            labels.LATE: f"One {period} {'later' if self.reading.settings['lag'] else 'late'}",
            labels.NO_LAG: "Without the lag",
        }
        plural = pl.when(holding=1).then(pl.lit(period)).otherwise(pl.lit(f"{period}s"))
        rows = self.reading.faced(self.result.trading).with_columns(
            pl.col("way").replace_strict(
                ways, default=pl.format("Held for {} {}", "holding", plural)
            )
        )
        note = (
            "Each row changes one rule. Longer holdings overlap: one part of the positions is "
            "replaced at each sort. The band keeps a stock while it stays in a tail twice as wide. "
            f"{self.net_note}"
        )
        columns = {"way": Column("Trading rule"), **self.means, "capacity": Column("Capacity")}
        caption = "Long-short returns under other trading rules."
        return self._view("trading", caption, _in_words(rows), columns, note, "title", _BOTH)

    def capacity(self) -> TableView | None:
        rows = self.reading.signals.drop_nulls("capacity")
        columns = {
            "title": Column("Signal"),
            "gross": Column("Gross", self.form),
            "cost": Column("All costs", self.form),
            "impact": Column("Of which impact", self.form),
            "net": Column("Net", self.form, below="net_t"),
            "capacity": Column("Capacity"),
        }
        note = (
            "The capacity is the value of each leg, in the currency of the volumes, at which price "
            f"impact leaves no net return. Profit is greatest at 4/9 of it. {self.units}"
        )
        return self._view(
            "capacity", "How much each signal can carry.", _in_words(rows), columns, note
        )

    def positions(self) -> TableView | None:
        """The largest weights of each leg in the last period."""
        held = self.result.positions
        when, weight = held.columns[0], pl.col("weight")
        last = held.filter(pl.col(when) == pl.col(when).max().over("signal"))
        largest = weight.abs().rank("ordinal", descending=True).over("signal", weight > 0)
        rows = last.filter(largest <= _MOST_HELD).with_columns(pl.col(when, "id").cast(pl.String))
        rows = rows.sort(pl.col("signal").cast(pl.Enum(self.result.signals["signal"])), -weight)
        columns = {
            "id": Column("Stock"),
            when: Column("To be held in"),
            "weight": Column("Weight", ".2%"),
        }
        side = (
            ""
            if self.reading.settings["long_only"]
            else " Weights are high less low, even where a signal is reversed."
        )
        note = f"The table positions has every stock.{side}"
        return self._view(
            "positions", "The largest positions of each leg.", rows, columns, note, "signal"
        )

    def _families(self, name: str) -> pl.Expr:
        return pl.format("{}: {}", name, "family") if self.several else pl.col("family")

    def subsets(self) -> TableView | None:
        rows = self.reading.faced(self.result.subsets).with_columns(panel=self._families("title"))
        columns = {
            "subset": Column("Stocks"),
            "leg_stocks": Column("Stocks per leg", ",.0f"),
            **self.means,
        }
        caption = "The long-short return within groups of stocks."
        return self._view("subsets", caption, rows, columns, self.net_note, "panel", _BOTH)

    def correlations(self) -> TableView | None:
        pairs = self.result.correlations.drop_nulls("correlation")
        rows = pairs.sort(pl.col("correlation").abs(), descending=True, maintain_order=True).head(
            15
        )
        columns = {
            "signal": Column("Signal"),
            "other": Column("Other signal"),
            "correlation": Column("Rank correlation"),
            "periods": Column(f"{self.period.capitalize()}s compared"),
        }
        note = f"Correlations across stocks, averaged over {self.period}s."
        if rows.height < pairs.height:
            note += " correlations.csv has the other pairs."
        return self._view("correlations", "The most alike pairs of signals.", rows, columns, note)

    def designs(self) -> TableView | None:
        passed, groups = self.reading.needed_t, {"t": "Gross t", "net_t": "Net t"}
        rows = (
            self.reading.faced(self.result.designs)
            .group_by("title", maintain_order=True)
            .agg(
                pl.col("t").count().alias("designs"),
                *(
                    getattr(pl.col(*groups), how)().name.suffix(f"_{how}")
                    for how in ("min", "median", "max")
                ),
                (pl.col(*groups) > passed).sum().name.suffix("_passed"),
            )
        )
        headings = {
            "min": "Min.",
            "median": "Median",
            "max": "Max.",
            "passed": f"Over {passed:.2f}",
        }
        columns = {"title": Column("Signal"), "designs": Column("Designs")} | {
            f"{t}_{part}": Column(heading, group=group)
            for t, group in groups.items()
            for part, heading in headings.items()
        }
        note = f"Newey-West t-statistics. Net returns are after {self.reading.costs}."
        return self._view("designs", "The range over all designs.", rows, columns, note)
