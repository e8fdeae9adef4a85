from factorzoo import defaults
from factorzoo.cli import options


def command(
    zoo: options.Zoo,
    benchmark: options.Benchmark,
    factors: options.Factors = None,
    catalog: options.Catalog = None,
    start: options.Start = None,
    end: options.End = None,
    q: options.Q = defaults.Q,
    max_size: options.MaxSize = defaults.MAX_SIZE,
    train_share: options.TrainShare = defaults.TRAIN_SHARE,
    max_groups: options.MaxGroups = defaults.MAX_GROUPS,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    export: options.Export = "",
    progress: options.Progress = True,
) -> None:
    """Find the anomalies that a benchmark already explains.

    Tests them alone, then in pairs and ever larger groups, under false-discovery control.
    The window defaults to the months that all series share.
    """
    options.run("scan", locals())
