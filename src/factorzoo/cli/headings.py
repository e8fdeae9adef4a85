"""Arrange `--help`: the commands by the user's job, and long lists of options by subject."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from factorzoo.cli import search
from factorzoo.cli.shell import shell
from factorzoo.options.table import SUBJECTS
from factorzoo.registry import COMMANDS

JOBS = {
    "From an idea to a book": "sort search audit vet combine",
    "From a zoo to a model": "rank select compare",
    "Estimating the Anomaly Base Rate (Chinco, Neuhierl and Weber, 2019)": "base-rate simulate",
    "Factors or Fake? (Chib, Xiao and Zhao, 2025)": "scan evaluate walk-forward robustness",
    "Data": "demo fetch build-panel",
}

_SUBJECT_OF = {name: subject for subject, options in SUBJECTS.items() for name in options}
_OPTIONS_IN_ONE_LIST = 10
# `search` is a class with three steps, and so is not among the functions of the registry.
_NAMES = [*COMMANDS, "search"]


class ByJob(TyperGroup):
    """Only the command that is asked for is built, which keeps the start quick."""

    def list_commands(self, ctx: Any) -> list[str]:
        return _NAMES

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _NAMES:
            self.commands = {name: _built(name) for name in _NAMES}  # For "Did you mean ...?"
            return None
        return _built(cmd_name)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        longest = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            rows = [
                (name.ljust(longest), _built(name).get_short_help_str(200))
                for name in names.split()
                if name in _NAMES
            ]
            _section(formatter, job, rows)
        _section(formatter, "Options", [x.get_help_record(ctx) for x in self.get_params(ctx)])


class BySubject(TyperCommand):
    """Arguments are shown as written: Typer would add brackets, dots and their Python types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [x for x in self.get_params(ctx) if x.param_type_name == "argument"]
        return [*(str(argument.metavar) for argument in arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        sections: dict[str, list[Any]] = {name: [] for name in ("Arguments", "Options", *SUBJECTS)}
        for parameter in parameters:
            subject = _SUBJECT_OF.get(parameter.name or "", "Output and computing")
            record = parameter.get_help_record(ctx)
            if record and parameter.param_type_name == "argument":
                subject, record = "Arguments", (str(parameter.metavar), record[1])
            elif len(parameters) <= _OPTIONS_IN_ONE_LIST:
                subject = "Options"
            sections[subject].append(record)
        for subject, rows in sections.items():
            _section(formatter, subject, rows)


def _built(command: str) -> Any:
    app = typer.Typer(name=command, add_completion=False, rich_markup_mode=None)
    if command == "search":
        app.callback(help=search.HELP, no_args_is_help=True)(lambda: None)
        for step, run in search.steps().items():
            app.command(step, cls=BySubject)(run)
    else:
        app.command(command, cls=BySubject)(shell(command))
    return typer.main.get_command(app)


def _section(formatter: Any, heading: str, rows: list[Any]) -> None:
    if rows:
        formatter.write(f"\n{heading}:\n")
        with formatter.indentation():
            formatter.write_dl(rows, col_max=24)
