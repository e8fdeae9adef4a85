"""Refuse a column of a panel that cannot be, or does not seem to be, the stocks' returns."""

import numpy as np
import polars as pl

from factorzoo.data.checks import fillers
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import refuse
from factorzoo.data.files.sources import Source
from factorzoo.data.panels import splits
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.layout import is_jkp
from factorzoo.data.panels.missing_codes import CODES, coded_message, codes_in
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats

# A gain of 500% in one period. Some are real, but most are reverse splits that were missed.
EXTREME_RETURN = 5.0
# Less the risk-free rate, a total loss is a little below −100%.
_LOWEST_RETURN = -1.03
_SAMPLED_VALUES, _SAMPLED_STOCKS, _SAMPLED_PERIODS = 50_000, 200, 24
_FEWEST_TO_JUDGE, _FEWEST_LEVELS = 200, 24
# In percent, at least this share of returns look like losses of more than everything.
_IMPOSSIBLE_SHARE = 0.005
# Limits to the median size of a return: above that of wild coins, and below that of short bonds.
LARGEST_TYPICAL_MOVE = {"daily": 0.12, "weekly": 0.25, "monthly": 0.5}
_SMALLEST_MONTHLY_MOVE = 0.0007
# Ranks and bins are at least this far apart, or this far above zero. Returns seldom are.
_RANK_SCALE = 0.1
_MOST_BINS = 11
# The middle 98% of values over the middle half: 2.0 if they are flat, 3.4 if they are normal.
_FLAT_TAILS = 2.3
# By chance alone, the spread of n returns varies by 1/√(2n). This share of that is too steady.
_TOO_STEADY = 0.2


