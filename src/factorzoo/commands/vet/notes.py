"""What the reader of one run should be warned of."""

from itertools import compress

import numpy as np

from factorzoo.commands.common.shipped_prior import shipped_prior
from factorzoo.commands.vet.background import Library
from factorzoo.commands.vet.inputs import Candidate, Identity, until
from factorzoo.commands.vet.membership import Member
from factorzoo.commands.vet.review import Review
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.methods.verdicts.decay import HORIZON
from factorzoo.report.wording import counted
from factorzoo.runs.result import LeftOut
from factorzoo.stats.alphas import MIN_MONTHS

_FEW_FORERUNNERS = 30
_STALE_MONTHS = 36


def warnings(candidate: Candidate, review: Review, library: Library) -> tuple[str, ...]:
    same, namesakes = _members(candidate.identity, library.zoo, review.background.now)
    notes = [*_on_the_claim(review), *_on_the_search(review)]
    member = review.background.member
    if member:
        notes.append(_on_the_member(member, review))
    elif same:
        notes.append(f"The zoo holds it as {listed(same)}, which was left out of the prior.")
    if namesakes:
        notes.append(
            f"The zoo's {listed(namesakes)} has its name but other returns. It was left out, in "
            "case it is the same idea."
        )
    if review.facts.chosen_until:
        notes.append(_on_the_choice(review))
    if review.series and review.backtest_end is None and not member:
        names = [*same, *review.series.names]
        notes += _publication_advice(review.series, library.catalog, names)
    if review.spanning and review.spanning.gaps:
        notes.append(f"Against the zoo, {review.spanning.gaps:,} missing returns counted as 0.")
    return (*notes, *_on_the_prior(review, library))


def _members(candidate: Identity, zoo: Returns | None, now: int) -> tuple[list[str], list[str]]:
    """The zoo's series that are the candidate, and those that only share its name."""
    if zoo is None:
        return [], []
    named = candidate.has_name_of(zoo)
    alike = candidate.has_returns_of(until(zoo, now)) if candidate.returns else named
    return list(compress(zoo.names, alike)), list(compress(zoo.names, named & ~alike))


def _on_the_member(member: Member, review: Review) -> str:
    opening = f"The zoo holds it as {member.name}, so it gets the forecast that rank gives"
    if review.backtest_end is None:
        return (
            f"{opening}. It has no publication date with a sample here, so its last ten years "
            "stand in for life after publication. If they helped to pick it, give --published."
        )
    return f"{opening}, and its months after {format_month(review.launch)} count as live."


def _on_the_choice(review: Review) -> str:
    opening = f"It was chosen on data up to {review.facts.chosen_until}"
    if review.mean.outlook.after and review.backtest_end:
        return f"{opening}, so only months after {format_month(review.launch)} count as live."
    return f"{opening}, and has no live record apart from its backtest."


def _on_the_search(review: Review) -> list[str]:
    claim, facts, tried = review.claim, review.facts, review.search.tried
    if claim.tried is not None or claim.trials is not None:
        return []
    if tried == 1:
        published = np.isfinite(review.mean.outlook.centre)
        advice = "If this signal was picked from many, say so with --tried or --trials."
        return [] if published else [advice]
    parts = [counted(facts.tried, "signal")]
    if facts.variants > 1:
        parts.append(f"ways of trading that are worth {facts.variants:.1f} independent ones")
    if facts.direction_chosen:
        parts.append("either sign")
    how = f": {', times '.join(parts)}" if len(parts) > 1 else ""
    return [
        f"Its search counts as {tried:,} tries{how}. To say otherwise, give --tried, or --trials "
        "with their returns."
    ]


def _on_the_claim(review: Review) -> list[str]:
    claim, before, notes = review.claim, review.mean.outlook.before, []
    if before.t[0] < 0 and review.facts.costs != "paid":
        notes.append(
            "The in-sample mean is negative in the claimed direction. If the claim is that the "
            "other side wins, reverse --direction."
        )
    elif before.t[0] > review.background.forerunners.mean.t[-1]:
        notes.append(
            f"A t of {before.t[0]:.1f} is above nearly all published anomalies', so the forecast "
            "extrapolates."
        )
    if review.direction < 0:
        notes.append("It is held in reverse, so every return here is the negative of those given.")
    if review.series is None and claim.sample_months is None:
        notes.append(
            f"Its sample is taken to be {before.months[0]:,.0f} months, the median of published "
            "anomalies; --sample-months sets it."
        )
    if review.alpha and review.mean.outlook.after and not review.alpha.outlook.after:
        notes.append(
            "The benchmark does not cover both its backtest and its live months, so the "
            "alpha's forecast has no live record."
        )
    return notes


def _on_the_prior(review: Review, library: Library) -> list[str]:
    known, notes = review.background.forerunners, []
    if known.shipped and library.zoo and library.catalog.of(library.zoo.names)["published"].count():
        notes.append("The zoo has too few published anomalies to teach a prior of its own.")
    if review.background.member and review.mean.outlook.decay is shipped_prior().mean.decay:
        notes.append("The zoo cannot show how much lasts, so published anomalies' decay stands in.")
    if known.count < _FEW_FORERUNNERS:
        notes.append(f"The prior rests on only {known.count} published anomalies.")
    if review.background.now - known.last > _STALE_MONTHS:
        notes.append(f"The prior's returns end in {format_month(known.last)}, so it is old.")
    if review.alpha and known.alpha is None:
        notes.append(
            "The benchmark covers too few of the papers' samples, so its alpha is taken to decay "
            "as mean returns did."
        )
    return notes


def _publication_advice(returns: Returns, catalog: Catalog, names: list[str]) -> list[str]:
    for name, date in zip(names, catalog.numbers("published", names), strict=True):
        if np.isfinite(returns.values[returns.months <= date]).sum() >= MIN_MONTHS:
            month = format_month(int(date))
            advice = (
                f"All its months were taken as in sample. If it is the catalog's {name}, add "
                f"--published {month} to count the later ones as out of sample."
            )
            return [advice] if date < returns.last else []
    return []


def unused(candidate: Candidate, review: Review) -> list[LeftOut]:
    """Rows for `left_out`: what the sort could not use, and months that the forecast does not."""
    given, used, now = candidate.identity.returns, review.series, review.background.now
    if given is None or used is None:
        return []
    outlook = review.mean.outlook
    weighed = sum(record.months[0] for record in (outlook.before, outlook.after) if record)
    idle = int(np.isfinite(used.values).sum() - weighed)
    later = int(np.isfinite(given.values[given.months > now]).sum())
    return [
        *candidate.left_out,
        ("candidate's months", later, f"after {format_month(now)}"),
        ("candidate's months", int(np.isnan(used.values).sum()), "no return; left as gaps"),
        (
            "candidate's months",
            idle,
            f"neither in its backtest nor live among the last {HORIZON}, so not in the forecast",
        ),
    ]
