"""Refuse series that a benchmark or a catalog shows to be other than they were given as."""

import numpy as np

from factorzoo.data.catalog import Catalog
from factorzoo.data.checks import pairs
from factorzoo.data.checks.comovement import SAME, Comovement
from factorzoo.data.checks.faults import MOST_NAMED
from factorzoo.data.checks.portfolios import market_among
from factorzoo.data.files.sources import Source
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.totals import check_not_funds, check_not_long_only
from factorzoo.errors import InputError, listed

# Correlations. Two publishers' market returns exceed the first; their size factors, neither.
_SAME_MARKET, _SAME_FACTOR = 0.98, 0.999
_LEAST_SAMPLE_MONTHS = 60
# How many months off dates tend to be: a lag, a lag the wrong way round, a quarter, a year.
_SLIPS = (1, 2, 3, 12)
# A portfolio that was declared as one may be much like the market.
_SAME_DECLARED = 0.9995


def check_against(series: Returns, benchmark: Returns, period: str = "month") -> None:
    """Refuse series that may be total returns, or that are dated otherwise than the benchmark."""
    files = series.by_file()
    if not files or not len(series.values):
        return
    slips = _SLIPS if period == "month" else _SLIPS[:1]
    factors = benchmark.window(series.first - max(slips), series.last + max(slips)).values
    moves = Comovement.at_slips(series.values, factors, slips)
    for source, own in files.items():
        slipped = (pairs.misdating(each, own, monthly=period == "month") for each in moves)
        found = next(filter(None, slipped), None)
        if found and source.shift != 0:
            theirs = benchmark.sources.get(benchmark.names[found.factor])
            if theirs is None or theirs.shift != 0:
                raise InputError(_misdated(found, series, source, benchmark, period))
        if series.names[own[0]] in series.undeclared:
            check_not_long_only(series, own, benchmark, moves[0], period)
            check_not_funds(series, own, benchmark, period)


def _misdated(
    found: pairs.Misdating, series: Returns, source: Source, benchmark: Returns, period: str
) -> str:
    names, factor = [series.names[i] for i in found.series], benchmark.names[found.factor]
    periods = found.periods
    gap = f"a {period}" if abs(periods) == 1 else f"{abs(periods)} {period}s"
    when = f"the {period}" if abs(periods) == 1 else gap

    def moved(whose: Source, by: int, some: list[str] | None = None) -> str:
        shift = str(by + (whose.shift or 0))
        if some is None:
            return whose.spelled("shift", shift)
        if len(some) > MOST_NAMED:
            return f"put those {len(some):,} series in a file of their own, with shift={shift}"
        picked = whose.spelled("columns", ",".join(some), shift=shift)
        return f"{picked} beside {whose.spelled('drop', ','.join(some))}"

    own = moved(source, periods, names if found.others_agree else None)
    remedies = [f"If the series is dated {gap} {'early' if periods > 0 else 'late'}: {own}."]
    if (theirs := benchmark.sources.get(factor)) and not found.others_agree:
        beside = sum(benchmark.sources.get(name) is theirs for name in benchmark.names) > 1
        alone = [factor] if found.other_factors_agree and beside else None
        remedies.insert(
            0 if found.other_factors_agree else 1,
            f"If {factor} is dated {gap} {'late' if periods > 0 else 'early'}: "
            f"{moved(theirs, -periods, alone)}.",
        )
    follow = "follows" if len(names) == 1 else "follow"
    return (
        f"{source.label}: {listed(names, MOST_NAMED)} {follow} {factor} of {when} "
        f"{'after' if periods > 0 else 'before'} ({names[0]} has a correlation of "
        f"{found.shifted:.2f}, against {found.unshifted:.2f} in the same {period}), as if the "
        "dates of one are off. "
        f"{' '.join(remedies)} If the dates are right: {source.spelled('shift', '0')}."
    )


def check_distinct(benchmark: Returns) -> None:
    """Refuse a benchmark that has the market twice, or any other factor."""
    names = benchmark.names
    if len(names) < 2 or not benchmark.sources:
        return
    padded = benchmark.window(benchmark.first - 1, benchmark.last + 1).values
    correlation = Comovement.of(benchmark.values, padded).correlation[SAME]
    market = market_among(names, beside_a_rate=benchmark.risk_free is not None)
    sources = [benchmark.sources.get(name) for name in names]
    judged = np.array([not benchmark.about(name).ours for name in names])
    believed = np.array([bool(source and source.values) for source in sources])
    # Two series of one of our models belong together, but a user may add a copy of either.
    correlation *= np.logical_or.outer(judged, judged) & ~np.logical_or.outer(believed, believed)
    for first, second in np.argwhere(np.triu(correlation > _SAME_MARKET, 1)).tolist():
        markets, r, source = market in (first, second), correlation[first, second], sources[second]
        declared = any(each and each.returns for each in (sources[first], source))
        if (
            r > (_SAME_DECLARED if declared else _SAME_MARKET if markets else _SAME_FACTOR)
            and source
        ):
            raise InputError(
                f"{benchmark.label}: {names[first]} and {names[second]} are "
                f"{'two market factors' if markets else 'one factor twice'} (correlation {r:.3f}), "
                "whose difference is noise that alphas would be fitted to. To compare models, give "
                f"each as a --model. To merge them, leave {names[second]} out of --factors, or "
                f"write {source.spelled('drop', names[second])}. "
                f"{source.if_real('both belong in the model')}"
            )


def check_signed(zoo: Returns, catalog: Catalog) -> None:
    """Refuse a zoo that is long each signal's high values, whatever its paper found."""
    entries = catalog.of(zoo.names)
    directions, start, end, published = (
        entries[column].to_numpy().astype(np.float64)
        for column in ("direction", "sample_start", "sample_end", "published")
    )
    if (directions == -1).sum() < 3:
        return
    months = zoo.months[:, None]
    end = np.where(np.isnan(end), published, end)
    inside = np.isfinite(zoo.values) & ~(months < start) & ~(months > end)
    n, x = inside.sum(axis=0), np.where(inside, zoo.values, 0)
    with np.errstate(all="ignore"):
        mean = x.sum(axis=0) / n
        t = mean / np.sqrt(((x * x).sum(axis=0) / n - mean**2) / n)
    t[n < _LEAST_SAMPLE_MONTHS] = np.nan
    for source, own in zoo.by_file().items():
        losing = pairs.unsigned(t[own], directions[own])
        if losing.any() and source.signs is None:
            files = ",".join(
                str(each.data) if each.path else "CATALOG" for each in catalog.directing
            )
            raise InputError(
                f"{source.label} seems to be unsigned: {losing.sum():,} of its series with a "
                f"direction of −1 lose money in their own papers' samples "
                f"({listed((zoo.names[i] for i in own[losing]), 4)}). Anomalies must be long the "
                "side that was published as winning. To multiply each by its direction in the "
                f"catalog, write {source.spelled('signs', files)}. If they are signed as they "
                f"should be: {source.spelled('signs', 'as-given')}."
            )
