"""Draw a command's figures in a second process, which loads Matplotlib while the analysis runs.

It only saves time. Whatever it does not deliver is drawn by the command itself.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Any

from factorzoo.registry import imported, module_of

Drawings = Callable[[], Mapping[str, bytes]]

_PIPES: ContextVar[tuple[IO[bytes], IO[bytes]] | None] = ContextVar("painter", default=None)


@contextmanager
def standing_by(command: str) -> Iterator[None]:
    """Within this block, `order` has a process to send its work to."""
    code = f"from factorzoo.runs.painter import serve; serve({command!r})"
    # It finds the modules that we find, and no file of the user's that shares a name with one.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", code], stdin=pipe, stdout=pipe, stderr=quiet, env=env
    )
    assert process.stdin and process.stdout
    earlier = _PIPES.set((process.stdin, process.stdout))
    try:
        yield
    finally:
        _PIPES.reset(earlier)
        process.kill()
        process.wait()


def order(kind: type, fields: Mapping[str, Any]) -> Drawings:
    """Have a result's charts drawn as SVG. The function that is returned waits for them."""
    if (pipes := _PIPES.get()) is None:
        return dict
    orders, replies = pipes
    try:
        orders.write(pickle.dumps((kind, fields)))
        orders.flush()
    except (OSError, TypeError, AttributeError, pickle.PicklingError):
        return dict

    def drawings() -> Mapping[str, bytes]:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return dict(pickle.load(replies))
        return {}

    return drawings


def serve(command: str) -> None:
    """The second process. It ends when the command does, or at its first error."""
    replies, sys.stdout = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), sys.stderr
    gc.set_threshold(500_000)
    from factorzoo.report.figures import svg
    from factorzoo.report.page import Chart

    svg(Chart("", "", lambda figure: figure.subplots()))  # This loads the fonts.
    imported("report", module_of(command, "report"))
    while True:
        kind, fields = pickle.load(sys.stdin.buffer)
        charts = kind(**fields).report().charts
        pickle.dump({name: svg(chart) for name, chart in charts.items()}, replies)
        replies.flush()
