"""What `select` says first: its finding, key figures and caveats."""

import math
from collections.abc import Iterator

import polars as pl

from factorzoo.commands.common.record import RECENT
from factorzoo.commands.common.record_views import (
    Standing,
    among,
    gain_claim,
    left_out_sentences,
    start_advice,
    too_good_sentence,
    with_interval,
)
from factorzoo.commands.select.contest_views import LEVEL, verdict_on_models
from factorzoo.commands.select.result import SelectResult
from factorzoo.errors import listed
from factorzoo.report.page import Fact
from factorzoo.report.wording import counted, number
from factorzoo.stats.performance import yearly


def finding(result: SelectResult) -> str:
    if result.suspects:
        return too_good_sentence(result.suspects, "model", ", as given or hedged,")
    parts = _out_of_sample(result), _in_sample(result), verdict_on_models(result)
    return " ".join(filter(None, parts))


def _out_of_sample(result: SelectResult) -> str:
    whole, rival = (Standing.of(result.record, name) for name in ("selected", "benchmark"))
    if whole is None or rival is None:
        published = " of a published series" * result.dated
        return (
            "Nothing could be tested out of sample, which needs a December with "
            f"{result.settings['min_months']} months{published} before it, and returns after it."
        )
    if whole.too_short:
        return whole.too_short
    if not result.yearly["picks"].sum():
        return (
            f"Choosing afresh each December {among(result.dated)} added nothing to the benchmark "
            f"from {whole.span}: no series ever had an alpha with |t| above 3."
        )
    if whole.ahead:
        verdict = gain_claim(result.dated, " over the benchmark")
    elif whole.lead.below_zero:
        verdict = "That is reliably worse"
    elif whole.sharpe.above_zero:
        verdict = "The gap could be luck"
    else:
        verdict = "That is no evidence of a gain"
    return (
        f"Chosen afresh each December {among(result.dated)}, the model earned a yearly Sharpe "
        f"ratio of {with_interval(whole.sharpe)} before costs from {whole.span}, against "
        f"the benchmark's {number(rival.sharpe.estimate)}. {verdict}.{_lately(result, whole)}"
    )


def _lately(result: SelectResult, whole: Standing) -> str:
    recent, rival = (Standing.of(result.record, n, RECENT) for n in ("selected", "benchmark"))
    if recent is None or rival is None or not whole.ahead:
        return ""
    doubt = ", a gap that could be luck" * (not recent.ahead)
    return (
        f" The last ten years gave {number(recent.sharpe.estimate)} against "
        f"{number(rival.sharpe.estimate)}{doubt}."
    )


def _in_sample(result: SelectResult) -> str:
    picks, tested = result.path.height, result.series["t_before"].count()
    if not picks:
        return f"On all months, none of {tested:,} series has a benchmark alpha with |t| above 3."
    left = result.path["alphas_left"][-1]
    ratio = f"{_hindsight_sharpe(result):.2f}"
    return (
        f"In hindsight, adding {picks:,} of {tested:,} series to the benchmark leaves "
        f"{counted(left, 'alpha') if left else 'no alpha'} with |t| above 3; that model's "
        f"in-sample Sharpe ratio of {ratio} is no forecast."
    )


def _hindsight_sharpe(result: SelectResult) -> float:
    squared = [result.benchmark["squared_sharpe"], *result.path["squared_sharpe"]][-1]
    return float(yearly(math.sqrt(squared)))


def facts(result: SelectResult) -> list[Fact]:
    standings = {
        "Sharpe ratio, out of sample": Standing.of(result.record, "selected"),
        "The benchmark's": Standing.of(result.record, "benchmark"),
    }
    alphas = counted(int(result.benchmark["alphas_left"]), "alpha")
    return [
        *(own.fact(label) for label, own in standings.items() if own and not own.too_short),
        Fact("Series added", f"{result.path.height:,}", f"the benchmark alone leaves {alphas}"),
        Fact("Sharpe ratio in hindsight", f"{_hindsight_sharpe(result):.2f}", "not a forecast"),
    ]


def caveats(result: SelectResult) -> Iterator[str]:
    path, series = result.path, result.series
    last = path.row(-1, named=True) if path.height else result.benchmark
    if left := int(last["alphas_left"]):
        yield f"The limit of {counted(path.height, 'pick')} left {counted(left, 'alpha')}."
    elif last["p_grs"] is not None and last["p_grs"] < LEVEL:
        yield "The alphas left are small one by one, but the GRS test rejects that all are 0."
    if fragile := listed(path.filter(pl.col("share_close") < 0.5)["name"]):
        yield f"Most bootstrap samples pick neither these nor a close substitute: {fragile}."
    whole = Standing.of(result.record, "selected")
    yield from start_advice(whole, result.settings, result.settings["min_months"])
    yield from left_out_sentences(series)
    if gappy := listed(series.filter(pl.col("gaps") > 0, status="picked")["name"]):
        yield f"Missing returns count as 0, as in these picks: {gappy}."
    if result.dated and (undated := series["published"].null_count()):
        yield f"The yearly models leave out {undated:,} series with no publication date."
