"""The sections of an evaluation's report. Each is None if its table could not be made."""

from functools import partial

import polars as pl

from factorzoo.commands.evaluate import figures
from factorzoo.commands.evaluate.result import CARRIED, EvaluateResult
from factorzoo.report.page import Block, Chart, Column, Section, TableView

_MOST_INTERVALS = 150
_ADDING = "Adding remaining anomalies"
_SETS = {"group": Column("Anomalies"), "combinations": Column("Sets")}
_PANELS = {
    "A": "Anomalies alone",
    "B": "With the benchmark",
    "C": "With the benchmark, as many as remain",
    "benchmark": "The benchmark alone",
}
_SPREAD = {"mean": "Mean", "sd": "SD", "median": "Median", "low": "2.5%", "high": "97.5%"}
_MEASURES = {
    "log_ratio": (
        "Log predictive ratio of “these anomalies are unspanned” to “they are spanned”, on the "
        "same series and so free of scale. Above 0 favours unspanned.",
        ".2f",
    ),
    "log_average_likelihood": (
        "Log average predictive likelihood, the paper's figure. It compares densities of "
        "different series, so it mostly rewards low volatility, and the longest block rules it.",
        ".2f",
    ),
    "log_score_per_month": (
        "Mean log score per held-out month. It rewards low volatility too.",
        ".3f",
    ),
}


def months_label(table: pl.DataFrame) -> str:
    """The months of a table's figures, and whether the scan saw them."""
    seen = "overlaps the scan's months" if table["overlaps_scan"].any() else "after the scan"
    return f"{table['start'].min()!s} to {table['end'].max()!s}: {seen}"


def _drawn(table: pl.DataFrame) -> str:
    groups = table.filter("sampled")["group"].unique().sort()
    return f" Sets of {' and '.join(groups)} anomalies are a seeded sample." if len(groups) else ""


def benchmark_note(result: EvaluateResult) -> str:
    return f"The benchmark is {', '.join(result.settings['factors'])}."


def _evaluated_on(result: EvaluateResult, table: pl.DataFrame) -> str:
    return f"{benchmark_note(result)} Evaluated on {months_label(table)}."


def filled(table: pl.DataFrame, **labels: str) -> dict[str, Column]:
    """Columns that the catalog may have left empty."""
    return {name: Column(label) for name, label in labels.items() if table[name].count()}


def sharpe_view(result: EvaluateResult) -> TableView | None:
    if not result.sharpe.height:
        return None
    return TableView(
        "sharpe",
        "Annual Sharpe ratios of tangency portfolios, as means over sets of anomalies.",
        result.sharpe.with_columns(pl.col("panel").replace(_PANELS)),
        {
            "group": Column("Anomalies"),
            "added": Column("Set size"),
            "combinations": Column("Sets"),
            "full_sample": Column("Full sample"),
            "second_half": Column("Second half"),
        },
        f"{benchmark_note(result)} The full sample is in sample, and overlaps the scan's months. "
        f"The second half uses the first half's weights, {months_label(result.sharpe)}. Returns "
        f"are before costs.{_drawn(result.sharpe)}",
        panel="panel",
    )


