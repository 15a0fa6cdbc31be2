"""Where a collection's tasks run: in this process, on the local cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sitegen.common.errors import SitegenError
from sitegen.common.parallel import Item, Lost, Processes, Result, Workers, usable_cores, worker_died

CONNECT_SECONDS = 30


class _Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self.client = client

    def run(
        self, work: Callable[[Item], Result], items: Iterable[Item], lost: Lost[Item, Result] = None
    ) -> Iterator[tuple[Item, Result]]:
        from distributed import KilledWorker, as_completed

        waiting = iter(items)
        running: dict[Any, Item] = {}
        finished = as_completed(loop=self.client.loop)  # type: ignore[no-untyped-call]
        while True:
            room = max(2 * sum(self.client.nthreads().values()), 16) - len(running)
            for task in islice(waiting, max(room, 0)):
                future = self.client.submit(_Call(work, task), pure=False)
                running[future] = task
                finished.add(future)  # type: ignore[no-untyped-call]
            if not running:
                return
            future = next(finished)
            task = running.pop(future)
            try:
                result = future.result()
            except KilledWorker:
                if lost is None:
                    raise worker_died() from None
                result = lost(task)
            yield task, result


class _Call:
    """Hides a task from Dask, which would take its lists and tuples for a graph."""

    def __init__(self, function: Callable[[Any], Any], task: object) -> None:
        self.function, self.task = function, task
        self.__name__ = function.__name__

    def __call__(self) -> Any:
        return self.function(self.task)


@contextmanager
def start_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """The workers of a Dask `scheduler`, or else `jobs` local ones: by default one for each core."""
    if scheduler:
        from distributed.comm.core import CommClosedError

        with _connect(scheduler) as client:
            try:
                yield _Cluster(client)
            except Exception as error:
                if client.status == "running" and not isinstance(error, CommClosedError | CancelledError):
                    raise
                raise SitegenError(f"The scheduler at {scheduler} was lost. Run again to resume.") from error
    elif jobs == 1:
        yield Workers()
    else:
        processes = Processes(jobs or usable_cores())
        try:
            yield processes
        finally:
            processes.stop()


def _connect(scheduler: str) -> Any:
    from distributed import Client

    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` prints, such as tcp://head:8786."
        raise SitegenError(f"No Dask scheduler answers at {scheduler} ({error}).\n{remedy}") from None
