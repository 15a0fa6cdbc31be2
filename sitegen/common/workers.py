"""Former names of what is in `parallel`."""

from sitegen.common.parallel import Threads, Workers

__all__ = ["Threads", "Workers"]
