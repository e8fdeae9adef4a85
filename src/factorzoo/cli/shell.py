"""Turn a command's help text into a shell over its public function."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import factorzoo
from factorzoo.options import Option, flag, options_of
from factorzoo.registry import function_name
from factorzoo.rules import Flag

_PLACEHOLDERS = {int: "N", float: "X", str: "TEXT"}


def print_summary(result: Any, options: Mapping[str, Any]) -> None:
    typer.echo(result.summary())


@dataclass(frozen=True)
class Help:
    """All that the command line adds to a function.

    Attributes:
        text: One line for the list of commands, then any more paragraphs.
        lines: The help line of each option, in the order shown.
        argument: The option that is given without its flag, and its placeholder. In brackets,
            it may be left out; with dots, it may be repeated.
        required: The other options that must be given.
        show: Prints what the function found, before that is saved.
    """

    text: str
    lines: Mapping[str, str]
    argument: tuple[str, str] = ("", "")
    required: tuple[str, ...] = ()
    show: Callable[[Any, Mapping[str, Any]], None] = print_summary


def shell(command: str, help: Help) -> Callable[..., None]:
    def run(**options: Any) -> None:
        function = getattr(factorzoo, function_name(command))
        if options.get("out") is None:
            help.show(function(**options), options)
        else:
            _show_then_save(function, options, help)

    table = options_of(command)
    parameters = [_parameter(name, table[name], help) for name in help.lines]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = help.text
    return run


def _show_then_save(function: Callable[..., Any], options: Mapping[str, Any], help: Help) -> None:
    from factorzoo.analyses.common.running import BEFORE_SAVING

    def show(result: Any) -> None:
        with suppress(OSError):  # A reader that has gone, as `head` does, must not cost the run.
            help.show(result, options)

    earlier = BEFORE_SAVING.set(show)
    try:
        function(**options)
    finally:
        BEFORE_SAVING.reset(earlier)
    with suppress(OSError):
        typer.echo(f"\nReport: {Path(options['out'], 'report.html')}")


def _parameter(name: str, option: Option, help: Help) -> inspect.Parameter:
    (argument, placeholder), line = help.argument, help.lines[name]
    typed, required = option.rule.typed, name in help.required
    if name == argument:
        typed, required = list[str] if "..." in placeholder else str, placeholder[0] != "["
        info = typer.Argument(metavar=placeholder, help=line)
    else:
        flags = () if isinstance(option.rule, Flag) else (flag(name),)
        info = typer.Option(
            *flags, metavar=option.rule.placeholder or _PLACEHOLDERS.get(typed), help=line
        )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if required else option.default,
        annotation=Annotated[typed | None, info],
    )