def check_returns(values: Floats, keys: Keys, name: str) -> None:
    """The values are still in the file's units. Declaring them `as-given` ends the guesses."""
    source = keys.columns.table.source
    known = values[np.isfinite(values)]
    if not source.values:
        some = known[:: len(known) // _SAMPLED_VALUES + 1]
        _check_not_ranks(values, some, keys, name)
        _check_not_levels(some, source, name)
        _check_units(some, keys, name)
        _check_no_coded_losses(values, keys, name)
        if codes := codes_in(pl.Series(known), np.append(some[some > 0], known.max())):
            raise InputError(coded_message(source, {name: codes}))
    low = np.flatnonzero(values < _LOWEST_RETURN * source.scale)
    if len(low):
        cells = (f"{keys.row_name(row)} ({values[row]:g})" for row in low[:4])
        raise InputError(
            f"{source.label}, column {name}: no stock can lose more than 100%, but {len(low):,} "
            f"returns are below that, such as {listed(cells)}. Correct or empty them. If they are "
            "log returns, give exp(r) − 1; if some are in percent, put all in the same units."
        )


def _check_no_coded_losses(values: Floats, keys: Keys, name: str) -> None:
    """Such as −99.99. Among millions of returns, some gain exactly 900%, and many lose it all."""
    source = keys.columns.table.source
    rows = np.flatnonzero((values <= -0.99 * source.scale) & (values != -source.scale))
    if len(rows):
        losses = SeriesColumns(values[rows, None], [name], lambda at: keys.row_name(rows[at]))
        judged = np.ones(1, bool)
        refuse(source, [fillers.missing_codes(losses, int(source.scale), judged, repeats=False)])


def _check_not_levels(some: Floats, source: Source, name: str) -> None:
    """Among many stocks, some always fall."""
    is_large = np.median(some) > 0.5 or not (some % 1).any()
    require(
        len(some) < _FEWEST_LEVELS or some.min() < 0 or not some.any() or not is_large,
        f"{source.label}, column {name} is never negative, so it seems to hold prices, ranks or "
        "1 + r, and not returns. Name the returns with --returns, or give prices with --prices. "
        + source.if_real("these are returns"),
    )


def _check_units(some: Floats, keys: Keys, name: str) -> None:
    """Refuse returns far too large or too small for their units. Declared ones get more room."""
    source, calendar = keys.columns.table.source, keys.calendar
    some = some[~np.isin(some, CODES)] / source.scale
    typical = float(np.median(np.abs(some))) if len(some) else 0.0

    def is_impossible(scale: int) -> bool:
        losses = np.count_nonzero(some < _LOWEST_RETURN * scale)
        gains = np.count_nonzero(some > scale)  # Codes for missing returns lie on one side.
        return bool(max(_IMPOSSIBLE_SHARE * len(some), 2) < losses < 2 * gains)

    where = f"{source.label}, column {name}"
    if source.scale == 1 and is_impossible(1):
        unit = "basis-points" if is_impossible(100) else "percent"
        raise InputError(
            f"{where} cannot be in decimals: many stocks would lose more than 100%. If it is in "
            f"{unit.replace('-', ' ')}, say so: {source.spelled('units', unit)}."
        )
    require(
        source.units or typical <= LARGEST_TYPICAL_MOVE[calendar.frequency],
        f"{where}: read as decimals, a stock typically moves by {typical:.0%} a {calendar.noun}. "
        f"If that is so, give units=decimal. If it is in percent, say "
        f"{source.spelled('units', 'percent')}.",
    )
    moving = np.abs(some[some != 0])
    typical = float(np.median(moving)) if len(moving) else np.inf
    monthly = typical * np.sqrt(calendar.periods_per_year / 12)
    moves = f"a stock typically moves by only {100 * typical:.2g}% a {calendar.noun}"
    require(
        source.units or monthly >= _SMALLEST_MONTHLY_MOVE,
        f"{where}: {moves}. If the returns were divided by 100 twice, undo that. If they are "
        "right, give units=decimal.",
    )
    require(
        source.scale == 1 or monthly >= _SMALLEST_MONTHLY_MOVE,
        f"{where}: in {source.units}, {moves}. If it is in decimals, say so: "
        f"{source.spelled('units', 'decimal')}. {source.if_real('the returns are that small')}",
    )


def _check_not_ranks(values: Floats, some: Floats, keys: Keys, name: str) -> None:
    """Refuse a target that was made for machine learning: ranks, bins or standard scores."""
    source = keys.columns.table.source
    if len(some) < _FEWEST_TO_JUDGE:
        return
    some = some / source.scale
    lowest, low, high, highest = np.quantile(some, [0.01, 0.25, 0.75, 0.99])
    is_wide = some.std() > _RANK_SCALE
    if is_wide and len(np.unique(some)) <= _MOST_BINS:
        sign = "takes only a few values"
    elif _is_standardised(values, keys):
        sign = f"is spread just as widely in every {keys.calendar.noun}"
    elif not source.units and some.std() > 0.5 and _is_standard_score(values):
        sign = "has a mean of 0 and a standard deviation of 1"
    elif some.min() >= 0 and some.mean() > _RANK_SCALE and some.max() <= 1:
        sign = "lies between 0 and 1"
    elif lowest < -2 * _RANK_SCALE and highest - lowest < _FLAT_TAILS * (high - low):
        sign = "is spread evenly between two limits"
    else:
        return
    raise InputError(
        f"{source.label}, column {name} {sign}, as ranks, bins and scores do. What a portfolio "
        "earns needs the returns themselves: name their column with --returns, or give them with "
        f"--returns-file. {source.if_real('these are returns')}"
    )


def _is_standard_score(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return bool(np.allclose([known.mean(), known.std()], [0, 1], atol=0.002))


def _is_standardised(values: Floats, keys: Keys) -> bool:
    periods = np.flatnonzero(keys.rows_per_period)
    stocks = np.flatnonzero(keys.present)
    sections = (
        gather(values, keys.rows_of(stocks, np.full(len(stocks), period)))
        for period in periods[:: len(periods) // _SAMPLED_PERIODS + 1]
    )
    known = [section[np.isfinite(section)] for section in sections]
    known = [section for section in known if len(section) >= 10 and section.std() > 0]
    if len(known) < 6:
        return False
    by_chance = 1 / np.sqrt(2 * np.median([len(section) for section in known]))
    return bool(np.log([section.std() for section in known]).std() < _TOO_STEADY * by_chance)


def check_adjusted(values: Floats, keys: Keys, name: str) -> list[str]:
    """Refuse returns, in decimals, made from unadjusted prices. Lesser doubts become alerts."""
    source = keys.columns.table.source
    # CRSP and JKP adjust for splits.
    if source.values or is_jkp(keys.columns.table) or keys.columns.stocks.name.lower() == "permno":
        return []
    # Returns are often clipped at round limits, such as −50%. Extreme gains are named elsewhere.
    lowest, highest = np.nanmin(values), min(np.nanmax(values), EXTREME_RETURN)
    rows = np.flatnonzero(splits.is_large(values) & (values > lowest) & (values < highest))
    for limit in (lowest, highest):  # If it is a penny stock's tick, the tick back must go too.
        rows = rows[~np.isclose((1 + values[rows]) * (1 + limit), 1)]
    next_rows = keys.rows_of(keys.stock[rows], keys.period[rows] + 1)
    rows = rows[np.isfinite(gather(values, next_rows))]
    stocks = np.flatnonzero(keys.present)
    stocks = stocks[:: len(stocks) // _SAMPLED_STOCKS + 1]
    periods = np.flatnonzero(keys.rows_per_period)
    sample = gather(values, keys.rows_of(*np.meshgrid(stocks, periods)))
    market, usual = splits.market_and_usual(sample)
    market = market[np.searchsorted(periods, keys.period[rows])]
    moves = splits.LargeMoves(values[rows], market, usual, lambda at: keys.row_name(rows[at]))
    return splits.check_splits(moves, source, f"Make {name} from adjusted prices.")
