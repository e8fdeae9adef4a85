"""`factorzoo search start|score|finish`, as a shell over the class `Search`."""

import json as json_text
import textwrap
from typing import Any

import typer

import factorzoo
from factorzoo.cli.shell import with_options
from factorzoo.cli.signatures import read_signature
from factorzoo.errors import require

HELP = """Score mined signals, with a holdout that stays sealed.

Where each signal builds on the last one's score, no test on the same data can be trusted. So start
a search, score as many signals as you like on the earlier years, and finish by testing the winner
on the later ones, once.
"""


def _start(**options: Any) -> None:
    for paragraph in factorzoo.Search.start(**options).summary().split("\n\n"):
        typer.echo(textwrap.fill(paragraph, 100) + "\n")


def _score(folder: str, signals: list[str], name: str | None, json: bool) -> None:
    scores = factorzoo.Search(folder).score(signals, name)
    if json:
        typer.echo(json_text.dumps([score.to_dict() for score in scores]))
    else:
        for score in scores:
            if not score.failed:
                typer.echo(textwrap.fill(str(score), 100, subsequent_indent="  "))
    failures = [str(score) for score in scores if score.failed]
    require(not failures, "\n".join(failures))


def _finish(folder: str, **options: Any) -> None:
    search = factorzoo.Search(folder)
    typer.echo(search.finish(**options).summary())
    typer.echo(f"\nReport: {search.folder / 'report.html'}")


def steps() -> dict[str, Any]:
    """Each step's function, with the options and the help of the method of its name."""
    start, score, finish = (
        read_signature(name, "commands.search.run") for name in ("start", "score", "finish")
    )
    score = score._replace(
        options=["folder", *score.options, "json"], required={"folder", "signals"}
    )
    finish = finish._replace(options=["folder", *finish.options], required={"folder"})
    return {
        "start": with_options(_start, start, "search", "panel"),
        "score": with_options(_score, score, "search", "folder", "signals"),
        "finish": with_options(_finish, finish, "search", "folder"),
    }
