"""The report on a panel."""

from functools import partial

import polars as pl

from factorzoo.commands.build_panel import figures
from factorzoo.commands.build_panel.result import PanelResult
from factorzoo.errors import listed
from factorzoo.report.page import Chart, Column, Page, Section, TableView
from factorzoo.report.references import ABDI_RANALDO, CHINCO_NEUHIERL_WEBER, Work
from factorzoo.report.wording import share

_ESTIMATED = "daily highs and lows"


def report(result: PanelResult) -> Page:
    table = result.variables
    missing = table.filter(status="not built")
    lacking = _lacking(missing) if missing.height else None
    methods, references = _methods(result)
    return Page(
        title="Stock panel",
        summary_table=lacking,
        sections=[
            *([Section("Not built", [lacking])] if lacking else []),
            _sample(result),
            *([Section("Trading costs", [_spreads(result)])] if result.spreads.height else []),
            _coverage(result),
            Section("Variables", [_variables(table), _definitions(table)]),
        ],
        methods=methods,
        references=references,
    )


def _rules(result: PanelResult) -> str:
    price, history = result.settings["min_price"], result.settings["min_history"]
    reports = (
        f", and its firm had at least {history} annual reports in Compustat" if history else ""
    )
    return (
        "A stock's return is in the panel if, at the end of the month before, it was a common "
        f"stock on NYSE, Amex or Nasdaq with a price of at least ${price:g}{reports}."
    )


def _methods(result: PanelResult) -> tuple[str, list[Work]]:
    fill, works = result.settings["missing_delisting_return"], [CHINCO_NEUHIERL_WEBER]
    sentences = [
        f"We build {result.catalog.height} of the predictors of {CHINCO_NEUHIERL_WEBER}, as known "
        "at the end of the month before each return, and do not winsorise them.",
        _rules(result),
        "Returns are in excess of the risk-free rate.",
    ]
    if any(record.layout == "Compustat annual" for record in result.inputs):
        sentences.append("A fiscal year that ends in y − 1 serves from July of y to June of y + 1.")
    if fill is not None:
        sentences.append(f"We impute {share(fill)} for missing delisting returns.")
    if sources := [source for source in result.spreads["source"] if source != "none"]:
        sentences.append(f"Bid-ask spreads come from {', or else from '.join(sources)}.")
    if _ESTIMATED in sources:
        sentences.append(f"Highs and lows enter the estimator of {ABDI_RANALDO}, over 12 months.")
        works.append(ABDI_RANALDO)
    return " ".join(sentences), works


def _spreads(result: PanelResult) -> TableView:
    columns = {
        "source": Column("Source"),
        "stock_months": Column("Stock-months"),
        "share": Column("Share of the panel", ".0%"),
        "median": Column("Median spread, %"),
    }
    months = pl.col("stock_months")
    return TableView(
        "spreads",
        "Bid-ask spreads, by source.",
        result.spreads.with_columns(share=months / months.sum()),
        columns,
        "The full spread over the price, as known at the end of the month before the return. Each "
        "stock-month has the first source that its data allow.",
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
        "names": Column("Names"),
    }
    return TableView("not_built", "What the other variables need.", by_input, columns)


def _sample(result: PanelResult) -> Section:
    return Section(
        "Sample",
        [
            f"{_rules(result)} The last section counts the rest, each under the first rule that "
            "it fails.",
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
        "name": Column("Variable"),
        "label": Column("Paper's label"),
        "published": Column("Published"),
        "direction": Column("Sign", "+d"),
        "coverage": Column("Coverage", ".0%"),
    }
    note = (
        "Sign +1: high values should earn more; signs are model-labelled. Coverage is the share of "
        "stock-months with a value."
    )
    caption = f"The predictors of {CHINCO_NEUHIERL_WEBER}, in the order of publication."
    return TableView("variables", caption, table, columns, note)


def _definitions(table: pl.DataFrame) -> TableView:
    columns = {
        "name": Column("Variable"),
        "description": Column("Definition"),
        "basis": Column("Basis"),
    }
    note = (
        "Lower-case names are Compustat's annual items, in $ millions. ME is market value at the "
        "end of December, BE is book equity, and NOA is net operating assets. The basis names "
        "the public code that a definition was compared with."
    )
    return TableView("definitions", "Definitions of the predictors.", table, columns, note)
