"""Put the checked extracts together as a panel of returns and lagged variables."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from factorzoo.data.files.months import format_months, format_span
from factorzoo.errors import require
from factorzoo.wrds import accounts, requirements, spreads, variables
from factorzoo.wrds.days import NO_FACTORS, Advance, reduce_days
from factorzoo.wrds.formulas import positive
from factorzoo.wrds.grid import evaluate, evaluate_by_stock, month_grid
from factorzoo.wrds.readers.crsp import DailyExtract
from factorzoo.wrds.readers.extracts import Extract
from factorzoo.wrds.requirements import COMPUSTAT, DAILY, MONTHLY, Need
from factorzoo.wrds.sample import NO_RATE, SampleRules
from factorzoo.wrds.variables.daily import REDUCTIONS
from factorzoo.wrds.variables.declaration import Variable
from factorzoo.wrds.variables.terms import CAP, TURNOVER

Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class CheckedExtracts:
    """The extracts. Compustat comes with its links, and the daily file with its factors."""

    monthly: Extract
    french: Extract
    accounting: tuple[Extract, Extract] | None
    daily: tuple[DailyExtract, Extract] | None

    @property
    def read_whole(self) -> list[Extract]:
        """Every extract but CRSP's daily file, which is streamed."""
        daily_factors = self.daily[1:] if self.daily else ()
        return [self.monthly, *(self.accounting or ()), self.french, *daily_factors]

    def lacks(self, variable: Variable) -> list[str]:
        """What would have to be added for the variable to be built."""
        absent: dict[str, Mapping[str, str] | None] = {
            MONTHLY: self.monthly.absent,
            COMPUSTAT: self.accounting[0].absent if self.accounting else None,
            DAILY: self.daily[0].absent if self.daily else None,
        }
        if variable in variables.ANNUAL and not self.accounting:
            return [COMPUSTAT]
        lacking = set()
        for extract, field in requirements.needs(variable):
            if (columns := absent[extract]) is None:
                lacking.add(extract)
            elif field in columns:
                lacking.add(f"{columns[field]} in {extract}")
        return sorted(lacking)

    def spread_measures(self) -> list[spreads.SpreadMeasure]:
        given = {Need(MONTHLY, field) for field in self.monthly.frame.columns}
        given |= {Need(DAILY, field) for field in (self.daily[0].columns if self.daily else ())}
        return spreads.possible(given)


@dataclass(frozen=True)
class BuiltPanel:
    """The panel, the variables in it, and the counts by extract and cause of what is not."""

    frame: pl.DataFrame
    built: tuple[Variable, ...]
    left_out: Counts
    spread_sources: pl.Series
    warnings: list[str]


def assemble(inputs: CheckedExtracts, rules: SampleRules, advance: Advance) -> BuiltPanel:
    """A row holds one month's excess return, and what was known at the end of the month before."""
    built = tuple(variable for variable in variables.ALL if not inputs.lacks(variable))
    left_out: Counts = {}
    grid = _with_market(month_grid(inputs.monthly.frame), inputs.french.frame)
    years = None
    if inputs.accounting:
        reports, links = inputs.accounting
        grid, contested = accounts.attach_firms(grid, links.frame)
        left_out["second links"] = {"another firm's link holds in the same month": contested}
        years = accounts.year_grid(grid, reports.frame, rules.min_history)
        grid = accounts.attach_years(grid, years)

    causes = grid.select(cause=rules.first_failure()).to_series()
    counts = causes.filter(grid["listed"]).drop_nulls().value_counts().sort("cause")
    left_out["stock-months"] = dict(counts.rows())
    earns = causes.is_null()
    require(
        earns.any(),
        f"No stock-month of {inputs.monthly.provenance.name} is in the sample: "
        + "; ".join(f"{cause}: {count:,}" for cause, count in counts.rows())
        + ". Check that the extracts cover the same stocks and years.",
    )
    # A return that is kept always has its own stock's previous month in the row above.
    formed = earns.shift(-1, fill_value=False)
    market = _market_variables(grid, formed, inputs, built, left_out, advance)
    spread, sources = spreads.first_known(market)
    identities = _identities(grid, earns, formed).with_columns(spread)
    frame = identities.hstack(market)
    if years is not None and (
        annual := {v.name: v.formula for v in built if v in variables.ANNUAL}
    ):
        rows = grid["year_row"].filter(formed)
        frame = frame.hstack(evaluate(years, annual).select(pl.all().gather(rows)))
    frame = frame.select(*identities.columns, *(v.name for v in built))
    without_rate = grid["month"].filter(causes == NO_RATE)
    return BuiltPanel(
        frame, built, left_out, sources, _short_factors(inputs, without_rate, left_out)
    )


