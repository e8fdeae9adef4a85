"""Everyday jobs, each with its own set-up in .venv: python tasks.py demo|test|lint|docs [ARGS]"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")

# Each job's extras and commands. Further arguments go to its last command.
JOBS = {
    "demo": ("", ["factorzoo demo --out demo"]),
    "test": ("[dev]", ["pytest -n auto --maxprocesses 4 --dist loadfile"]),
    "lint": ("[dev]", ["ruff check", "ruff format --check", "mypy", "lint-imports"]),
    "docs": ("[dev]", ["zensical build --clean --strict"]),
}


def run(program, *arguments):
    if status := subprocess.run([PROGRAMS / program, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def set_up(extras):
    record = ENVIRONMENT / f"installed{extras}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if not record.exists() or record.read_bytes() != wanted:
        print("Setting up .venv, which takes a minute or two the first time.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        run("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
        record.write_bytes(wanted)


def main(job="", *arguments):
    if job not in JOBS:
        sys.exit(__doc__)
    extras, commands = JOBS[job]
    set_up(extras)
    for command in commands:
        run(*command.split(), *(arguments if command == commands[-1] else ()))


if __name__ == "__main__":
    main(*sys.argv[1:])
