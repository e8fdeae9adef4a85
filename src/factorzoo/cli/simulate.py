from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Test the base-rate estimators on simulated markets.

    Makes the paper's Figures 2 to 5, and shows the bias of flooring each estimate at zero and the
    failure of its LASSO estimator.
    """,
    {
        "runs": "Simulated markets for each point.",
        "stocks": "Stocks in each market.",
        "se": "True standard error of a slope, % a month.",
        "threshold": "Return that makes an anomaly tradable, % a month.",
        "scale": "Long-short return per unit of slope.",
        **shared("seed", "out", "export"),
    },
)
