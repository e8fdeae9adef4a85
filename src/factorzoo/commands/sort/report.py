"""The report of `sort`."""

from functools import partial

import polars as pl

from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.sort import figures
from factorzoo.commands.sort.paper import portfolio_views, signal_views
from factorzoo.commands.sort.reading import Reading
from factorzoo.commands.sort.result import SortResult
from factorzoo.commands.sort.views import MOST_PANELS, Views
from factorzoo.errors import listed
from factorzoo.methods.sorts.design import ONE_MARKET
from factorzoo.options.sorts import JUNE, TWO_BY_THREE
from factorzoo.report.page import Block, Chart, Page, Section
from factorzoo.report.references import (
    FAMA_FRENCH_1993,
    FAMA_MACBETH,
    NEWEY_WEST,
    NOVY_MARX_VELIKOV,
)
from factorzoo.report.wording import counted

_MOST_CHARTED = 3


def report(result: SortResult) -> Page:
    reading = Reading(result)
    views = Views(reading)
    performance, prediction, curves = _charts(reading)
    several_models = result.models["model"].n_unique() > 1
    sections: dict[str, list[Block | None]] = {
        "Returns after costs": [views.signals(), views.extremes()],
        "The signal": [signal_views.description(reading), signal_views.characteristics(reading)],
        "Portfolios": [*performance, portfolio_views.sort_table(reading), views.legs()],
        "Alphas": [
            alphas_view(result.models) if views.several and several_models else None,
            loadings_view(result.models, MOST_PANELS),
        ],
        "Prediction": [*prediction, views.decay()],
        "Trading it more cheaply": [views.trading()],
        "Capacity": [views.capacity(), *_capacity_charts(reading)],
        "Where it lives": [views.subsets(), *portfolio_views.double_sorts(reading)],
        "Other signals": [signal_views.fama_macbeth(reading), views.correlations()],
        "Does the design matter?": [*curves, views.designs()],
        "What to hold": [views.positions()],
    }
    if result.models.height:
        side = (
            "the winning portfolio less all stocks"
            if result.settings["long_only"]
            else "high less low"
        )
        sections["Alphas"].insert(0, f"These are of {side}, by calendar month, before costs.")
    count = result.signals.height
    subject = f"Sorts on {count:,} signals" if views.several else f"A sort on {views.names[0]}"
    factor_sources = [FAMA_FRENCH_1993] if result.settings["portfolio"] == TWO_BY_THREE else []
    return Page(
        title=f"{subject}: {', '.join([reading.sort, reading.weighting, *reading.trading_rules])}",
        sections=[Section(title, blocks) for title, blocks in sections.items() if any(blocks)],
        summary_table=views.summary() if views.several else None,
        methods=_methods(reading),
        references=[FAMA_MACBETH, NEWEY_WEST, NOVY_MARX_VELIKOV, *factor_sources],
        names_its_models=True,
    )


def _charts(reading: Reading) -> tuple[list[Chart], list[Chart], list[Chart]]:
    result, period = reading.result, reading.period
    performance, prediction, curves = [], [], []
    names = result.decay["signal"].unique(maintain_order=True).head(_MOST_CHARTED)
    for place, name in enumerate(names, 1):
        suffix, sign = _suffix(place), -1 if name in reading.turned else 1
        side = "low less high" if sign < 0 else "high less low"
        if reading.settings["long_only"]:
            side = "the winning portfolio less all stocks"
        quantiles, returns, legs, decay, designs = (
            table.filter(signal=name)
            for table in (
                result.quantiles,
                result.returns,
                result.legs,
                result.decay,
                result.designs,
            )
        )
        if name not in reading.decided_by_extremes["signal"]:
            quantiles = quantiles.drop("ordinary_mean")
        if not designs.select(reading.overturned("gross", "t").any()).item():
            designs = designs.drop("ordinary_t")
        caption = f"{name}: each portfolio's mean return, and {side} over time."
        draw = partial(figures.performance, quantiles, returns, sign, period)
        performance.append(Chart(f"returns{suffix}", caption, draw))
        caption = (
            f"{name}: the IC of each {period} with its mean over a year, the stocks sorted, and "
            "the mean IC at longer horizons with 95% intervals."
        )
        draw = partial(figures.prediction, returns, legs, decay, period)
        prediction.append(Chart(f"ic{suffix}", caption, draw))
        if designs["t"].count():
            caption = (
                f"{name}: {side} under {designs.height} designs. Marks show each one's choices. "
                "Inside the band a return is not significant."
            )
            draw = partial(figures.specification_curve, reading.faced(designs), reading.needed_t)
            height = 2.9 + 0.17 * len(figures.choices(designs))
            curves.append(Chart(f"designs{suffix}", caption, draw, (8.0, height)))
    return performance, prediction, curves


