"""What is wrong with an input, and one message for all of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Bools

_MOST_NAMED = 30


class Fault(NamedTuple):
    """A cause and its remedy, without the last full stop, and the options that the remedy means."""

    text: str
    options: Mapping[str, str]


def named(names: Sequence[str], which: Bools) -> str:
    return listed(np.array(names)[which], _MOST_NAMED)


def or_dropped(text: str, names: Sequence[str], which: Bools) -> Fault:
    """A fault that no option mends, though its columns can be left out if others remain."""
    if which.all() or which.sum() > _MOST_NAMED:
        return Fault(text, {})
    them = "them" if which.sum() > 1 else "it"
    return Fault(f"{text}, or leave {them} out", {"drop": ",".join(np.array(names)[which])})


def refuse(source: Source, found: Iterable[Fault | None]) -> None:
    """Raise one error for these faults, if there are any, with the options that mend them all."""
    faults = [fault for fault in found if fault]
    if not faults:
        return
    options: dict[str, str] = {}
    for name, value in (item for fault in faults for item in fault.options.items()):
        options[name] = f"{options[name]},{value}" if name in options else value
    faults.sort(key=lambda fault: bool(fault.options))
    message = f"{source.label}: {'. '.join(fault.text for fault in faults)}"
    if options:
        first = next(iter(options))
        lead = ". All together" * (sum(bool(fault.options) for fault in faults) > 1)
        message += f"{lead}: {source.spelled(first, options.pop(first), **options)}"
    raise InputError(f"{message}.")
