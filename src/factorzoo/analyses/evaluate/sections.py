"""The sections of an evaluation's report. Each is None if its table could not be made."""

from functools import partial

import polars as pl

from factorzoo.analyses.evaluate import figures
from factorzoo.analyses.evaluate.pricing import CARRIED
from factorzoo.analyses.evaluate.result import EvaluateResult
from factorzoo.analyses.evaluate.scans import TOTAL
from factorzoo.report.page import Block, Chart, Column, Section, TableView

_MOST_INTERVALS = 150
_SETS = {"group": Column("Anomalies"), "combinations": Column("Sets")}
_SPREAD = {"mean": "Mean", "sd": "S.d.", "median": "Median", "low": "2.5%", "high": "97.5%"}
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


def _evaluated_on(table: pl.DataFrame) -> str:
    return f"Evaluated on {months_label(table)}."


def _filled(table: pl.DataFrame, **labels: str) -> dict[str, Column]:
    """Columns that the catalog may have left empty."""
    return {name: Column(label) for name, label in labels.items() if table[name].count()}


def sharpe_view(result: EvaluateResult) -> TableView | None:
    if not result.sharpe.height:
        return None
    return TableView(
        "sharpe",
        "Mean annual Sharpe ratios of tangency portfolios; the second half's use earlier weights.",
        result.sharpe.with_columns(pl.col("panel").replace("benchmark", None)),
        {
            "panel": Column("Panel"),
            "group": Column("Anomalies"),
            "added": Column("Added"),
            "with_benchmark": Column("With benchmark"),
            "combinations": Column("Sets"),
            "full_sample": Column("Full sample"),
            "second_half": Column("Second half"),
        },
        "The full sample is in sample, and overlaps the scan's months. "
        f"Second half, {months_label(result.sharpe)}.{_drawn(result.sharpe)}",
    )


