"""What `sort` found, in sentences."""

from typing import Any

import polars as pl

from factorzoo.commands.sort import labels
from factorzoo.commands.sort.reading import Reading
from factorzoo.errors import listed
from factorzoo.methods.sorts.biases import ADJUSTED_PRICE, ONLY_SURVIVORS, is_adjusted_price
from factorzoo.methods.sorts.options import ASSUMED_COST
from factorzoo.methods.verdicts.plausibility import BEST_IC
from factorzoo.report.page import Fact
from factorzoo.report.wording import counted, number, percent, share
from factorzoo.stats.alphas import MIN_MONTHS

Row = dict[str, Any]

_LEADS = {
    labels.SURVIVES: "{name} sorts stocks{how}, and its return survives {costs}.",
    labels.UNCERTAIN: "{name} sorts stocks{how}, but what is left after {costs} could be luck.",
    labels.TOO_COSTLY: "{name} sorts stocks{how}, but loses money after {costs}.",
    labels.NO_EVIDENCE: "There is no evidence that sorting on {name} earns a return.",
    labels.TOO_SHORT: "{name} cannot be judged on {periods}: that takes {needed}.",
}
_LEAK = (
    "The likely cause is look-ahead: a wrong timing, or a signal built from data that came after "
    "the portfolios were formed. Check when each value was known."
)
_BOUNCE = (
    "From one {0} to the next, bid-ask bounce and stale prices can do it too: see what is left "
    "one {0} late."
)
_ADJUSTED = "{} is suspect: " + ADJUSTED_PRICE


def finding(reading: Reading) -> str:
    best = reading.signals.row(0, named=True)
    sentences = (_of_many if reading.signals.height > 1 else _of_one)(reading, best)
    flattered = reading.result.only_survivors and best["outcome"] in labels.SORTS_STOCKS
    return " ".join(sentences + [ONLY_SURVIVORS] * flattered)


def _tested(reading: Reading, row: Row, column: str, t: str) -> str:
    mean = percent(row[column], reading.digits)
    return mean if row[t] is None else f"{mean} (t = {number(row[t])})"


def _causes(reading: Reading) -> list[str]:
    return [_LEAK] if reading.period == "month" else [_LEAK, _BOUNCE.format(reading.period)]


def _of_one(reading: Reading, row: Row) -> list[str]:
    name, outcome = row["signal"], row["outcome"]
    if is_adjusted_price(name):
        return [_ADJUSTED.format(name)]
    if outcome == labels.SUSPECT:
        measure = f"yearly Sharpe ratio, {number(row['sharpe'], '.1f')},"
        if abs(row["ic"] or 0) > BEST_IC:
            measure = f"rank correlation with the next return, {number(row['ic'])},"
        return [f"{name} is suspect: its {measure} is beyond any real signal's.", *_causes(reading)]
    side = "Low less high" if name in reading.turned else "High less low"
    record = f"{side} {_record(reading, row)}"
    if outcome != row["ordinary_outcome"]:
        lead = f"The verdict on {name} turns on a few extreme stock returns: check them first."
        return [lead, record, _without_extremes(reading, row)]
    lead = _LEADS[outcome].format(
        name=name,
        how=" in reverse" * (name in reading.turned),
        costs=reading.costs,
        periods=counted(row["periods"], reading.period),
        needed=MIN_MONTHS,
    )
    doubts = _doubts(reading, row) if outcome == labels.SURVIVES else _cheaper(reading, row)
    return [lead, record, *doubts]


def _record(reading: Reading, row: Row) -> str:
    earned = f"earned {_tested(reading, row, 'gross', 't')} a {reading.period} before costs"
    if row["cost"] is None:
        return f"{earned}."
    net, even = _tested(reading, row, "net", "net_t"), percent(row["break_even"], reading.digits)
    record = f"{earned} and {net} after, with a turnover of {share(row['turnover'])}."
    if row["gross"] <= 0 or row["break_even"] is None:
        return record
    return f"{record} It breaks even at a cost of {even} of the value traded."


