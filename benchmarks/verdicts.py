"""Time `rank` and `vet`: python benchmarks/verdicts.py"""

import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from harness import FF6, FF6_OPTIONS, JKP, OSAP, SHARED, best_of, command_cost, print_table
from statsmodels.stats.multitest import multipletests

import factorzoo
from factorzoo.data.series.reading import read_benchmark, read_zoo

OSAP_CATALOG = SHARED / "osap" / "SignalDoc.csv"
THEMES = SHARED / "jkp" / "cluster_labels.csv"


def ragged_zoo(months, count):
    """Simulated series with their own first months, and a catalog for them."""
    rng = np.random.default_rng(0)
    values = rng.normal(rng.choice([0, 0.003], count), 0.025, (len(months), count))
    values[np.arange(len(months))[:, None] < rng.integers(0, 200, count)] = np.nan
    names = [f"s{i}" for i in range(count)]
    published, theme = rng.integers(2006, 2020, count), rng.integers(0, 13, count).astype(str)
    catalog = pl.DataFrame({"name": names, "published": published, "theme": theme})
    return pl.from_numpy(values, names).with_columns(months), catalog


def statsmodels_tests(zoo, benchmark):
    """Only the alphas and their corrections, the usual way."""
    zoo, factors = (frame.to_pandas().set_index("month") for frame in (zoo, benchmark))
    design, p = sm.add_constant(factors), []
    for name in zoo:
        rows = pd.concat([zoo[name], design], axis=1, join="inner").dropna().to_numpy()
        p.append(
            sm.OLS(rows[:, 0], rows[:, 1:]).fit(cov_type="HAC", cov_kwds={"maxlags": 5}).pvalues[0]
        )
    return [multipletests(p, method=method) for method in ("holm", "fdr_bh", "fdr_by")]


def main():
    benchmark = read_benchmark(FF6).to_frame()
    jkp, osap = read_zoo(JKP).to_frame(), read_zoo(OSAP).to_frame()
    large, large_catalog = ragged_zoo(benchmark["month"].tail(480), 20_000)
    own = osap.select("month", "Mom12m")

    rows = []
    zoos = {"JKP": (jkp, THEMES), "OSAP": (osap, OSAP_CATALOG), "20,000": (large, large_catalog)}
    for name, (zoo, catalog) in zoos.items():
        call = partial(factorzoo.rank, zoo, benchmark, catalog=catalog)
        start = time.perf_counter()
        statsmodels_tests(zoo, benchmark)
        theirs = time.perf_counter() - start
        rows.append((f"rank, {name}", best_of(call), theirs))
    for name in ("OSAP", "20,000"):
        zoo, catalog = zoos[name]
        call = partial(factorzoo.vet, own, zoo=zoo, benchmark=benchmark, catalog=catalog)
        rows.append((f"vet, {name}", best_of(call), ""))
    print_table("From frames", ["Call", "Seconds", "statsmodels, alphas alone"], rows)

    zoo = ["--zoo", OSAP, "--catalog", OSAP_CATALOG]
    commands = {
        "rank, JKP": ["rank", JKP, *FF6_OPTIONS, "--catalog", THEMES],
        "vet, OSAP": ["vet", f"{OSAP}::columns=Mom12m", *zoo, *FF6_OPTIONS],
        "vet, quoted": ["vet", *zoo, "--mean", 0.6, "--t", 3.1],
    }
    rows = []
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as out:
            reported = command_cost(*command, "--out", out)
        rows.append((name, command_cost(*command).seconds, *reported))
    print_table("Commands", ["Command", "Seconds", "With the report", "Peak GB"], rows)


if __name__ == "__main__":
    main()
