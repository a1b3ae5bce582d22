"""A Dask cluster as an executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from sightcull.errors import BadValueError, MissingExtraError

CONNECT_SECONDS = 5.0


def is_lost(executor: Executor | None) -> bool:
    """Whether it is Dask's, and its scheduler is gone. Its futures may then never end."""
    status = getattr(getattr(executor, "_client", None), "status", None)
    return status in ("connecting", "closing", "closed")


@contextmanager
def dask_executor(address: str, warn: Callable[[str], None]) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise MissingExtraError("--dask needs the extra `dask`: pip install 'sightcull[dask]'") from error
    if not address.strip():  # for which Dask would start a cluster of its own
        raise BadValueError("--dask needs a scheduler's address, such as tcp://HOST:8786")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # a bad address raises almost any type
        raise BadValueError(f"{address}: no Dask scheduler can be reached there: {error}") from error
    with client:
        if not client.nthreads():  # no error, since an adaptive cluster starts workers when there is work
            warn("the cluster has no workers yet, so this waits for one")
        yield client.get_executor(pure=False)
