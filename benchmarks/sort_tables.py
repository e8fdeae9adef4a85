"""The double sorts and the 2x3 factor of `sort`, against those of tidyfinance.

python benchmarks/sort_tables.py PYTHON    # an interpreter that has tidyfinance
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

# A count that leaves no stock exactly on a breakpoint, where the two libraries' rules differ.
STOCKS, NYSE, MONTHS = 1_088, 414, 48
# Each case: whether it is independent, and whether NYSE stocks set the breakpoints.
CASES = [(False, False), (False, True), (True, False), (True, True)]


def simulated():
    """`ret_excess` is the return that follows the row's other values, as tidyfinance wants it."""
    rng, rows = np.random.default_rng(0), STOCKS * MONTHS
    dates = (np.datetime64("2000-01") + np.arange(MONTHS)).astype("datetime64[D]")
    size = rng.normal(size=rows)
    return pl.DataFrame(
        {
            "permno": np.arange(STOCKS).repeat(MONTHS),
            "date": np.tile(dates, STOCKS),
            "exchange": np.where(np.arange(STOCKS) < NYSE, "NYSE", "NASDAQ").repeat(MONTHS),
            "ret_excess": np.expm1(rng.normal(0, 0.1, rows)),
            "mktcap_lag": np.exp(6 + size),
            "value": rng.normal(size=rows) - 0.3 * size,
        }
    )


def theirs(panel):
    """By case: the mean return of each portfolio of `value`, averaged over the size groups."""
    import tidyfinance
    from tidyfinance import breakpoint_options

    def means(method, column, main, secondary):
        found = tidyfinance.compute_portfolio_returns(
            panel.with_columns(size="mktcap_lag"),
            ["value", "size"],
            f"bivariate-{method}",
            breakpoint_options_main=main,
            breakpoint_options_secondary=secondary,
            quiet=True,
        )
        found = found if isinstance(found, pl.DataFrame) else pl.from_pandas(found)
        return found.group_by("portfolio").agg(pl.mean(column)).sort("portfolio")[column].to_list()

    found = []
    for independent, nyse in CASES:
        fifths = breakpoint_options(5, breakpoints_exchanges="NYSE" if nyse else None)
        method = "independent" if independent else "dependent"
        found += [
            means(method, f"ret_excess_{weights}", fifths, fifths) for weights in ("ew", "vw")
        ]
    tails = breakpoint_options(percentiles=[0.3, 0.7], breakpoints_exchanges="NYSE")
    halves = breakpoint_options(2, breakpoints_exchanges="NYSE")
    return [*found, means("independent", "ret_excess_vw", tails, halves)]


def ours(panel):
    import factorzoo

    def sort(**options):
        usual = {"signal": "value", "size": "mktcap_lag", "designs": False, "progress": False}
        return factorzoo.sort(panel, returns="ret_excess", timing="lead", **usual, **options)

    for independent, nyse in CASES:
        for weight in None, "mktcap_lag":
            setters = "exchange=NYSE" if nyse else None
            result = sort(portfolio=5, weight=weight, breakpoints=setters, independent=independent)
            margin = result.double_sort_table.filter(subset="Mean of the groups")["estimate"][:-1]
            kind = "independent" if independent else "conditional"
            yield f"5x5, {kind}, {setters or 'all stocks'}, {weight or 'equal'}", margin
    yield "2x3", sort(portfolio="2x3", breakpoints="exchange=NYSE").quantiles["mean"]


def main(python):
    from harness import print_table

    panel = simulated()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "panel.parquet")
        panel.write_parquet(file)
        peer = json.loads(subprocess.check_output([python, __file__, "--peer", file]))
    rows = [
        (case, f"{np.abs(own.to_numpy() - 100 * np.array(other)).max():.1e}")
        for (case, own), other in zip(ours(panel), peer, strict=True)
    ]
    print_table("Mean returns against tidyfinance", ["Sort", "Largest difference, %"], rows)


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        print(json.dumps(theirs(pl.read_parquet(sys.argv[2]))))
    else:
        main(sys.argv[1])