def _without_extremes(reading: Reading, row: Row) -> str:
    return (
        f"Without {counted(reading.result.extremes.height, 'extreme stock return')}, "
        f"{row['title']} earned {_tested(reading, row, 'ordinary_gross', 'ordinary_t')} before "
        f"costs and {_tested(reading, row, 'ordinary_net', 'ordinary_net_t')} after."
    )


def _doubts(reading: Reading, row: Row) -> list[str]:
    """What a reader must know before acting on a signal that sorts stocks."""
    name = row["signal"]
    found = [
        f"Small stocks carry {name}: without the smallest fifth it earned "
        f"{_tested(reading, larger, 'gross', 't')} before costs."
        for larger in reading.only_small.filter(signal=name).iter_rows(named=True)
    ]
    if row["alpha_t"] is not None and row["alpha_t"] < reading.needed_t:
        found.append(
            f"Against {listed(reading.settings['factors'])}, {name} has no clear alpha: "
            f"{percent(row['alpha'])} a month (t = {number(row['alpha_t'])})."
        )
    passed, designs = reading.designs_passed(name, "net_t")
    if row["outcome"] == labels.SURVIVES and passed < designs / 2:
        found.append(
            f"The net return of {name} is significant in only {passed} of {designs} designs."
        )
    return found


def _cheaper(reading: Reading, row: Row) -> list[str]:
    if row["outcome"] not in (labels.UNCERTAIN, labels.TOO_COSTLY):
        return []
    found = []
    for way in reading.cheaper(row["signal"]).iter_rows(named=True):
        held = f"Held for {way['holding']} {reading.period}s"
        rule = "With a buy/hold band" if way["way"] == labels.BAND else held
        found.append(f"{rule}, it would have netted {_tested(reading, way, 'net', 'net_t')}.")
    return found


def _of_many(reading: Reading, best: Row) -> list[str]:
    total, suspects = reading.signals.height, reading.named(labels.SUSPECT)
    found = [_ADJUSTED.format(name) for name in suspects if is_adjusted_price(name)]
    if leaking := [name for name in suspects if not is_adjusted_price(name)]:
        verb = "is" if len(leaking) == 1 else "are"
        found += [f"{listed(leaking)} {verb} suspect: better than any real signal."]
        found += _causes(reading)
    short = reading.named(labels.TOO_SHORT)
    if (judged := total - len(suspects) - len(short)) == 1:
        found += _of_one(reading, best)
    elif judged:
        found += _of_judged(reading, best, counted(judged, "other signal" if found else "signal"))
    if short:
        found.append(f"Too few {reading.period}s could be sorted to judge {listed(short, 3)}.")
    return found


def _of_judged(reading: Reading, best: Row, judged: str) -> list[str]:
    sorting, survivors = reading.named(*labels.SORTS_STOCKS), reading.named(labels.SURVIVES)
    found = [
        f"Of {judged}, "
        f"{f'{len(sorting):,}' if sorting else 'none'} {'sort' if len(sorting) > 1 else 'sorts'} "
        f"stocks by more than luck would among {reading.tries:,} tries."
    ]
    if len(survivors) > 1:
        found.append(
            f"Of those, {len(survivors):,} survive {reading.costs}: {listed(survivors, 5)}."
        )
    elif sorting:
        who = f"Only {survivors[0]}" if survivors else "None clearly"
        found.append(f"{who} survives {reading.costs}.")
    if sorting:
        found.append(f"The best, {best['title']}, {_record(reading, best)}")
        found += _cheaper(reading, best)
    else:
        found.append(
            f"The nearest, {best['title']}, earned {_tested(reading, best, 'gross', 't')} a "
            f"{reading.period} before costs."
        )
    return [*found, *_doubts_of_leaders(reading, best)]


