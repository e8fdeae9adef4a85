"""What `select` says first: its finding, key figures and caveats."""

import math
from collections.abc import Iterator

import polars as pl

from factorzoo.commands.common import record_views as words
from factorzoo.commands.common.record import RECENT, RecordRow
from factorzoo.commands.select.contest import SELECTED
from factorzoo.commands.select.result import SelectResult
from factorzoo.commands.select.views import verdict_on_models
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import LEVEL, Sharpe
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, number
from factorzoo.stats.performance import yearly

# A pick is fragile if fewer bootstrap samples than this choose it or a close substitute.
_STABLE_SHARE = 0.5
# Sharpe ratios that differ by less than this are those of one portfolio.
_ROUNDING = 1e-6


def headline(result: SelectResult) -> Headline:
    sentences = [*_record(result), *_doubts(result), _in_hindsight(result)]
    caveats = [*sentences[3:], *_caveats(result)]
    return Headline(" ".join(sentences[:3]), _facts(result), caveats)


def _record(result: SelectResult) -> Iterator[str]:
    """One or two sentences: the last ten years, and then the whole record and the named models."""
    whole, rival = (RecordRow.of(result.record, name) for name in ("selected", "benchmark"))
    if whole is None or rival is None:
        series = "a series that was known by then" if result.dated or result.known else "a series"
        yield (
            "Nothing could be tested, since that needs a December with "
            f"{result.settings['min_months']} months of {series}, and returns after it."
        )
        return
    if not whole.testable:
        yield words.too_short_sentence(whole)
        return
    better = _better_model(result)
    if not result.yearly["picks"].sum() or math.isnan(whole.sharpe.estimate):
        yield (
            f"From {whole.span}, {words.sample_kind(result)} and {words.cost_used(result)}, "
            "choosing afresh each December found no series worth adding to the benchmark."
        )
    else:
        recent = RecordRow.of(result.record, "selected", RECENT)
        recent_rival = RecordRow.of(result.record, "benchmark", RECENT)
        latest = recent or whole
        yield (
            f"{words.opening(result, latest)}, a model chosen afresh each December "
            f"{_against(result, latest, recent_rival or rival)}."
        )
        if recent:
            since = (
                f"Since {whole.start} it earned {number(whole.sharpe.estimate)} against "
                f"{_figure(rival)}, {_verdict(result, whole)}"
            )
            yield f"{since}, but {better}." if better else f"{since}."
            return
    if better:
        yield f"Of the named models, {better}."


def _figure(row: RecordRow) -> str:
    return "0" if math.isnan(row.sharpe.estimate) else number(row.sharpe.estimate)


def _against(result: SelectResult, row: RecordRow, rival: RecordRow) -> str:
    if math.isnan(row.sharpe.estimate):
        return "held nothing"
    return (
        f"earned a yearly Sharpe ratio of {words.with_interval(row.sharpe)} against the "
        f"benchmark's {_figure(rival)}: {_verdict(result, row)}"
    )


def _verdict(result: SelectResult, row: RecordRow) -> str:
    if row.ahead(result.possible_picks):
        return words.gain_words(result)
    if row.lead.below_zero():
        return "reliably worse"
    return "a gap that could be luck" if row.sharpe.above_zero() else "no evidence of a gain"


def _better_model(result: SelectResult) -> str | None:
    """A clause about the named model that beat the yearly selections by most, if any did."""
    named = pl.col("other").is_in(list(result.settings["model"] or ()))
    behind = result.differences.filter(
        named, pl.col("test_difference") < -_ROUNDING, model=SELECTED
    )
    if not behind.height:
        return None
    gap = behind.sort("test_difference").row(0, named=True)
    rows = result.comparison.rows_by_key("model", named=True, unique=True)
    theirs, ours = rows[gap["other"]], rows[SELECTED]
    reliably = Sharpe(gap["test_difference"], gap["test_se"] or math.nan).below_zero()
    return (
        f"{gap['other']} beat it from {ours['test_start']} to {ours['test_end']} "
        f"({number(theirs['test_sharpe'])} against {number(ours['test_sharpe'])}, "
        f"{'reliably' if reliably else 'perhaps by luck'})"
    )


def _doubts(result: SelectResult) -> Iterator[str]:
    """What could overturn the record, the gravest first."""
    if result.hindsight:
        yield (
            f"{words.hindsight_benchmark(result)}, so until then the record starts from its other "
            "factors."
        )
    yield from words.inherited_doubts(result)
    if len(result.assumption) > 1:
        yield result.assumption[0]


def _in_hindsight(result: SelectResult) -> str:
    picks, tested = result.path.height, result.series["t_before"].count()
    if not picks:
        return f"On all months, none of {tested:,} series has a benchmark alpha with |t| above 3."
    left = result.path["alphas_left"][-1]
    return (
        f"In hindsight, adding {picks:,} of {tested:,} series to the benchmark leaves "
        f"{counted(left, 'alpha') if left else 'no alpha'} with |t| above 3; that model's "
        f"in-sample Sharpe ratio of {_hindsight_sharpe(result):.2f} is no forecast."
    )


def _hindsight_sharpe(result: SelectResult) -> float:
    squared = [result.benchmark["squared_sharpe"], *result.path["squared_sharpe"]][-1]
    return float(yearly(math.sqrt(squared)))


def _facts(result: SelectResult) -> list[Fact]:
    rows = {
        "Last ten years": RecordRow.of(result.record, "selected", RECENT),
        words.whole_label(result): RecordRow.of(result.record, "selected"),
        "The benchmark's": RecordRow.of(result.record, "benchmark"),
    }
    alphas = counted(int(result.benchmark["alphas_left"]), "alpha")
    return [
        *(words.sharpe_fact(label, row) for label, row in rows.items() if row and row.testable),
        Fact("Series added", f"{result.path.height:,}", f"the benchmark alone leaves {alphas}"),
        Fact("Sharpe ratio in hindsight", f"{_hindsight_sharpe(result):.2f}", "not a forecast"),
    ]


def _caveats(result: SelectResult) -> Iterator[str]:
    path, series = result.path, result.series
    yield from result.assumption[-1:]
    if verdict := verdict_on_models(result):
        yield verdict
    if result.mean_cost:
        yield "Series are picked before costs, and factors that come with no cost pay none."
    last = path.row(-1, named=True) if path.height else result.benchmark
    if left := int(last["alphas_left"]):
        yield f"The limit of {counted(path.height, 'pick')} left {counted(left, 'alpha')}."
    elif last["p_grs"] is not None and last["p_grs"] < LEVEL:
        yield "The alphas left are small one by one, but the GRS test rejects that all are 0."
    if fragile := listed(path.filter(pl.col("share_close") < _STABLE_SHARE)["name"]):
        yield f"Most bootstrap samples pick neither these nor a close substitute: {fragile}."
    yield from words.start_advice(result, RecordRow.of(result.record, "selected"))
    yield from words.reversed_sentences(series.filter(status="picked"))
    yield from words.left_out_sentences(series)
    if gappy := listed(series.filter(pl.col("gaps") > 0, status="picked")["name"]):
        yield f"Missing returns count as 0, as in these picks: {gappy}."
    if result.dated and (undated := series["published"].null_count()):
        yield f"The yearly models leave out {undated:,} series with no publication date."
