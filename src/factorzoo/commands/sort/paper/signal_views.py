"""The tables that describe a signal, and its Fama-MacBeth regressions."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.sort.paper import wording
from factorzoo.commands.sort.paper.portfolio_views import first_signals, portfolios_across
from factorzoo.commands.sort.reading import Reading
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.design import ONE_MARKET
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView
from factorzoo.report.wording import counted

_BLANK = pl.lit(None, pl.Float64)
_LARGE_UNITS = {1e9: "billions", 1e6: "millions", 1e3: "thousands"}


def _format_for(size: pl.Expr) -> pl.Expr:
    """A format that shows about three figures of numbers of this size."""
    return (
        pl.when((size >= 1e7) | size.is_between(0, 1e-3, closed="none"))
        .then(pl.lit(".2e"))
        .when(size >= 100)
        .then(pl.lit(",.0f"))
        .when(size >= 0.5)
        .then(pl.lit(".2f"))
        .when(size >= 0.01)
        .then(pl.lit(".3f"))
        .otherwise(pl.lit(".4f"))
    )


def _averaged(reading: Reading) -> str:
    return f"Each figure is taken across stocks at formation, and averaged over {reading.period}s."


def description(reading: Reading) -> TableView | None:
    """A column per signal, so that each has a format of its own."""
    table, others = first_signals(reading.result.description)
    size = reading.settings["size"] or reading.settings["weight"]
    values = {
        "mean": "Mean",
        "sd": "Standard deviation",
        "p5": "5th percentile",
        "p25": "25th percentile",
        "median": "Median",
        "p75": "75th percentile",
        "p95": "95th percentile",
    }
    # Each row's panel, title and format. A row without a format takes that of its signal's values.
    lines = {name: ("Distribution", title, None) for name, title in values.items()} | {
        "skewness": ("Distribution", "Skewness", ".2f"),
        "stocks": ("Coverage", "Stocks", ",.0f"),
        "coverage": ("Coverage", "Share of all stocks", ".0%"),
        "size_coverage": ("Coverage", f"Share of total {size}", ".0%"),
    }
    rows = [
        (*line, signal, value)
        for name, line in lines.items()
        for signal, value in table["signal", name].drop_nulls().rows()
    ]
    rows += [
        ("Rank correlation", f"With itself {counted(lag, reading.period)} earlier", ".2f", *cell)
        for lag, *cell in reading.result.persistence["lag", "signal", "correlation"].rows()
    ]
    rows += [
        ("Rank correlation", f"With {control}", ".2f", *cell)
        for control, *cell in reading.result.control_correlations[
            "control", "signal", "correlation"
        ].rows()
    ]
    if not table.height:
        return None
    schema = dict.fromkeys(("panel", "title", "format", "signal"), pl.String)
    cells = pl.DataFrame(rows, {**schema, "estimate": pl.Float64}, orient="row")
    cells = cells.filter(pl.col("signal").is_in(table["signal"].implode())).with_columns(t=_BLANK)
    frame, columns = side_by_side(cells, ["panel", "title", "format"], "signal")
    formats = table.select(_format_for(pl.max_horizontal(pl.col("p5", "p95").abs()))).to_series()
    columns = {
        key: replace(column, format=form)
        for (key, column), form in zip(columns.items(), formats, strict=True)
    }
    note = [_averaged(reading), *others]
    if reading.settings["neutral"] or reading.settings["lag"]:
        note.append(
            "The distribution is of the signal as given, and correlations as it is sorted on."
        )
    return TableView(
        "description",
        f"Summary statistics of {listed(table['signal'])}.",
        frame,
        {"title": Column(""), **columns},
        " ".join(note),
        panel="panel",
        row_format="format",
        shows=("persistence", "control_correlations"),
    )


def characteristics(reading: Reading) -> TableView | None:
    result = reading.result
    means, others = first_signals(result.characteristics)
    if not means.height:
        return None
    counts = result.quantiles.filter(pl.col("signal").is_in(means["signal"].implode())).select(
        "signal", "portfolio", variable=pl.lit("Stocks"), mean="stocks", format=pl.lit(",.0f")
    )
    largest = pl.col("mean").abs().max().over("signal", "variable")
    for unit, word in _LARGE_UNITS.items():
        is_large = largest >= 10 * unit
        means = means.with_columns(
            variable=pl.when(is_large).then(pl.col("variable") + f", {word}").otherwise("variable"),
            mean=pl.when(is_large).then(pl.col("mean") / unit).otherwise("mean"),
        )
    rows = pl.concat([means.with_columns(format=_format_for(largest)), counts], how="diagonal")
    rows = rows.with_columns(estimate="mean", t=_BLANK)
    frame, columns, cut = portfolios_across(reading, rows, ["signal", "variable", "format"], "")
    note = ["Means are equally weighted.", _averaged(reading), *wording.on_design(reading)]
    return TableView(
        "characteristics",
        "Mean characteristics of each portfolio.",
        frame,
        {"variable": Column(""), **columns},
        " ".join([*note, *others, *cut]),
        panel="signal" if result.signals.height > 1 else None,
        row_format="format",
    )


def fama_macbeth(reading: Reading) -> TableView | None:
    """A column per regression, and a row per term. Among several signals, only theirs are shown."""
    fits, several = reading.result.fama_macbeth, reading.result.signals.height > 1
    joint, own = pl.col("signal").is_null(), pl.col("signal") == pl.col("term")
    cells = fits.filter(joint | own) if several else fits
    whole = (fits.filter(joint) if several else fits).unique("regression", keep="first")
    per_unit = reading.settings["raw_slopes"] and not reading.settings["rank"]
    form = _format_for(pl.col("slope").abs().max().over("term")) if per_unit else pl.lit(None)
    cells = cells.with_columns(format=form.cast(pl.String))
    is_signal = pl.col("term").is_in(reading.result.signals["signal"].implode())
    again = cells.filter(
        is_signal, reading.overturned("slope", "t").any().over("term")
    ).with_columns(
        pl.col("term") + ", without extreme returns", slope="ordinary_slope", t="ordinary_t"
    )
    footer = [
        whole.with_columns(
            slope=pl.col(column).cast(pl.Float64), t=_BLANK, term=pl.lit(term), format=pl.lit(form)
        )
        for term, column, form in (
            ("Mean R²", "r2", ".3f"),
            ("Mean number of stocks", "stocks", ",.0f"),
            (f"{reading.period.capitalize()}s", "periods", ",.0f"),
        )
    ]
    frame, columns = side_by_side(
        pl.concat([cells, again, *footer]),
        ["term", "format"],
        "regression",
        value="slope",
        format=f".{reading.digits}f",
        order=fits["regression"].unique(maintain_order=True).to_list(),
    )
    note = _on_regressions(reading)
    if not fits["periods"].min():
        note.append(
            "A regression is blank if too few stocks have all its variables, or if one of those "
            "is constant or a combination of the others."
        )
    if several:
        controls = fits.filter(pl.when(joint).then(~is_signal).otherwise(~own))
        terms = controls.group_by("regression", maintain_order=True).agg(
            pl.col("term").unique(maintain_order=True)
        )
        but = f", except under “{labels.TOGETHER}”" if fits.filter(joint).height else ""
        note.append(f"Each signal has a regression of its own{but}.")
        note += [f"“{label}” controls for {listed(names, 30)}." for label, names in terms.rows()]
    else:
        columns = {key: replace(x, label=f"({n})") for n, (key, x) in enumerate(columns.items(), 1)}
    return TableView(
        "fama_macbeth",
        "Fama-MacBeth regressions of stock returns on characteristics.",
        frame,
        {"term": Column(""), **columns},
        " ".join([*note, wording.ERRORS]),
        row_format="format",
    )


def _on_regressions(reading: Reading) -> list[str]:
    settings = reading.settings
    unit = "per standard deviation"
    if settings["raw_slopes"]:
        unit = "from the lowest rank to the highest" if settings["rank"] else "per unit"
    size = settings["size"] or settings["weight"]
    weights = f"weighted by {size}" if settings["size_weighted"] else "equally weighted"
    groups = [x for x in (settings["country"], settings["effects"]) if x not in (None, ONE_MARKET)]
    intercepts = f"an intercept for each {' and '.join(groups)}" if groups else "a constant"
    said = [
        f"Slopes are in % a {reading.period} {unit}. Each {reading.period}'s regression is "
        f"{weights}, and has {intercepts}."
    ]
    if settings["rank"]:
        said.append("Regressors are replaced by their ranks.")
    elif tail := 100 * settings["winsorize"]:
        said.append(f"Regressors are winsorised at {tail:g}% and {100 - tail:g}%.")
    if settings["lag"] or settings["neutral"] or settings["rebalance"] != 1:
        said.append("The signal enters as it was last sorted on.")
    return said
