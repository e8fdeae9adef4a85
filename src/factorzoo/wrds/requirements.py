"""Which fields of which extracts a variable needs, read off its expression."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from factorzoo.wrds import variables
from factorzoo.wrds.reductions import Reduction
from factorzoo.wrds.variables.daily import REDUCTIONS
from factorzoo.wrds.variables.declaration import Variable
from factorzoo.wrds.variables.terms import CAP, TURNOVER

MONTHLY, DAILY, COMPUSTAT = "CRSP monthly", "CRSP daily", "Compustat"


class Need(NamedTuple):
    """A field of an extract, by the name that its reader gives it."""

    extract: str
    field: str


_FACTORS = {"mkt", "mkt_before", "smb", "hml", "rf"}
# Columns that the assembly works out from the monthly file.
_DERIVED = {"december_cap": CAP, "market_turnover": CAP * TURNOVER, "industry": pl.col("sic")}


def fields(expressions: Iterable[pl.Expr]) -> set[str]:
    """The columns that the expressions read, other than the grid's own and French's factors."""
    names = {name for expression in expressions for name in expression.meta.root_names()}
    return {name for name in names if not name.startswith("_")} - _FACTORS


def reductions(
    formulas: Iterable[pl.Expr], among: Iterable[Reduction] = REDUCTIONS
) -> list[Reduction]:
    """The daily summaries that these formulas read."""
    names = fields(formulas)
    return [reduction for reduction in among if names & set(reduction.columns)]


def needs(variable: Variable) -> set[Need]:
    """Everything without which the variable cannot be built."""
    if variable in variables.DAILY:
        terms = [term for reduction in reductions([variable.formula]) for term in reduction.terms]
        return {Need(DAILY, field) for field in fields(terms)}
    extract = COMPUSTAT if variable in variables.ANNUAL else MONTHLY
    names = fields([variable.formula])
    derived = fields(_DERIVED[name] for name in names & _DERIVED.keys())
    own = {Need(extract, field) for field in names - _DERIVED.keys()}
    return own | {Need(MONTHLY, field) for field in derived}


def needed_fields(extract: str) -> list[str]:
    """The fields of one extract that any variable needs."""
    every = set().union(*(needs(variable) for variable in variables.ALL))
    return sorted(need.field for need in every if need.extract == extract)
