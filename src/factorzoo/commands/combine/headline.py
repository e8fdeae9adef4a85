"""What `combine` says first: its finding, key figures and caveats."""

import math
from collections.abc import Iterator

import polars as pl

from factorzoo.commands.combine.changes import WEIGHT_SETTINGS
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common import record_views as words
from factorzoo.commands.common.models import ALPHA
from factorzoo.commands.common.record import RECENT, WHOLE, RecordRow
from factorzoo.commands.sort.reading import amount
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.options.table import defaults_of, flag
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, number, percent
from factorzoo.stats.performance import MONTHLY

# Realised volatility this far over the target is worth a warning, as is a cap that keeps the
# predicted one this far under it.
_OVERSHOOT, _UNDERSHOOT = 1.15, 0.995
# A held series may be in other units if the typical series is this many times as volatile, or if
# its own volatility is under this, in % a month.
_ODD_RATIO, _ODD_VOLATILITY = 10, 0.1
_LEAST_SHOWN = 0.001
_USUAL_MONTHS = defaults_of("combine")["min_months"]


def headline(result: CombineResult) -> Headline:
    sentences = [*_record(result), *_doubts(result)]
    caveats = [*sentences[3:], *_caveats(result)]
    return Headline(" ".join(sentences[:3]), _facts(result), caveats)


def _record(result: CombineResult) -> tuple[str, str]:
    """A sentence on the last ten years, and one on the whole record and on what is held now."""
    whole, equal = (RecordRow.of(result.record, name) for name in ("combined", "equal"))
    kept = result.weights.filter(decision="keep")["name"]
    held = f"{len(kept):,} of {result.weights.height:,} series"
    if not len(kept):
        held = "nothing"
    elif _alone(result):
        held = kept[0]
    if result.positions.height:
        held += f", in {counted(result.positions.height, 'stock')}"
    if result.book and result.book["capacity"]:
        held += f", with a capacity of {amount(result.book['capacity'])}"
    holds = f"of {result.as_of} the rule holds {held}"
    untested = f"As {holds}, by untested weights that were fitted {words.cost_used(result)}."
    if whole is None or equal is None:
        return "There is no record yet, so nothing shows that this book will earn.", untested
    if not whole.testable:
        return words.too_short_sentence(whole), untested

    recent = RecordRow.of(result.record, "combined", RECENT)
    latest = recent or whole
    earned = "the rule found nothing worth holding"
    if math.isfinite(latest.sharpe.estimate):
        kind = "book" if _alone(result) else "combination"
        what = f"the {kind}"
        if result.book and result.book["long_only"]:
            what = f"the long-only {kind}, less all stocks,"
        earned = (
            f"{what} earned a yearly Sharpe ratio of {words.with_interval(latest.sharpe)}"
            f": {_verdict(result, latest)}"
        )
    context = f"As {holds}."
    rival = None
    if math.isfinite(equal.sharpe.estimate) and not _alone(result):
        rival = number(equal.sharpe.estimate)
    if recent and math.isfinite(whole.sharpe.estimate):
        against = f" against {rival} for equal weights" if rival else ""
        verdict = _verdict(result, whole)
        remark = "" if verdict == _verdict(result, recent) else f" ({verdict})"
        context = (
            f"Since {whole.start} it earned {number(whole.sharpe.estimate)}{remark}{against}, and "
            f"as {holds}."
        )
    elif rival:
        context = f"Equal weights earned {rival} since {whole.start}, and as {holds}."
    return f"{words.opening(result, latest, _netted_cost(result, latest))}, {earned}.", context


def _alone(result: CombineResult) -> bool:
    """With one series there is nothing to combine, and equal weights are no rival."""
    return result.weights.height == 1


def _netted_cost(result: CombineResult, row: RecordRow) -> str | None:
    """What a book of stocks paid over one period of its record."""
    if not result.book or not result.book["netted"] or not result.mean_cost:
        return None
    earned = result.returns.filter(strategy="combined").tail(row.months)
    paid = earned.select((pl.col("gross") - pl.col("net")).mean()).item()
    return (
        f"{words.basis(result)} of {percent(paid)} a month on the netted trades" if paid else None
    )


