"""A command as a shell over its public function, with the option table's help and defaults."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import factorzoo
from factorzoo.cli.signatures import Signature, read_signature
from factorzoo.options.rules import Flag
from factorzoo.options.table import flag, options_of
from factorzoo.registry import COMMANDS, function_name, module_of

_PLACEHOLDERS = {int: "N", float: "X", str: "TEXT"}


def shell(command: str) -> Callable[..., None]:
    def run(**typed: Any) -> None:
        table = options_of(command)
        options = {name: table[name].rule.from_command_line(x) for name, x in typed.items()}
        if options.get("out") is not None:
            _show_then_save(command, options)
        elif command == "fetch":
            _show_files(factorzoo.fetch(**options))
        else:
            typer.echo(getattr(factorzoo, function_name(command))(**options).summary())

    signature = read_signature(function_name(command), module_of(command, "run"))
    return with_options(run, signature, command, COMMANDS[command].argument)


def with_options(
    run: Callable[..., None], signature: Signature, command: str, *arguments: str | None
) -> Callable[..., None]:
    """Declare these options on `run`, as Typer reads them. `arguments` take no flag."""
    parameters = [
        _parameter(
            name, command, is_argument=name in arguments, required=name in signature.required
        )
        for name in signature.options
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = signature.text
    return run


def _show_files(files: Any) -> None:
    for file in files.iter_rows(named=True):
        retrieved = file["retrieved"] or "by hand"
        typer.echo(f"{file['path']}\n  Retrieved {retrieved}, SHA-256 {file['sha256']}")
        if file["citation"]:
            typer.echo(f"  Cite: {file['citation']}\n  Terms: {file['terms']}")


def _show_then_save(command: str, options: Mapping[str, Any]) -> None:
    from factorzoo.runs.running import BEFORE_SAVING

    def show(result: Any) -> None:
        with suppress(OSError):  # A reader that has gone, as `head` does, must not cost the run.
            typer.echo(result.summary())

    earlier = BEFORE_SAVING.set(show)
    try:
        getattr(factorzoo, function_name(command))(**options)
    finally:
        BEFORE_SAVING.reset(earlier)
    with suppress(OSError):
        typer.echo(f"\nReport: {Path(options['out'], 'report.html')}")


def _parameter(name: str, command: str, *, is_argument: bool, required: bool) -> inspect.Parameter:
    option = options_of(command)[name]
    typed, line = option.rule.typed, option.help_in.get(command, option.help)
    if is_argument:
        shown = name.upper() + ("..." if typed == list[str] else "")
        info = typer.Argument(metavar=shown if required else f"[{shown}]", help=line)
    else:
        flags = () if isinstance(option.rule, Flag) else (flag(name),)
        placeholder = option.rule.placeholder or _PLACEHOLDERS.get(typed)
        # A switch that is off would show its default as "no-band".
        shows_default = option.default is not False
        info = typer.Option(*flags, metavar=placeholder, help=line, show_default=shows_default)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if required else option.default,
        annotation=Annotated[typed | None, info],
    )
