"""The prior that comes with the package. examples/fit_prior.py makes it; it holds no series."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from factorzoo.data.files.months import parse_month
from factorzoo.methods.verdicts.decay import Decay
from factorzoo.methods.verdicts.outlook import SignalPrior

SHIPPED_FILE = "prior.json"


class ShippedPrior(NamedTuple):
    """Priors for a mean and for an alpha, from so many `anomalies`, up to the month `last`."""

    mean: SignalPrior
    alpha: SignalPrior
    source: str
    anomalies: int
    last: int
    volatility: float


@cache
def shipped_prior() -> ShippedPrior:
    stored = json.loads(files(__package__).joinpath(SHIPPED_FILE).read_bytes())
    return ShippedPrior(
        _prior(stored["mean"]),
        _prior(stored["alpha"]),
        stored["source"],
        stored["count"],
        parse_month(stored["last"], SHIPPED_FILE),
        stored["volatility"],
    )


def _prior(stored: dict[str, Any]) -> SignalPrior:
    parts = _arrays(stored)
    return SignalPrior(Decay(**_arrays(parts.pop("decay"))), **parts)


def _arrays(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: np.array(x) if isinstance(x, list) else x for key, x in stored.items()}