def portfolios(result: EvaluateResult) -> Section | None:
    blocks: list[Block | None] = [sharpe_view(result)]
    table = result.recursive_sharpe
    if table.height:
        sampled = " Some sets are a seeded sample." if table["sampled"].any() else ""
        blocks += [
            TableView(
                "recursive_sharpe",
                "Annual Sharpe ratios when the posterior tangency portfolio is renewed each month.",
                table,
                {
                    "added": Column("Added"),
                    "combinations": Column("Sets"),
                    "mean": Column("Mean"),
                    "max": Column("Best"),
                    "share_below_benchmark": Column("Below benchmark", ".1%"),
                    "spanned_mean": Column("Mean, adding spanned"),
                    "best": Column("Best set, in hindsight"),
                },
                _evaluated_on(table) + sampled,
            )
        ]
    if table.height > 1:
        label, histogram = months_label(table), result.recursive_histogram
        blocks += [
            Chart(
                "recursive_sharpe",
                f"Their distribution over sets of remaining anomalies, {label}.",
                partial(figures.recursive_histograms, table, histogram, label),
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
    for measure, (caption, digits) in _MEASURES.items():
        own = result.predictive.filter(measure=measure)
        columns = {"with_benchmark": Column("With benchmark"), **_SETS}
        columns |= {name: Column(label, digits) for name, label in _SPREAD.items()}
        if own["share_positive"].count():
            columns["share_positive"] = Column("Above 0", ".0%")
        blocks.append(TableView(measure, caption, own, columns, _evaluated_on(own) + _drawn(own)))
    return Section("Prediction", blocks)


def pricing(result: EvaluateResult) -> Section | None:
    columns = {
        "window": Column("Window"),
        **_SETS,
        "rms_alpha": Column("RMS alpha, %/mo", ".3f"),
        "rmse": Column("RMSE, %/mo", ".3f"),
        "mean_abs_alpha": Column("Mean |alpha|, %/mo", ".3f"),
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
        caption = f"{own['test_assets'][0]}: {own['assets'][0]:,} assets."
        spans = [
            f"{part['window'][0].capitalize()}, {months_label(part)}."
            for part in own.filter(pl.col("window") != CARRIED).partition_by("window")
        ]
        name = "pricing" if number == 1 else f"pricing_{number}"
        blocks.append(TableView(name, caption, own, columns, " ".join(spans) + _drawn(own)))
    return Section("Pricing of test assets", blocks) if result.pricing.height else None


def spanning_check(result: EvaluateResult) -> Section | None:
    table = result.spanning_check
    if not table.height:
        return None
    added = pl.when("priced").then("added")
    counts = (
        table.group_by(needed=added)
        .agg(**{group: (pl.col("group") == group).sum() for group in ("spanned", "remaining")})
        .sort("needed", nulls_last=True)
        .with_columns(pl.col("needed").cast(pl.String).fill_null("no set found"))
    )
    spanned = table.filter(group="spanned").sort("priced", "added", descending=[False, True])
    note = _evaluated_on(table)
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
            {name: Column(name.capitalize()) for name in counts.columns},
            note,
        ),
        TableView(
            "spanning_check",
            "Each spanned anomaly with the smallest set that prices it, or else the nearest set.",
            spanned,
            {
                "name": Column("Anomaly"),
                "priced": Column("Priced"),
                "by": Column("Added to the benchmark"),
                "alpha": Column("Alpha, %/mo"),
                "t": Column("t"),
                "p_spanned": Column("P(spanned)"),
                "share_of_sets": Column("Sets of this size that do", ".2%"),
            },
            note,
        )
        if spanned.height
        else None,
    ]
    return Section("What prices the spanned anomalies", blocks)


def risk_prices(result: EvaluateResult) -> Section | None:
    table = result.risk_prices
    if not table.height:
        return None
    label = months_label(table)
    shown = table.sort("group", "excludes_zero", descending=[False, True]).head(_MOST_INTERVALS)
    some = f" {shown.height} of {table.height} are shown." if shown.height < table.height else ""
    chart = Chart(
        "risk_prices",
        f"Posterior means and 95% intervals, {label}. A filled dot's interval excludes 0.{some}",
        partial(figures.risk_price_intervals, shown, label),
        (8.0, 1.5 + 0.15 * shown.height),
    )
    view = TableView(
        "risk_prices",
        "Prices of risk, with the benchmark and all remaining anomalies in one model.",
        table,
        {
            "name": Column("Factor"),
            "group": Column("Kind"),
            **_filled(table, theme="Theme"),
            **{name: Column(heading, ".1f") for name, heading in _SPREAD.items()},
            "excludes_zero": Column("Excludes 0"),
        },
        f"Estimated on {label}. The intervals do not allow for the selection.",
    )
    return Section("Prices of risk", [chart, view])


def comparison(result: EvaluateResult) -> Section:
    headings = "Scan", "Benchmark", "q", "Largest group", "Remaining", "Spanned", "Untested"
    names = "scan", "benchmark", "q", "max_size", "remaining", "spanned", "untested"
    columns = {name: Column(heading, "g") for name, heading in zip(names, headings, strict=True)}
    blocks: list[Block | None] = [TableView("scans", "The scans.", result.scans, columns)]
    if result.scans.height > 1:
        draw = partial(figures.scan_stages, result.scan_stages)
        blocks.append(Chart("scan_stages", "Anomalies left after each stage.", draw, (8.0, 2.8)))
    themes = result.overlap.filter(pl.col("theme") != TOTAL)
    if themes.height:
        height = 1.2 + 0.15 * result.scans.height * themes["theme"].n_unique()
        caption = "The share of each theme that each scan finds spanned."
        blocks.append(
            Chart("themes", caption, partial(figures.theme_shares, themes), (8.0, height))
        )
    for number, pair in enumerate(result.overlap.partition_by("first", "second"), 1):
        blocks.append(_overlap_view(pair, "overlap" if number == 1 else f"overlap_{number}"))
    survivors = result.survivors
    details = _filled(survivors, theme="Theme", description="Description", citation="Citation")
    if survivors.height:
        caption = f"The anomalies that remain{' in every scan' if result.overlap.height else ''}."
        blocks.append(
            TableView("survivors", caption, survivors, {"name": Column("Name"), **details})
        )
    return Section("The scans and their survivors", blocks)


def _overlap_view(pair: pl.DataFrame, name: str) -> TableView:
    first, second = pair["first"][0], pair["second"][0]
    return TableView(
        name,
        f"Agreement of {first} and {second} on what is spanned.",
        pair,
        {
            "theme": Column("Theme"),
            "anomalies": Column("Tested"),
            "spanned_first": Column(first),
            "spanned_second": Column(second),
            "intersection": Column("Both"),
            "union": Column("Either"),
            "jaccard": Column("Jaccard"),
            "precision_first": Column(f"Precision, {first}"),
            "precision_second": Column(f"Precision, {second}"),
            "f1": Column("F1"),
        },
        "A scan's precision is the share of its spanned anomalies that the other spans too.",
    )