def _short_factors(inputs: CheckedExtracts, without_rate: pl.Series, left_out: Counts) -> list[str]:
    """Warnings that French's files cover less than CRSP's."""
    warnings = []
    if months := without_rate.unique().sort().to_list():
        warnings.append(
            f"The panel is cut short: {inputs.french.provenance.name} has no risk-free rate for "
            f"{len(months):,} of CRSP's months ({format_span(months[0], months[-1])}), so "
            f"{len(without_rate):,} stock-months are left out. Give factors that cover them."
        )
    if inputs.daily and (days := left_out["stock-days"][NO_FACTORS]):
        warnings.append(
            f"{inputs.daily[1].provenance.name} has no factors for {days:,} stock-days, which "
            "idiovol_ff3, daily_beta and spreads from highs and lows do without."
        )
    return warnings


def _with_market(grid: pl.DataFrame, french: pl.DataFrame) -> pl.DataFrame:
    """Add the factors, and the value-weighted turnover of all eligible stocks."""
    if "shares" not in grid.columns:
        grid = grid.with_columns(shares=pl.lit(None, pl.Float64))
    if "volume" in grid.columns:
        traded = grid.lazy().filter("eligible", TURNOVER.is_not_null()).group_by("month")
        market = traded.agg(market_turnover=(CAP * TURNOVER).sum() / positive(CAP.sum()))
        french = french.join(market.collect(engine="in-memory"), "month", "full", coalesce=True)
    return grid.join(french, on="month", how="left", maintain_order="left")


def _identities(grid: pl.DataFrame, earns: pl.Series, formed: pl.Series) -> pl.DataFrame:
    now = grid.select("permno", "month", ret_exc=pl.col("ret") - pl.col("rf")).filter(earns)
    firm = ["gvkey"] if "gvkey" in grid.columns else []
    sic = pl.col("sic") if "sic" in grid.columns else pl.lit(None, pl.Float64)
    industry = (sic // 100).cast(pl.Int64, strict=False).cast(pl.String).str.zfill(2)
    before = grid.select("price", CAP.alias("market_cap"), "exchange", *firm, industry=industry)
    before = before.filter(formed)
    now = now.with_columns(format_months(now["month"].to_numpy()))
    return now.hstack(before.with_columns(pl.col("exchange").cast(pl.String)))


def _market_variables(
    grid: pl.DataFrame,
    formed: pl.Series,
    inputs: CheckedExtracts,
    built: tuple[Variable, ...],
    left_out: Counts,
    advance: Advance,
) -> pl.DataFrame:
    wanted = {v.name: v.formula for v in built if v not in variables.ANNUAL}
    wanted |= {measure.name: measure.formula for measure in inputs.spread_measures()}
    if inputs.daily is None:
        return evaluate_by_stock(grid, wanted, formed, lambda _: {})
    daily, factors = inputs.daily
    reductions = requirements.reductions(wanted.values(), (*REDUCTIONS, spreads.RANGES))
    sums = reduce_days(grid, daily, factors.frame, reductions, advance)
    left_out["stock-days"] = sums.left_out
    return evaluate_by_stock(grid, wanted, formed, sums.columns)
