"""What runs saved by 0.1 said. They took one normal prior, and the threshold as their cost."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.methods.baserate.study import SIGNIFICANCE
from factorzoo.methods.baserate.variance import exceedance
from factorzoo.report.page import Fact
from factorzoo.report.wording import number

_FEW_VARIABLES = 20


def trading_sentence(result: BaseRateResult, earned: dict[str, dict[str, Any]]) -> str:
    sentence = (
        f"Net of an assumed cost of {result.settings['threshold']:g}% a month (the threshold), "
        f"trading on the base rate earned {number(earned['adjusted']['net'])}% a "
        f"month, against {number(earned['benchmark']['net'])}% without it"
    )
    test = result.sharpe_test.filter(returns="net").drop_nulls("p_value")
    if not test.height:
        return f"{sentence}."
    gap, p_value = test["difference"][0], test["p_value"][0]
    degree = "significantly" if p_value < SIGNIFICANCE else "not significantly"
    chance = "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"
    return (
        f"{sentence}; its Sharpe ratio is {degree} {'higher' if gap > 0 else 'lower'} ({chance})."
    )


def strategy_fact(name: str, row: dict[str, Any]) -> Fact:
    detail = (
        f"a month, over {row['months']} months; gross {number(row['gross'])}%; "
        f"net Sharpe ratio {number(row['sharpe'])}"
    )
    return Fact(f"{name.title()} strategy, net", f"{number(row['net'])}%", detail)


def dominant_variables(result: BaseRateResult) -> list[str]:
    """Warn if one or two volatile series make up most of a large zoo's long-run variance."""
    mean = result.settings["scale"] * pl.col("slope_mean")
    parts = result.variables.select("name", part=mean**2 - pl.col("premium_se") ** 2).drop_nulls()
    names, sizes = parts.sort("part", descending=True).get_columns()
    if len(sizes) < _FEW_VARIABLES or not result.long_run["variance_lower"]:
        return []
    for count in (1, 2):
        if sizes[:count].sum() > sizes[count:].sum():
            rest = np.maximum(sizes[count:].to_numpy().mean(), 0.0)
            rate = exceedance(rest, result.settings["min_premium"])
            return [
                f"Most of the long-run variance comes from {' and '.join(names[:count])}. "
                f"The other variables give an sd of {rest**0.5:.2f}% a month and a long-run base "
                f"rate of {rate:.0%}."
            ]
    return []
