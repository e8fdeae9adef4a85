from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Go from a signal to a portfolio, on simulated data whose truth is known.

    With --out, each analysis gets a folder with its own report, and the simulated inputs one too.
    """,
    {
        **shared("seed", "out", "export", "progress"),
    },
)
