"""What `sort` found, in sentences."""

from typing import Any

import polars as pl

from factorzoo.commands.sort.caveats import on_costs, on_signals
from factorzoo.commands.sort.paper.wording import alpha_title
from factorzoo.commands.sort.reading import Reading, amount
from factorzoo.commands.sort.result import SortResult
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.biases import ADJUSTED_PRICE, ONLY_SURVIVORS, is_adjusted_price
from factorzoo.methods.verdicts.plausibility import BEST_IC
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, number, percent, share
from factorzoo.stats.alphas import MIN_MONTHS

Row = dict[str, Any]

_MOST_SENTENCES, _MOST_DOUBTED = 3, 3
# Returns fade and costs do not. About this share of a backtest's gross return is taken to last.
_LASTING = 1 / 3
_NOTABLE_WEIGHT = 0.01
_LEADS = {
    labels.SURVIVES: "{name} sorts stocks{how}, and its return survives {costs}.",
    labels.UNCERTAIN: "{name} sorts stocks{how}, but what is left after {costs} could be luck.",
    labels.NO_ALPHA: "{name} sorts stocks{how}, but the benchmark explains its return.",
    labels.TOO_COSTLY: "{name} sorts stocks{how}, but loses money after {costs}.",
    labels.NO_EVIDENCE: "There is no evidence that sorting on {name} earns a return.",
    labels.TOO_SHORT: "{name} cannot be judged on {periods}: that takes {needed}.",
}
_LEAK = (
    "The likely cause is look-ahead, from a wrong timing or from data that came after the "
    "portfolios were formed: check when each value was known."
)
_BOUNCE = (
    "From one {0} to the next, bid-ask bounce and stale prices can do it too: see what is left "
    "one {0} late."
)
# For each column of `signals`: the share past which it could matter, and what to say then.
_GAPS = {
    "weight_without_return": (
        _NOTABLE_WEIGHT,
        "In a leg of {name}, {share} of the weight had no return in a typical {period} and earned "
        "the leg's, so losses from delisting may be missing.",
    ),
    "without_weight": (
        0.05,
        "{share} of the rows with {name} were left out for lack of a positive {weight}.",
    ),
    "without_spread": (
        0.05,
        "{share} of the value that {name} trades had no spread, and paid {fill}.",
    ),
    "without_volume": (
        0.05,
        "{share} of the value that {name} trades had no volume, and was taken to be as thinly "
        "traded as the period's 10th percentile.",
    ),
}


def headline(result: SortResult) -> Headline:
    """Sentences are gathered in order of weight. Those past the first three become caveats."""
    reading = Reading(result)
    verdict, doubts = _of_all(reading)
    said = list(dict.fromkeys([*verdict, *doubts]))[:_MOST_SENTENCES]
    rest = dict.fromkeys([*verdict, *doubts, *_caveats(reading)])
    return Headline(" ".join(said), _facts(reading), [text for text in rest if text not in said])


def _tested(reading: Reading, row: Row, column: str, t: str) -> str:
    mean = percent(row[column], reading.digits)
    return mean if row[t] is None else f"{mean} (t = {number(row[t])})"


def _of_all(reading: Reading) -> tuple[list[str], list[str]]:
    """The verdict with its figure, and then what could overturn it, the likeliest first."""
    distinct = reading.distinct
    suspects = distinct.filter(outcome=labels.SUSPECT)
    judged = distinct.filter(~pl.col("outcome").is_in([labels.SUSPECT, labels.TOO_SHORT]))
    warnings, causes = _of_suspects(reading, suspects)
    if judged.height > 1:
        verdict, doubts = _of_many(reading, judged, "other signal" if warnings else "signal")
    elif judged.height or not warnings:
        verdict, doubts = _of_one(reading, distinct.row(0, named=True))
    else:
        return warnings, causes
    return [*warnings, *verdict], [*causes, *doubts]


