"""The sort table and the double sorts, as journals print them: portfolios across."""

from dataclasses import replace

import polars as pl

from factorzoo.commands.sort.paper import wording
from factorzoo.commands.sort.reading import Reading
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView
from factorzoo.report.wording import counted, number

MOST_SIGNALS, _MOST_DOUBLE_SORTED = 6, 3
_MOST_ACROSS, _PICKED, _MOST_CHANGED = 10, 9, 4
_IS_SPREAD = pl.col("portfolio") == labels.HIGH_LESS_LOW


def first_signals(table: pl.DataFrame, most: int = MOST_SIGNALS) -> tuple[pl.DataFrame, list[str]]:
    """The rows of the first few signals, and a sentence if there are others."""
    names = table["signal"].unique(maintain_order=True)
    if len(names) <= most:
        return table, []
    shown = table.filter(pl.col("signal").is_in(names.head(most).to_list()))
    return shown, [f"The first {most} signals are shown."]


def portfolios_across(
    reading: Reading, rows: pl.DataFrame, keys: list[str], form: str
) -> tuple[pl.DataFrame, dict[str, Column], list[str]]:
    """A column for each portfolio and for high less low, and a sentence if some are left out."""
    rows, said = rows.with_columns(pl.col("portfolio").cast(pl.String)), []
    places = sorted(map(int, rows.filter(~_IS_SPREAD)["portfolio"].unique()))
    if len(places) > _MOST_ACROSS:
        said = [f"Of the {len(places)} portfolios, {_PICKED} are shown."]
        places = [places[i * (len(places) - 1) // (_PICKED - 1)] for i in range(_PICKED)]
    headings = _headings(reading, rows, places) | {labels.HIGH_LESS_LOW: "High − low"}
    order = [place for place in headings if place in rows["portfolio"]]
    frame, columns = side_by_side(
        rows.filter(pl.col("portfolio").is_in(order)), keys, "portfolio", format=form, order=order
    )
    named = {key: replace(x, label=headings[x.label]) for key, x in columns.items()}
    return frame, named, said


def _headings(reading: Reading, rows: pl.DataFrame, places: list[int]) -> dict[str, str]:
    """Low, 2, …, High; or the values themselves, for one signal that has only a few."""
    shown = reading.result.quantiles.filter(pl.col("signal").is_in(rows["signal"].implode()))
    headings = {str(place): str(place) for place in places}
    if shown["signal"].n_unique() == 1 and not shown["value"].null_count():
        values = {
            str(place): number(value, "g") for place, value in shown["portfolio", "value"].rows()
        }
        return {place: values.get(place, place) for place in headings}
    if places and shown.group_by("signal").agg(pl.max("portfolio"))["portfolio"].n_unique() == 1:
        headings |= {str(places[0]): "Low", str(places[-1]): "High"}
        if len(places) == 3:
            headings[str(places[1])] = "Middle"
    return headings


def _titled(reading: Reading, rows: pl.DataFrame) -> pl.DataFrame:
    """With a `title` for each row's measure."""
    models = rows["model"].drop_nulls().unique()
    alphas = {model: wording.alpha_title(reading.result, model) for model in models}
    means = {labels.RETURN: "Return", labels.EXCESS_RETURN: "Excess return"}
    return rows.with_columns(title=pl.coalesce("model", "measure").replace(means | alphas))


def _on_extremes(reading: Reading, rows: pl.DataFrame, line: str) -> list[str]:
    """High less low without the extreme stock returns, in the lines where they decide it."""
    changed = rows.filter(_IS_SPREAD, reading.overturned("estimate", "t"))
    changed = changed.select("panel", line, "ordinary_estimate", "ordinary_t")
    figures = [
        f"{number(estimate, f'.{reading.digits}f')} (t = {number(t)}) in row “{name}” of “{panel}”"
        for panel, name, estimate, t in changed.rows()
    ]
    if not figures:
        return []
    extremes = counted(reading.result.extremes.height, "extreme stock return")
    return [f"Without {extremes}, high less low is {listed(figures, _MOST_CHANGED)}."]


def _note(
    reading: Reading, rows: pl.DataFrame, line: str, *more: str, breakpoints: bool = True
) -> str:
    """`line` is the column that names the table's rows. `breakpoints`: whether the user's apply."""
    result = reading.result
    models = rows["model"].drop_nulls().unique(maintain_order=True).to_list()
    sentences = [
        f"Returns are in % a {reading.period}, before costs.",
        *more,
        *wording.on_design(reading, breakpoints=breakpoints),
        *wording.on_stock_returns(result, rows),
        *_on_rate(reading),
        *wording.on_models(result, models),
        wording.ERRORS,
        *_on_extremes(reading, rows, line),
    ]
    return " ".join(sentences)


def _on_rate(reading: Reading) -> list[str]:
    """Say so if the rate does not cover the whole sample."""
    weights = "value" if reading.settings["weight"] else "equal"
    rows = reading.result.sort_table.filter(
        _IS_SPREAD, measure=labels.EXCESS_RETURN, weights=weights
    ).join(reading.result.signals.select("signal", whole="periods"), "signal")
    if not (rows["periods"] < rows["whole"]).any():
        return []
    return [f"Excess returns cover only the {reading.period}s that have a risk-free rate."]


def sort_table(reading: Reading) -> TableView | None:
    """A panel for each weighting, and a row for the excess return and each model's alpha."""
    rows, others = first_signals(reading.result.sort_table)
    if not rows.height:
        return None
    settings, several = reading.settings, reading.result.signals.height > 1
    by_value = reading.weighting if settings["weight"] else f"weighted by {settings['size']}"
    weights = {"equal": "equally weighted", "value": by_value}
    panel = pl.col("weights").replace(weights)
    if several:
        panel = pl.format("{}, {}", "signal", panel)
    else:
        panel = panel.str.head(1).str.to_uppercase() + panel.str.slice(1)
    rows = _titled(reading, rows).with_columns(panel=panel)
    frame, columns, cut = portfolios_across(
        reading, rows, ["panel", "title"], f".{reading.digits}f"
    )
    subject = "each signal" if several else rows["signal"][0]
    return TableView(
        "quantiles",
        f"Portfolios sorted on {subject}: {reading.sort}.",
        frame,
        {"title": Column(""), **columns},
        _note(reading, rows, "title", *others, *cut),
        panel="panel",
        shows=("sort_table",),
    )


def double_sorts(reading: Reading) -> list[TableView]:
    """A table for each first sort. The one that the user asked for is called `double_sorts`."""
    settings, table = reading.settings, reading.result.double_sort_table
    size = settings["size"] or settings["weight"]
    kinds = {
        labels.WITHIN.format(settings["within"]): ("double_sorts", settings["within"]),
        labels.SIZE_GROUPS.format(size): ("size_sorts", size),
        labels.SIX_PORTFOLIOS: ("six_portfolios", size),
    }
    views = [
        _double_sort(reading, table.filter(family=family), name, first)
        for family, (name, first) in kinds.items()
        if family in table["family"]
    ]
    names = ("double_sort_table", views[0].name) if views else ()
    return [*(replace(view, name="double_sorts", shows=names) for view in views[:1]), *views[1:]]


def _double_sort(reading: Reading, rows: pl.DataFrame, name: str, first: str) -> TableView:
    """A panel for the excess returns, and one for the benchmark's alphas."""
    result, several = reading.result, reading.result.signals.height > 1
    rows, others = first_signals(rows, _MOST_DOUBLE_SORTED)
    benchmark = pl.col("model") == pl.lit(wording.benchmark_of(result), pl.String)
    rows = _titled(reading, rows.filter(pl.col("model").is_null() | benchmark))
    rows = rows.with_columns(panel=pl.format("{}, {}", "signal", "title") if several else "title")
    rows = rows.sort(pl.col("signal").cast(pl.Enum(result.signals["signal"])), maintain_order=True)
    frame, columns, cut = portfolios_across(
        reading, rows, ["panel", "subset"], f".{reading.digits}f"
    )
    subject = "each signal" if several else rows["signal"][0]
    breakpoints = True
    if name == "six_portfolios":
        caption = f"The six portfolios of {first} and {subject}."
        how = "The breakpoints are the median size, and the signal's 30th and 70th percentiles."
    elif reading.settings["independent"]:
        caption = f"Independent double sorts on {first} and {subject}."
        how = "All groups have the same breakpoints for the signal."
    else:
        caption = f"Conditional double sorts on {first}, and then on {subject}."
        breakpoints = rows["subset"][0] in (labels.SIZE_FIFTHS[0], labels.OTHER_FIFTHS[0])
        setters = "" if breakpoints else ", set by all its stocks"
        how = f"Each group has its own breakpoints for the signal{setters}."
    note = _note(
        reading,
        rows,
        "subset",
        f"Portfolios are {reading.weighting}.",
        how,
        *others,
        *cut,
        breakpoints=breakpoints,
    )
    return TableView(
        name, caption, frame, {"subset": Column(first), **columns}, note, panel="panel"
    )
