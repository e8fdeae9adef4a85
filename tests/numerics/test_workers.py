import itertools
import operator
import signal
import subprocess
import sys
import threading
from unittest.mock import Mock

import pytest
from distributed import Client, LocalCluster

from factorzoo import ClusterError
from factorzoo.numerics.workers import Cluster, Threads


def test_work_goes_on_when_every_copy_of_the_shared_data_is_lost():
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "processes": False,
        "protocol": "tcp",
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, **settings) as local, Client(local) as to:
        outcomes = Cluster(to).map(operator.add, 100, range(30))
        first, (holder,) = next(outcomes), local.scheduler.workers
        local.scale(2)
        to.sync(local.scheduler.remove_worker, holder, stimulus_id="lost")
        assert [first, *outcomes] == list(range(100, 130))


def test_a_lost_scheduler_is_a_plain_error_at_any_step():
    client = Mock(**{"nthreads.side_effect": ConnectionResetError})
    with pytest.raises(ClusterError, match="stopped working"):
        Cluster(client).grain(100)
    with pytest.raises(ClusterError, match="stopped working"):
        next(Cluster(client).map(operator.add, 1, [1]))


def test_an_interrupted_pool_stops_endless_items_between_their_pieces():
    begun = threading.Event()

    def work(shared, item):
        if item == "interrupted":
            begun.wait()
            raise KeyboardInterrupt
        for _ in Threads(1).map(lambda shared, piece: begun.set(), None, itertools.count()):
            pass

    with pytest.raises(KeyboardInterrupt):
        list(Threads(2).map(work, None, ["interrupted", "endless"]))


ENDLESS = """
import itertools, time, polars
from factorzoo.numerics.workers import Threads
def piece(shared, number):
    time.sleep(0.01)
    if number == 20:
        print("begun", flush=True)
def work(shared, item):
    for _ in Threads(1).map(piece, None, itertools.count()):
        pass
list(Threads(2).map(work, None, [0]))
"""


def test_ctrl_c_reaches_a_pool_in_a_program_that_uses_polars():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
