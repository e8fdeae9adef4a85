"""Returns as factorzoo reads them, for the user's own work."""

import polars as pl

from factorzoo.data.files.results import carrying
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series import reading as series
from factorzoo.data.series.returns import join_returns


def read_returns(returns: Inputs) -> pl.DataFrame:
    """Read any table of monthly returns, with the checks that every analysis applies.

    Args:
        returns: One or more paths, short names, frames or `Source`s.

    Returns:
        A row per calendar month: `month` as YYYY-MM, then a column of decimals per series, null
        where missing. A risk-free rate comes last, and is not subtracted from anything. Any
        analysis takes this table as it is, and with it what is known about its series, but for
        their costs.

    Example:
        >>> import factorzoo
        >>> factorzoo.read_returns("demo/inputs/zoo.csv::columns=sim_001,sim_002").columns
        ['month', 'sim_001', 'sim_002']
    """
    read = series.read_returns(returns)
    rate = [read.risk_free.window(read.first, read.last)] if read.risk_free else []
    return carrying(join_returns([read, *rate]).to_frame(), read.known)
