"""What the reader of one run should be warned of."""

import numpy as np

from factorzoo.analyses.vet.outlook import Outlook
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.verdicts.decay import HORIZON

_FEW_FORERUNNERS = 30
_STALE_MONTHS = 36


def warnings(
    outlook: Outlook, returns: Returns | None, catalog: Catalog, published: int | None, as_of: int
) -> tuple[str, ...]:
    forerunners, t = outlook.forerunners, outlook.before.t[0]
    notes = []
    if t < 0:
        notes.append(
            "The in-sample mean is negative in the claimed direction. If the claim is that the "
            "other side wins, reverse --direction."
        )
    elif not forerunners.before.t.min() <= t <= forerunners.before.t.max():
        notes.append(
            f"A t of {t:.1f} lies outside the forerunners' range, so the forecast extrapolates."
        )
    if same := [name for name in forerunners.twins if name not in forerunners.namesakes]:
        notes.append(f"The zoo holds it as {listed(same)}, which was left out.")
    if forerunners.namesakes:
        notes.append(
            f"The zoo's {listed(forerunners.namesakes)} has its name but other returns. It was "
            "left out, in case it is the same idea."
        )
    if returns is not None and published is None:
        notes += _publication_advice(returns, catalog, [*same, *returns.names])
    if published is not None and published < as_of and outlook.after is None:
        notes.append(
            f"It has fewer than {MIN_MONTHS} post-publication months among the last {HORIZON}, "
            "so the forecast rests on its in-sample months alone."
        )
    if len(forerunners.names) < _FEW_FORERUNNERS:
        notes.append(f"The prior rests on only {len(forerunners.names)} forerunners.")
    if as_of - forerunners.last > _STALE_MONTHS:
        notes.append(f"The zoo ends in {format_month(forerunners.last)}: the prior is old.")
    return tuple(notes)


def _publication_advice(returns: Returns, catalog: Catalog, names: list[str]) -> list[str]:
    for name, date in zip(names, catalog.numbers("published", names), strict=True):
        if np.isfinite(returns.values[returns.months <= date]).sum() >= MIN_MONTHS:
            month = format_month(int(date))
            advice = (
                f"All its months were taken as in sample. If it is the catalog's {name}, add "
                f"--published {month} to count the later ones as out of sample."
            )
            return [advice] if date < returns.last else []
    return []


def unused(
    given: Returns | None,
    used: Returns | None,
    unsorted: dict[str, int] | None,
    outlook: Outlook,
    as_of: int,
) -> list[tuple[str, int, str]]:
    """Rows for `left_out`: what the sort could not use, and months that the forecast does not."""
    if given is None or used is None:
        return []
    later = int(np.isfinite(given.values[given.months > as_of]).sum())
    weighed = sum(record.months[0] for record in (outlook.before, outlook.after) if record)
    idle = int(np.isfinite(used.values).sum() - weighed)
    why = f"after publication, but not among {MIN_MONTHS} or more in the last {HORIZON} months"
    causes = [(cause.partition(": "), count) for cause, count in (unsorted or {}).items()]
    return [
        *((f"panel's {item}", count, reason) for (item, _, reason), count in causes),
        ("candidate's months", later, f"after {format_month(as_of)}"),
        ("candidate's months", int(np.isnan(used.values).sum()), "no return; left as gaps"),
        ("candidate's months", idle, f"not in the forecast: {why}"),
    ]