def _of_suspects(reading: Reading, suspects: pl.DataFrame) -> tuple[list[str], list[str]]:
    names = suspects["signal"].to_list()
    if not names:
        return [], []
    subject = f"{listed(names)} {'is' if len(names) == 1 else 'are'} suspect"
    if all(map(is_adjusted_price, names)):
        return [f"{subject}: {ADJUSTED_PRICE}"], []
    causes = [_LEAK] if reading.period == "month" else [_LEAK, _BOUNCE.format(reading.period)]
    if len(names) > 1:
        adjusted = [
            f"{name} is suspect: {ADJUSTED_PRICE}" for name in names if is_adjusted_price(name)
        ]
        return [f"{subject}: too good to be true."], [*causes, *adjusted]
    row = suspects.row(0, named=True)
    measure = f"yearly Sharpe ratio, {number(row['sharpe'], '.1f')},"
    if abs(row["ic"] or 0) > BEST_IC:
        measure = f"rank correlation with the next return, {number(row['ic'])},"
    return [f"{subject}: its {measure} is beyond any real signal's."], causes


def _of_one(reading: Reading, row: Row) -> tuple[list[str], list[str]]:
    name, reverse = row["signal"], row["title"] != row["signal"]
    side = "Low less high" if reverse else "High less low"
    if reading.settings["long_only"]:
        side = f"The {'low' if reverse else 'high'} portfolio less all stocks"
    record = f"{side} {_record(reading, row)}"
    if row["outcome"] != row["ordinary_outcome"]:
        lead = f"The verdict on {name} turns on a few extreme stock returns: check them first."
        return [lead, record], [_without_extremes(reading, row), *_doubts(reading, row)]
    if row["outcome"] == labels.NO_EVIDENCE and (others := _other_designs(reading, row)):
        lead = f"In this design, sorting on {name} earns no significant return."
        return [lead, record], [*others, *_doubts(reading, row)]
    lead = _LEADS[row["outcome"]].format(
        name=name,
        how=" in reverse" if reverse else "",
        costs=reading.costs,
        periods=counted(row["periods"], reading.period),
        needed=MIN_MONTHS,
    )
    return [lead, record], _doubts(reading, row)


def _other_designs(reading: Reading, row: Row) -> list[str]:
    """For a signal that fails in the design given: whether it passes in most of the others."""
    t = reading.faced(reading.result.designs).filter(signal=row["signal"])["t"].drop_nulls()
    sides = {"": t}
    if row["direction_chosen"]:
        sides[", with low values winning"] = -t
    return [
        f"But the design decides that: before costs, the return is significant in {passed} of "
        f"{len(t)} designs{side}."
        for side, faced in sides.items()
        if (passed := (faced > reading.needed_t).sum()) > len(t) / 2
    ]


def _of_many(reading: Reading, judged: pl.DataFrame, noun: str) -> tuple[list[str], list[str]]:
    best, sorting = judged.row(0, named=True), len(reading.named(*labels.SORTS_STOCKS))
    count = {0: "none sorts", 1: "1 sorts"}.get(sorting, f"{sorting:,} sort")
    lead = (
        f"Of {counted(judged.height, noun)}, {count} stocks by more than luck would among "
        f"{reading.tries:,} tries"
    )
    doubts = [*_decided_by_extremes(reading, best), *_doubts(reading, best)]
    if not sorting:
        earned = f"{_tested(reading, best, 'gross', 't')} a {reading.period} before costs"
        nearest = f"The nearest, {best['title']}, earned {earned}."
        return [f"{lead}.", nearest], doubts
    survivors = reading.named(labels.SURVIVES)
    hurdles = (
        f"{reading.costs} and the benchmark" if reading.named(labels.NO_ALPHA) else reading.costs
    )
    if len(survivors) > 1:
        lead += f", and {len(survivors):,} of those survive {hurdles}: {listed(survivors, 5)}."
    elif survivors:
        lead += f", and only {survivors[0]} survives {hurdles}."
    else:
        lead += f", but none clearly survives {hurdles}."
    figure = f"The best, {best['title']}, {_record(reading, best)}"
    return [lead, figure], [*doubts, *_doubts_of_survivors(reading, best)]


def _record(reading: Reading, row: Row) -> str:
    earned = f"earned {_tested(reading, row, 'gross', 't')} a {reading.period} before costs"
    if row["cost"] is None:
        return f"{earned}."
    net = _tested(reading, row, "net", "net_t")
    record = f"{earned} and {net} after, with a turnover of {share(row['turnover'])}"
    if row["capacity"] and row["outcome"] in labels.SORTS_STOCKS:
        return f"{record} and a capacity of {amount(row['capacity'])}."
    return f"{record}."


