from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Find the few series that span the rest of a zoo.

    Adds series to the benchmark until no other has an alpha with |t| above 3, and tests that
    choice by making it afresh each December. The saved model.csv is a benchmark.
    """,
    {
        **shared("zoo", "benchmark", "factors", "model", "catalog"),
        "max_factors": "Most series to add to the benchmark. [default: 100]",
        "start": "First month of data.",
        **shared("end"),
        "test_start": "First month of the out-of-sample record. Its models use all earlier data.",
        "min_months": "Fewest months for a December's selection.",
        "bootstraps": "Block-bootstrap samples, for the stability of the picks. [default: 200]",
        "block_months": "Length of the bootstrap's blocks. [default: 12]",
        **shared("seed", "nw_lags", "out", "export"),
    },
    argument=("zoo", "ZOO"),
)
