"""What is wrong with an input, and one message for all of it."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Bools

# A message names this many columns at most.
MOST_NAMED = 12


class Fault(NamedTuple):
    """One thing that is wrong with an input.

    Attributes:
        text: The cause and the remedy, without the last full stop.
        options: The options that mend it. Without any, the file itself must be mended.
        droppable: Its columns, if leaving them out would do as well.
        is_guess: Whether `values=as-given` overrules it.
    """

    text: str
    options: Mapping[str, str] = MappingProxyType({})
    droppable: tuple[str, ...] = ()
    is_guess: bool = True


def named(names: Sequence[str], which: Bools) -> str:
    return listed(np.array(names)[which], MOST_NAMED)


def in_columns(text: str, names: Sequence[str], which: Bools) -> Fault:
    """A fault that no option mends, though a few columns can be left out if others remain."""
    few = not which.all() and which.sum() <= MOST_NAMED
    return Fault(text, droppable=tuple(np.array(names)[which].tolist()) if few else ())


def refuse(source: Source, found: Iterable[Fault | None], *, may_drop: bool = True) -> None:
    """Raise one error for these faults, if there are any, with the options that mend them all.

    A search must keep all its trials, so with `may_drop` false no remedy leaves a column out.
    """
    faults = [fault for fault in found if fault and not (fault.is_guess and source.values)]
    if not faults:
        return
    if may_drop:
        faults = [_or_dropped(fault) for fault in faults]
    faults.sort(key=lambda fault: bool(fault.options))
    message = f"{source.label}: {'. '.join(fault.text for fault in faults)}"
    message += f"{_remedy(source, faults)}."
    if any(fault.is_guess for fault in faults):
        message += f" {source.if_real('the numbers are right')}"
    raise InputError(message)


def _or_dropped(fault: Fault) -> Fault:
    if not fault.droppable:
        return fault
    text = f"{fault.text}, or leave {'them' if len(fault.droppable) > 1 else 'it'} out"
    return fault._replace(text=text, options={"drop": ",".join(fault.droppable)})


def _remedy(source: Source, faults: Sequence[Fault]) -> str:
    """The input as it should be given. It is not spelled out while the file is still wrong."""
    options: dict[str, str] = {}
    for name, value in (item for fault in faults for item in fault.options.items()):
        options[name] = f"{options[name]},{value}" if name in options else value
    if not options:
        return ""
    if not all(fault.options for fault in faults):
        settings = listed(f"{name}={value}" for name, value in options.items())
        return f" ({settings}), once the rest is mended"
    first = next(iter(options))
    spelled = source.spelled(first, options.pop(first), **options)
    return f". All together: {spelled}" if len(faults) > 1 else f": {spelled}"