def _doubts_of_leaders(reading: Reading, best: Row) -> list[str]:
    survivors = reading.signals.filter(outcome=labels.SURVIVES)
    tallies = {name: reading.designs_passed(name, "net_t") for name in survivors["signal"]}
    doubts: dict[str, pl.Series | list[str]] = {
        "A few extreme stock returns decide the verdict on {}.": (
            reading.decided_by_extremes.filter(
                pl.any_horizontal(pl.col("outcome", "ordinary_outcome") == labels.SURVIVES)
                | (pl.col("signal") == best["signal"])
            )["signal"]
        ),
        "Small stocks carry {}.": [
            name for name in reading.only_small["signal"] if name in tallies
        ],
        "The benchmark leaves no clear alpha for {}.": (
            survivors.filter(pl.col("alpha_t") < reading.needed_t)["signal"]
        ),
        "Most other designs leave no significant net return for {}.": [
            name for name, (passed, designs) in tallies.items() if passed < designs / 2
        ],
    }
    return [text.format(listed(names, 5)) for text, names in doubts.items() if len(names)]


def facts(reading: Reading) -> list[Fact]:
    if reading.signals.height > 1:
        named = {outcome: reading.named(outcome) for outcome in labels.OUTCOMES}
        return [
            Fact(outcome.capitalize(), f"{len(names):,}", listed(names, 3))
            for outcome, names in named.items()
            if names or outcome == labels.SURVIVES
        ]
    row, each, digits = reading.signals.row(0, named=True), f"a {reading.period}", reading.digits
    sharpe = f"yearly Sharpe ratio {number(row['sharpe'])}"
    found = [
        Fact("Gross", percent(row["gross"], digits), f"{each}; t = {number(row['t'])}; {sharpe}"),
        Fact("Turnover", share(row["turnover"]), f"{each}; 100% replaces both legs"),
        Fact("Net", percent(row["net"], digits), f"{each}; t = {number(row['net_t'])}"),
        Fact("Break-even cost", percent(row["break_even"], digits), "of the value traded"),
        Fact("IC", number(row["ic"], ".3f"), f"t = {number(row['ic_t'])}"),
    ]
    if row["alpha"] is not None:
        detail = f"a month, before costs; t = {number(row['alpha_t'])}"
        found.append(Fact("Alpha", percent(row["alpha"]), detail))
    net, designs = reading.designs_passed(row["signal"], "net_t")
    if designs:
        detail = f"significant after costs; {reading.designs_passed(row['signal'], 't')[0]} before"
        found.append(Fact("Designs", f"{net} of {designs}", detail))
    return found


def caveats(reading: Reading) -> list[str]:
    """What the finding had no room for."""
    result, said = reading.result, finding(reading)
    changed = reading.changed_by_extremes.head(3).iter_rows(named=True)
    found = [_without_extremes(reading, row) for row in changed]
    sorting = reading.signals.filter(pl.col("outcome").is_in(labels.SORTS_STOCKS)).head(3)
    found += [doubt for row in sorting.iter_rows(named=True) for doubt in _doubts(reading, row)]
    found += [ONLY_SURVIVORS] * result.only_survivors
    if reading.sparse:
        found.append(
            f"Most {reading.period}s have no sort on {listed(reading.sparse, 5)}, so each book is "
            f"sold after one {reading.period}. To hold it longer, carry the signal forward."
        )
    if result.flat_cost is not None and reading.settings["trade_cost"] is None:
        found.append(
            f"No spreads or trading cost were given, so {ASSUMED_COST:g}% of the value traded "
            "is assumed. Small stocks cost several times that."
        )
    if result.periods_without_spreads:
        found.append(
            f"No stock has a spread in {counted(result.periods_without_spreads, reading.period)}, "
            f"so {ASSUMED_COST:g}% of the value traded is assumed in those."
        )
    if reading.turned:
        found.append(
            f"Low values win for {listed(reading.turned, 5)}: where this report says reversed, it "
            "gives low less high. The result's own tables are always high less low."
        )
    looked = result.trading["signal"].unique(maintain_order=True).to_list()
    if len(looked) < (result.signals["periods"] > 0).sum():
        regressions = "" if reading.settings["controls"] else "Fama-MacBeth regressions, "
        found.append(
            f"With more than {labels.ALL_CLOSELY} signals, only the {len(looked)} leading signals "
            f"({listed(looked)}) get decay, {regressions}cheaper trading and other designs. For "
            f"others, run again on up to {labels.ALL_CLOSELY}, as in PANEL::columns=A,B."
        )
    found.append("Costs leave out price impact and the fees for borrowing stocks to short.")
    return [sentence for sentence in found if sentence not in said]
