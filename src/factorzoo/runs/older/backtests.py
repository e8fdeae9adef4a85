"""What the runs of `walk-forward`, `select` and `combine` all lack before format 3."""

from factorzoo.runs.older.stored import StoredRun


def add_backtest_fields(run: StoredRun) -> None:
    """No facts came with the series, and no costs were taken off."""
    run.settings.setdefault("cost", None)
    run.values |= {
        "known": {},
        "hindsight": {},
        "cost_kinds": (None,),
        "mean_cost": None,
        "possible_picks": 1,
    }
