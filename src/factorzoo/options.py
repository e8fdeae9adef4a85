"""Every option's default and rule, for the functions and the command line alike.

An option means the same wherever it appears. Rules that join two options stay with the analysis.
"""

import math
from typing import Any, Literal, NamedTuple, get_args

from factorzoo.rules import (
    Choice,
    File,
    Files,
    Flag,
    Month,
    Names,
    Number,
    Numbers,
    Rule,
    SortChoice,
    Text,
    Whole,
)

Timing = Literal["same-month", "lagged", "lead"]
Estimator = Literal["moment", "constrained", "cv"]
Sort = Literal["deciles", "quintiles", "30/30"]
SlopeOrSort = Literal["slope", "30/30", "deciles"]


class Option(NamedTuple):
    default: Any
    rule: Rule


_COLUMN = Text("COLUMN")
_NAMES = Names("A,B,...")
_SHARE = Number(0, 1, open=(0, 1), hint="For 20%, write 0.2.")
_POSITIVE = Number(0, open=(0, math.inf))
_RETURN = Number(0, hint="It is in % a month.")
# Each set of anomalies keeps a few numbers in memory until its table is made.
_SETS = Whole(1, 20_000_000)

OPTIONS = {
    # Inputs
    "zoo": Option(None, Files()),
    "benchmark": Option(None, Files()),
    "model": Option(None, Files("[NAME=]FILE")),
    "factors": Option(None, _NAMES),
    "catalog": Option(None, Files()),
    "start": Option(None, Month(year_means=1)),
    "end": Option(None, Month(year_means=12)),
    # The run
    "out": Option(None, Rule("DIR", recorded=False)),
    "export": Option("", Names("KINDS", recorded=False)),
    "progress": Option(True, Flag(recorded=False)),
    "threads": Option(None, Whole(1, 1024, recorded=False)),
    "cluster": Option(None, Rule("ADDRESS", recorded=False)),
    "seed": Option(0, Whole(0, 2**63)),
    # Inference
    "nw_lags": Option(None, Whole(0, 6_000)),
    "significance": Option(0.05, Number(0, 1, open=(0, 1), hint="For 5%, write 0.05.")),
    "q": Option(0.2, _SHARE),
    "bootstraps": Option(None, Whole(1, 100_000)),
    "block_months": Option(None, Whole(1)),
    # Verdicts
    "min_premium": Option(None, _RETURN),
    "cost": Option(None, _RETURN),
    "unseen": Option(0, Whole(0, 10**12)),
    "candidate": Option(None, File()),
    "as_of": Option(None, Month(year_means=12)),
    "published": Option(None, Month(year_means=12)),
    "name": Option(None, Text()),
    "direction": Option(1, Whole(-1, 1, open=(0,), hint="Write 1 or -1.")),
    "mean": Option(None, Number()),
    "t": Option(None, Number()),
    "sample_months": Option(None, Whole(36, 6_000)),
    "tried": Option(1, Whole(1, 10**12, hint="It counts the candidate too.")),
    "trials": Option(None, Files()),
    "periods": Option(None, Whole(36, 10**8, hint="It counts the returns behind a Sharpe ratio.")),
    "periods_per_year": Option(None, Number(1, 10**6, hint="For daily returns, write 252.")),
    # Stock panels
    "data": Option(None, File()),
    "panel": Option(None, File()),
    "id": Option(None, _COLUMN),
    "month": Option(None, _COLUMN),
    "returns": Option(None, _COLUMN),
    "timing": Option(None, Choice(*get_args(Timing))),
    "returns_file": Option(None, File()),
    "prices": Option(None, File()),
    "weight": Option(None, _COLUMN),
    "unadjusted_price": Option(None, _COLUMN),
    "min_price": Option(None, Number(0, hint="It is in dollars.")),
    "min_stocks": Option(30, Whole(3)),
    # Sorts
    "portfolio": Option("deciles", SortChoice(*get_args(Sort))),
    "weight_cap": Option(None, Number(0, 1, open=(0,), hint="It is a quantile, such as 0.8.")),
    "breakpoints": Option(None, Text("COLUMN[=VALUE]")),
    "size": Option(None, _COLUMN),
    "group": Option(None, _COLUMN),
    "within": Option(None, _COLUMN),
    "controls": Option(None, _NAMES),
    "spread": Option(None, _COLUMN),
    "trade_cost": Option(None, Number(0, 100, hint="It is in % of the value traded.")),
    "designs": Option(True, Flag()),
    # The scan
    "max_size": Option(6, Whole(1)),
    "max_groups": Option(20_000_000_000, Whole(1)),
    "train_share": Option(0.25, _SHARE),
    "min_months": Option(120, Whole(1)),
    "stability": Option(False, Flag()),
    "subperiods": Option(None, Rule("N|FIRST:LAST,...")),
    "q_grid": Option(None, Numbers(_SHARE)),
    "train_share_grid": Option(None, Numbers(_SHARE)),
    # Evaluating scans
    "scans": Option(None, Files()),
    "test_assets": Option(None, Files("[NAME=]FILE")),
    "set_size": Option(5, Whole(1, 30)),
    "draws": Option(50_000, _SETS),
    "max_sets": Option(500_000, _SETS),
    "splits": Option(9, Whole(1, 15)),  # With the whole sample, they fill the vector lanes.
    "recursive_months": Option(120, Whole(12, 12_000)),
    # Models and portfolios
    "test_start": Option(None, Month(year_means=1)),
    "max_factors": Option(None, Whole(1, 200)),
    "target_volatility": Option(1.0, Number(0, 100, open=(0,), hint="It is in % a month.")),
    "max_weight": Option(None, _POSITIVE),
    "previous": Option(None, File("DIR")),
    # The base rate
    "signed": Option(None, Flag()),
    "standard_errors": Option(None, File()),
    "threshold": Option(1.0, _RETURN),
    "scale": Option(5.0, _POSITIVE),
    "absolute": Option(False, Flag()),
    "estimator": Option("moment", Choice(*get_args(Estimator))),
    "cap": Option(16.0, Number(0, open=(0,), hint="For no cap, give inf.")),
    "order": Option(3, Whole(0)),
    "window": Option(60, Whole(12)),
    "rank": Option(False, Flag()),
    "winsorize": Option(0.0, Number(0, 0.5, open=(0.5,), hint="It is the share in each tail.")),
    "robustness": Option(False, Flag()),
    "macro": Option(None, Files()),
    "macro_volatility": Option(None, Files()),
    "macro_growth": Option(None, Files()),
    "runs": Option(10_000, Whole(100, 1_000_000)),
    "stocks": Option(1_000, Whole(30, 10_000_000)),
    "se": Option(1.0, Number(0.01, 100, hint="It is in % a month.")),
    # Building a panel
    "crsp_monthly": Option(None, File()),
    "crsp_daily": Option(None, File()),
    "french": Option(None, File()),
    "french_daily": Option(None, File()),
    "compustat": Option(None, File()),
    "links": Option(None, File()),
    "delistings": Option(None, File()),
    "min_history": Option(2, Whole(0)),
    "missing_delisting_return": Option(None, Number(-1, 0, hint="It is a decimal, such as -0.3.")),
    # Downloads
    "names": Option(None, Files()),
    "refresh": Option(False, Flag()),
}

_EXCEPTIONS = {
    # It keeps its paper's slopes, and its fixed thresholds.
    "base-rate": {
        "portfolio": Option("slope", Choice(*get_args(SlopeOrSort))),
        "min_premium": Option(0.1, _RETURN),
    },
    # It repeats the scan every year, so it stops one stage earlier.
    "walk-forward": {"max_size": OPTIONS["max_size"]._replace(default=5)},
    # CRSP always has prices, so the filter is always on.
    "build-panel": {"min_price": OPTIONS["min_price"]._replace(default=1.0)},
}


def options_of(command: str | None) -> dict[str, Option]:
    return OPTIONS | _EXCEPTIONS.get(command or "", {})


def defaults_of(command: str | None) -> dict[str, Any]:
    return {name: option.default for name, option in options_of(command).items()}


def flag(name: str) -> str:
    """An option as messages write it. Python callers see it as a keyword: see `errors`."""
    return "--" + name.replace("_", "-")


DEFAULTS = defaults_of(None)
