"""What a built panel's summary says first."""

import polars as pl

from factorzoo.commands.build_panel.result import PANEL_FILE, PanelResult
from factorzoo.errors import listed
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted

_UNTRIED = (
    "This command has been tested on simulated extracts only. The definitions rest on a few words "
    "each in the paper, and the directions are model-labelled: check those that you rely on."
)


def headline(result: PanelResult) -> Headline:
    variables, built = result.variables, result.catalog.height
    first, last = result.window or ("", "")
    finding = (
        f"Built {built} of the paper's {variables.height} variables for {result.stocks:,} stocks, "
        f"from {first} to {last}."
    )
    caveats = [*result.warnings, *_missing_spreads(result.spreads)]
    if not_built := variables.filter(status="not built").height:
        finding += f" The other {not_built} need inputs that were not given."
    if empty := variables.filter(status="empty")["name"].to_list():
        finding += f" Of those built, {len(empty)} came out with no values."
        caveats.append(
            f"No stock-month has a value of {listed(empty)}. The extracts may be too short, or "
            "a column may be blank."
        )
    coverage = variables.select(pl.col("coverage").median()).item()
    facts = [
        Fact("Stock-months", f"{result.sample['stock_months'].sum():,}"),
        Fact("Variables", f"{built} of {variables.height}"),
        Fact("Coverage", f"{coverage:.0%}", "of stock-months have the median variable"),
        Fact("Next", "base-rate", f"run it, or sort, on {PANEL_FILE}, with no other options"),
    ]
    return Headline(finding, facts, [*caveats, _UNTRIED])


def _missing_spreads(spreads: pl.DataFrame) -> list[str]:
    counts = dict(spreads.select("source", "stock_months").rows())
    unknown, rows = counts.get("none"), sum(counts.values())
    if not unknown:
        return []
    where = (
        "every stock-month" if unknown == rows else f"{unknown:,} of {counted(rows, 'stock-month')}"
    )
    return [
        f"bid_ask_spread is missing in {where}. It needs CRSP's bid and ask, daily or monthly, or "
        "its daily highs and lows."
    ]
