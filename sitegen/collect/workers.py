"""Where a collection's tasks run: in this process, on the local cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from sitegen.common.errors import SitegenError
from sitegen.common.parallel import Item, Lost, Processes, Result, Workers, submitted, usable_cores, worker_died

CONNECT_SECONDS = 30


@contextmanager
def start_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """The workers of a Dask `scheduler`, or else `jobs` local ones: by default one for each core."""
    if scheduler:
        yield from _connected(scheduler)
    elif jobs == 1:
        yield Workers()
    else:
        processes = Processes(jobs or usable_cores())
        try:
            yield processes
        finally:
            processes.stop()


def _connected(scheduler: str) -> Iterator[Workers]:
    from distributed import Client
    from distributed.comm.core import CommClosedError

    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` prints, such as tcp://head:8786."
        raise SitegenError(f"No Dask scheduler answers at {scheduler} ({error}).\n{remedy}") from None
    with client:
        try:
            yield _Cluster(client)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CommClosedError | CancelledError):
                raise
            raise SitegenError(f"The scheduler at {scheduler} was lost. Run again to resume.") from error


class _Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self.client = client

    def run(
        self, work: Callable[[Item], Result], items: Iterable[Item], lost: Lost[Item, Result] = None
    ) -> Iterator[tuple[Item, Result]]:
        from distributed import KilledWorker

        def room() -> int:  # for tasks under way; asked again and again, since a cluster may grow
            return max(2 * sum(self.client.nthreads().values()), 16)

        submit = self.client.get_executor(pure=False).submit
        # As an argument of its own, an item's lists and tuples would be taken by Dask for a graph of tasks.
        for item, future in submitted(lambda item: submit(partial(work, item)), items, room, in_order=False):
            if not isinstance(future.exception(), KilledWorker):
                yield item, future.result()
            elif lost:
                yield item, lost(item)
            else:
                raise worker_died()
