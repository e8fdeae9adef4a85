"""How far the work is and how long it will take, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from typing import NamedTuple

from factorzoo.numerics.compiling import when_compiling
from factorzoo.numerics.workers import StagedProgress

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
def progress_bar(enabled: bool) -> Iterator[StagedProgress]:
    """A terminal or notebook gets a bar that goes when the work ends, and a log a line a minute."""
    if not enabled:
        yield lambda step, done, total, later=None: None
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


def _span(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{round(seconds / 60):,} min"


class _Estimate(NamedTuple):
    seconds: float
    words: str


class _Pace:
    """The time left, at the pace since the count began. Steps may share one count."""

    def __init__(self) -> None:
        self.step, self.done, self.total = "", 0, -1
        self.since, self.done_then = 0.0, 0

    def estimate(self, step: str, done: int, total: int, later: float | None) -> _Estimate | None:
        """None in a count's first second."""
        now = time.monotonic()
        if done < self.done or (step != self.step and total != self.total):
            self.since, self.done_then = now, done
        self.step, self.done, self.total = step, done, total
        if now < self.since + 1 or done == self.done_then:
            return None
        seconds_each = (now - self.since) / (done - self.done_then)
        own, whole = seconds_each * (total - done), seconds_each * (total - done + (later or 0))
        if later is None:
            return _Estimate(own, f"about {_span(own)} left")
        likely = "" if _span(whole) == _span(own) else f", perhaps {_span(whole)}"
        return _Estimate(whole, f"at least {_span(own)} left{likely}")


class _LogLines:
    def __init__(self) -> None:
        self.pace, self.due = _Pace(), time.monotonic() + _SECONDS_WORTH_A_LINE

    def __call__(self, step: str, done: int, total: int, later: float | None = None) -> None:
        left, now = self.pace.estimate(step, done, total, later), time.monotonic()
        if left and left.seconds > _SECONDS_WORTH_A_LINE and now >= self.due:
            _say(f"{step}: {done / total:.0%} done, {left.words}.")
            self.due = now + _SECONDS_BETWEEN_LINES


@contextmanager
def _bar() -> Iterator[StagedProgress]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
    )
    task, pace = bar.add_task("Starting", total=None, left=""), _Pace()

    def update(step: str, done: int, total: int, later: float | None = None) -> None:
        left = pace.estimate(step, done, total, later)
        words = left.words if left else ""
        bar.update(task, description=step, completed=done, total=total, left=words)

    with bar:
        yield update
