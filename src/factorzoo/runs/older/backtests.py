"""What the runs of `walk-forward`, `select` and `combine` all lack before format 3."""

from factorzoo.errors import listed
from factorzoo.report.page import Headline
from factorzoo.runs.older.stored import StoredRun


def add_backtest_fields(run: StoredRun) -> None:
    """No facts came with the series, and no costs were taken off. Suspect series were held."""
    suspects = run.values.setdefault("suspects", [])
    if suspects:
        finding = (
            f"Do not trust this run: it holds {listed(suspects, 3)}, with a record beyond any real "
            "anomaly's, which points to look-ahead or an error in the data."
        )
        run.headline = Headline(finding, [], [])
    run.settings.setdefault("cost", None)
    run.values |= {
        "known": {name: {"suspect": True} for name in suspects},
        "hindsight": {},
        "cost_kinds": (None,),
        "mean_cost": None,
        "live": False,
        "possible_picks": 1,
    }
