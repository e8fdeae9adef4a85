"""What is declared about each variable."""

from dataclasses import dataclass

import polars as pl

# What a definition was checked against.
OSAP = "checked: OSAP"
GHZ = "checked: GHZ"
PYANOMALY = "checked: PyAnomaly"
DIFFERS = "compared: differs"
READING = "our reading"


@dataclass(frozen=True, eq=False)
class Variable:
    """One row of the base-rate paper's Table 1.

    `number`, `label` and `published` are the paper's. The citation and the direction (+1 when
    high values are expected to earn more) are model-labelled.
    """

    number: int
    name: str
    label: str
    published: str
    direction: int
    citation: str
    basis: str
    description: str
    formula: pl.Expr
