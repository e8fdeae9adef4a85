"""The report of `select`."""

from functools import partial

import polars as pl

from factorzoo.commands.common.record_views import basis, draw_record, record_view, sample_kind
from factorzoo.commands.select import figures
from factorzoo.commands.select.result import SelectResult
from factorzoo.commands.select.views import contest_sections
from factorzoo.errors import listed
from factorzoo.methods.selection.reselection import CLOSE, COVERAGE
from factorzoo.report import references as works
from factorzoo.report.page import Chart, Column, Page, Section, TableView

_LABELS = {"selected": "Selected model", "benchmark": "Benchmark"}
_STEP = {"step": Column("Step"), "name": Column("Series")}
_FIT = {"squared_sharpe": Column("Squared Sharpe", ".3f"), "alphas_left": Column("Alphas left")}


def report(result: SelectResult) -> Page:
    picked, compared = result.path.height > 0, result.comparison.height > 0
    shown = _STEP | _theme(result) | _FIT | {"share_close": Column("Stability", ".0%")}
    return Page(
        title="Which few series span the rest?",
        sections=[
            *([_record(result)] if result.record.height else []),
            _path(result),
            *([_stand_ins(result)] if result.stand_ins.height else []),
            *([_stability(result)] if picked else []),
            *contest_sections(result),
            *([_years(result)] if result.yearly.height else []),
        ],
        summary_table=TableView("top", "", result.path, shown) if picked else None,
        methods=_methods(result),
        references=[
            works.SWADE_HANAUER_LOHRE_BLITZ,
            works.GIBBONS_ROSS_SHANKEN,
            works.NEWEY_WEST,
            *([works.BARILLAS_SHANKEN] if compared else []),
        ],
    )


def _theme(result: SelectResult) -> dict[str, Column]:
    return {"theme": Column("Theme")} if result.series["theme"].count() else {}


def _record(result: SelectResult) -> Section:
    kind = f"{sample_kind(result)} and {basis(result)}"
    return Section(
        "The record",
        [
            "Each December the selection is made again on the months so far. The tangency "
            "portfolio of that model, long and short, is held for the next year at a predicted "
            "volatility of 1% a month. The benchmark's factors get the same treatment.",
            Chart(
                "record",
                f"Returns {kind}, each scaled to a volatility of 10% a year.",
                partial(draw_record, result.returns, _LABELS),
                (8.0, 4.4),
            ),
            record_view(result.record, _LABELS, f"Performance {kind}."),
        ],
    )


def _years(result: SelectResult) -> Section:
    names = [own and listed(own.split(", "), 4) for own in result.yearly["names"]]
    columns = {
        "as_of": Column("Selection month"),
        "candidates": Column("Candidates"),
        "picks": Column("Picks"),
        "names": Column("First picks"),
    }
    frame = result.yearly.with_columns(names=pl.Series(names, dtype=pl.String))
    note = "Each model is chosen on the months so far, and held for the next year."
    view = TableView("yearly", "The models of the record.", frame, columns, note)
    return Section("The model of each December", [view])


def _path(result: SelectResult) -> Section:
    start = pl.DataFrame([{"step": 0, "name": "Benchmark", **result.benchmark}]).fill_nan(None)
    months = result.model["month"]
    table = TableView(
        "path",
        f"Stepwise selection from {listed(result.settings['factors'])}, in hindsight.",
        pl.concat([start, result.path], how="diagonal_relaxed"),
        {
            **_STEP,
            **_theme(result),
            "alpha": Column("Alpha, %", below="t"),
            **_FIT,
            "grs": Column("GRS", below="p_grs", below_format=".3f"),
        },
        "A pick's alpha is monthly and against the model before it, with its OLS t-statistic in "
        "brackets; a negative one is held short. Squared Sharpe ratios are monthly. Alphas left "
        "are those with |t| above 3. GRS tests the other candidates, and needs more months than "
        "series; its p-value, in brackets, ignores the selection, which makes it too large. "
        f"Months: {months[0]} to {months[-1]}.",
    )
    chart = Chart(
        "path",
        "The alphas that each step leaves, and the squared Sharpe ratio that it reaches.",
        partial(figures.steps, result.path, result.benchmark),
        (8.0, 3.0),
    )
    saved = "The benchmark and these picks are saved as model.csv, which --benchmark takes."
    return Section("The model in hindsight", [saved, chart if result.path.height else None, table])


