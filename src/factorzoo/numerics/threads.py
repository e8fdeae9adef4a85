"""How many threads the linear algebra may use."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small products, more threads gain nothing, and on a busy machine cost tenfold."""
    with threadpool_limits(1, "blas"):
        yield
