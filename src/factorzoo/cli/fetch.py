from typing import Annotated

import typer

import factorzoo


def command(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="jkp, osap, capm, ff3, ff5, ff6, q5 or newb6."),
    ],
    refresh: Annotated[bool, typer.Option(help="Download again what is in the cache.")] = False,
) -> None:
    """Download publishers' files into the cache.

    Other JKP regions and weightings are named as in jkp::location=jpn::weighting=ew.
    """
    for file in factorzoo.fetch(names, refresh=refresh).iter_rows(named=True):
        retrieved = file["retrieved"] or "by hand"
        typer.echo(f"{file['path']}\n  Retrieved {retrieved}, SHA-256 {file['sha256']}")
        if file["citation"]:
            typer.echo(f"  Cite: {file['citation']}\n  Terms: {file['terms']}")