def _without_extremes(reading: Reading, row: Row) -> str:
    return (
        f"Without {counted(reading.result.extremes.height, 'extreme stock return')}, "
        f"{row['title']} earned {_tested(reading, row, 'ordinary_gross', 'ordinary_t')} before "
        f"costs and {_tested(reading, row, 'ordinary_net', 'ordinary_net_t')} after."
    )


def _doubts(reading: Reading, row: Row) -> list[str]:
    """What could overturn one signal's verdict, the likeliest first."""
    name, outcome = row["signal"], row["outcome"]
    if outcome not in labels.SORTS_STOCKS:
        return _against_its_direction(reading, row)
    flattering = [ONLY_SURVIVORS] if reading.result.only_survivors else []
    alpha = []
    if row["alpha_t"] is not None and (
        outcome == labels.NO_ALPHA or row["alpha_t"] < reading.needed_t
    ):
        alpha.append(
            f"Against {listed(reading.settings['factors'])}, {name} has no clear alpha after "
            f"costs: {percent(row['alpha'])} a month (t = {number(row['alpha_t'])}) before them."
        )
    small = [
        f"Small stocks carry {name}: without the smallest fifth it earned "
        f"{_tested(reading, larger, 'gross', 't')} before costs."
        for larger in reading.only_small.filter(signal=name).iter_rows(named=True)
    ]
    if outcome == labels.NO_ALPHA:
        return [*alpha, *flattering, *small]
    if outcome != labels.SURVIVES:
        return [*flattering, *_cheaper(reading, name), *small, *alpha]
    passed, designs = reading.designs_passed(name, "net_t")
    fragile = f"The net return of {name} is significant in only {passed} of {designs} designs."
    doubts = [*flattering, *small, *_gaps(reading, row)]
    if passed < designs / 2:
        doubts.append(fragile)
    if row["cost"] > _LASTING * row["gross"]:
        doubts.append(
            f"Costs take {share(row['cost'] / row['gross'])} of what {name} earned, so little "
            "would be left if its return fades, as most do."
        )
        doubts += _cheaper(reading, name)
    return doubts


def _against_its_direction(reading: Reading, row: Row) -> list[str]:
    if row["direction_chosen"] or (row["t"] or 0) > -reading.needed_t:
        return []
    return [
        f"{row['signal']} went against the direction that it was given (t = {number(row['t'])})."
    ]


def _gaps(reading: Reading, row: Row) -> list[str]:
    """What was filled in or left out, once it is enough to matter."""
    cost = reading.settings["trade_cost"]
    words = {
        "name": row["signal"],
        "period": reading.period,
        "weight": reading.settings["weight"],
        "fill": "half the period's median one" if cost is None else f"{cost:g}%",
    }
    return [
        text.format(share=share(row[column]), **words)
        for column, (least, text) in _GAPS.items()
        if (row[column] or 0) > least
    ]


def _cheaper(reading: Reading, name: str) -> list[str]:
    found = []
    for way in reading.cheaper(name).iter_rows(named=True):
        rule, option = (
            f"Held for {counted(way['holding'], reading.period)}",
            f"--hold {way['holding']}",
        )
        if way["way"] == labels.BAND:
            rule, option = "With a buy/hold band", "--band"
        net = _tested(reading, way, "net", "net_t")
        doubt = "" if way["chance"] > 0.5 else ", but costs may take it all once the return fades"
        found.append(f"{rule}, it would have netted {net}{doubt}: {option} trades it that way.")
    return found


def _decided_by_extremes(reading: Reading, best: Row) -> list[str]:
    survives = pl.any_horizontal(pl.col("outcome", "ordinary_outcome") == labels.SURVIVES)
    names = reading.decided_by_extremes.filter(survives | (pl.col("signal") == best["signal"]))
    text = f"A few extreme stock returns decide the verdict on {listed(names['signal'], 5)}."
    return [text] if names.height else []


