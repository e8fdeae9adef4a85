"""The paper's regressions: its Tables 6, 8, 10 and 11. Each function gives fits by name."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from factorzoo.methods.baserate.study import Study
from factorzoo.methods.baserate.terms import NOISE, SIZE
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import MONTHLY, performance
from factorzoo.stats.terms import TermFit, Terms, clustered, serial

_FOLLOW_UP_MONTHS = 120
_PRIOR_LAGS = 3

_BENCHMARK, _ADJUSTED, _DISCARDED = "held by benchmark", "held by adjusted", "discarded"
_CONSTANT_PRIOR = "held by constant prior"
_BOTH, _ONLY_ADJUSTED, _ONLY_CONSTANT = "held by both", "adjusted only", "constant prior only"
_NEW_VARIABLE_MODELS = {
    "1": (_BENCHMARK, NOISE),
    "2": (_ADJUSTED, NOISE),
    "3": (_ADJUSTED, NOISE, SIZE),
    "4": (_ADJUSTED, _DISCARDED, NOISE, SIZE),
}
_SELECTION_MODELS = {
    **_NEW_VARIABLE_MODELS,
    "5": (_CONSTANT_PRIOR, NOISE, SIZE),
    "6": (_BOTH, _ONLY_ADJUSTED, _ONLY_CONSTANT, NOISE, SIZE),
}
# The pairs of coefficients that the paper compares, by model.
DIFFERENCES = {"4": (_ADJUSTED, _DISCARDED), "6": (_ONLY_ADJUSTED, _ONLY_CONSTANT)}


class Regression(NamedTuple):
    """The terms besides the constant, and their fit; None if the data are too few."""

    terms: tuple[str, ...]
    fit: TermFit | None


def selection(study: Study) -> dict[str, Regression]:
    """Each variable's monthly return on whether a strategy held it, clustered by variable."""
    cells = _judged_cells(study) & np.isfinite(study.returns)
    returns, variables = study.returns[cells], np.flatnonzero(cells) % cells.shape[1]
    terms = _holding_terms(study, np.vstack([cells, np.zeros_like(cells[0])]))
    return {
        model: Regression(names, clustered(returns, {n: terms[n] for n in names}, variables))
        for model, names in _SELECTION_MODELS.items()
    }


def new_variables(study: Study) -> dict[str, Regression]:
    """The next decade's return on whether a strategy held the variable as it entered the zoo."""
    entry, judged = study.zoo.entry, _judged_cells(study)
    chosen, later = [], []
    for i in np.argsort(entry, kind="stable"):
        if 0 <= entry[i] < study.months and judged[entry[i], i]:
            decade = performance(study.returns[entry[i] : entry[i] + _FOLLOW_UP_MONTHS, i])
            if decade.months >= MIN_MONTHS:
                chosen.append(i)
                later.append(MONTHLY * decade.mean)
    variables = np.array(chosen, dtype=np.int64)
    terms = _holding_terms(study, (entry[variables], variables))
    return {
        model: _over_time(study, np.array(later), {name: terms[name] for name in names})
        for model, names in _NEW_VARIABLE_MODELS.items()
    }


def alphas(study: Study, factors: Terms) -> dict[str, Regression]:
    """Each strategy's net return on a constant, and on any factors."""
    found = {}
    for name, earnings in study.judged.items():
        found[name] = _over_time(study, earnings.net, {})
        if factors:
            found[f"{name}, with factors"] = _over_time(study, earnings.net, factors)
    return found


def macro(study: Study, series: Mapping[str, Floats]) -> dict[str, Regression]:
    """The prior variance on its own lags, on each series, on them together, and on both.

    As the paper does with the VIX, the series are taken together without the first and then with
    it. Those models use only the months that every series covers.
    """
    variance, pooled = study.prior_variance, study.model.prior.pooled
    lags = {
        f"prior variance, lag {lag}": np.append(np.full(lag, np.nan), pooled)[: study.months]
        for lag in range(1, _PRIOR_LAGS + 1)
    }
    models: list[tuple[Floats, Terms]] = [(variance, lags)]
    if series:
        shared = np.where(np.isfinite(list(series.values())).all(axis=0), variance, np.nan)
        groups = [dict(list(series.items())[1:])] if len(series) > 2 else []
        groups.append(dict(series))
        if np.isnan(shared).sum() > np.isnan(variance).sum():
            models.append((shared, lags))
        models += [(variance, {name: values}) for name, values in series.items()]
        models += [(shared, group) for group in groups if len(group) > 1]
        models += [(shared, lags | group) for group in groups]
    return {str(number): _over_time(study, *model) for number, model in enumerate(models, 1)}


def _over_time(study: Study, response: Floats, terms: Terms) -> Regression:
    return Regression(tuple(terms), serial(response, terms, study.options.nw_lags))


def _judged_cells(study: Study) -> Bools:
    if "adjusted" not in study.judged:
        return np.zeros_like(study.eligible[:-1])
    return study.eligible[:-1] & study.compared[:, None]


def _holding_terms(study: Study, cells: Bools | tuple[Ints, Ints]) -> Terms:
    held = {name: holdings.held[cells] for name, holdings in study.holdings.items()}
    constant = study.model.holdings(study.rule, study.constant_prior)["adjusted"].held[cells]
    return {
        _BENCHMARK: held["benchmark"],
        _ADJUSTED: held["adjusted"],
        _DISCARDED: held["discarded"],
        _CONSTANT_PRIOR: constant,
        _BOTH: held["adjusted"] & constant,
        _ONLY_ADJUSTED: held["adjusted"] & ~constant,
        _ONLY_CONSTANT: constant & ~held["adjusted"],
        NOISE: study.model.noise[cells],
        SIZE: np.abs(study.model.forecast[cells]),
    }
