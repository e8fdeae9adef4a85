"""Ask whether a user's own series are total returns, where the data suggest that they are.

Taken for excess returns, total returns would earn the risk-free rate as alpha. Only series that
neither the user nor a publisher has declared are judged.
"""

import re
from collections.abc import Sequence

import numpy as np

from factorzoo.data.checks import levels, portfolios
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.comovement import Comovement
from factorzoo.data.checks.faults import MOST_NAMED
from factorzoo.data.files.sources import Source
from factorzoo.data.series.checked import whole_file
from factorzoo.data.series.returns import USUAL_YEARLY_RATE, Returns
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Floats, Ints

# Published factors come with the rate beside them, and a copy of them needs no question.
_FACTOR_NAME = re.compile(r"mkt\W?_?rf|smb|hml|rmw|cma|mom|umd|wml|(st|lt)_rev", re.I)


def _question(
    source: Source, sign: str, *, has_rate: bool = True, only: Sequence[str] = ()
) -> InputError:
    """The refusal. It concerns the whole file, unless `only` names some of its series."""
    total = source.spelled("returns", "total")
    if len(only) > MOST_NAMED:
        total = f"give those {len(only):,} series in a file of their own, with returns=total"
    elif only:
        some = ",".join(only)
        picked = source.spelled("columns", some, returns="total")
        total = f"{picked} beside {source.spelled('drop', some)}; or, from every series, {total}"
    if not has_rate:
        total += ", with a --benchmark that has that rate, such as capm"
    return InputError(
        f"{source.label}: {sign}, so they could be total returns, which earn the risk-free rate "
        f"with no skill. If so, have that rate taken off: {total}. If they are excess or "
        f"long-short returns, say so: {source.spelled('returns', 'excess')}."
    )


def _others_in(source: Source) -> Returns | None:
    """All the series of a small file, if the user has picked only some. They are evidence too."""
    picked = source.columns is not None or source.drop is not None
    return whole_file(source, portfolios.ENOUGH_SERIES) if picked else None


def _some(series: Returns, own: Ints) -> Floats:
    return series.values[:, own[:: len(own) // portfolios.ENOUGH_SERIES + 1]]


def check_no_rate_beside(part: Returns) -> None:
    """Refuse the series of one file if that file also holds a bill rate."""
    if not part.undeclared or all(map(_FACTOR_NAME.fullmatch, part.names)):
        return
    source = part.sources[part.names[0]]
    rates = list(part.risk_free.names) if part.risk_free else []
    if not rates and (whole := _others_in(source) or (part if source.values else None)):
        is_rate = levels.rates(SeriesColumns(whole.values, whole.names, str), scale=1)
        # Among series that are taken as given, only one that is also named so is a rate.
        is_rate &= ~np.isin(whole.names, part.names) | levels.named_like_rates(whole.names)
        rates = np.array(whole.names)[is_rate].tolist()
        rates = [] if set(part.names) <= set(rates) else rates
    if rates:
        sign = f"its series stand beside an interest rate ({listed(rates)})"
        raise _question(source, sign, has_rate=part.risk_free is not None)


def check_alone(zoo: Returns, *, may_be_alike: bool = False) -> None:
    """Refuse monthly series that may be total returns, where there is no benchmark to tell.

    The trials of one idea `may_be_alike`, so that only their losses in crashes count.
    """
    for source, own in zoo.by_file().items():
        if zoo.names[own[0]] not in zoo.undeclared:
            continue
        values = _some(zoo, own)
        if portfolios.fall_in_crashes(values, zoo.months) or (
            not may_be_alike and portfolios.move_as_one(values, zoo.months)
        ):
            sign = "its series move together as long-only portfolios and funds do"
            raise _question(source, sign, has_rate=False)


def _market(benchmark: Returns) -> int | None:
    return portfolios.market_among(benchmark.names, beside_a_rate=benchmark.risk_free is not None)


def check_not_funds(series: Returns, own: Ints, benchmark: Returns, period: str) -> None:
    """Refuse one file's series if together they behave like funds."""
    source, market = series.sources[series.names[own[0]]], _market(benchmark)
    if market is None or benchmark.risk_free is None:
        return
    span, values = (series.first, series.last), _some(series, own)
    if period == "month" and len(own) < portfolios.LEAST_SERIES and (whole := _others_in(source)):
        values = whole.window(*span).values
    rate = benchmark.risk_free.window(*span).values[:, 0]
    if portfolios.like_funds(values, benchmark.window(*span).values[:, market], rate):
        sign = f"most of its series lean on the market ({benchmark.names[market]}) as funds do"
        raise _question(source, sign)


def check_not_long_only(
    series: Returns, own: Ints, benchmark: Returns, moves: Comovement, period: str
) -> None:
    """Refuse those of one file's series that hold the market, unless they plainly lack the rate."""
    held, market = portfolios.long_only(moves, own, benchmark.names, _market(benchmark))
    if not held.any():
        return
    span = series.first, series.last
    rate = np.full(len(series.values), USUAL_YEARLY_RATE / 12 if period == "month" else np.nan)
    if benchmark.risk_free:
        rate = benchmark.risk_free.window(*span).values[:, 0]
    if portfolios.lack_the_rate(series.values[:, own[held]], benchmark.window(*span).values, rate):
        return
    source, names = series.sources[series.names[own[0]]], [series.names[i] for i in own[held]]
    sign = (
        f"the returns of {listed(names)} move with the market ({benchmark.names[market]}) as a "
        "long-only portfolio's do"
    )
    only = () if held.all() else names
    raise _question(source, sign, has_rate=benchmark.risk_free is not None, only=only)