def _verdict(result: CombineResult, row: RecordRow) -> str:
    if row.sharpe.above_zero(result.possible_picks):
        return words.gain_words(result)
    return "a reliable loss" if row.sharpe.below_zero() else "no evidence of a gain"


def _doubts(result: CombineResult) -> Iterator[str]:
    """What could overturn the record or the weights, the gravest first."""
    yield from _odd_units(result.weights)
    months = result.weights.filter(decision="keep")["months"].to_list()
    if months and min(months) < _USUAL_MONTHS:
        yield (
            f"The weights rest on as few as {min(months)} months, which show little: they tell a "
            f"yearly Sharpe ratio only to within ±{2 * math.sqrt(MONTHLY / min(months)):.1f}."
        )
    yield from words.doubts_of_data(result)
    if months and _shows_nothing(result):
        yield (
            "That is no advice to trade: the rule gives weight to whatever seems to help, however "
            "weak the evidence."
        )
    yield from words.doubts_of_choice(result)
    if len(result.assumption) > 1:
        yield result.assumption[0]
    if names := _dropped_at_assumed_cost(result):
        yield (
            f"No cost is known for {listed(names, 3)}, and the one assumed takes all the gain: "
            "that means no weight in the book, and a lower record for equal weights."
        )
    if not result.gain:
        return
    spanning = _alphas(result).filter(pl.col("t") <= SIGNIFICANT_T)["model"]
    if len(spanning):
        yield f"It has no reliably positive alpha against {' or '.join(map(_named, spanning))}."
    if words.basis(result) == words.BEFORE_COSTS:
        whole, lately = _break_even(result)
        sentence = f"It breaks even at a cost of {percent(whole)} a month per series"
        yield (
            f"{sentence}, and {percent(lately)} in the last ten years."
            if lately
            else f"{sentence}."
        )


def _shows_nothing(result: CombineResult) -> bool:
    """Whether the record could be tested, and fails even with no allowance for a search."""
    rows = [RecordRow.of(result.record, "combined", period) for period in (WHOLE, RECENT)]
    tested = [row for row in rows if row and row.testable]
    return bool(tested) and not any(row.sharpe.above_zero(1) for row in tested)


def _dropped_at_assumed_cost(result: CombineResult) -> list[str]:
    """Series of unknown cost that earn before costs, but not after those assumed for them."""
    yearly_cost = pl.col("cost") / pl.col("volatility") * math.sqrt(MONTHLY)
    assumed = pl.col("name").is_in(result.settings["costs_assumed"] or [])
    ruined = pl.col("sharpe").is_between(-yearly_cost, 0)
    return result.weights.filter(assumed, ruined)["name"].to_list()


def _odd_units(weights: pl.DataFrame) -> Iterator[str]:
    """A series that is a hundred times too small gets a weight a hundred times too large."""
    typical = weights["volatility"].quantile(0.5, "higher") or 0.0
    limit = max(typical / _ODD_RATIO, _ODD_VOLATILITY)
    odd = weights.filter(pl.col("volatility") < limit, decision="keep").sort("volatility")
    if odd.height:
        name, weight, volatility = odd.select("name", "weight", "volatility").row(0)
        others = f", against a typical {typical:.2g}%" if volatility < typical / _ODD_RATIO else ""
        yield (
            f"Check the units of {listed(odd['name'], 3)}: {name} gets a weight of {weight:,.1f} "
            f"because its volatility is only {volatility:.2g}% a month{others}."
        )


def _alphas(result: CombineResult) -> pl.DataFrame:
    return result.models.filter(name="combined", term=ALPHA).drop_nulls("t")


def _named(model: str) -> str:
    return "the benchmark" if model == "Benchmark" else model


def _break_even(result: CombineResult) -> tuple[float | None, float | None]:
    """Over the whole record, and over its last ten years."""
    return result.costs["break_even"][0], result.costs["recent_break_even"][0]


