"""Read a log: a search of which only the Sharpe ratios were kept."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed, joined
from factorzoo.data.files.sources import Provenance, as_sources
from factorzoo.data.files.tables import Table, open_table
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.runs.result import LeftOut

_SHARPE = ("sharpe", "sharpe_ratio", "annual_sharpe", "annualised_sharpe", "annualized_sharpe")
_NAME = (
    "name", "trial", "strategy", "variant", "id", "run", "number", "trial_id", "trial_number",
    "run_name", "run_id", "iteration", "index",
)  # fmt: skip
_NORMAL = {"skewness": 0.0, "kurtosis": 3.0}
_TOTAL = r"(?i)^((grand|sub)\W?)?totals?\s*(\(.*\))?\W*$"
_STATISTIC = r"(?i)^(sum|all|overall|average|avg|mean|median|(max|min)(imum)?|best|std|count)\W*$"
# No backtest has a yearly Sharpe ratio of this size, so it is a code for a trial that failed.
_IMPOSSIBLE_SHARPE = 99
# So is a round number this low, if no other trial is lower.
_HIGHEST_CODE = -5
_NINES = (-9.9, -9.99, -9.999)
# So is 0 or a round loss that occurs over so many times as often as any other Sharpe ratio.
_PILE = 3
HOW_TO_GIVE_A_LOG = (
    "A log of Sharpe ratios needs the length of its sample. For five years of daily returns, give "
    "--periods 1260 and --periods-per-year 252."
)


@dataclass(frozen=True, eq=False)
class Log:
    """The trials that have a yearly Sharpe ratio, and the winner's skewness and kurtosis.

    `tried` counts the failed trials too. `left_out` has rows for the result's table of that name.
    """

    names: list[str]
    sharpe: Floats
    shape: tuple[float, float]
    tried: int
    left_out: list[LeftOut]
    record: Provenance


def is_numbers(given: Any) -> bool:
    """Whether this is a flat list or array of numbers, in which None marks a failed trial."""
    is_flat = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim == 1)
    return is_flat and len(given) > 0 and all(isinstance(value, Real | None) for value in given)


def is_log(given: Any) -> bool:
    try:
        return bool(_open(given).find(*_SHARPE))
    except InputError:
        return False


def read_log(given: Any) -> Log:
    table = _open(given)
    table.source.allow()
    column = table.find(*_SHARPE) or ""
    require(
        column,
        f"{table.label} has no column `sharpe`; its columns are {listed(table.columns)}. Name the "
        "yearly Sharpe ratios so; or, if these are returns, leave out --periods.",
    )
    moments = {moment: found for moment in _NORMAL if (found := table.find(moment))}
    numbers = [column, *moments.values()]
    # Such cells as "inf", "failed" and "#DIV/0!" are trials without a result.
    results = (
        pl.when(pl.col(name).cast(pl.String).str.contains(r"^[^#]*\d")).then(name)
        for name in numbers
    )
    cleaned = replace(table, frame=table.frame.with_columns(results))
    sharpe, *shapes = read_cells(cleaned, [], numbers, keep_blank_rows=True)[1]
    names, filled = _names(table, numbers)
    summary = _is_summary(names, sharpe)
    tried = (filled | np.isfinite(sharpe)) & ~summary
    coded = tried & _is_code(np.where(tried, sharpe, np.nan))
    scored = tried & np.isfinite(sharpe) & ~coded
    require(scored.any(), f"{table.label} has no Sharpe ratio. Export it again.")

    best = np.where(scored, sharpe, -np.inf).argmax()
    own = {moment: column[best] for moment, column in zip(moments, shapes, strict=True)}
    stated = {moment: value for moment, value in own.items() if not np.isnan(value)}
    skewness, kurtosis = (_NORMAL | stated).values()
    require(
        kurtosis >= 1 + skewness**2,
        f"{table.label}: no returns have a skewness of {skewness:g} and a kurtosis of "
        f"{kurtosis:g}. If that is excess kurtosis, add 3.",
    )
    codes = listed(f"{code:g}" for code in np.unique(sharpe[coded]))
    causes = [
        ("trials", tried & np.isnan(sharpe), "no Sharpe ratio, but counted as tried"),
        ("trials", coded, f"{codes} taken as a code for failure, and counted as tried"),
        ("rows", summary, "a summary of the other rows"),
    ]
    return Log(
        names.filter(scored).to_list(),
        sharpe[scored],
        (skewness, kurtosis),
        int(tried.sum()),
        [(item, int(at.sum()), f"{why}: {listed(names.filter(at))}") for item, at, why in causes],
        table.provenance("log of Sharpe ratios"),
    )


def _open(given: Any) -> Table:
    """A table, or plain numbers as a table of one column. A pandas index names the trials."""
    if hasattr(given, "rename_axis"):
        is_series, index = given.ndim == 1, given.index
        given = given.to_frame("sharpe") if is_series else given
        names_trials = is_series or index.dtype.kind == "O"
        if names_trials and "name" not in given:
            labels = [joined([*map(str, x)]) if isinstance(x, tuple) else str(x) for x in index]
            given = given.reset_index(drop=True).assign(name=labels)
    elif isinstance(given, pl.Series):
        given = given.to_numpy()
    if is_numbers(given):
        given = pl.DataFrame({"sharpe": np.array(given, dtype=np.float64)})
    sources = as_sources(given)
    require(len(sources) == 1, "A log of Sharpe ratios is one table. Put all its trials in one.")
    return open_table(sources[0])


def _names(table: Table, numbers: list[str]) -> tuple[pl.Series, Bools]:
    """Each row's name, and whether it stands for a trial and is no empty line or comment."""
    plain = [x for x, kind in table.schema.items() if not (kind.is_nested() or kind == pl.Object)]
    with table.reading():
        cells = table.select(plain).collect()
    cells = cells.select(pl.all().cast(pl.String).str.strip_chars().replace("", None))
    names = pl.select(pl.format("trial {}", pl.int_range(1, cells.height + 1))).to_series()
    # The parameters of a grid repeat, and together name its trials.
    grid = [x.name for x in cells if x.name not in numbers and 1 < x.n_unique() <= len(x) / 2]
    if column := table.find(*_NAME) or next(filter(is_unnamed, plain[:1]), None):
        names = table.labelled(cells[column]).fill_null(names)
    elif len(grid) > 1 and cells.select(grid).is_unique().all():
        names = pl.Series([joined([*map(str, row)]) for row in cells.select(grid).rows()])
    comment = cells.to_series().str.starts_with("# ").fill_null(False)
    # In a single column, an empty cell is all that a failed trial leaves.
    is_one_column = cells.width == 1
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series() | is_one_column
    return names, (filled & ~comment).to_numpy()


