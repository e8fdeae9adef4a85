"""How often the input checks refuse ordinary series.

python -m benchmarks.false_alarms [FILES OF EACH KIND]
"""

import sys

from factorzoo import InputError
from factorzoo.data.series.periodic import read_periodic
from tests.data.ordinary import KINDS, ordinary

# The tests use the seeds below this.
FIRST_SEED = 1000


def is_refused(kind: str, seed: int) -> bool:
    try:
        read_periodic(*ordinary(kind, seed))
    except InputError:
        return True
    return False


if __name__ == "__main__":
    files = int(sys.argv[1]) if sys.argv[1:] else 300
    for kind in KINDS:
        refused = sum(is_refused(kind, FIRST_SEED + seed) for seed in range(files))
        print(f"{kind:36} {refused:4} of {files}")
