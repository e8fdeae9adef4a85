"""The models and test assets of `compare`, on the months that the models share."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from factorzoo.commands.common import contest
from factorzoo.commands.common.assets import AssetSet, read_test_assets
from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.doubts import found_suspect, inherited, without_suspects
from factorzoo.commands.common.inputs import between
from factorzoo.commands.common.models import NamedInputs, named_inputs
from factorzoo.data.checks.portfolios import market_among
from factorzoo.data.files.sources import Provenance
from factorzoo.data.known import Known
from factorzoo.data.series.comparisons import check_against
from factorzoo.data.series.reading import read_parts
from factorzoo.data.series.returns import Returns, join_returns
from factorzoo.errors import listed, require
from factorzoo.methods.pricing.comparison import after_costs
from factorzoo.methods.verdicts.plausibility import too_good_raw
from factorzoo.numerics.arrays import SINGULAR, Ints
from factorzoo.runs.result import LeftOut
from factorzoo.runs.running import each_once
from factorzoo.stats.alphas import MIN_MONTHS

# The work, and the report, grow with the square of the number of models.
MAX_MODELS = 30


@dataclass(frozen=True)
class CompareInputs:
    """Each model's factors are distinct, and turned the way that they are held.

    The `doubts` are of every factor that was given, even one that was left out for them.
    """

    models: dict[str, Returns]
    months: Ints
    assets: list[AssetSet]
    left_out: list[LeftOut]
    risk_free: Returns | None
    doubts: dict[str, Known]

    @property
    def files(self) -> tuple[Provenance, ...]:
        read = [*self.models.values(), *(each.returns for each in self.assets)]
        return each_once([file for returns in read for file in returns.inputs])

    @property
    def cost_kinds(self) -> tuple[str | None, ...]:
        return tuple(dict.fromkeys(k for own in self.models.values() for k in costs_of(own).kinds))

    def contest(self, min_months: int, nw_lags: int | None) -> contest.Contest:
        """The models against each other, after costs."""
        months, factors, records, idle = self.months, {}, {}, {}
        for label, model in self.models.items():
            universe = contest.universe_on(model, months)
            net, unheld = after_costs(universe)
            factors[label] = contest.factors_on(model, months)._replace(returns=net)
            records[label] = contest.tangency_returns(universe, months, min_months)
            if unheld.any():
                idle[label] = tuple(compress(model.names, unheld))
        # A model that was chosen on nearly all these months must not cut the others' records short.
        present = np.isfinite(list(records.values()))
        long_enough = present[present.sum(axis=1) >= MIN_MONTHS]
        held = long_enough.all(axis=0) & long_enough.any(axis=0)
        return contest.Contest(self.models, factors, months, records, held, nw_lags, idle)


def read_inputs(
    model: NamedInputs, test_assets: NamedInputs | None, start: str | None, end: str | None
) -> CompareInputs:
    named = named_inputs(model, "model")
    require(
        len(named) >= (1 if named_inputs(test_assets, "set") else 2),
        "Give at least two models, such as ff6 and q5, or one with --test-assets. Files that are "
        "given the same name form one model.",
    )
    require(len(named) <= MAX_MODELS, f"Give at most {MAX_MODELS} models, not {len(named):,}.")
    files = {label: read_parts(sources, role="factors") for label, sources in named.items()}
    rate = _risk_free([part for parts in files.values() for part in parts])
    models, left_out = {}, []
    doubts: dict[str, Known] = {}
    for label, parts in files.items():
        require(any(part.names for part in parts), f"The model {label} holds no factor.")
        joined = join_returns([part.less(_risk_free(parts) or rate) for part in parts])
        own = _marking_suspects(between(joined.held(), start, end))
        models[label], suspects = without_suspects(own, f"factors of {label}")
        left_out += suspects
        doubts |= {name: inherited([own.about(name)]) for name in own.names}

    months = contest.shared_months(models)
    covered = np.unique(np.concatenate([own.months for own in models.values()]))
    left_out.append(("months", len(covered) - len(months), "not every model has them"))
    for label, own in models.items():
        models[label], repeats = _without_repeats(label, own, months)
        left_out.append(repeats)
    first, *others = (own.window(months[0], months[-1]) for own in models.values())
    _check_factors([first, *others], rate)

    assets = read_test_assets(test_assets, replace(first, risk_free=rate), rate)
    left_out += [each.left_out for each in assets]
    return CompareInputs(models, months, assets, left_out, rate, doubts)


def _marking_suspects(model: Returns) -> Returns:
    """Series that we made have been judged already."""
    implausible = compress(model.names, too_good_raw(model.values))
    return found_suspect(model, [name for name in implausible if not model.about(name).ours])


def _check_factors(models: list[Returns], rate: Returns | None) -> None:
    """Refuse factors that are misdated, or that may be total returns."""
    for other in models[1:]:
        check_against(replace(other, undeclared=frozenset()), models[0])
    # A factor may well look like the market. Only a market that is known to be an excess return
    # can show that it earns the risk-free rate besides.
    for model in models:
        market = market_among(model.names, beside_a_rate=model.risk_free is not None)
        if rate and market is not None and model.names[market] not in model.undeclared:
            known = replace(model.select([model.names[market]]), risk_free=rate)
            for other in models:
                if other.undeclared:
                    check_against(other, known)
            return


def _risk_free(parts: list[Returns]) -> Returns | None:
    """French's rate if it is there, since most test assets are his, and else the first."""
    french = [part for part in parts if any(file.layout == "French" for file in part.inputs)]
    return next((part.risk_free for part in (*french, *parts) if part.risk_free), None)


def _without_repeats(label: str, model: Returns, months: Ints) -> tuple[Returns, LeftOut]:
    """The model less any factor that repeats those before it, such as a second market."""
    factors = contest.factors_on(model, months)
    steady = factors.returns.var(axis=0) <= SINGULAR * factors.returns.mean(axis=0) ** 2
    constant = list(compress(model.names, steady))
    require(
        not constant,
        f"{model.label}: {listed(constant)} never varies in the months that the models share, so "
        f"it is no factor. Leave it out of {label} with ::drop={','.join(constant)}.",
    )
    kept = [model.names[column] for column in factors.distinct()]
    repeats = [name for name in model.names if name not in kept]
    reason = f"all but equal to a mix of its other factors: {listed(repeats)}"
    return model.select(kept), (f"factors of {label}", len(repeats), reason)
