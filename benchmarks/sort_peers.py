"""The peers' side of sort.py, which runs this under their interpreter: FOLDER in, JSON out."""

import contextlib
import io
import json
import sys
import time
import warnings
from pathlib import Path

import pandas as pd
import polars as pl
import qweave
import tidyfinance
from alphalens import performance, utils

HORIZONS = (1, 3, 6, 12)
# tidyfinance takes one signal at a time, so a few give its time per signal.
FEW = 3


def timed(function):
    wall, cpu = time.perf_counter(), time.process_time()
    found = function()
    return found, [time.perf_counter() - wall, time.process_time() - cpu]


def alphalens_statistics(factor, prices):
    """What its summary tear sheet computes, without the plots."""
    data = utils.get_clean_factor_and_forward_returns(
        factor, prices, quantiles=10, periods=HORIZONS, filter_zscore=None
    )
    performance.mean_return_by_quantile(data)
    means = performance.mean_return_by_quantile(data, by_date=True, demeaned=False)[0]
    performance.factor_alpha_beta(data)
    ic = performance.factor_information_coefficient(data)
    for quantile in 1, 10:
        performance.quantile_turnover(data["factor_quantile"], quantile)
    performance.factor_rank_autocorrelation(data)
    return (means.loc[10] - means.loc[1]).iloc[:, 0], ic


def tidy_sort(panel, signal):
    options = tidyfinance.breakpoint_options(n_portfolios=10)
    portfolios = tidyfinance.compute_portfolio_returns(
        panel, signal, "univariate", breakpoint_options_main=options, quiet=True
    )
    return tidyfinance.compute_long_short_returns(portfolios).sort("date")


def main(folder):
    panel = pl.read_parquet(folder / "panel.parquet")
    signals = [name for name in panel.columns if name.startswith("s_")]
    wide = panel.select("date", "permno", "ret", "s_0").to_pandas().set_index(["date", "permno"])
    growth = (1 + wide["ret"]).unstack().cumprod()
    prices = pd.concat([growth[:1] * 0 + 1, growth])
    prices.index = pd.date_range(growth.index[0], periods=len(prices), freq="MS")
    factor = wide["s_0"].sort_index()
    (gross, ic), alphalens_time = timed(lambda: alphalens_statistics(factor, prices))

    tidy = panel.rename({"ret": "ret_excess"})
    few = [tidy.select("permno", "date", "ret_excess", name) for name in signals[:FEW]]
    tidy_sort(few[0], signals[0])
    tidy_time = timed(lambda: [tidy_sort(part, part.columns[-1]) for part in few])[1]
    columns = "permno", "date", "ret_excess", "s_0", "s_1"
    weighted = tidy_sort(tidy.select(*columns, mktcap_lag="size"), "s_0")
    slopes = tidyfinance.estimate_fama_macbeth(
        tidy.select(columns),
        "ret_excess ~ s_0 + s_1",
        vcov_options={"lag": 5, "prewhite": 0, "adjust": False},
    )

    labelled = panel.drop("size", "spread").rename({"ret": "ret_1"})
    report, qweave_time = timed(
        lambda: qweave.evaluate(labelled, "permno", "date", signals, quantiles=10)
    )
    return {
        "times": {
            "alphalens": alphalens_time,
            "tidyfinance": [seconds / FEW for seconds in tidy_time],
            "qweave": [seconds / len(signals) for seconds in qweave_time],
        },
        "alphalens gross": gross.tolist(),
        "alphalens ic": ic.iloc[:, 0].tolist(),
        "alphalens ic over 12": [ic.iloc[:, -1].mean()],
        "tidyfinance equal": weighted["ret_excess_ew"].to_list(),
        "tidyfinance value": weighted["ret_excess_vw"].to_list(),
        "tidyfinance capped": weighted["ret_excess_vw_capped"].to_list(),
        "tidyfinance slopes": slopes["risk_premium"][1:].to_list(),
        "tidyfinance t": slopes["t_statistic"][1:].to_list(),
        "qweave ic": report.ic.filter(factor="s_0").sort("date")["rank_ic"].to_list(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(io.StringIO()):
        outcome = main(Path(sys.argv[1]))
    json.dump(outcome, sys.stdout)
