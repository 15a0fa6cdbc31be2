"""Work on several cores: the one map over threads, and the one pool of processes."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from sitegen.common.errors import SitegenError

Item = TypeVar("Item")
Result = TypeVar("Result")
Lost = Callable[[Item], Result] | None  # gives the result of an item that kills its worker

_IDLE_SECONDS = 300  # after which a worker process ends


def usable_cores() -> int:
    """Those that this process may run on, which under a batch scheduler are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# For NumPy, hashing and compression. More would only queue for the interpreter, and each holds a block in memory.
THREADS = min(4, usable_cores())


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    waiting = iter(items)
    while batch := list(islice(waiting, size)):
        yield batch


def submitted(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: Callable[[], int], *, in_order: bool
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with its future. Only `ahead()` items are under way at once, which bounds the memory they hold."""
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    try:
        while True:
            for item in islice(waiting, max(ahead() - len(running), 0)):
                running[submit(item)] = item
            if not running:
                return
            future = next(iter(running if in_order else wait(running, return_when=FIRST_COMPLETED).done))
            yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """For work that goes on beside the caller's own. What has not started when the block ends is dropped."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS, ahead: int | None = None
) -> Iterator[Result]:
    """The results in the order of the items. For work that mostly waits, or runs without the interpreter's lock.

    `ahead` items are taken before the first result is waited for: by default four for each thread.
    """
    if threads < 2:
        yield from map(work, items)
        return
    with thread_pool(threads) as pool:
        futures = submitted(lambda item: pool.submit(work, item), items, lambda: ahead or 4 * threads, in_order=True)
        for _, future in futures:
            yield future.result()


def usable_processes(most: int) -> int:
    import multiprocessing

    return 1 if multiprocessing.current_process().daemon else min(usable_cores(), most)  # a daemon may start none


def in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], processes: int, batch: int = 16
) -> Iterator[Result]:
    """The results in the order of the items. For work that holds the interpreter's lock, and repays their start.

    `batch` items travel to a process together. The processes stay for the next call that asks for as many.
    """
    if processes < 2:
        yield from map(work, items)
        return
    submit = partial(_submit, processes, lambda some: list(map(work, some)))
    try:
        for _, future in submitted(submit, batched(items, batch), lambda: 3 * processes, in_order=True):
            yield from future.result()
    except BrokenExecutor:
        raise worker_died() from None


def worker_died() -> SitegenError:
    return SitegenError("A worker died, perhaps for lack of memory. Run again on fewer cores.")


def _pool(processes: int) -> Any:
    """The same one at each call, unless it is broken or shut down."""
    import loky

    one_thread = {"OPENBLAS_NUM_THREADS": "1"}
    return loky.get_reusable_executor(
        processes, timeout=_IDLE_SECONDS, initializer=_end_with, initargs=(os.getpid(),), env=one_thread
    )


def _submit(processes: int, work: Callable[[Item], Result], item: Item) -> Future[Result]:
    try:
        future: Future[Result] = _pool(processes).submit(work, item)
    except BrokenExecutor:  # a worker died just now
        future = _pool(processes).submit(work, item)
    return future


def _end_with(parent: int) -> None:
    """Workers would otherwise outlive a command that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Workers:
    """Where tasks run, for callers that leave the choice to the user. These are threads of this process."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def run(
        self, work: Callable[[Item], Result], items: Iterable[Item], lost: Lost[Item, Result] = None
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, in any order."""
        return in_threads(lambda item: (item, work(item)), items, self.threads)


class Processes(Workers):
    """The pool, for long tasks: each result comes as soon as it is there, and a worker's death costs one task."""

    def __init__(self, processes: int) -> None:
        self.processes = processes

    def run(
        self, work: Callable[[Item], Result], items: Iterable[Item], lost: Lost[Item, Result] = None
    ) -> Iterator[tuple[Item, Result]]:
        submit, suspects = partial(_submit, self.processes, work), []
        for item, future in submitted(submit, items, lambda: 2 * self.processes, in_order=False):
            if isinstance(future.exception(), BrokenExecutor):
                suspects.append(item)
            else:
                yield item, future.result()
        for item in suspects:  # one worker's death fails every running task: alone, each shows whether it was the cause
            if not isinstance((future := submit(item)).exception(), BrokenExecutor):
                yield item, future.result()
            elif lost:
                yield item, lost(item)
            else:
                raise worker_died()

    def stop(self) -> None:
        """At once, whatever they are doing."""
        _pool(self.processes).shutdown(kill_workers=True)
