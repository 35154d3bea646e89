"""Spreading runs over a Dask cluster whose workers see the same cache folder and images as this process."""

__lazy_modules__ = ["irislab.runs"]  # `irislab reproduce` imports this module, and mostly needs no cluster

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import irislab
from irislab.errors import IrislabError
from irislab.runs import Run, execute
from irislab.storage import cache_dir, make_ignored

CONNECT_SECONDS = 15
# A worker owns one GPU and one global random generator, so it trains one run at a time, however many threads it has.
_ONE_AT_A_TIME = threading.Lock()


def check_workers(address: str) -> None:
    """Fail early if the scheduler is out of reach, or a worker that has joined is of no use."""
    with _connect(address) as (client, token):
        if not client.run(_join, token, irislab.__version__):
            print(f"No worker has joined {address} yet. Runs will wait for one.", flush=True)


def execute_all(address: str, runs: list[tuple[str, Run]], trained_since: float) -> Iterator[tuple[int, str]]:
    """Fill the shared cache. Yields each run's position in `runs`, and its source, as it finishes."""
    with _connect(address) as (client, token):
        from distributed import as_completed

        shared = token, irislab.__version__, os.environ.get("IRISLAB_WEIGHTS", ""), trained_since
        futures = {client.submit(_work, *job, *shared, pure=False): at for at, job in enumerate(runs)}
        for future, source in as_completed(futures, loop=client.loop, with_results=True):
            yield futures[future], source


@contextmanager
def _connect(address: str) -> Iterator[tuple[Any, str]]:
    """A client, and a fresh folder in the cache that only a worker sharing it can see."""
    try:
        from distributed import Client
    except ImportError as error:
        raise IrislabError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IrislabError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    make_ignored(cache_dir())
    with client, TemporaryDirectory(dir=cache_dir()) as token:
        yield client, token


def _join(token: str, version: str) -> None:
    if version != irislab.__version__:
        raise IrislabError(f"A worker has irislab {irislab.__version__}, and this machine has {version}.")
    if not Path(token).exists():
        raise IrislabError(f"A worker cannot see {Path(token).parent}. Set IRISLAB_CACHE to a shared folder.")


def _work(title: str, run: Run, token: str, version: str, weights: str, trained_since: float) -> str:
    with _ONE_AT_A_TIME:
        _join(token, version)
        os.environ.update(IRISLAB_CACHE=str(Path(token).parent), IRISLAB_WEIGHTS=weights)
        return execute(run, trained_since, title).source
