"""Reaching a dask.distributed cluster, and running the search's workers on it."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from memetic.data.errors import InputError, MachineError

PATIENCE = 60.0  # seconds to wait for a worker, at the start or once all have gone


@contextmanager
def cluster(address: str, timeout: float = 10.0) -> Iterator[None]:
    """Within this block, searches develop their children on the workers of the scheduler at `address`."""
    with (
        connected(address, timeout) as client,
        parallel_config(backend="dask", client=client, wait_for_workers_timeout=PATIENCE),
    ):
        yield


@contextmanager
def connected(address: str, timeout: float = 10.0) -> Iterator[Any]:
    """Give a client of the scheduler at `address`, which has `timeout` seconds to answer."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a cluster needs dask; install it with: pip install 'dask[distributed]'") from None
    if not address.strip():  # given none, dask would start a cluster of its own
        raise InputError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except OSError:
        raise InputError(f"no dask scheduler answered at {address} within {timeout:g} seconds") from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot use {address!r} as a scheduler's address, like tcp://HOST:8786: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} had no worker within {PATIENCE:g} seconds") from None
        try:
            yield client
        except CancelledError:
            raise MachineError(f"the connection to the scheduler at {address} was lost") from None
        except KilledWorker:
            raise MachineError(f"the workers at {address} keep dying; they may be short of memory") from None
