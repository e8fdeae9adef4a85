"""A rehearsal is of use only if it compiles the very kernels that a real sort calls."""

import subprocess
import sys

SCRIPT = """
import factorzoo
from factorzoo.methods.sorts import breakpoints, correlations, fama_macbeth, ranking, targets
from factorzoo.methods.sorts.rehearsal import rehearse
from factorzoo.simulation.stocks import simulate_stocks

kernels = [
    breakpoints._means, breakpoints._mark, correlations._spearman, fama_macbeth._clip,
    ranking._filter, ranking._partition, targets._band,
]
rehearse()
print(*(len(kernel.signatures) for kernel in kernels))
factorzoo.sort(simulate_stocks(), timing="same-month", size="size", weight="size", signal="slow")
print(*(len(kernel.signatures) for kernel in kernels))
"""


def test_a_sort_needs_no_other_version_of_a_rehearsed_kernel():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed.split() == ["1"] * 14
