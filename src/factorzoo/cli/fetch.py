from typing import Any

import typer

from factorzoo.cli.shell import Help


def _print_files(files: Any, options: object) -> None:
    for file in files.iter_rows(named=True):
        retrieved = file["retrieved"] or "by hand"
        typer.echo(f"{file['path']}\n  Retrieved {retrieved}, SHA-256 {file['sha256']}")
        if file["citation"]:
            typer.echo(f"  Cite: {file['citation']}\n  Terms: {file['terms']}")


HELP = Help(
    """Download publishers' files into the cache.

    Other JKP regions and weightings are named as in jkp::location=jpn::weighting=ew, and other
    releases as in osap::release=2025.10 or q5::release=2024.
    """,
    {
        "names": "jkp, osap, capm, ff3, ff5, ff6, q5 or newb6.",
        "refresh": "Download again what is in the cache.",
    },
    argument=("names", "NAME..."),
    show=_print_files,
)
