"""What a scan says first: the paper's counts, and then what the alphas add to them."""

import polars as pl

from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.own_factors import IS_A_FACTOR
from factorzoo.commands.common.spanned import IS_SUSPECT, cost_kinds, inherited_warnings
from factorzoo.commands.scan.result import ScanResult
from factorzoo.errors import listed
from factorzoo.methods.scan.evidence import Sample
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, describe_hurdle
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, share
from factorzoo.stats.alphas import MIN_MONTHS

_NOT_REAL = "An anomaly that remains is not shown to be spanned, which does not show it to be real."
_ROBUSTNESS = (
    "What remains depends on the window, the benchmark and the training share. To see which "
    "anomalies hold throughout, run factorzoo robustness on the same files."
)


def headline(result: ScanResult) -> Headline:
    first = result.benchmark_returns["month"][0]
    warnings = inherited_warnings(result.known, result.benchmark_known, first)
    if result.remaining:
        warnings.append(_NOT_REAL)
    finding = " ".join([_counts(result), _alphas(result), *warnings[:1]])
    caveats = [*_stopped(result), *warnings[1:], *_untested(result), _ROBUSTNESS]
    return Headline(finding, _facts(result), caveats)


def benchmark_name(result: ScanResult) -> str:
    return ", ".join(result.settings["factors"])


def has_alphas(result: ScanResult) -> bool:
    return result.anomalies["alpha"].count() > 0


def has_costs(result: ScanResult) -> bool:
    return result.anomalies["cost"].count() > 0


def prior_and_test_months(result: ScanResult) -> tuple[str, str]:
    months = result.benchmark_returns["month"]
    training = Sample.split(len(months), result.settings["train_share"]).training
    return f"{months[0]} to {months[training - 1]}", f"{months[training]} to {months[-1]}"


def _basis(result: ScanResult) -> str:
    return cost_basis(cost_kinds(result.known, [*result.removed, *result.remaining]))


def _strong(result: ScanResult, status: str) -> int:
    return result.anomalies.filter(pl.col("net_t") > SIGNIFICANT_T, status=status).height


def _subject(count: int, singular: str, plural: str) -> str:
    """A count and its verb: none remains, 1 remains, 2 remain."""
    return f"{count:,} {singular if count == 1 else plural}" if count else f"none {singular}"


def _counts(result: ScanResult) -> str:
    removed, remaining = len(result.removed), len(result.remaining)
    first, last = result.window or ("", "")
    scan = "the scan removes" if result.complete else "the scan is incomplete: so far it removes"
    tested = counted(removed + remaining, "anomaly", "anomalies")
    return (
        f"Against the benchmark ({benchmark_name(result)}), {scan} {removed:,} of the {tested} "
        f"tested over {first} to {last}, and {_subject(remaining, 'remains', 'remain')}."
    )


def _alphas(result: ScanResult) -> str:
    if not has_alphas(result):
        return f"None is called spanned, since that takes an alpha, and {MIN_MONTHS} months."
    clauses = []
    if result.removed:
        spanned = _subject(len(result.spanned), "is", "are")
        strong = _subject(_strong(result, "removed"), "keeps", "keep")
        clauses.append(
            f"of the removed, {spanned} shown to have a negligible alpha, and {strong} a strong "
            f"one (|t| above {SIGNIFICANT_T}, {_basis(result)})"
        )
    if result.remaining and (has_costs(result) or not result.removed):
        strong = _subject(_strong(result, "remaining"), "has", "have")
        clauses.append(f"of the remaining, {strong} a strong alpha {_basis(result)}")
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."


def _facts(result: ScanResult) -> list[Fact]:
    spanned, removed, remaining = map(len, (result.spanned, result.removed, result.remaining))
    tested = removed + remaining
    facts = [
        Fact(label, f"{count:,}", f"{share(count / tested)} of those tested")
        for label, count in (("Removed", removed), ("Remaining", remaining))
    ]
    if removed and has_alphas(result):
        hurdle = describe_hurdle(result.settings["min_premium"])
        strong = f"|t| above {SIGNIFICANT_T}, {_basis(result)}"
        facts += [
            Fact("Spanned", f"{spanned:,}", f"removed, with an alpha under {hurdle}"),
            Fact("Removed, with a strong alpha", f"{_strong(result, 'removed'):,}", strong),
        ]
    if removed:
        bound = f"group-level EFDR, at most q = {result.settings['q']:.3g}"
        facts.append(Fact("Expected errors among groups", share(result.group_efdr, 1), bound))
    prior, test = prior_and_test_months(result)
    return [*facts, Fact("Months that only set the prior", prior, f"the stages test {test}")]


def _stopped(result: ScanResult) -> list[str]:
    if result.next_groups is None:
        return []
    return [
        f"Stage {result.stages.height + 1} was not started: its {result.next_groups:,} groups "
        f"are past the limit of {result.settings['max_groups']:,}. To go on, run again with "
        f"--max-groups {result.next_groups} or more, and --cluster if that is too much for one "
        f"machine. To stop here, use --max-size {result.stages.height}."
    ]


def _untested(result: ScanResult) -> list[str]:
    reasons = {
        IS_SUSPECT: "an earlier run found them suspect",
        IS_A_FACTOR: "they are benchmark factors",
    }
    why = pl.col("reason").replace_strict(reasons, default="of gaps in the window")
    untested = result.anomalies.filter(status="untested")
    return [
        f"Untested, because {reason} ({len(names):,}): {listed(names)}."
        for reason, names in untested.group_by(why, maintain_order=True).agg("name").iter_rows()
    ]
