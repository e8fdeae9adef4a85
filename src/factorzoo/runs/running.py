"""What every analysis does around its own work: check the options, record them, and save."""

import functools
import glob
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.results import remember
from factorzoo.data.files.sources import Provenance, Source
from factorzoo.errors import listed, require
from factorzoo.options.option import Option
from factorzoo.options.rules import File, Month
from factorzoo.options.table import flag, options_of
from factorzoo.runs.disk import needing_room
from factorzoo.runs.locking import locked
from factorzoo.runs.result import Result

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome", bound=Result)
Group = TypeVar("Group")

# The command prints its summary here, so that nobody waits for figures to read it.
BEFORE_SAVING: ContextVar[Callable[[Result], object]] = ContextVar(
    "before saving", default=lambda result: None
)
_OPTIONS: ContextVar[Mapping[str, Any]] = ContextVar("options")


def analysis(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    """Make a function an analysis. It gets its options checked and in their standard form.

    The result's `settings` become those options, overlaid with what the function put there, such
    as defaults that it took from the data. If `out` names a folder, it is locked for the
    whole run, and the result is saved in it.
    """
    signature = inspect.signature(function)
    kind: type[Result] = signature.return_annotation
    table = options_of(kind.command)

    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        call.arguments = options = checked(call.arguments, table)
        out, export = options["out"], options["export"]
        given = [value for name, value in options.items() if isinstance(table[name].rule, File)]
        inputs = tuple(dict.fromkeys(_paths_in(given)))
        with nullcontext() if out is None else locked(Path(out).expanduser()), needing_room():
            kind.check_output(out, export, inputs=inputs)
            earlier = _OPTIONS.set(options)
            try:
                result = function(*call.args, **call.kwargs)
            finally:
                _OPTIONS.reset(earlier)
            recorded = {name: value for name, value in options.items() if table[name].rule.recorded}
            result = replace(result, settings={**recorded, **result.settings}, _read_from=inputs)
            remember(result)
            if out is not None:
                BEFORE_SAVING.get()(result)
                result.save(out, export=export)
        return result

    return run


def _paths_in(given: object) -> Iterator[Path]:
    """The files and folders that an input names, by a path or by a pattern."""
    if isinstance(given, list | tuple | Mapping):
        for item in given.values() if isinstance(given, Mapping) else given:
            yield from _paths_in(item)
    elif isinstance(given, Source):
        yield from _paths_in(given.data)
    elif isinstance(given, str | os.PathLike):
        whole = str(os.fspath(given))
        bare = whole.partition("::")[0]  # As in NAME=FILE::units=percent.
        for text in map(os.path.expanduser, (whole, bare, bare.partition("=")[2])):
            matches = [text] if os.path.exists(text) else glob.glob(text)  # noqa: PTH110, PTH207
            yield from (Path(match).absolute() for match in matches)


def checked(given: Mapping[str, Any], table: Mapping[str, Option]) -> dict[str, Any]:
    """Options in their standard form, or an error that names the first bad one."""
    options = {name: _checked(name, value, table[name]) for name, value in given.items()}
    start, end = options.get("start"), options.get("end")
    require(
        not (start and end and start > end), f"--start ({start}) is after --end ({end}). Swap them."
    )
    return options


def _checked(name: str, value: Any, option: Option) -> Any:
    if value is None and option.default is None:
        return None
    if isinstance(option.rule, Month):
        return format_month(parse_month(value, flag(name), year_means=option.rule.year_means))
    return option.rule.checked(value, flag(name))


def given_options() -> dict[str, Any]:
    """The checked options of the command that is running, by name."""
    return dict(_OPTIONS.get())


def grouped(group: type[Group], options: Mapping[str, Any]) -> Group:
    """A dataclass of related options, each taken by its name. Those not there keep its default."""
    names = [field.name for field in fields(group)]  # type: ignore[arg-type]
    return group(**{name: options[name] for name in names if name in options})


def each_once(records: Sequence[Provenance]) -> tuple[Provenance, ...]:
    """The inputs' records without repeats, as when one file is both a benchmark and a model."""
    # Names first, since comparing whole records would hash large files.
    return tuple(
        record
        for i, record in enumerate(records)
        if not any(record.name == other.name and record == other for other in records[:i])
    )


def refuse_given(options: Mapping[str, Any], reason: str, command: str | None = None) -> None:
    """Refuse those of these options that are not at their defaults, since they would be ignored."""
    table = options_of(command)

    def is_given(name: str) -> bool:
        default = table[name].default
        return options[name] is not None and (default is None or options[name] != default)

    idle = [flag(name) for name in options if is_given(name)]
    require(not idle, f"{listed(idle)} {reason}.")