def _suffix(place: int) -> str:
    return f"_{place}" if place > 1 else ""


def _capacity_charts(reading: Reading) -> list[Chart]:
    charts = []
    rows = reading.signals.filter(pl.col("capacity") > 0).head(_MOST_CHARTED)
    for place, row in enumerate(rows.iter_rows(named=True), 1):
        caption = f"{row['title']}: the mean net return, and the profit, as the capital grows."
        before_impact, capital = row["net"] + (row["impact"] or 0), reading.settings["capital"]
        draw = partial(figures.capacity, before_impact, row["capacity"], capital, reading.period)
        charts.append(Chart(f"capacity{_suffix(place)}", caption, draw, (8.0, 2.8)))
    return charts


def _methods(reading: Reading) -> str:
    settings = reading.settings
    lags = "⌊4 (T/100)^(2/9)⌋" if settings["nw_lags"] is None else settings["nw_lags"]
    holm = ", with Holm's correction for the number of signals" if reading.tries > 1 else ""
    tests = (
        f"Longer holding periods and the buy/hold band follow {NOVY_MARX_VELIKOV}, and "
        f"cross-sectional regressions follow {FAMA_MACBETH}. Standard errors are those of "
        f"{NEWEY_WEST}, with {lags} lags. Tests are at the {100 * settings['significance']:g}% "
        f"level{holm}."
    )
    return " ".join([*_sorting_steps(reading), *_trading_steps(reading), tests])


def _sorting_steps(reading: Reading) -> list[str]:
    settings, period, steps = reading.settings, reading.period, []
    portfolio, setters = settings["portfolio"], settings["breakpoints"]
    sorts = {
        "30/30": "the bottom 30%, middle 40% and top 30%",
        "2x3": "the bottom 30%, middle 40% and top 30%",
        "deciles": "deciles",
        "quintiles": "quintiles",
    }
    when = {1: f"each {period}", JUNE: "each June"}.get(
        settings["rebalance"], f"every {settings['rebalance']} {period}s"
    )
    late = f" of {counted(settings['lag'], period)} earlier" if settings["lag"] else ""
    apart = (
        f" within each {settings['country']}"
        if settings["country"] not in (None, ONE_MARKET)
        else ""
    )
    steps.append(
        f"At the end of {when}, stocks are sorted{apart} on the signal{late} into "
        f"{sorts.get(portfolio, f'{portfolio} portfolios')}, at the breakpoints of "
        f"{f'the stocks with {setters}' if setters else 'all stocks'}."
    )
    if portfolio == TWO_BY_THREE:
        steps.append(
            f"As in {FAMA_FRENCH_1993}, they are also split at the median size, and each portfolio "
            "is the mean of its small and its big half."
        )
    if settings["neutral"]:
        terms = [
            f"dummies for {name}"
            if name in reading.result.neutral_labels
            else f"the ranks of {name}"
            for name in settings["neutral"]
        ]
        steps.append(f"The sort is on the residuals of the signal's ranks on {listed(terms, 20)}.")
    if settings["band"]:
        steps.append("A stock that is held stays while it is in a tail twice as wide.")
    return steps


def _trading_steps(reading: Reading) -> list[str]:
    settings, flat = reading.settings, reading.result.flat_cost
    held = "until the next sort"
    if settings["hold"] > 1:
        held = f"for {settings['hold']} {reading.period}s, with equal shares in those that overlap"
    legs = "long the highest portfolio and short the lowest"
    if settings["long_only"]:
        legs = "long the winning portfolio, and is measured against all the stocks sorted"
    paid = (
        "half the stock's bid-ask spread at formation"
        if flat is None
        else f"{flat:g}% of its value"
    )
    steps = [
        f"Portfolios are {reading.weighting} and held {held}; a stock with no return earns its "
        f"portfolio's. The strategy is {legs}. Trades are the changes from the drifted weights, "
        f"and each pays {paid}."
    ]
    if settings["volume"]:
        steps.append(
            f"The price impact of a change in weight Δ is {settings['impact']:g} σ |Δ| "
            "√(capital |Δ| / volume), where σ is the stock's daily volatility."
        )
    if fee := settings["borrow_fee"]:
        rate = f"the fee in {fee}" if isinstance(fee, str) else f"{fee:g}% a year"
        steps.append(f"Short positions pay {rate}.")
    return steps
