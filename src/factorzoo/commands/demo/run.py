"""The `demo` function."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from factorzoo.commands.audit.run import audit
from factorzoo.commands.base_rate.run import base_rate
from factorzoo.commands.combine.run import combine
from factorzoo.commands.demo import tables
from factorzoo.commands.demo.inputs import SIGNAL, World
from factorzoo.commands.demo.result import DemoResult
from factorzoo.commands.rank.run import rank
from factorzoo.commands.scan.run import scan
from factorzoo.commands.select.run import select
from factorzoo.commands.sort.run import sort
from factorzoo.commands.vet.run import vet
from factorzoo.data.files.archives import Scratch
from factorzoo.data.files.sources import Source
from factorzoo.options.table import DEFAULTS
from factorzoo.report.provenance import SIMULATED
from factorzoo.runs.result import Folder, Result, order_drawings
from factorzoo.runs.running import analysis
from factorzoo.runs.second_process import compiling_too

Part = TypeVar("Part", bound=Result)


@analysis
def demo(
    *,
    seed: int = DEFAULTS["seed"],
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> DemoResult:
    """Try it all on simulated data, whose truth is known.

    It goes from stock-level signals to the positions to hold, and runs the methods of both papers.
    It needs no files and no network. The simulated inputs are saved too, for trying the commands.

    Args:
        seed: The same seed gives the same data.
        out: A folder for the comparison. Each analysis and the inputs get a folder inside it.
        export: With `out`, any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`.
        progress: Show a progress bar in a terminal or notebook.

    Example:
        >>> import factorzoo
        >>> factorzoo.demo().parts["vet"].verdict
        'tradable'
    """
    world = World.simulated(seed)
    inputs = world.files()
    scratch = Scratch()
    for name, write in inputs.items():
        write(scratch.path / name)
    files = {Path(name).stem: scratch.path / name for name in inputs}
    with compiling_too(partial(_rehearse, files)):
        steps = _steps(files, progress)
    anomalies = tables.anomalies(world, steps)
    verdicts = tables.verdicts(anomalies)
    return DemoResult(
        settings={"q": DEFAULTS["q"]},
        story=tables.story(world, steps, verdicts),
        anomalies=anomalies,
        verdicts=verdicts,
        prior=tables.prior(world, steps),
        candidate=tables.candidate(steps.vet),
        _parts=tuple(vars(steps).values()),
        _inputs=inputs,
    )


def _steps(files: Mapping[str, Path], progress: bool) -> tables.Steps:
    zoo, benchmark, catalog = files["zoo"], files["benchmark"], files["catalog"]
    sorted_ = sort(
        files["stocks"],
        timing="same-month",
        spread="spread",
        size="size",
        group="sector",
        benchmark=benchmark,
        progress=progress,
    )
    slow = Source(sorted_, columns=[SIGNAL])
    return tables.Steps(
        # The saved sort then finds its panel among the saved inputs.
        sort=_as_part(replace(sorted_, panel_files={"panel": f"inputs/{files['stocks'].name}"})),
        audit=_as_part(audit(files["trials"], progress=progress)),
        vet=_as_part(vet(slow, zoo=zoo, benchmark=benchmark, catalog=catalog)),
        rank=_as_part(rank(zoo, benchmark, catalog=catalog)),
        select=_as_part(select(zoo, benchmark, catalog=catalog)),
        combine=_as_part(combine(sorted_, benchmark=benchmark)),
        scan=_as_part(scan(zoo, benchmark, catalog=catalog, progress=progress)),
        base_rate=_as_part(base_rate(files["panel"], progress=progress)),
    )


def _rehearse(files: Mapping[str, Path]) -> None:
    """The last two steps, which have kernels of their own."""
    scan(files["zoo"], files["benchmark"], max_size=2, progress=False)
    base_rate(files["panel"], progress=False)


def _as_part(result: Part) -> Part:
    """Labelled as simulated. Its figures can be drawn while the later steps run."""
    part = replace(result, inputs=tuple(replace(r, layout=SIMULATED) for r in result.inputs))
    order_drawings(part)
    return part
