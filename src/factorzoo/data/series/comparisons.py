"""Refuse series that a benchmark or a catalog shows to be other than they were given as."""

from dataclasses import replace

import numpy as np

from factorzoo.data.catalog import Catalog
from factorzoo.data.checks import pairs
from factorzoo.data.checks.portfolios import hold_the_market, lack_the_rate
from factorzoo.data.files.sources import Source
from factorzoo.data.series.returns import Returns
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Ints

# Correlations. Two publishers' market returns exceed the first; their size factors, neither.
_SAME_MARKET, _SAME_FACTOR = 0.98, 0.999
_LEAST_SAMPLE_MONTHS = 60
# How many months off dates tend to be: a lag, a lag the wrong way round, a quarter, a year.
_SLIPS = (1, 2, 3, 12)
# A month's risk-free rate, for a benchmark that has none.
_USUAL_RATE = 0.0025


def check_against(series: Returns, benchmark: Returns, period: str = "month") -> None:
    """Refuse series that may be total returns, or that are dated otherwise than the benchmark."""
    files = _by_file(series)
    if not files or not len(series.values):
        return
    slips = _SLIPS if period == "month" else _SLIPS[:1]
    moves = [
        pairs.Comovement.of(
            series.values, benchmark.window(series.first - slip, series.last + slip).values
        )
        for slip in slips
    ]
    market = pairs.market_among(benchmark.names, beside_a_rate=benchmark.risk_free is not None)
    for source, own in files.items():
        slipped = (pairs.misdating(each, own, monthly=period == "month") for each in moves)
        found = next(filter(None, slipped), None)
        if found and source.shift != 0:
            theirs = benchmark.sources.get(benchmark.names[found.factor])
            if theirs is None or theirs.shift != 0:
                raise InputError(_misdated(found, series, source, benchmark, period))
        if series.names[own[0]] in series.undeclared:
            held, factor = pairs.long_only(moves[0], own, benchmark.names, market)
            if held.any() and not _plainly_excess(series, own[held], benchmark, period):
                names = [series.names[i] for i in own[held]]
                raise InputError(_undeclared(names, len(own), source, benchmark.names[factor]))


def _plainly_excess(series: Returns, columns: Ints, benchmark: Returns, period: str) -> bool:
    span = series.first, series.last
    rate = np.full(len(series.values), _USUAL_RATE if period == "month" else np.nan)
    if benchmark.risk_free:
        rate = benchmark.risk_free.window(*span).values[:, 0]
    return lack_the_rate(series.values[:, columns], benchmark.window(*span).values, rate)


def check_alone(zoo: Returns) -> None:
    """Refuse a zoo that may be total returns, where there is no benchmark to tell."""
    for source, own in _by_file(zoo).items():
        if zoo.names[own[0]] in zoo.undeclared and hold_the_market(zoo.values[:, own], zoo.months):
            raise InputError(
                f"{source.label}: its series move together as long-only portfolios do, so their "
                "means could be just the risk-free rate and the market's premium. If they are "
                "portfolios, add a --benchmark that has the market and that rate, such as capm, "
                f"and write {source.spelled('returns', 'total')} unless the rate is already off. "
                f"If they are long-short returns, say so: {source.spelled('returns', 'excess')}."
            )


def _by_file(series: Returns) -> dict[Source, Ints]:
    files: dict[Source, list[int]] = {}
    for i, name in enumerate(series.names):
        if name in series.sources:
            files.setdefault(series.sources[name], []).append(i)
    return {source: np.array(own) for source, own in files.items()}


def _undeclared(names: list[str], in_file: int, source: Source, market: str) -> str:
    total = source.spelled("returns", "total")
    if len(names) < in_file:
        some = ",".join(names)
        picked = source.spelled("columns", some, returns="total")
        total = f"{picked} beside {source.spelled('drop', some)}; or, from every series, {total}"
    return (
        f"{source.label}: the returns of {listed(names)} move with the market ({market}) as a "
        "long-only portfolio's do, so they could be total returns, whose alphas would include the "
        f"risk-free rate. If so, have that rate taken off: {total}. If they are excess or "
        f"long-short returns, say so: {source.spelled('returns', 'excess')}."
    )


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
    return (
        f"{source.label}: {listed(names, 30)} follow{'s' * (len(names) == 1)} {factor} of {when} "
        f"{'after' if periods > 0 else 'before'} (correlation {found.shifted:.2f}, against "
        f"{found.unshifted:.2f} in the same {period}), so the dates of one are off. "
        f"{' '.join(remedies)} If the dates are right: {source.spelled('shift', '0')}."
    )


def check_distinct(benchmark: Returns) -> None:
    """Refuse a benchmark that has the market twice, or any other factor."""
    names = benchmark.names
    if len(names) < 2 or not benchmark.sources:
        return
    padded = benchmark.window(benchmark.first - 1, benchmark.last + 1).values
    correlation = pairs.Comovement.of(benchmark.values, padded).correlation[1]
    market = pairs.market_among(names, beside_a_rate=benchmark.risk_free is not None)
    sources = [benchmark.sources.get(name) for name in names]
    for first, second in np.argwhere(np.triu(correlation > _SAME_MARKET, 1)).tolist():
        markets, r, source = market in (first, second), correlation[first, second], sources[second]
        # A portfolio that was declared as one may be much like the market.
        declared = any(each and each.returns for each in (sources[first], source))
        if r > (0.9995 if declared else _SAME_MARKET if markets else _SAME_FACTOR) and source:
            raise InputError(
                f"{benchmark.label}: {names[first]} and {names[second]} are "
                f"{'two market factors' if markets else 'one factor twice'} (correlation {r:.3f}), "
                "whose difference is noise that alphas would be fitted to. To compare models, give "
                f"each as a --model. To merge them, leave {names[second]} out of --factors, or "
                f"write {source.spelled('drop', names[second])}."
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
    for source, own in _by_file(zoo).items():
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


def signed_by(series: Returns, catalog: Catalog) -> Returns:
    """Each series times its direction. Those that have none stay as they are, which is said."""
    directions = catalog.matched(series.names).numbers("direction", series.names)
    unknown = np.array(series.names)[np.isnan(directions)]
    alerts = [f"Turned {(directions == -1).sum():,} series round, as their direction is −1."]
    alerts += [f"Left {listed(unknown)} as given, for lack of a direction."] * bool(len(unknown))
    known = {
        name: facts if name in unknown else facts.signed() for name, facts in series.known.items()
    }
    values = series.values * np.nan_to_num(directions, nan=1)
    return replace(series, values=values, known=known).saying(alerts)
