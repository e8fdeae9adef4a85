"""The commands are thin shells, and agree with each other."""

import importlib
import inspect
import subprocess
import sys
from collections import defaultdict

import pytest

import factorzoo
from factorzoo.cli.main import COMMANDS

NAMES = [command.replace("-", "_") for command in COMMANDS]
EMPTY = inspect.Parameter.empty
# walk-forward repeats the scan every year, so it stops one stage earlier. vet compares a signal
# with published long-short returns, so it forms deciles where base-rate takes the paper's slope.
DELIBERATE = {("walk_forward", "max_size"), ("vet", "portfolio")}


def defaults_of(function):
    return {name: item.default for name, item in inspect.signature(function).parameters.items()}


@pytest.mark.parametrize("name", NAMES)
def test_a_command_has_its_functions_options_and_defaults(name):
    command = importlib.import_module(f"factorzoo.cli.{name}").command
    assert defaults_of(command) == defaults_of(getattr(factorzoo, name))


def test_an_option_has_one_default_everywhere():
    seen = defaultdict(dict)
    for name in NAMES:
        for option, default in defaults_of(getattr(factorzoo, name)).items():
            if default not in (EMPTY, None) and (name, option) not in DELIBERATE:
                seen[option][name] = default
    assert {o: by for o, by in seen.items() if len(set(by.values())) > 1} == {}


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
