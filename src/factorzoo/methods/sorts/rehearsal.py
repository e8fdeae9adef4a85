"""Compile the kernels that a sort needs last, in one process, while another compiles the first."""

from dataclasses import replace

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, cut
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.fama_macbeth import Estimation, cross_sections
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.methods.sorts.schedule import Schedule
from factorzoo.methods.sorts.targets import Buyer


def rehearse() -> None:
    """Run them on four stocks in one period. Numba's cache on disk then has them."""
    values, bounds, stocks = np.arange(4.0), np.array([0, 4]), np.arange(4, dtype=np.uint32)
    ranking = ranked(values, bounds)
    spearman(ranking.levels, ranking.levels, bounds)
    halves = cut(ranking, (1, 1), min_stocks=2)
    halves.means(values, EQUAL)
    once = Schedule(dates=np.array([0]), sorts=np.array([0]))
    Buyer(replace(halves, band=halves), once, stocks, EQUAL).outermost()
    cross_sections(values, [ranking], Estimation())
    ranking.within(halves.numbers(), 2)
