"""How far the work is and how long it will take, on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache

from factorzoo.numerics.compiling import when_compiling

# Called with a description of the current step, how much of it is done, and its total.
Progress = Callable[[str, int, int], None]

_SECONDS_WORTH_A_LINE = 5
_SECONDS_BETWEEN_LINES = 60


def _say(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def explaining_compilation() -> AbstractContextManager[None]:
    return when_compiling(_say_once_that_we_compile)


@cache
def _say_once_that_we_compile() -> None:
    _say("Compiling for this processor, once only: a few seconds.")


@contextmanager
def progress_bar(enabled: bool) -> Iterator[Progress]:
    """A terminal or notebook gets a bar that goes when the work ends, and a log a line a minute."""
    if not enabled:
        yield lambda step, done, total: None
    elif sys.stderr and (sys.stderr.isatty() or _in_notebook()):
        with explaining_compilation(), _bar() as update:
            yield update
    else:
        yield _LogLines()


def _in_notebook() -> bool:
    if "ipykernel" not in sys.modules:  # Spares a command the import.
        return False
    from rich.console import Console

    return Console().is_jupyter


class _LogLines:
    def __init__(self) -> None:
        self.step, self.since, self.done_then = "", 0.0, 0
        self.due = time.monotonic() + _SECONDS_WORTH_A_LINE

    def __call__(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if step != self.step or done < self.done_then:
            self.step, self.since, self.done_then = step, now, done
        if now < max(self.due, self.since + 1) or done == self.done_then:
            return
        left = (now - self.since) * (total - done) / (done - self.done_then)
        if left > _SECONDS_WORTH_A_LINE:
            span = f"{left:.0f} s" if left < 90 else f"{math.ceil(left / 60):,} min"
            _say(f"{step}: {done / total:.0%} done, about {span} left.")
            self.due = now + _SECONDS_BETWEEN_LINES


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task("Starting", total=None)

    def update(step: str, done: int, total: int) -> None:
        if step != bar.tasks[0].description or done < bar.tasks[0].completed:
            bar.reset(task, description=step, total=total)
        bar.update(task, completed=done, total=total)

    with bar:
        yield update