def _stand_ins(result: SelectResult) -> Section:
    themed = pl.format("{} ({})", pl.col("theme").fill_null("no theme"), "count")
    groups = result.stand_ins.group_by("step", name="pick", maintain_order=True).agg(
        pl.col("count").sum(), themes=themed
    )
    explained = result.series.group_by("stand_in").agg(examples="name")
    rows = groups.join(explained, left_on="name", right_on="stand_in", maintain_order="left")
    rows = rows.with_columns(
        pl.Series(column, [listed(own, most) for own in rows[column]])
        for column, most in (("themes", 4), ("examples", 3))
    )
    detail = {"themes": Column("Themes")} if _theme(result) else {}
    return Section(
        "What each pick stands in for",
        [
            TableView(
                "stand_ins",
                "Series whose benchmark alpha has |t| above 3, and that the model explains.",
                rows,
                {
                    **_STEP,
                    "count": Column("Series explained"),
                    **detail,
                    "examples": Column("Strongest"),
                },
                "Each counts under the pick that carries the largest part of its alpha.",
            )
        ],
    )


def _stability(result: SelectResult) -> Section:
    settings, bootstrap = result.settings, "Bootstrap samples that pick"
    rivals = result.series.filter(pl.col("step").is_null(), pl.col("share_picked") >= 0.1)
    rows = pl.concat(
        [
            result.series.filter(status="picked").with_columns(panel=pl.lit("Picked")),
            rivals.sort("share_picked", descending=True, maintain_order=True)
            .head(10)
            .with_columns(panel=pl.lit("Most often picked instead")),
        ]
    )
    return Section(
        "How stable is the choice?",
        [
            Chart(
                "stability",
                "How often each pick returns when the months are resampled.",
                partial(figures.stability, result.path),
                (8.0, 1.2 + 0.2 * min(result.path.height, figures.MOST_NAMED)),
            ),
            TableView(
                "stability",
                "Stability of the selection.",
                rows,
                {
                    "name": Column("Series"),
                    **_theme(result),
                    "share_picked": Column("The series", ".0%", group=bootstrap),
                    "share_close": Column("Series or substitute", ".0%", group=bootstrap),
                    "years_picked": Column(f"Years selected (of {result.yearly.height})"),
                },
                f"{settings['bootstraps']:,} samples in blocks of {settings['block_months']} "
                f"months, each with at most {result.path.height} picks. A substitute has a "
                f"correlation of at least {CLOSE} in size, net of the benchmark.",
                panel="panel",
            ),
        ],
    )


def _methods(result: SelectResult) -> str:
    among = "the series published by then" if result.dated else "all series"
    compared = (
        f" Following {works.BARILLAS_SHANKEN}, we compare models by their squared Sharpe ratios "
        "and by how each prices the others' factors, with intervals from a circular block "
        "bootstrap."
    )
    most = result.settings["max_factors"]
    limit = f", up to a limit of {most}" if most else ""
    methods = (
        f"Following {works.SWADE_HANAUER_LOHRE_BLITZ}, we start from "
        f"{', '.join(result.settings['factors'])} and add the series that most raises the squared "
        "Sharpe ratio, until no other has an alpha with an OLS t-statistic above 3 in size"
        f"{limit}. A candidate has returns in the last month and in {COVERAGE:.0%} of all months; "
        f"its gaps count as 0. We test each step as in {works.GIBBONS_ROSS_SHANKEN}. As a test, we "
        f"repeat the selection each December among {among}, on an expanding window of at least "
        f"{result.settings['min_months']} months, and hold the model's tangency portfolio for a "
        f"year at a constant predicted volatility, {basis(result)}. Standard errors of Sharpe "
        f"ratios use the delta method with the weights of {works.NEWEY_WEST}."
    )
    return methods + compared if result.comparison.height else methods
