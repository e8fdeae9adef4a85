"""The report of `sort`."""

from functools import partial

import polars as pl

from factorzoo.commands.common.models import alphas_view, loadings_view
from factorzoo.commands.sort import figures
from factorzoo.commands.sort.headline import caveats, facts, finding
from factorzoo.commands.sort.reading import Reading
from factorzoo.commands.sort.result import SortResult
from factorzoo.commands.sort.views import MOST_PANELS, Views
from factorzoo.report.page import Block, Chart, Page, Section
from factorzoo.report.references import FAMA_MACBETH, NEWEY_WEST, NOVY_MARX_VELIKOV

_MOST_CHARTED = 3


def report(result: SortResult) -> Page:
    reading = Reading(result)
    views = Views(reading)
    performance, prediction, curves = _charts(reading)
    several_models = result.models["model"].n_unique() > 1
    sections: dict[str, list[Block | None]] = {
        "Returns after costs": [views.signals(), views.extremes()],
        "Portfolios": [*performance, views.quantiles(), views.legs()],
        "Alphas": [
            alphas_view(result.models) if views.several and several_models else None,
            loadings_view(result.models, MOST_PANELS),
        ],
        "Prediction": [*prediction, views.decay()],
        "Trading it more cheaply": [views.trading()],
        "Where it lives": [views.subsets(), views.double_sorts()],
        "Other signals": [views.fama_macbeth(), views.correlations()],
        "Does the design matter?": [*curves, views.designs()],
    }
    if result.models.height:
        sections["Alphas"].insert(0, "These are of high less low, by calendar month, before costs.")
    count = result.signals.height
    subject = f"Sorts on {count:,} signals" if views.several else f"A sort on {views.names[0]}"
    return Page(
        title=f"{subject}: {reading.sort}, {reading.weighting}",
        finding=finding(reading),
        facts=facts(reading),
        caveats=caveats(reading),
        sections=[Section(title, blocks) for title, blocks in sections.items() if any(blocks)],
        summary_table=views.summary() if views.several else None,
        methods=_methods(reading),
        references=[FAMA_MACBETH, NEWEY_WEST, NOVY_MARX_VELIKOV],
    )


def _charts(reading: Reading) -> tuple[list[Chart], list[Chart], list[Chart]]:
    result, period = reading.result, reading.period
    performance, prediction, curves = [], [], []
    names = result.decay["signal"].unique(maintain_order=True).head(_MOST_CHARTED)
    for place, name in enumerate(names, 1):
        suffix, sign = f"_{place}" * (place > 1), -1 if name in reading.turned else 1
        side = "low less high" if sign < 0 else "high less low"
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
        if not quantiles.select(reading.moved("mean").any()).item():
            quantiles = quantiles.drop("ordinary_mean")
        if not designs.select(((pl.col("t") - pl.col("ordinary_t")).abs() > 0.5).any()).item():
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


def _methods(reading: Reading) -> str:
    settings, period, flat = reading.settings, reading.period, reading.result.flat_cost
    portfolio, setters = settings["portfolio"], settings["breakpoints"]
    sorts = {
        "30/30": "the bottom 30%, middle 40% and top 30%",
        "deciles": "deciles",
        "quintiles": "quintiles",
    }
    paid = (
        "half the stock's bid-ask spread at formation"
        if flat is None
        else f"{flat:g}% of its value"
    )
    lags = "⌊4 (T/100)^(2/9)⌋" if settings["nw_lags"] is None else settings["nw_lags"]
    return (
        f"At the end of each {period}, stocks are sorted on the signal into "
        f"{sorts.get(portfolio, f'{portfolio} portfolios')}, at the breakpoints of "
        f"{f'the stocks with {setters}' if setters else 'all stocks'}. Portfolios are "
        f"{reading.weighting} and held for one {period}; a stock with no return earns its "
        "portfolio's. The strategy is long the highest portfolio and short the lowest. Trades are "
        f"the changes from the drifted weights, and each pays {paid}. Longer holding periods and "
        f"the buy/hold band follow {NOVY_MARX_VELIKOV}, and cross-sectional regressions follow "
        f"{FAMA_MACBETH}. Standard errors are those of {NEWEY_WEST}, with {lags} lags. "
        f"Tests are at the {100 * settings['significance']:g}% level"
        + ", with Holm's correction for the number of signals" * (reading.signals.height > 1)
        + "."
    )
