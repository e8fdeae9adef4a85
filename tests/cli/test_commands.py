"""The commands are thin shells, and agree with each other."""

import inspect
import subprocess
import sys

import pytest

import factorzoo
from factorzoo.cli.shell import shell
from factorzoo.options import table as options
from factorzoo.registry import COMMANDS

EMPTY = inspect.Parameter.empty


def defaults_of(function):
    return {name: item.default for name, item in inspect.signature(function).parameters.items()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_its_functions_options_and_the_tables_defaults(command):
    name = command.replace("-", "_")
    shown = defaults_of(shell(command))
    assert shown == defaults_of(getattr(factorzoo, name))
    table = options.defaults_of(command)
    assert all(default in (EMPTY, table[option]) for option, default in shown.items())


def test_help_imports_nothing_heavy():
    code = "import sys, factorzoo.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"numpy", "polars", "numba", "matplotlib", "pandas"} & set(loaded.split())


def test_version_and_help(cli):
    assert cli("--version").stdout == f"factorzoo {factorzoo.__version__}\n"
    assert all(command in cli("--help").stdout for command in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["scan", "absent.csv", "--benchmark", "absent.csv"], 2, "absent.csv does not exist"),
        (["scan", "absent.csv"], 2, "--benchmark"),
        (["fetch", "ff3"], 1, "Get the file by hand"),
    ],
)
def test_a_failure_is_one_plain_message(cli, arguments, status, message):
    done = cli(*arguments)
    assert done.returncode == status
    assert message in done.stderr and "Traceback" not in done.stderr


def test_every_public_name_loads():
    assert all(callable(getattr(factorzoo, name)) for name in factorzoo.__all__)
