"""Phrases that the headline and the report share."""

from factorzoo.commands.base_rate.result import BaseRateResult

# Fewer variables than this tell of themselves, and not of others like them.
FEWEST_VARIABLES = 5


def net_of(result: BaseRateResult) -> str:
    """What the strategies' net returns are net of."""
    if result.cost:
        return f"net of {result.cost:g}% a month traded"
    return result.own_costs or "before costs"


def before_costs(result: BaseRateResult) -> str:
    """What their gross returns are, to start a sentence. Some series may have come net."""
    paid = [facts.get("costs") == "paid" for facts in result.known.values()]
    if not any(paid):
        return "Before costs"
    return "After costs" if all(paid) else "Before any further costs"


def judged_months(result: BaseRateResult) -> str:
    """A sentence for the notes of tables that cover only the months in which strategies exist."""
    judged = "adjusted" if "adjusted" in result.earned else "benchmark"
    months = result.strategies.filter(strategy=judged).drop_nulls("gross")["month"]
    return f"The strategies run from {months[0]} to {months[-1]}." if len(months) else ""
