"""Runs of `base-rate` in formats 1 and 2."""

import polars as pl

from factorzoo.methods.baserate.terms import SIGNIFICANCE
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import percent, share
from factorzoo.runs.older.stored import StoredRun

_NET = ("net", "sd", "skewness", "kurtosis", "sharpe")
_GROSS = dict.fromkeys(("gross_t", "gross_sharpe", "traded", "break_even"), pl.Float64)


def convert(run: StoredRun) -> None:
    if run.version == 1:
        run.settings["cost"] = run.settings["threshold"]
        run.values |= {"gain": None, "without_extremes": None}
        run.add_columns("performance", **_GROSS)
        run.add_columns(
            "robustness", **_GROSS, benchmark_gross=pl.Float64, benchmark_gross_sharpe=pl.Float64
        )
        run.headline = _first_headline(run)
    run.settings["as_printed"] = False
    run.values |= {"known": {}, "net_long_run_rate": None, "negative_means": 0}
    run.tables |= {"returns": _returns(run), "net_of_threshold": _table_9(run)}


def _returns(run: StoredRun) -> pl.DataFrame:
    directions = run.tables["variables"].select("name", pl.col("direction").fill_null(1))
    slopes = run.tables["slopes"].join(directions, on="name", maintain_order="left")
    gross = run.settings["scale"] * pl.col("direction") * pl.col("slope")
    return slopes.select(
        "month", "name", gross.alias("gross"), pl.lit(None, pl.Float64).alias("cost"), "in_zoo"
    )


def _table_9(run: StoredRun) -> pl.DataFrame:
    """Format 1 netted each threshold. Format 2 netted one cost, which may be one of them."""
    netted = pl.col("threshold") == (
        pl.col("threshold") if run.version == 1 else run.settings["cost"]
    )
    rows = run.tables["performance"].filter(pl.col("strategy") != "constant prior")
    return rows.select(
        pl.lit("9").alias("table"),
        "threshold",
        pl.col("strategy").alias("column"),
        "months",
        "gross",
        *(pl.when(netted).then(name) for name in _NET),
        missing=pl.when(~netted).then(pl.lit("This run was saved without some net figures.")),
    )


def _first_headline(run: StoredRun) -> Headline:
    """Format 1 had one normal long-run prior, and judged strategies net of the threshold."""
    settings, outlook, lasting = run.settings, run.values["outlook"], run.values["long_run"]
    threshold, sentences, facts = settings["threshold"], [], []
    if outlook["base_rate"] is not None:
        facts.append(Fact("Monthly base rate", share(outlook["base_rate"]), outlook["month"]))
        sentences.append(
            f"The chance that a variable's true return in {outlook['month']} is beyond "
            f"±{threshold:g}% is {share(outlook['base_rate'])}."
        )
    if lasting["base_rate"] is not None:
        facts.append(Fact("Long-run base rate", share(lasting["base_rate"])))
        sentences.append(
            f"The chance of a lasting premium beyond ±{settings['min_premium']:g}% a month is "
            f"{share(lasting['base_rate'])} (95% interval: {share(lasting['lower'])} to "
            f"{share(lasting['upper'])})."
        )
    rows = run.tables["performance"].filter(threshold=threshold)
    net = dict(rows.select("strategy", "net").rows())
    if "adjusted" in net:
        sentences.append(
            f"Net of an assumed cost of {threshold:g}% a month (the threshold), trading on the "
            f"base rate earned {percent(net['adjusted'])} a month, against "
            f"{percent(net['benchmark'])} without it{_sharpe_ratios(run)}."
        )
    caveat = (
        "This run was saved by factorzoo 0.1, whatever the methods below say. Its long-run rate "
        "rests on one normal prior, which the most volatile series rule. Each threshold was also "
        "its cost, which rewards merely trading less. Run it again for today's figures."
    )
    finding = " ".join(sentences) or "The data were too short for a base rate."
    return Headline(finding, facts, [caveat, *run.values["notes"]])


def _sharpe_ratios(run: StoredRun) -> str:
    test = run.tables["sharpe_test"].filter(returns="net").drop_nulls("p_value")
    if test.is_empty():
        return ""
    gap, p_value = test.select("difference", "p_value").row(0)
    degree = "significantly" if p_value < SIGNIFICANCE else "not significantly"
    chance = "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"
    return f"; its Sharpe ratio is {degree} {'higher' if gap > 0 else 'lower'} ({chance})"