def portfolios(result: EvaluateResult) -> Section | None:
    blocks: list[Block | None] = [sharpe_view(result)]
    table, removed = result.recursive_sharpe, result.removed_label
    if table.height:
        sampled = " Some sets are a seeded sample." if table["sampled"].any() else ""
        blocks += [
            TableView(
                "recursive_sharpe",
                "Annual Sharpe ratios when the posterior tangency portfolio is renewed each month.",
                table,
                {
                    "added": Column("Set size"),
                    "combinations": Column("Sets"),
                    "mean": Column("Mean", group=_ADDING),
                    "max": Column("Best", group=_ADDING),
                    "share_below_benchmark": Column("Below benchmark", ".1%", group=_ADDING),
                    f"{removed}_mean": Column("Mean", group=f"Adding {removed}"),
                    "best": Column("Best set, in hindsight"),
                },
                _evaluated_on(result, table) + sampled,
            )
        ]
    if table.height > 1:
        label, histogram = months_label(table), result.recursive_histogram
        blocks += [
            Chart(
                "recursive_sharpe",
                f"Recursive Sharpe ratios over sets of remaining anomalies, {label}.",
                partial(figures.recursive_histograms, table, histogram, label, removed),
                (8.0, 0.4 + 2.1 * ((table.height - 1) // figures.PANELS_ACROSS + 1)),
            )
        ]
    return Section("Portfolios", blocks) if any(blocks) else None


def prediction(result: EvaluateResult) -> Section | None:
    if not result.predictive.height:
        return None
    blocks: list[Block] = [
        f"Each set predicts the last 12, 24, … months, up to {12 * result.settings['splits']}, "
        "from the months before them. Without the benchmark, “spanned” means that the set's mean "
        "returns are zero."
    ]
    panel = pl.when("with_benchmark").then(pl.lit(_PANELS["B"])).otherwise(pl.lit(_PANELS["A"]))
    for measure, (caption, digits) in _MEASURES.items():
        own = result.predictive.filter(measure=measure).with_columns(panel=panel)
        columns = _SETS | {name: Column(label, digits) for name, label in _SPREAD.items()}
        if own["share_positive"].count():
            columns["share_positive"] = Column("Above 0", ".0%")
        note = f"The distribution over sets, in natural logarithms. {_evaluated_on(result, own)}"
        blocks.append(TableView(measure, caption, own, columns, note + _drawn(own), panel="panel"))
    return Section("Prediction", blocks)


def pricing(result: EvaluateResult) -> Section | None:
    columns = {
        **_SETS,
        "rms_alpha": Column("RMS alpha", ".3f"),
        "rmse": Column("RMSE", ".3f"),
        "mean_abs_alpha": Column("Mean |alpha|", ".3f"),
        "grs": Column("GRS"),
        "share_rejected": Column("Rejected at 5%", ".0%"),
        "total_r2": Column("Total R², %", ".1f"),
    }
    blocks: list[Block] = [
        "Each asset is regressed on the benchmark and a set of anomalies, within the window. With "
        "“earlier betas” the regression uses the first half and the errors come from the second, "
        "so GRS does not apply. Figures are means over the sets."
    ]
    for number, own in enumerate(result.pricing.partition_by("test_assets"), 1):
        caption = f"Pricing errors of {own['test_assets'][0]}: {own['assets'][0]:,} assets."
        spans = [
            f"{part['window'][0].capitalize()}, {months_label(part)}."
            for part in own.filter(pl.col("window") != CARRIED).partition_by("window")
        ]
        name = "pricing" if number == 1 else f"pricing_{number}"
        note = (
            "Time-series regressions on the benchmark and a set of anomalies, as means over the "
            "sets. Alphas and RMSE are in % a month, and GRS is the Gibbons-Ross-Shanken test. "
            f"{benchmark_note(result)} {' '.join(spans)}{_drawn(own)}"
        )
        titles = {window: window.capitalize() for window in own["window"]}
        shown = own.with_columns(pl.col("window").replace(titles))
        blocks.append(TableView(name, caption, shown, columns, note, panel="window"))
    return Section("Pricing of test assets", blocks) if result.pricing.height else None


def spanning_check(result: EvaluateResult) -> Section | None:
    table, removed = result.spanning_check, result.removed_label
    if not table.height:
        return None
    added = pl.when("priced").then("added")
    counts = (
        table.group_by(needed=added)
        .agg(**{group: (pl.col("group") == group).sum() for group in (removed, "remaining")})
        .sort("needed", nulls_last=True)
        .with_columns(pl.col("needed").cast(pl.String).fill_null("no set found"))
    )
    priced = table.filter(group=removed).sort("priced", "added", descending=[False, True])
    note = _evaluated_on(result, table)
    if table["sampled"].any():
        note += " The largest sets were sampled, so a set that prices an anomaly may be missed."
    blocks: list[Block | None] = [
        "The benchmark and a few remaining anomalies price an anomaly if its alpha is not "
        "significant at 5% and its posterior probability of being spanned is above one half. "
        "A search over many sets often succeeds by chance: the remaining anomalies, searched for "
        "among each other, show how easily.",
        TableView(
            "spanning_counts",
            "Anomalies by the fewest remaining ones that the benchmark needs to price them.",
            counts,
            {
                name: Column(name.replace("needed", "set size").capitalize())
                for name in counts.columns
            },
            note,
        ),
        TableView(
            "spanning_check",
            f"Each {removed} anomaly with the smallest set that prices it, or else the nearest.",
            priced,
            {
                "name": Column("Anomaly"),
                "priced": Column("Priced"),
                "by": Column("Added to the benchmark"),
                "alpha": Column("Alpha", below="t"),
                "p_spanned": Column("P(spanned)"),
                "share_of_sets": Column("Share of sets", ".2%"),
            },
            "Alphas are in % a month, with ordinary t-statistics in brackets. The share is of the "
            f"sets of this size that price the anomaly. {note}",
        )
        if priced.height
        else None,
    ]
    return Section(f"What prices the {removed} anomalies", blocks)


def risk_prices(result: EvaluateResult) -> Section | None:
    table = result.risk_prices
    if not table.height:
        return None
    label = months_label(table)
    shown = table.sort("group", "excludes_zero", descending=[False, True]).head(_MOST_INTERVALS)
    some = f" {shown.height} of {table.height} are shown." if shown.height < table.height else ""
    chart = Chart(
        "risk_prices",
        f"Prices of risk: posterior means and 95% intervals, {label}. A filled dot's interval "
        f"excludes 0.{some}",
        partial(figures.risk_price_intervals, shown, label),
        (8.0, 1.5 + 0.15 * shown.height),
    )
    view = TableView(
        "risk_prices",
        "Prices of risk, with the benchmark and all remaining anomalies in one model.",
        table.with_columns(pl.col("group").str.to_titlecase()),
        {
            "name": Column("Factor"),
            **filled(table, theme="Theme"),
            "mean": Column("Mean", ".1f", below="sd", below_format=".1f"),
            **{name: Column(_SPREAD[name], ".1f") for name in ("median", "low", "high")},
            "excludes_zero": Column("Excludes 0"),
        },
        "Posterior means, with standard deviations in brackets, for returns in decimals. "
        f"Estimated on {label}. The intervals do not allow for the selection.",
        panel="group",
    )
    return Section("Prices of risk", [chart, view])
