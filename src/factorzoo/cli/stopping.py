"""End the process promptly: after Ctrl-C, and when the work is done."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from factorzoo.cleanup import clean_up

INTERRUPTED = 130
_SECONDS_TO_TIDY_UP = 1.2


def leave(status: int) -> NoReturn:
    """Exit without taking the interpreter apart, which is slow and waits for busy threads."""
    clean_up()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(status)


@contextmanager
def stopping_on_ctrl_c() -> Iterator[None]:
    """Exit quietly on Ctrl-C, even if compiled code holds it up or makes another error of it."""
    pressed = threading.Event()
    alarm, listener = socket.socketpair()
    alarm.setblocking(False)
    signal.set_wakeup_fd(alarm.detach())

    def interrupt(*_: object) -> None:
        if not pressed.is_set():  # A second press must not cut the tidying short.
            pressed.set()
            raise KeyboardInterrupt

    def insist() -> None:
        while listener.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(_SECONDS_TO_TIDY_UP)
        if sys.stderr.isatty():
            print("\x1b[?25h", file=sys.stderr)  # A progress bar hides the cursor.
        leave(INTERRUPTED)

    # A shell's background jobs ignore Ctrl-C, and must go on doing so.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
        threading.Thread(target=insist, daemon=True).start()
    sys.unraisablehook = lambda lost: None if pressed.is_set() else sys.__unraisablehook__(lost)
    try:
        yield
    finally:
        if pressed.is_set():
            leave(INTERRUPTED)
