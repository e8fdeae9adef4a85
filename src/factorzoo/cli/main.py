"""The `factorzoo` command. Exit status: 0 done, 2 bad input or usage, 130 Ctrl-C, else 1."""

import gc
import io
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Annotated

import typer

from factorzoo import __version__
from factorzoo.cli.headings import ByJob
from factorzoo.cli.stopping import leave, stopping_on_ctrl_c
from factorzoo.errors import FactorzooError, InputError, OutputError
from factorzoo.numerics.workers import core_count
from factorzoo.registry import COMMANDS
from factorzoo.report.progress import explaining_compilation
from factorzoo.report.terminal import PLAINER
from factorzoo.runs import painter
from factorzoo.runs.disk import needing_room
from factorzoo.runs.second_process import standing_by

app = typer.Typer(
    cls=ByJob,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"factorzoo {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Which stock-return anomalies to believe. Start with one of:

    \b
    factorzoo vet my_signal.csv   (a column of dates, and one of monthly returns in decimals)
    factorzoo demo --out demo     (no data needed; it writes example files to demo/inputs)

    Options for one input follow its name, as in own.csv::units=percent or
    aqr.xlsx::columns=USA:BAB.
    """


def main() -> None:
    gc.set_threshold(500_000)  # Imports make many lasting objects, and no garbage.
    # By default, idle threads of the linear algebra spin for 0.1 s on cores that we have a use for.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=PLAINER)
    with stopping_on_ctrl_c():
        status, message = _outcome()
    if message:
        typer.echo(f"Error: {message}", err=True)
    leave(status)


def _outcome() -> tuple[int, str]:
    try:
        with needing_room(), explaining_compilation(), _getting_ready_to_draw(sys.argv[1:]):
            app(prog_name="factorzoo")
    except FactorzooError as error:
        return 2 if isinstance(error, InputError | OutputError) else 1, error.with_flags
    except SystemExit as done:
        return int(done.code or 0), ""
    return 0, ""


def _getting_ready_to_draw(typed: list[str]) -> AbstractContextManager[None]:
    """Loading Matplotlib is most of a quick command's time, so a spare core starts on it first."""
    saves = any(word.partition("=")[0] == "--out" for word in typed)
    if saves and typed[0] in COMMANDS and core_count() > 1:
        return standing_by(partial(painter.prepare, typed[0]))
    return nullcontext()