def _doubts_of_survivors(reading: Reading, best: Row) -> list[str]:
    others = reading.distinct.filter(pl.col("signal") != best["signal"], outcome=labels.SURVIVES)
    tallies = {name: reading.designs_passed(name, "net_t") for name in others["signal"]}
    doubts = {
        "Small stocks carry {}.": [
            name for name in reading.only_small["signal"] if name in tallies
        ],
        "Most other designs leave no significant net return for {}.": [
            name for name, (passed, designs) in tallies.items() if passed < designs / 2
        ],
        "The benchmark explains the return of {}.": [
            name for name in reading.named(labels.NO_ALPHA) if name != best["title"]
        ],
    }
    return [text.format(listed(names, 5)) for text, names in doubts.items() if names]


def _capacity(row: Row) -> list[Fact]:
    if row["capacity"] is None or row["outcome"] == labels.SUSPECT:
        return []
    detail = f"in each leg of {row['title']}; price impact then leaves no net return"
    return [Fact("Capacity", amount(row["capacity"]), detail)]


def _facts(reading: Reading) -> list[Fact]:
    if reading.distinct.height > 1:
        named = {outcome: reading.named(outcome) for outcome in labels.OUTCOMES}
        counts = [
            Fact(outcome.capitalize(), f"{len(names):,}", listed(names, 3))
            for outcome, names in named.items()
            if names or outcome == labels.SURVIVES
        ]
        return [*counts, *_capacity(reading.distinct.row(0, named=True))]
    row, each, digits = reading.distinct.row(0, named=True), f"a {reading.period}", reading.digits
    sharpe = f"yearly Sharpe ratio {number(row['sharpe'])}"
    whole = (
        "50% replaces the portfolio" if reading.settings["long_only"] else "100% replaces both legs"
    )
    of_what = "it lost money before costs" if (row["gross"] or 0) < 0 else "of the value traded"
    found = [
        Fact("Gross", percent(row["gross"], digits), f"{each}; t = {number(row['t'])}; {sharpe}"),
        Fact("Turnover", share(row["turnover"]), f"{each}; {whole}"),
        Fact("Net", percent(row["net"], digits), f"{each}; t = {number(row['net_t'])}"),
        Fact("Break-even cost", percent(row["break_even"], digits), of_what),
        Fact("IC", number(row["ic"], ".3f"), f"t = {number(row['ic_t'])}"),
    ]
    found += _capacity(row)
    if row["alpha"] is not None:
        detail = f"a month, before costs; t = {number(row['alpha_t'])}"
        found.append(Fact(alpha_title(reading.result), percent(row["alpha"]), detail))
    net, designs = reading.designs_passed(row["signal"], "net_t")
    if designs:
        detail = f"significant after costs; {reading.designs_passed(row['signal'], 't')[0]} before"
        found.append(Fact("Designs", f"{net} of {designs}", detail))
    return found


def _stopped(reading: Reading) -> list[str]:
    name, part = reading.distinct.top_k(1, by="weight_stopped")["signal", "weight_stopped"].row(0)
    size = share(part) if (part or 0) > _NOTABLE_WEIGHT else f"at most {share(_NOTABLE_WEIGHT)}"
    text = (
        f"Of the latest positions of {name}, {size} fell to stocks that had no return in the "
        f"{reading.period} before, and may have stopped trading. Those that are no longer in the "
        "panel were left out, and the rest of each leg takes up their weight."
    )
    return [text] if part else []


def _caveats(reading: Reading) -> list[str]:
    changed = reading.changed_by_extremes.head(_MOST_DOUBTED).iter_rows(named=True)
    found = [_without_extremes(reading, row) for row in changed]
    found += [ONLY_SURVIVORS] if reading.result.only_survivors else []
    sorting = reading.distinct.filter(pl.col("outcome").is_in(labels.SORTS_STOCKS))
    for row in sorting.head(_MOST_DOUBTED).iter_rows(named=True):
        found += _doubts(reading, row)
    for column in _GAPS:  # The signal that each kind of gap touches most.
        worst = reading.distinct.sort(column, descending=True, nulls_last=True, maintain_order=True)
        found += _gaps(
            reading, dict.fromkeys(_GAPS) | worst.select("signal", column).row(0, named=True)
        )
    for row in reading.distinct.iter_rows(named=True):
        found += _against_its_direction(reading, row)
    return [*found, *_stopped(reading), *on_signals(reading), *on_costs(reading)]
