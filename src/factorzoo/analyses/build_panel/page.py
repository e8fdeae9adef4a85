"""The report on a panel."""

from functools import partial

import polars as pl

from factorzoo.analyses.build_panel import figures
from factorzoo.analyses.build_panel.result import PANEL_FILE, PanelResult
from factorzoo.errors import listed
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView

_UNTRIED = (
    "This command has been tested on simulated extracts only. The definitions rest on a few words "
    "each in the paper, and the directions are model-labelled: check those that you rely on."
)


def panel_page(result: PanelResult) -> Page:
    table, rows = result.variables, result.sample["stock_months"].sum()
    first, last = result.window or ("", "")
    missing = table.filter(status="not built")
    empty = table.filter(status="empty")["name"]
    finding = (
        f"Built {result.catalog.height} of the paper's {table.height} variables for "
        f"{result.stocks:,} stocks, from {first} to {last}."
    )
    if missing.height:
        finding += f" The other {missing.height} need inputs that were not given."
    caveats = list(result.warnings)
    if len(empty):
        caveats.append(
            f"No stock-month has a value of {listed(empty)}. The extracts may be too short, or "
            "a column may be blank."
        )
    lacking = _lacking(missing) if missing.height else None
    return Page(
        title="Stock panel",
        finding=finding,
        facts=[
            Fact("Stock-months", f"{rows:,}"),
            Fact("Variables", f"{result.catalog.height} of {table.height}"),
            Fact(
                "Coverage",
                f"{table.select(pl.col('coverage').median()).item():.0%}",
                "of stock-months have the median variable",
            ),
            Fact("Next", "base-rate", f"run it on {PANEL_FILE}, with no other options"),
        ],
        caveats=[*caveats, _UNTRIED],
        summary_table=lacking,
        sections=[
            *([Section("Not built", [lacking])] if lacking else []),
            _sample(result),
            _coverage(result),
            Section("Variables", [_variables(table), _definitions(table)]),
        ],
    )


def _lacking(missing: pl.DataFrame) -> TableView:
    by_input = (
        missing.select("name", pl.col("lacks").str.split("; "))
        .explode("lacks")
        .group_by("lacks")
        .agg(count=pl.len(), names="name")
        .sort("count", "lacks", descending=[True, False])
    )
    by_input = by_input.with_columns(names=pl.Series([listed(n, 3) for n in by_input["names"]]))
    columns = {
        "lacks": Column("Input to add"),
        "count": Column("Variables"),
        "names": Column("Which"),
    }
    return TableView("not_built", "What the other variables need.", by_input, columns)


def _sample(result: PanelResult) -> Section:
    price, history = result.settings["min_price"], result.settings["min_history"]
    reports = (
        f", and its firm had at least {history} annual reports in Compustat" if history else ""
    )
    return Section(
        "Sample",
        [
            "A stock's return is in the panel if, at the end of the month before, it was a common "
            f"stock on NYSE, Amex or Nasdaq with a price of at least ${price:g}{reports}. The last "
            "section counts the rest, each under the first rule that it fails.",
            Chart(
                "sample",
                "Stocks with at least one month in the panel, by year.",
                partial(figures.sample, result.sample),
                (8.0, 2.4),
            ),
        ],
    )


def _coverage(result: PanelResult) -> Section:
    chart = Chart(
        "coverage",
        "The share of each year's stock-months that have a value, in the order of publication.",
        partial(figures.coverage, result.coverage),
        (8.0, 1.4 + 0.14 * result.catalog.height),
    )
    return Section("Coverage", [chart])


def _variables(table: pl.DataFrame) -> TableView:
    columns = {
        "name": Column("Name"),
        "label": Column("In the paper"),
        "published": Column("Published"),
        "direction": Column("Direction", "+d"),
        "coverage": Column("Coverage", ".0%"),
        "basis": Column("Basis"),
    }
    note = "Direction +1: high values should earn more."
    return TableView("variables", "The paper's Table 1, as built here.", table, columns, note)


def _definitions(table: pl.DataFrame) -> TableView:
    columns = {"name": Column("Name"), "description": Column("Definition")}
    note = (
        "Lower-case names are Compustat's items. ME is market value at the end of December, BE is "
        "book equity, and NOA is net operating assets."
    )
    return TableView("definitions", "Definitions.", table, columns, note)
