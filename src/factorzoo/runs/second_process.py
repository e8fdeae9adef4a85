"""A second process, which gives a command the use of a spare core for drawing and compiling.

It only saves time. Whatever it does not deliver, the command does itself.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

from factorzoo.cleanup import when_gone
from factorzoo.numerics.compiling import when_compiling

# While the process stands by, this holds the function that queues a call for it.
_queues: list[Callable[[bytes], Future[Any]]] = []


@contextmanager
def standing_by(prepare: Callable[[], object]) -> Iterator[None]:
    """Start the process, and have it `prepare`. Within this block, `submit` sends work to it."""
    code = "from factorzoo.runs.second_process import serve; serve()"
    # It finds the modules that we find, and no file of the user's that shares a name with one.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", code], stdin=pipe, stdout=pipe, stderr=quiet, env=env
    )
    # After Ctrl-C the command may exit without leaving this block, if a compiler holds it up.
    stop = when_gone(process, process.kill)
    with ThreadPoolExecutor(1) as courier:
        _queues.append(lambda call: courier.submit(_ask, process, call))
        try:
            submit(prepare)
            yield
        finally:
            _queues.pop()
            stop()
            process.wait()


def is_standing_by() -> bool:
    return bool(_queues)


def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any] | None:
    """Queue a call, if there is a second process. The future's result is None if the call fails."""
    if _queues:
        with suppress(TypeError, AttributeError, pickle.PicklingError):
            return _queues[-1](pickle.dumps(partial(function, *arguments)))
    return None


def compiling_too(rehearsal: Callable[[], None]) -> AbstractContextManager[None]:
    """If this block has to compile, the second process runs `rehearsal`, of its later steps."""
    return when_compiling(partial(submit, rehearsal))


def _ask(process: subprocess.Popen[bytes], call: bytes) -> Any:
    assert process.stdin and process.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        process.stdin.write(call)
        process.stdin.flush()
        return pickle.load(process.stdout)
    return None


def serve() -> None:
    """The second process. It ends when the command does, or at its first error."""
    replies, sys.stdout = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), sys.stderr
    gc.set_threshold(500_000)
    while True:
        call = pickle.load(sys.stdin.buffer)
        pickle.dump(call(), replies)
        replies.flush()
