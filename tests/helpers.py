import re
from contextlib import contextmanager

import pytest

from factorzoo import InputError
from factorzoo.simulation.zoo import simulate_zoo


@contextmanager
def refused(pattern):
    """Expect an InputError whose message, as the command prints it, matches."""
    with pytest.raises(InputError) as caught:
        yield caught
    assert re.search(pattern, caught.value.with_flags), caught.value.with_flags


def zoo_arrays(**settings):
    """The benchmark and the zoo of a simulation, as (months, series) arrays."""
    simulated = simulate_zoo(**settings)
    frames = simulated.benchmark, simulated.zoo
    return tuple(frame.drop("month").to_numpy(writable=True) for frame in frames)
