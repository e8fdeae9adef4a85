"""The tables that `compare` has beyond those of a `Contest`."""

from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common.contest import Contest, factors_on, table
from factorzoo.commands.compare.inputs import CompareInputs
from factorzoo.data.files.months import format_month, format_months
from factorzoo.errors import require
from factorzoo.methods.backtest.record import LEVEL
from factorzoo.methods.pricing import subsets
from factorzoo.methods.pricing.cross_section import Assets, TwoPass
from factorzoo.methods.pricing.overlap import Factors
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.corrections import critical_t

CONSTANT = "Constant"
# Every subset of 13 factors.
MOST_SUBSETS = 2**13

Rows = list[tuple[object, ...]]


def returns(contest: Contest) -> pl.DataFrame:
    months = format_months(contest.months[contest.held])
    records = (
        pl.DataFrame({"month": months, "net": contest.record(label)}).with_columns(
            model=pl.lit(label)
        )
        for label in contest.models
    )
    return pl.concat(records).drop_nans("net").select("month", "model", "net")


def which_factors(
    contest: Contest, train_share: float
) -> tuple[pl.DataFrame, pl.DataFrame, str | None]:
    """The tables `factors` and `subsets`, and the reason if the second is empty."""
    owners = [(label, name) for label, own in contest.models.items() for name in own.names]
    pool = Factors(*(np.hstack(part) for part in zip(*contest.factors.values(), strict=True)))
    kept = pool.distinct()
    taken = [owners[column][1] for column in kept]
    # Two models may use one name for different factors.
    names = {
        column: name if taken.count(name) == 1 else f"{name} ({owners[column][0]})"
        for column, name in zip(kept, taken, strict=True)
    }
    reason = _why_no_subsets(len(kept), Sample.split(len(contest.months), train_share))
    chances, likeliest = {}, []
    if not reason:
        of_subsets = subsets.subset_probabilities(pool.at(kept).returns, train_share)
        chances = dict(zip(kept, subsets.inclusion_probabilities(of_subsets), strict=True))
        likeliest = _likeliest(of_subsets, list(names.values()))
    twins = [
        column if column in names else pool.twin(column, kept) for column in range(len(owners))
    ]
    rows: Rows = [
        (*owner, None, None) if twin is None else (*owner, names[twin], chances.get(twin))
        for owner, twin in zip(owners, twins, strict=True)
    ]
    return (
        table(rows, model=str, factor=str, counted_as=str, probability=float),
        table(likeliest, factors=str, size=int, probability=float),
        reason,
    )


def _why_no_subsets(count: int, sample: Sample) -> str | None:
    if count > subsets.MAX_FACTORS:
        return (
            f"The subsets were not weighed: the models have {count} distinct factors, and the "
            f"limit is {subsets.MAX_FACTORS}."
        )
    if not sample.supports(count):
        return (
            f"The subsets were not weighed: {count} factors need {count} months to set the prior "
            f"and {count + 1} to estimate, and have {sample.training} and {sample.estimation}. "
            "Use more months, or another training share."
        )
    return None


def _likeliest(of_subsets: Floats, names: list[str]) -> Rows:
    numbers = 1 + np.argsort(-of_subsets[1:])[:MOST_SUBSETS]
    members = (numbers[:, None] >> np.arange(len(names))) & 1
    return [
        (", ".join(compress(names, flags)), sum(flags), probability)
        for flags, probability in zip(members.tolist(), of_subsets[numbers].tolist(), strict=True)
    ]


def priced(inputs: CompareInputs, nw_lags: int | None) -> tuple[pl.DataFrame, ...]:
    """The tables `pricing`, `risk_prices` and `assets`. Test assets pay no costs, so none do."""
    summaries: Rows = []
    prices: Rows = []
    fits: Rows = []
    for each in inputs.assets:
        months, names = np.intersect1d(inputs.months, each.returns.months), each.returns.names
        require(
            len(months) >= MIN_MONTHS,
            f"The test assets {each.name} share {len(months)} months with the models, and an alpha "
            f"needs {MIN_MONTHS}. Use assets that cover more of them.",
        )
        percent = each.returns.percent[months - each.returns.first]
        assets = Assets.of(percent)
        sample = len(names), len(months), format_month(months[0]), format_month(months[-1])
        for label, model in inputs.models.items():
            factors, key = factors_on(model, months).returns, (each.name, label)
            first, second = Alphas.of(percent, factors, nw_lags), TwoPass.of(assets, factors)
            alpha = np.nan_to_num(first.alpha)  # An asset that the factors copy has none.
            significant = int((np.abs(first.t) > critical_t(LEVEL)).sum())
            tests = *assets.grs(factors), np.abs(alpha).mean(), significant
            summaries.append((*key, *tests, second.r2, second.gls_r2, *sample))
            terms = (CONSTANT, *model.names), second.prices, second.prices / second.errors
            prices += [(*key, *row) for row in zip(*terms, strict=True)]
            columns = (x.tolist() for x in (assets.mean, second.predicted, alpha, first.t))
            fits += [(*key, *row) for row in zip(names, *columns, strict=True)]
    keys = {"test_assets": str, "model": str}
    tested = {"grs": float, "p": float, "mean_abs_alpha": float, "significant": int}
    sampled = {"assets": int, "months": int, "start": str, "end": str}
    return (
        table(summaries, **keys, **tested, r2=float, gls_r2=float, **sampled),
        table(prices, **keys, factor=str, price=float, t=float),
        table(fits, **keys, asset=str, mean=float, predicted=float, alpha=float, t=float),
    )
