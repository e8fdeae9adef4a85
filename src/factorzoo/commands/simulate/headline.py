"""What the simulations show first."""

from factorzoo.commands.simulate.result import SimulationResult
from factorzoo.commands.simulate.tables import REGIMES
from factorzoo.report.page import Fact, Headline


def headline(result: SimulationResult) -> Headline:
    settings, low = result.settings, REGIMES[0]
    floor = result.floor.filter(variance=low).row(0, named=True)
    minima = result.minima.filter(variance=low).row(0, named=True)
    noise = result.floor.filter(variance=0).row(0, named=True)
    finding = (
        f"When the true prior variance is {low:g} %², the estimate β̂² − se² averages "
        f"{floor['moment']:.2f}. Flooring it at zero in each run, as the paper's Proposition "
        f"2.2 does, makes that {floor['constrained']:.2f}. The LASSO objective of its "
        f"Proposition B is least at {minima['lasso_printed']:.2f}."
    )
    facts = [
        Fact("Runs", f"{settings['runs']:,}", f"for each point, of {settings['stocks']:,} stocks"),
        Fact("Standard error of a slope", f"{settings['se']:g}%", "a month"),
        Fact(
            "Base rate of pure noise, floored",
            f"{noise['constrained_base_rate']:.0%}",
            f"{noise['moment_base_rate']:.0%} without the floor, by sampling error; truly 0%",
        ),
    ]
    return Headline(finding, facts)
