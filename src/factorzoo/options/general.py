"""The options that most commands take: their data, months, inference and output."""

from factorzoo.options.option import NAMES, SHARE, Option
from factorzoo.options.rules import (
    Files,
    Flag,
    Month,
    Names,
    Number,
    Rule,
    Whole,
)

DATA = {
    "zoo": Option(
        None,
        Files(),
        "Monthly long-short returns: one or more files, or jkp or osap.",
        {
            "vet": "Published anomalies' returns: a file, jkp or osap. Without it, the forecast "
            "rests on a built-in fit to OSAP.",
            "combine": "Long-short returns (files, jkp or osap), a saved sort, or a stock panel.",
            "evaluate": "The zoo with later months, to evaluate past the scan's end.",
        },
    ),
    "benchmark": Option(
        None,
        Files(),
        "The factors to measure against: a file, or capm, ff3, ff5, ff6, q5 or newb6. "
        "Repeat it to join several into one benchmark.",
        {
            "audit": "Factors of the same frequency. Alphas are then tested, not means.",
            "evaluate": "The first scan's benchmark with later months, for --zoo.",
        },
    ),
    "factors": Option(None, NAMES, "The benchmark columns to use. [default: all]"),
    "model": Option(
        None,
        Files("[NAME=]FILE"),
        "A model to compare: capm, ff3, ff5, ff6, q5 or a file. Repeat for more; files "
        "given the same NAME form one model.",
    ),
    "test_assets": Option(
        None,
        Files("[NAME=]FILE"),
        "Portfolios whose mean returns are to be explained. Repeat it for more sets. "
        "A quoted pattern such as "
        "'tree_*.csv', or files given the same NAME, form one set.",
    ),
    "catalog": Option(
        None,
        Files(),
        "A table of publication dates, themes or costs, by name. Repeat it to merge several.",
    ),
    "names": Option(None, Files(), "jkp, osap, capm, ff3, ff5, ff6, q5 or newb6."),
    "refresh": Option(False, Flag(), "Download again what is in the cache."),
}

MONTHS = {
    "start": Option(
        None,
        Month(year_means=1),
        "The first month of data to use.",
        {"base-rate": "First month of the strategies. The base rates use all months."},
    ),
    "end": Option(
        None,
        Month(year_means=12),
        "The last month of data to use.",
        {"evaluate": "Last month to take from --zoo."},
    ),
    "as_of": Option(
        None,
        Month(year_means=12),
        "Judge with only what was known by this month. [default: the last month]",
    ),
    "test_start": Option(
        None,
        Month(year_means=1),
        "The first month of the backtest. Its choices still use all earlier data.",
    ),
}

INFERENCE = {
    "nw_lags": Option(
        None, Whole(0, 6_000), "Newey-West lags. [default: 4 (months / 100)^(2/9), rounded down]"
    ),
    "significance": Option(
        0.05,
        Number(0, 1, open=(0, 1), hint="For 5%, write 0.05."),
        "The level of the tests, after allowing for how many there are.",
        {
            "audit": "Largest chance of passing any worthless trial.",
            "vet": "Level of the tests of the search and of the live record.",
        },
    ),
    "q": Option(0.2, SHARE, "The largest expected share of mistakes in a list (its EFDR)."),
    "bootstraps": Option(
        None,
        Whole(1, 100_000),
        "Block-bootstrap samples, for the stability of the picks. [default: 200]",
        {
            "audit": "Bootstrap samples. [default: 1,000, or 50 / significance if more]",
            "walk-forward": "Block-bootstrap scans, for --stability. [default: 100]",
        },
    ),
    "block_months": Option(None, Whole(1), "Months in each block of the bootstrap. [default: 12]"),
    "seed": Option(0, Whole(0, 2**63), "Seed of the random draws."),
}

OUTPUT = {
    "out": Option(
        None,
        Rule("DIR", recorded=False),
        "Write report.html, the tables and run.json here.",
        {"search": "A new folder for the search's ledger and, later, its report."},
    ),
    "export": Option(
        "",
        Names("KINDS", recorded=False),
        "Also write latex (tables and a document), xlsx, or figures as pdf or png. "
        "Join several with commas.",
    ),
    "progress": Option(True, Flag(recorded=False), "Show a progress bar in a terminal."),
    "threads": Option(
        None, Whole(1, 1024, recorded=False), "Threads to use. [default: one per core]"
    ),
    "cluster": Option(
        None, Rule("ADDRESS", recorded=False), "Run on the Dask scheduler at this address."
    ),
}
