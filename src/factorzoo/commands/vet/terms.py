"""The terms on which a candidate is judged: its sign, dates, search, costs and controls.

For each, an option comes first, then a catalog, then what an earlier command knew.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import Costs, costs_of, stated_costs
from factorzoo.commands.common.inputs import between
from factorzoo.commands.rank.judging import Signs
from factorzoo.commands.vet.background import Background, Library
from factorzoo.commands.vet.inputs import Candidate, Claim, factors_beside, in_use, until
from factorzoo.commands.vet.membership import Member
from factorzoo.commands.vet.review import Review, Standards
from factorzoo.commands.vet.search import Search
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.known import NOTHING
from factorzoo.data.series.reading import join_zoo, read_parts, resolve_names
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.errors import InputError, listed, require
from factorzoo.stats.alphas import MIN_MONTHS, Alphas


def review_of(
    candidate: Candidate,
    claim: Claim,
    library: Library,
    cost: float | None,
    controls: Sequence[str],
    standards: Standards,
) -> Review:
    background = library.at(claim.as_of, candidate.identity, standards.nw_lags)
    cost = _stated_cost(cost, candidate, library)
    series, costs, direction = None, None, claim.direction or 1
    if candidate.identity.returns:
        series = in_use(candidate.identity.returns, claim, background.now)
        costs = costs_of(series, cost)
        cost = float(costs.mean[0]) if costs.known[0] else None
        series, direction = _held(series, candidate, claim, library, background.member, costs)
    end = _backtest_end(series, claim, background)
    launch = background.now if end is None else end
    return Review(
        series=series,
        direction=direction,
        claim=claim,
        backtest_end=end,
        benchmark=library.benchmark,
        background=background,
        search=_search_behind(
            series, candidate, claim, library, direction=direction, launch=launch
        ),
        cost=cost,
        costs=costs,
        controls=_controls_for(series, controls, candidate, library, background),
        standards=standards,
    )


def _stated_cost(cost: float | None, candidate: Candidate, library: Library) -> float | None:
    """The option, or else the catalog's cost for any of the candidate's names."""
    stated = stated_costs(candidate.identity.names or [candidate.name], cost, library.catalog)
    return next((float(each) for each in stated if np.isfinite(each)), None)


def _held(
    series: Returns,
    candidate: Candidate,
    claim: Claim,
    library: Library,
    member: Member | None,
    costs: Costs,
) -> tuple[Returns, int]:
    """The candidate the way it is held, and the sign that turned it.

    `--direction` refers to the returns as given. Known costs let only a member of the zoo be
    reversed, as `rank` would: anyone else's series is a claim that it wins.
    """
    name = series.names[0]
    facts = series.about(name)
    if candidate.direction is not None:
        direction, chosen = candidate.direction, facts.direction_chosen
    elif claim.direction is None:
        entry = (
            member.entry.with_columns(name=pl.lit(name)) if member else library.catalog.of([name])
        )
        factors = factors_beside(series, library.benchmark)
        signs = Signs.of(series, entry, factors, costs.known & bool(member))
        direction, chosen = int(signs.direction[0]), bool(signs.chosen[0])
    else:
        require(
            claim.direction > 0 or facts.costs != "paid",
            f"{series.label} is net of costs, so it cannot be reversed: the costs would become "
            "gains. Leave out --direction, or give returns before costs.",
        )
        direction, chosen = claim.direction, False
    facts = replace(facts.signed(), direction_chosen=chosen, sign_unknown=False)
    return replace(series, values=direction * series.values, known={name: facts}), direction


def _backtest_end(series: Returns | None, claim: Claim, background: Background) -> int | None:
    """Its publication or, if that is later, the last month that was used to choose it."""
    if series is None:
        return None
    member, now = background.member, background.now
    end = member.published(series) if member else None
    if claim.published is not None:
        end = parse_month(claim.published, "--published")
        require(end <= now, f"--published is after {format_month(now)}.")
    if chosen_until := series.about(series.names[0]).chosen_until:
        chosen = min(parse_month(chosen_until, "chosen_until"), now)
        # A record that starts after the choice has no backtest, and must serve as its own.
        if np.isfinite(until(series, chosen).values).sum() >= MIN_MONTHS:
            end = max(chosen, end or chosen)
    return end


def _search_behind(
    series: Returns | None,
    candidate: Candidate,
    claim: Claim,
    library: Library,
    *,
    direction: int,
    launch: int,
) -> Search:
    facts = series.about(series.names[0]) if series else NOTHING
    if claim.trials is None:
        return Search.inherited(facts) if claim.tried is None else Search(claim.tried)
    require(claim.tried is None, "Give --tried or --trials, not both.")
    parts = read_parts(claim.trials, role="trials")
    trials = between(join_zoo(parts, library.benchmark), claim.start, claim.end)
    return Search.observed(
        until(trials, launch), candidate.identity, direction, sign_chosen=facts.direction_chosen
    )


def _controls_for(
    series: Returns | None,
    names: Sequence[str],
    candidate: Candidate,
    library: Library,
    background: Background,
) -> Returns | None:
    """The named series, from the zoo or the candidate's panel, if a regression can take them."""
    if not names:
        return None
    parts = [part for part in (candidate.controls, background.peers) if part]
    if series is None or not parts:
        raise InputError(
            "--controls names series of the --zoo, or other signals of a stock panel, and needs "
            "the candidate's returns. Give those, or leave it out."
        )
    offered = join_returns(parts)
    controls = offered.select(resolve_names(names, offered.names, offered.label))
    values = controls.window(series.first, series.last).percent
    factors = factors_beside(series, library.benchmark)
    shared = np.isfinite(np.hstack([series.values, factors, values])).all(axis=1)
    require(
        shared.sum() >= MIN_MONTHS,
        f"The candidate, any benchmark and {listed(controls.names)} share {shared.sum()} months, "
        f"and an alpha needs {MIN_MONTHS}. Name other --controls.",
    )
    for at, name in enumerate(controls.names):
        earlier = np.hstack([factors, values[:, :at]])
        require(
            Alphas.of(values[shared, at], earlier[shared], 0).usable[0],
            f"{name} is constant, or a combination of the benchmark and the controls before it. "
            "Leave it out of --controls.",
        )
    return controls
