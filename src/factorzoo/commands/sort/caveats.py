"""What a reader of `sort` should know about how its signals were read, and about its costs."""

import polars as pl

from factorzoo.commands.sort.reading import Reading
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.design import ASSUMED_COST, ONE_MARKET
from factorzoo.report.wording import counted


def on_signals(reading: Reading) -> list[str]:
    result, period, found = reading.result, reading.period, []
    twins = result.signals.drop_nulls("twin_of").group_by("twin_of", maintain_order=True)
    for original, names in twins.agg("signal").rows():
        found.append(
            f"{original} and {listed(names, 5)} sort the stocks alike, and count as one signal."
        )
    if short := reading.named(labels.TOO_SHORT) if reading.distinct.height > 1 else []:
        found.append(f"Too few {period}s could be sorted to judge {listed(short, 3)}.")
    rare = result.signals.drop_nulls("spacing").group_by("spacing", maintain_order=True)
    for spacing, names in rare.agg("signal").rows():
        usually = f", usually every {spacing} {period}s," if spacing > 1 else ","
        found.append(
            f"{listed(names, 5)}: given on some dates only{usually} so each sort is held until "
            f"the next. Figures are per {period}."
        )
    if (country := reading.settings["country"]) not in (None, ONE_MARKET):
        found.append(
            f"Stocks were sorted within each {country}, which has the same share of both legs. "
            "--country none sorts them as one market."
        )
    if reading.turned:
        found.append(
            f"Low values win for {listed(reading.turned, 5)}: where this report says reversed, it "
            "gives low less high. The result's own tables are always high less low."
        )
    looked = result.trading["signal"].n_unique()
    if looked < (result.signals["periods"] > 0).sum():
        regressions = "" if reading.settings["controls"] else "Fama-MacBeth regressions, "
        leading = result.signals.filter(pl.col("signal").is_in(result.trading["signal"].implode()))
        found.append(
            f"With more than {labels.ALL_CLOSELY} signals, only those that sort stocks or come "
            f"nearest ({listed(leading['signal'])}) get a paper's tables, decay, {regressions}"
            "cheaper trading and other designs. For others, run again with --signal A,B."
        )
    return found


def on_costs(reading: Reading) -> list[str]:
    result, settings, found = reading.result, reading.settings, []
    if result.flat_cost is not None and settings["trade_cost"] is None:
        found.append(
            f"No spreads or trading cost were given, so {ASSUMED_COST:g}% of the value traded "
            "is assumed. Small stocks cost several times that."
        )
    if result.periods_without_spreads:
        found.append(
            f"No stock has a spread in {counted(result.periods_without_spreads, reading.period)}, "
            f"so {ASSUMED_COST:g}% of the value traded is assumed in those."
        )
    lacking = []
    if not settings["capital"]:
        lacking.append(
            f"price impact ({'--capital' if settings['volume'] else '--volume, --capital'})"
        )
    if settings["borrow_fee"] is None and not settings["long_only"]:
        lacking.append("the fees for borrowing stocks to short (--borrow-fee)")
    if lacking:
        found.append(f"Costs leave out {' and '.join(lacking)}.")
    return found
