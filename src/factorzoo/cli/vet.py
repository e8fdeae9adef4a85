from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Referee one signal: what will it earn from now on?

    Judges it by how published anomalies did after publication. Give its returns, or only a
    quoted --mean and --t.
    """,
    {
        "candidate": "One series of monthly long-short returns, or a stock-level signal.",
        "zoo": "Published anomalies' returns: a file, jkp or osap.",
        "benchmark": "Factors for the alphas: a file, or a name such as ff6.",
        **shared("factors", "catalog"),
        "as_of": "Use nothing later. [default: the last month]",
        **shared("min_premium"),
        "name": "The candidate's name.",
        "direction": "The claimed sign of its returns: 1 or -1.",
        **shared("start", "end"),
        "published": "Count its later returns as out of sample.",
        "mean": "A quoted mean return, % a month.",
        "t": "Its t-statistic.",
        "sample_months": "Its sample's length. [default: the forerunners' median]",
        "tried": "The number of signals that it was picked from.",
        "trials": "Instead of --tried, those signals' returns.",
        **shared("id", "month", "returns", "timing", "returns_file"),
        "portfolio": "How to sort the stocks, high minus low.",
        **shared(
            "weight",
            "unadjusted_price",
            "min_price",
            "significance",
            "train_share",
            "nw_lags",
            "out",
            "export",
        ),
    },
    argument=("candidate", "[CANDIDATE]"),
    required=("zoo",),
)