def _facts(result: CombineResult) -> list[Fact]:
    whole, equal = (RecordRow.of(result.record, name) for name in ("combined", "equal"))
    if whole is None or equal is None or not whole.testable:
        return list(_book_facts(result))
    recent = RecordRow.of(result.record, "combined", RECENT)
    gap = "reliably less" if whole.lead.above_zero() else "a gap that could be luck"
    gap = "reliably more" if whole.lead.below_zero() else gap
    rival = words.sharpe_fact("Equal weights", equal, gap if math.isfinite(whole.lead.se) else "")
    target = f"a month; the target is {result.settings['target_volatility']:g}%"
    cost, lately = _break_even(result)
    per = "a month per series"
    if lately:
        per += f"; {percent(lately)} in the last ten years"
    return [
        *([words.sharpe_fact("Last ten years", recent)] if recent else []),
        words.sharpe_fact(words.whole_label(result), whole),
        *([] if _alone(result) else [rival]),
        Fact("Realised volatility", percent(whole.volatility), target),
        Fact("Break-even cost", percent(cost), per),
        *_book_facts(result),
        *(
            Fact(f"Alpha against {_named(model)}", percent(alpha), f"a month; t = {number(t)}")
            for model, alpha, t in _alphas(result).select("model", "estimate", "t").rows()
        ),
    ]


def _book_facts(result: CombineResult) -> Iterator[Fact]:
    book = result.book
    if book and result.positions.height:
        stocks = counted(result.positions.height, "stock")
        yield Fact("Positions", stocks, f"to hold for {book['held_in']}")
    if book and book["netted"]:
        apart = f"a month; {percent(book['unnetted_cost'])} if each signal traded alone"
        yield Fact("Cost of the netted trades", percent(result.costs["cost"][0]), apart)
    if book and book["capacity"] is not None:
        yield Fact("Capacity", amount(book["capacity"]), "the capital that leaves no net return")


def _book_caveats(result: CombineResult) -> Iterator[str]:
    book, trades = result.book, result.trades
    if result.without_panel:
        yield (
            f"The trades of {listed(result.without_panel, 3)} are not netted, and there are no "
            "positions. Those need one panel, or one sort whose panel is unchanged and at hand."
        )
    if not book:
        return
    if book["has_passed"]:
        yield (
            f"The positions are for {book['held_in']}, which has passed: the panel has no signals "
            "for the period to come."
        )
    if book["stopped"]:
        closing = " Their trades only close earlier positions." if trades.height else ""
        yield (
            f"{counted(len(book['stopped']), 'stock')} had no return in the period before, and may "
            f"have stopped trading: {listed(map(str, book['stopped']), 5)}. The positions leave "
            "out those that are no longer in the panel, and the rest of each leg takes up their "
            f"weight.{closing}"
        )
    if book["long_only"] and result.positions.height:
        yield (
            "Returns and volatility are relative to all stocks. The positions take "
            f"{result.positions['weight'].sum():.0%} of capital, and carry the market's risk too."
        )
    if result.returns.height and not book["netted"]:
        yield "The record pays the costs that you stated, so netting saves nothing in it."
    if trades.height:
        yield (
            f"The new positions take {counted(trades.height, 'trade')}, worth "
            f"{trades['change'].abs().sum():.1%} of capital."
        )
    elif result.previous and not result.previous["positions"]:
        yield "The earlier run had no positions, so no trades are listed."
    if trades.height and result.previous and (trades["drifted"] != trades["before"]).any():
        earned = 100 * float((trades["drifted"] - trades["before"]).sum())
        yield (
            f"Left untraded from {result.previous['held_in']} until now, the earlier positions "
            f"would have earned {percent(earned)} of capital."
        )


def _reversed(result: CombineResult) -> Iterator[str]:
    kept = result.weights.filter(decision="keep")
    if not (result.book and result.book["long_only"]):
        yield from words.reversed_sentences(kept)
    elif names := listed(kept.filter(direction=-1)["name"], 5):
        yield f"It is the low portfolio that is held for {names}."


