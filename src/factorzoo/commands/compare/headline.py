"""What `compare` says first: its finding, key figures and caveats."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from factorzoo.commands.common.contest import NESTED, SAME
from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.doubts import doubt_sentences, restored
from factorzoo.commands.compare.result import CompareResult
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import LEVEL
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import chance, counted, number, percent

_SMALLEST_P = 0.001
_MOST_NAMED = 5
# Of monthly squared Sharpe ratios. Two publishers' markets differ by far less.
_NOTABLE_GAP = 0.01


def headline(result: CompareResult) -> Headline:
    verdict, figure = _verdict(result)
    doubts = [*doubt_sentences(restored(result.known)), *_backtest_disagrees(result)]
    if len(result.assumptions) > 1:
        doubts += result.assumptions
    if doubts:
        sentences = [f"{verdict}: {figure}.", doubts[0]]
    else:
        sentences = [f"{verdict}.", f"{figure[0].upper()}{figure[1:]}."]
    finding = " ".join([*sentences, _flattery(result)])
    return Headline(finding, list(_facts(result)), [*doubts[1:], *_caveats(result)])


def _verdict(result: CompareResult) -> tuple[str, str]:
    """The verdict and its main figure, each as a clause."""
    leader, models = result.leader, result.comparison["model"].to_list()
    if len(models) == 1:
        return _alone(result.pricing)
    if len(result.distinct) == 1:
        return (
            f"The data cannot tell {leader} from {_any_of(models[1:])}",
            "their factors are the same, or move so nearly as one that they count as the same",
        )

    contests = result.contests_of(leader)
    close, beaten = contests.filter(pl.col("better").is_null()), contests.filter(better=leader)
    if result.best and len(result.distinct) == 2:
        verdict = f"{leader} is the better model"
    elif result.best:
        verdict = f"{leader} is the best of the {len(result.distinct)} models"
    elif _leads_in_hindsight(result, contests.row(0, named=True)):
        verdict = (
            f"These months cannot tell whether {leader} is better than {_any_of(close['rival'])}"
        )
    else:
        verdict = f"The data cannot tell {leader} from {_any_of(close['rival'])}"
        if beaten.height:
            verdict += f", though it beats {listed(beaten['rival'])}"
    return verdict, _figure(result, contests.row(0, named=True))


def _any_of(models: Iterable[str]) -> str:
    *others, last = models
    if len(others) >= _MOST_NAMED:
        return listed([*others, last], _MOST_NAMED)
    return f"{listed(others)} or {last}" if others else last


def _leads_in_hindsight(result: CompareResult, pair: dict[str, Any]) -> bool:
    return pair["p_adjusted"] < LEVEL and not pair["better"] and result.leader in result.hindsight


def _alone(pricing: pl.DataFrame) -> tuple[str, str]:
    """One model is judged by the set of test assets that it prices worst."""
    row = pricing.sort("p", nulls_last=True, maintain_order=True).row(0, named=True)
    model, assets = row["model"], counted(row["assets"], "test asset")
    if pricing.height > 1:
        assets += f" of {row['test_assets']}, the hardest of the {pricing.height} sets"
    alphas = f"the alphas' mean size is {percent(row['mean_abs_alpha'])} a month"
    if row["p"] is None:
        return f"The data cannot tell whether {model} prices the {assets}", alphas
    verdict = "fails to price" if row["p"] < LEVEL else "is not rejected by"
    return f"{model} {verdict} the {assets}", f"{alphas} (GRS test: {_p(row['p'])})"


def _figure(result: CompareResult, pair: dict[str, Any]) -> str:
    assert result.window
    leader, rival = result.leader, pair["rival"]
    squared = dict(result.comparison.select("model", "unbiased").rows())
    return (
        f"from {result.window[0]} to {result.window[1]}, {cost_basis(result.cost_kinds)}, "
        f"{leader} has a bias-adjusted squared Sharpe ratio of {number(squared[leader], '.3f')} a "
        f"month against {number(squared[rival], '.3f')} for {rival} ({_evidence(result, pair)})"
    )


def _evidence(result: CompareResult, pair: dict[str, Any]) -> str:
    """The p-value of a win is the one that decided it, never the smaller published one."""
    tested = " for the extra factors" if pair["test"] == NESTED else ""
    plain = _p(pair["p"]) + tested
    if pair["p"] >= LEVEL:
        return plain
    if _leads_in_hindsight(result, pair):
        return "a lead that no test can judge, as it is hindsight"
    count, allowances = len(result.distinct), []
    if count > 2:
        allowances.append(f"{count * (count - 1) // 2} pairs of models")
    if pair["tried"] > 1:
        allowances.append("the search that its factors came from")
    if pair["better"] and not allowances:
        return _p(pair["p_adjusted"]) + tested
    if not pair["better"] and allowances:
        # Beside the plain p, the number of pairs alone would not explain the adjusted one.
        allowances.append("for autocorrelation and changing volatility")
    allowed = " and ".join(allowances) or "autocorrelation and changing volatility"
    adjusted = f"{_p(pair['p_adjusted'])} allowing for {allowed}"
    return adjusted if pair["better"] else f"{plain}, but {adjusted}"


def _p(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.3f}"


def _flattery(result: CompareResult) -> str:
    warning = "Factors that were found on these months flatter their model"
    if not result.hindsight:
        return f"{warning}."
    verb = "was" if len(result.hindsight) == 1 else "were"
    return (
        f"{warning}, and {listed(result.hindsight)} {verb} chosen in hindsight, on the months up "
        f"to {max(result.hindsight.values())}."
    )


def _backtest_disagrees(result: CompareResult) -> Iterator[str]:
    records = result.comparison.drop_nulls("test_sharpe").sort("test_sharpe", descending=True)
    records = records.filter(pl.col("model").is_in(result.distinct))
    if result.best and result.best in records["model"].to_list()[1:]:
        top, own = records.row(0, named=True), records.filter(model=result.best)["test_sharpe"][0]
        yield (
            f"But with weights fitted only on the past, {top['model']} earned more from "
            f"{top['test_start']} on: a Sharpe ratio of {number(top['test_sharpe'])} against "
            f"{number(own)}."
        )


def _facts(result: CompareResult) -> Iterator[Fact]:
    assert result.window
    yield Fact("Months", f"{result.months:,}", " to ".join(result.window))
    row = result.comparison.filter(model=result.leader).row(0, named=True)
    if row["test_sharpe"] is not None:
        detail = f"{result.leader}, {row['test_start']} to {row['test_end']}"
        yield Fact("Sharpe ratio in the backtest", number(row["test_sharpe"]), detail)
    if result.subsets.height:
        top = result.subsets.row(0, named=True)
        yield Fact("Likeliest subset", chance(top["probability"]), top["factors"])
    for rows in result.pricing.partition_by("test_assets", maintain_order=True):
        least = rows.sort("mean_abs_alpha").row(0, named=True)
        detail = f"a month, by {least['model']}, on {least['test_assets']}"
        yield Fact("Smallest mean size of alphas", percent(least["mean_abs_alpha"]), detail)


def _caveats(result: CompareResult) -> Iterator[str]:
    for pair in result.differences.filter(test=SAME).iter_rows(named=True):
        yield f"{pair['first']} and {pair['second']} have the same factors, and count as one model."
        if abs(pair["difference"]) > _NOTABLE_GAP:
            yield (
                f"Yet their squared Sharpe ratios differ by {abs(pair['difference']):.3f}, so one "
                "version of a factor steadily earns more than the other. Look for costs, fees or "
                "the risk-free rate in one of them."
            )
    if len(result.assumptions) == 1:
        yield from result.assumptions
    for model, month in result.hindsight.items():
        yield (
            f"No month up to {month} is out of sample for {model}. Only later ones can test it: "
            "give its factors from the files that they came from, with a later --start."
        )
    if not result.returns.height:
        yield (
            f"There is no backtest, which needs {result.settings['min_months']} months to fit "
            "weights and three years after them."
        )
    if None in result.cost_kinds and len(result.cost_kinds) > 1:
        yield "Factors that came with no cost pay none, which favours their models."
    for model, names in result.idle.items():
        yield f"Not worth holding in {model} after costs, and so given no alpha: {listed(names)}."
    for item, count, reason in result.left_out.rows():
        if item.startswith("factors"):
            yield f"Left out {count} of the {item} as {reason}."
        elif item.startswith("assets"):
            yield f"Left out {count:,} of the {item}, which have gaps. A later start may keep them."
    if result.no_subsets:
        yield result.no_subsets
    yield from limits_of_assets(result.pricing)


def limits_of_assets(pricing: pl.DataFrame) -> Iterator[str]:
    """What could not be computed for each set of test assets, and why."""
    for rows in pricing.partition_by("test_assets", maintain_order=True):
        name, assets, months = rows.select("test_assets", "assets", "months").row(0)
        if assets == 1:
            yield f"{name} is one series. A sort's portfolios are in its portfolio_returns.csv."
        untested = rows.filter(pl.col("grs").is_null(), pl.col("mean_abs_alpha") > 0)
        if untested.height:
            yield (
                f"{name} has {assets:,} assets and {months:,} months. The GRS test and the GLS R² "
                "need more months than assets and factors together, so there are none for "
                f"{listed(untested['model'])}."
            )
        if unpriced := listed(rows.filter(pl.col("r2").is_null())["model"]):
            yield (
                f"{name} gives no prices of risk or R² for {unpriced}: those need two more assets "
                "than factors, with betas that differ."
            )
