from factorzoo import defaults
from factorzoo.cli import options


def command(
    seed: options.Seed = defaults.SEED,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Try it all on simulated data whose truth is known.

    With --out, each analysis gets a folder with its own report, and the simulated inputs one too.
    """
    options.run("demo", locals())
