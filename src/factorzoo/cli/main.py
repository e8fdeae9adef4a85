"""The `factorzoo` command. Exit status: 0 done, 2 bad input or usage, 1 anything else."""

import importlib
import io
import sys
from typing import Annotated

import typer

from factorzoo import __version__
from factorzoo.errors import FactorzooError, InputError, OutputError

COMMANDS = (
    "demo", "vet", "scan", "rank", "base-rate", "evaluate", "walk-forward", "build-panel",
    "simulate", "fetch",
)  # fmt: skip

app = typer.Typer(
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
    """Which stock-return anomalies to believe. Start with `factorzoo demo`.

    Options for one input follow its name, as in own.csv::units=percent or
    aqr.xlsx::columns=USA:BAB.
    """


for _name in COMMANDS:
    app.command(_name)(importlib.import_module(f"factorzoo.cli.{_name.replace('-', '_')}").command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="factorzoo")
    except FactorzooError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError | OutputError) else 1)
