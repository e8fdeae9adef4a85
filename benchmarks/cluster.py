"""What Dask costs over local threads, on a scan of a minute or more: python benchmarks/cluster.py

The cluster is a scheduler and one single-threaded worker process per core, on this machine.
"""

import time

from distributed import Client, LocalCluster
from harness import print_table

import factorzoo
from factorzoo.numerics.workers import core_count
from factorzoo.simulation.zoo import simulate_zoo


def timed_scan(world, **options):
    start = time.perf_counter()
    result = factorzoo.scan(world.zoo, world.benchmark, max_groups=10**12, **options)
    return time.perf_counter() - start, result


def main():
    world = simulate_zoo(anomalies=330, alpha_share=0.8, seed=7)
    timed_scan(world, max_size=3)
    local, expected = timed_scan(world)
    settings = {"n_workers": core_count(), "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        remote, result = timed_scan(world, cluster=client)
    assert result.anomalies.equals(expected.anomalies) and result.stages.equals(expected.stages)
    row = (f"{result.stages['groups'].sum():,}", local, remote, f"{remote / local - 1:+.0%}")
    print_table("Threads and Dask", ["Groups", "Threads, s", "Dask, s", "Overhead"], [row])


if __name__ == "__main__":
    main()