def _is_summary(names: pl.Series, sharpe: Floats) -> Bools:
    """Rows such as "Total". A trial may be called "mean", so that row must also hold a summary."""
    total, statistic = (names.str.contains(words).to_numpy() for words in (_TOTAL, _STATISTIC))
    rest = sharpe[~total & ~statistic & np.isfinite(sharpe)]
    if len(rest) < 2:
        return np.zeros(len(sharpe), bool)
    summaries = [f(rest) for f in (np.sum, np.mean, np.median, np.max, np.min, len)]
    matches = np.isclose(sharpe[:, None], [*summaries, rest.std(ddof=1)], atol=0.005).any(axis=1)
    return np.asarray(total | (statistic & matches))


def _is_code(sharpe: Floats) -> Bools:
    """Numbers such as −999, −1 and 0, which an optimiser gives to a trial that failed."""
    impossible = np.abs(sharpe) >= _IMPOSSIBLE_SHARPE
    is_round = (sharpe <= 0) & ((sharpe % 1 == 0) | np.isin(sharpe, _NINES))
    others = sharpe[np.isfinite(sharpe) & ~impossible & ~is_round]
    lowest = others.min(initial=np.inf)
    far_below = (sharpe <= _HIGHEST_CODE) & (sharpe < lowest - 1)
    _, places, counts = np.unique(sharpe, return_inverse=True, return_counts=True)
    commonest = np.unique(others, return_counts=True)[1].max(initial=1)
    piled = (counts[places] > _PILE * commonest) & (sharpe < others.max(initial=-np.inf))
    return np.asarray(impossible | (is_round & (far_below | piled)))
