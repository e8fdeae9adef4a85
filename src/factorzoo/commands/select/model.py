"""The selected model as named series, with what the next command should know about each."""

from dataclasses import replace

import numpy as np

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.doubts import inherited
from factorzoo.commands.select.inputs import SelectInputs
from factorzoo.data.files.months import format_month
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.methods.selection.hindsight import Hindsight


def picked(inputs: SelectInputs, fit: Hindsight) -> Returns:
    """The picks over the months of the selection, gaps and all."""
    zoo = inputs.zoo.series
    names = [zoo.names[column] for column in fit.columns]
    return zoo.select(names).window(zoo.first + fit.first, zoo.last)


def selected_model(inputs: SelectInputs, fit: Hindsight) -> Returns:
    """The benchmark and the picks. Gaps are 0, but a pick is missing until it begins."""
    zoo, base = inputs.zoo.series, inputs.benchmark.series
    known = {name: _passed_on(inputs.benchmark, at) for at, name in enumerate(base.names)}
    taken = {name.casefold() for name in base.names}
    for column in fit.columns:
        name = zoo.names[column]
        facts = _passed_on(inputs.zoo, column)
        known[f"{name} (zoo)" if name.casefold() in taken else name] = replace(
            facts,
            tried=max(facts.tried, int(fit.candidates.sum())),
            chosen_until=max(facts.chosen_until or "", format_month(zoo.last)),
        )
    picks = zoo.values[:, fit.columns]
    begun = np.logical_or.accumulate(np.isfinite(picks), axis=0)
    values = np.column_stack([base.values, np.where(begun, np.nan_to_num(picks), np.nan)])
    return Returns(tuple(known), zoo.first + fit.first, values[fit.first :], known=known)


def _passed_on(given: BacktestInput, column: int) -> Known:
    """The model's table has no room for costs by month, so their mean goes with the facts."""
    facts, kind = given.series.about(given.series.names[column]), given.costs.kinds[column]
    return replace(
        inherited([facts]),
        costs=kind,
        mean_cost=None if kind in (None, "paid") else float(given.costs.mean[column]),
        direction_chosen=facts.direction_chosen,
        sign_unknown=facts.sign_unknown,
        tried=facts.tried,
        variants=facts.variants,
        p_search=facts.p_search,
    )
