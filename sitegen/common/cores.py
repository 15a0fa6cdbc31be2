"""Former names of what is in `parallel`."""

from collections.abc import Callable, Iterator, Sequence

from sitegen.common.parallel import THREADS, Item, Result, in_processes, in_threads, usable_cores, usable_processes

__all__ = ["THREADS", "in_processes", "on_all_cores", "usable_cores", "usable_processes"]


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    return in_threads(work, items, min(usable_cores(), len(items)))
