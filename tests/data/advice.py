"""Follow a refusal's advice, as a user would."""

import re

import numpy as np
import pandas as pd

from tests.helpers import refused

MONTHS = pd.period_range("1990-01", periods=240, freq="M", name="month")


def noise(names, sd=0.03, mean=0.0, seed=0):
    values = np.random.default_rng(seed).normal(mean, sd, (len(MONTHS), len(names)))
    return pd.DataFrame(values.round(6), MONTHS, list(names))


def saved(folder, frame, name="given.csv"):
    frame.to_csv(folder / name)
    return str(folder / name)


def advice(pattern, action, *arguments):
    """The inputs that the refusal spells out, in its order."""
    with refused(pattern) as caught:
        action(*arguments)
    return re.findall(r"'([^' ]+::[^']+)'", caught.value.with_flags)
