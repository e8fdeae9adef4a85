"""One `Search.score` beside the IC and long-short functions of qlib, as written in pandas.

python benchmarks/search.py [--stocks 3000] [--months 480] [--trials 10000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_of, print_table

import factorzoo

TIMED_CALLS = 9


def in_pandas(signal, later):
    """What qlib's calc_ic and calc_long_short_return do: five passes over the groups of dates."""
    both = pd.DataFrame({"signal": signal, "later": later})
    dates = both.groupby(level="datetime", group_keys=False)
    ic = dates.apply(lambda one: one["signal"].corr(one["later"]))
    rank_ic = dates.apply(lambda one: one["signal"].corr(one["later"], method="spearman"))
    both = pd.DataFrame({"signal": signal, "later": later})
    dates = both.groupby(level="datetime", group_keys=False)
    long = dates.apply(lambda one: one.nlargest(len(one) // 5, "signal")["later"].mean())
    short = dates.apply(lambda one: one.nsmallest(len(one) // 5, "signal")["later"].mean())
    return ic, rank_ic, long - short, dates["later"].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("stocks", 3000), ("months", 480), ("trials", 10_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given, random = parser.parse_args(), np.random.default_rng(0)
    dates = pd.date_range("1985-01-31", periods=given.months, freq="ME")
    stocks = [f"S{number:05}" for number in range(given.stocks)]
    index = pd.MultiIndex.from_product([dates, stocks], names=["datetime", "instrument"])
    later = pd.Series(0.1 * random.standard_normal(len(index)), index, name="later")
    pool = random.standard_normal(len(index) + given.trials + 100)
    fresh = (
        pd.Series(pool[at : at + len(index)], index.copy()) for at in range(given.trials + 100)
    )

    def timed(search):
        signal = next(fresh)
        began = time.perf_counter()
        search.score(signal)
        return time.perf_counter() - began

    with tempfile.TemporaryDirectory() as folder:
        options = {"id": "instrument", "month": "datetime", "returns": "later", "timing": "lead"}
        options |= {"portfolio": "quintiles", "holdout": dates[given.months * 3 // 4]}
        search = factorzoo.Search.start(later, out=Path(folder, "ideas"), **options)
        opening, signal = timed(search), next(fresh)
        score, (_, rank_ic, gross, _) = search.score(signal), in_pandas(signal, later)
        assert np.isclose(score.ic, rank_ic[: score.periods].mean())
        assert np.isclose(score.gross, 100 * gross[: score.periods].mean())
        theirs = best_of(lambda: in_pandas(signal, later))
        times = [timed(search) for _ in range(given.trials)]
    first, last = np.median(times[:TIMED_CALLS]), np.median(times[-TIMED_CALLS:])
    header = ["pandas", "Opening and first score", "Early score", f"Score {given.trials:,}"]
    print_table(
        f"{given.stocks:,} stocks × {given.months} months, in ms (medians of {TIMED_CALLS} scores)",
        [*header, "pandas / early", "Last / early"],
        [[*(1000 * x for x in (theirs, opening, first, last)), theirs / first, last / first]],
    )


if __name__ == "__main__":
    main()