def since_sentence(result: CombineResult) -> str | None:
    """What the earlier run's weights have earned."""
    since = result.since.drop_nulls("earned")
    if not result.previous or not since.height:
        return None
    months = since["months"][0]
    luck = SIGNIFICANT_T * result.previous["volatility"] * math.sqrt(months)
    earned, expected = float(since["earned"].sum()), float(since["expected"].sum())
    sentences = [
        f"In the {counted(months, 'month')} since {result.previous['as_of']}, the weights of then "
        f"earned {percent(earned)} against an expected {percent(expected)}, which is "
        f"{'within' if abs(earned - expected) <= luck else 'outside'} the ±{percent(luck)} that "
        "luck explains."
    ]
    broke = listed(since.filter("broken")["name"])
    sentences.append(f"These have broken: {broke}." if broke else "No series has broken.")
    if gone := listed(result.since.filter(pl.col("earned").is_null())["name"]):
        sentences.append(f"That leaves out {gone}, no longer in the zoo.")
    return " ".join(sentences)


def changes_sentence(result: CombineResult) -> str:
    assert result.previous
    earlier, changes = result.previous, result.changes
    since = f"Since the run as of {earlier['as_of']}"
    if not changes.height:
        weight = "signal's weight" if result.book else "weight"
        return f"{since}, no {weight} has changed."
    counts = []
    for action in ("added", "removed", "reversed", "raised", "cut"):
        if len(names := changes.filter(action=action)["name"]):
            which = "" if action in ("raised", "cut") else f" ({listed(names, 3)})"
            counts.append(f"{len(names):,} {action}{which}")
    total = float(changes["change"].abs().sum())
    moved = f"{total:.3f}" if total >= _LEAST_SHOWN else f"under {_LEAST_SHOWN:g}"
    sentence = f"{since}: {', '.join(counts)}. Up or down, the weights moved by {moved} in all."
    differ = [flag(name) for name in WEIGHT_SETTINGS if result.settings[name] != earlier[name]]
    return f"{sentence} That run had another {listed(differ)}." if differ else sentence


def _caveats(result: CombineResult) -> Iterator[str]:
    weights, target = result.weights, result.settings["target_volatility"]
    yield from result.assumption[-1:]
    if result.previous:
        yield from filter(None, [since_sentence(result), changes_sentence(result)])
    yield from _book_caveats(result)
    if result.hindsight and result.models.height:
        yield f"{words.hindsight_benchmark(result)}, which makes an alpha against it too small."
    whole = RecordRow.of(result.record, "combined")
    if whole and whole.testable and whole.volatility > _OVERSHOOT * target:
        yield (
            f"Realised volatility ran {whole.volatility / target - 1:.0%} above the target, which "
            f"sets the predicted one. It would have been about {target:g}% a month with "
            f"--target-volatility {target**2 / whole.volatility:.2g}."
        )
    if 0 < result.volatility < _UNDERSHOOT * target:
        yield (
            "The cap on weights (--max-weight) keeps the predicted volatility at "
            f"{percent(result.volatility)} a month, "
            f"under the target of {target:g}%."
        )
    if names := result.settings["costs_assumed"]:
        assumed = weights.filter(name=names[0])["cost"].item()
        yield (
            f"No cost is known for {listed(names, 5)}, so each month the highest cost of any other "
            f"series is assumed: {percent(assumed)} on average. Give the true cost in a catalog, "
            "or add ::costs=paid to returns that are net."
        )
    costless = weights.filter(pl.col("cost").is_null(), decision="keep")["name"]
    if len(costless) and words.basis(result) != words.BEFORE_COSTS:
        yield f"No cost is known for {listed(costless)}, which favours them. Add it to the catalog."
    yield from words.start_advice(result, whole)
    yield from _reversed(result)
    yield from words.left_out_sentences(weights)
    if missing := result.left_out.filter(item="returns")["count"].sum():
        yield f"Held series lack {counted(int(missing), 'monthly return')}, counted as 0."
    if result.dated and weights["published"].has_nulls():
        yield "To let in a series with no publication date, give the month when it became known."
