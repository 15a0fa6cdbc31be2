"""The outside programs of the protocol."""

import functools
import os
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sitegen.common.errors import SitegenError
from sitegen.common.process import Failed
from sitegen.common.sequences import fasta_entries, first_word

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """The programs that this thread runs meanwhile share this time. One that overruns it raises Failed."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def run(*command: object, folder: Path | None = None, text: str = "") -> str:
    """Run a program in `folder` with `text` as its input, and return what it printed.

    Give files by relative names: BLAST splits some paths at spaces.
    """
    arguments, deadline = list(map(str, command)), _deadline.get()
    environment = os.environ | {"BLAST_USAGE_REPORT": "false"}  # or each call is reported to the NCBI
    seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
    try:
        done = subprocess.run(
            arguments, cwd=folder, env=environment, input=text, capture_output=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise Failed("timeout", f"{arguments[0]} had not ended within search_timeout.") from None
    if done.returncode:
        message = (done.stderr or done.stdout).strip()[-2000:]
        raise SitegenError(f"{arguments[0]} failed with status {done.returncode}: {message}")
    return done.stdout


@functools.cache
def blast_version() -> str:
    """Such as `2.12.0+`."""
    return run("psiblast", "-version").split()[1]


def fasta(records: Iterable[tuple[str, str]]) -> str:
    """Names and sequences as the programs read them."""
    return "".join(f">{name}\n{sequence}\n" for name, sequence in records)


def sequences_in(text: str) -> dict[str, str]:
    """Names and sequences from the FASTA that a program printed."""
    return {first_word(heading): "".join(body.split()) for _, heading, body in fasta_entries(text)}
