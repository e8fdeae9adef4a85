"""Run many pieces of work on local threads or on a Dask cluster, through one interface."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from factorzoo.errors import ClusterError, require

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_WAKE_SECONDS = 0.2
# Enough items that all threads finish together, and none so long that losing it hurts.
_ITEMS_PER_THREAD, _LARGEST_GRAIN = 16, 128

# A thread of a pool keeps that pool's `abandoned` event here.
_in_pool = threading.local()


class Workers(Protocol):
    """Somewhere to run `function(shared, item)` for many items."""

    def grain(self, pieces: int) -> int:
        """How many of these short pieces to send as one item, so that sending costs little."""

    def map(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        """The outcomes, in the order of the items. Only a few are in flight at any time."""


class StagedProgress(Protocol):
    """Told the current step, how much of it is done, and its total.

    `later` is a guess at the work of the steps that may follow, in the same units. It is None if
    none can.
    """

    def __call__(self, step: str, done: int, total: int, later: float | None = None) -> None: ...


def _in_order(submit: Callable[[Any], Any], items: Iterable[Any], ahead: int) -> Iterator[Any]:
    waiting = iter(items)
    running = deque(submit(item) for item in islice(waiting, ahead))
    try:
        while running:
            # Once Polars has set its signal handler, Ctrl-C does not end a wait with no time limit.
            while isinstance(running[0], Future) and not wait([running[0]], _WAKE_SECONDS).done:
                pass
            outcome = running[0].result()
            running.popleft()
            running.extend(submit(item) for item in islice(waiting, 1))
            yield outcome
    finally:
        for future in running:
            future.cancel()


@dataclass(frozen=True)
class Threads:
    """Threads of this process. The work must release the GIL to gain from more than one.

    After Ctrl-C or an error, a pool waits for the items that have begun. A long item should
    therefore do its own pieces through `Threads(1)`, which then stops between two of them.
    """

    count: int = 1

    def grain(self, pieces: int) -> int:
        return 1

    def map(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        if self.count == 1:
            for item in items:
                if hasattr(_in_pool, "abandoned") and _in_pool.abandoned.is_set():
                    raise CancelledError
                yield function(shared, item)
            return
        abandoned, ahead = threading.Event(), 4 * self.count
        join = partial(setattr, _in_pool, "abandoned", abandoned)
        with ThreadPoolExecutor(self.count, initializer=join) as pool:
            try:
                yield from _in_order(lambda item: pool.submit(function, shared, item), items, ahead)
            finally:
                abandoned.set()


@dataclass(frozen=True)
class _Parcel:
    """Keeps Dask from splitting up, or looking inside, what it carries."""

    content: Any


def _unchanged(parcel: _Parcel) -> _Parcel:
    return parcel


@cache
def _use_one_blas_thread() -> None:
    """For good, as Dask's own nanny does. Without it, workers' BLAS threads fight for the cores."""
    threadpool_limits(1, "blas")


def _run_remotely(function: _Parcel, shared: _Parcel, item: _Parcel) -> Any:
    _use_one_blas_thread()
    return function.content(shared.content, item.content)


@contextmanager
def _plain_cluster_errors() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except (CancelledError, KilledWorker, OSError) as error:
        raise ClusterError(
            f"The Dask cluster stopped working ({error}). Check that it has live workers "
            "with factorzoo installed, and run the same command again."
        ) from error


@dataclass(frozen=True)
class Cluster:
    """The workers of a Dask client. Work that a lost worker held is redone by another."""

    client: Any

    def grain(self, pieces: int) -> int:
        return min(pieces // (_ITEMS_PER_THREAD * self._threads()) + 1, _LARGEST_GRAIN)

    def map(
        self, function: Callable[[Shared, Item], Outcome], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Outcome]:
        def submit(item: Item) -> Any:
            parcels = _Parcel(function), sent, _Parcel(item)
            return self.client.submit(_run_remotely, *parcels, pure=False)

        ahead = 8 * self._threads()
        with _plain_cluster_errors():
            # As a task, not by `scatter`: Dask can then remake it when a worker dies with it.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                sent = self.client.submit(_unchanged, _Parcel(shared), pure=False)
            yield from _in_order(submit, items, ahead)

    def _threads(self) -> int:
        """The number of the workers' threads, once there is a worker."""
        with _plain_cluster_errors():
            self.client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            return max(int(sum(self.client.nthreads().values())), 1)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ClusterError(
            "--cluster needs Dask: install factorzoo with its `cluster` extra."
        ) from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def core_count() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(threads: int | None = None, cluster: Any = None) -> Iterator[Workers]:
    """Local threads (default: one per core), or a cluster given as an address or a Dask client."""
    require(threads is None or cluster is None, "Give --threads or --cluster, not both.")
    with ExitStack() as stack:
        # Our threads fill the cores already, and one BLAS thread gives the same bits everywhere.
        stack.enter_context(threadpool_limits(1, "blas"))
        if isinstance(cluster, str):
            cluster = stack.enter_context(_connect(cluster))
        yield Threads(threads or core_count()) if cluster is None else Cluster(cluster)
