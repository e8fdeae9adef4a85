"""What `walk-forward` says first: its finding, key figures and caveats."""

from collections.abc import Iterator

import polars as pl

from factorzoo.commands.common import record_views as words
from factorzoo.commands.walk_forward.result import WalkForwardResult
from factorzoo.methods.backtest.record import LEVEL
from factorzoo.report.page import Fact, Headline
from factorzoo.stats.corrections import critical_t


def headline(result: WalkForwardResult) -> Headline:
    sentences = [*_comparison(result), *_doubts(result)]
    return Headline(" ".join(sentences[:3]), _facts(result), [*sentences[3:], *_caveats(result)])


def _comparison(result: WalkForwardResult) -> list[str]:
    months = result.returns["month"]
    gap = result.differences.filter(weighting="equal", against="removed").row(0, named=True)
    both = f"{gap['months']} months between {months[0]} and {months[-1]}"
    if gap["alpha_se"] is None:
        return [f"Remaining and removed anomalies both existed in {both}: too few to compare them."]
    clear = abs(gap["alpha"]) > max(2, critical_t(LEVEL / result.possible_picks)) * gap["alpha_se"]
    return [
        f"Held after the scan that chose them, {words.cost_used(result)}, in the {both} when both "
        f"existed, the remaining anomalies earned an alpha {abs(gap['alpha']):.2f}% a month "
        f"{'above' if gap['alpha'] >= 0 else 'below'} the removed ones' (standard error "
        f"{gap['alpha_se']:.2f}).",
        "That is more than two standard errors." if clear else "That could be chance.",
    ]


def _doubts(result: WalkForwardResult) -> Iterator[str]:
    """What could overturn the comparison, the gravest first."""
    if result.hindsight:
        yield f"{words.hindsight_benchmark(result)}, so the scans until then knew the future."
    yield from words.inherited_doubts(result)
    if not result.dated:
        yield "The returns include years before the anomalies were published."


def _facts(result: WalkForwardResult) -> list[Fact]:
    first, last = (result.scans.row(at, named=True) for at in (0, -1))
    facts = [
        Fact(
            "Yearly scans",
            f"{result.scans.height}",
            f"{first['as_of']} to {last['as_of']}, groups of up to {result.settings['max_size']}",
        ),
        Fact("Remaining in the last", f"{last['remaining']:,}", f"of {last['tested']:,} tested"),
    ]
    before = pl.col("status").shift().over("name")
    tested = ["remaining", "removed"]
    changed = (
        result.statuses.with_columns(before=before)
        .filter(pl.col("status").is_in(tested), pl.col("before").is_in(tested))
        .select((pl.col("status") != pl.col("before")).mean())
        .item()
    )
    if changed is not None:
        facts.append(Fact("Change status in a year", f"{changed:.0%}", "of tested anomalies"))
    if result.stability["bootstrap_share"].count():
        remaining = result.stability.filter(status="remaining")
        firm = (remaining["bootstrap_share"] < 0.5).sum()
        detail = f"of the {remaining.height:,} remaining, in most bootstrap scans"
        facts.append(Fact("Still remain", f"{firm:,}", detail))
    return facts


def _caveats(result: WalkForwardResult) -> list[str]:
    caveats = []
    if not result.dated:
        caveats.append(
            "No publication dates were given, so anomalies are held before anyone had found them, "
            "and publication bias is not removed. Add a --catalog with dates."
        )
    scans = pl.concat([result.scans["stages"], result.stability_scans["stages"]])
    stopped = scans.is_between(1, result.settings["max_size"] - 1).sum()
    if stopped:
        caveats.append(
            f"{stopped} scans stopped before groups of {result.settings['max_size']}, at a stage "
            f"with more than {result.settings['max_groups']:,} groups. Raise --max-groups to go on."
        )
    if result.left_out.height:
        counts = (f"{count:,} {item}" for item, count, _ in result.left_out.iter_rows())
        caveats.append(f"Left out, and listed in the report: {'; '.join(counts)}.")
    return caveats
