"""Bring a run of an earlier format up to today's."""

from factorzoo import registry
from factorzoo.runs.older.stored import StoredRun

_HINDSIGHT = "did not know if an input had been found suspect, or chosen in hindsight"
# What today's verdict allows for, and a reader of today's words would take as done.
_MISSED = {
    "audit": "did not allow for skewed returns or for blends of the best trials",
    "combine": _HINDSIGHT,
    "select": _HINDSIGHT,
    "vet": "its forecasts were too spread out",
    "walk-forward": _HINDSIGHT,
}


def convert(run: StoredRun) -> None:
    """A command whose result has changed has a module of its name here, with its own `convert`."""
    if missed := _MISSED.get(run.command):
        run.caveats = (f"An earlier release made this run, and {missed}: run it again.",)
    if run.version == 1:
        _convert_inputs(run)
    module = f"runs.older.{registry.function_name(run.command)}"
    if registry.source_file(module).is_file():
        registry.imported("convert", module)(run)


def _convert_inputs(run: StoredRun) -> None:
    """Format 1 marked an input's alerts by their first words, and had "file changed" as a hash."""
    for record in run.inputs:
        omissions = [note for note in record["notes"] if note.startswith("Left out")]
        record.setdefault("alerts", tuple(omissions))
        if record["sha256"] == "file changed":
            record["sha256"] = None
