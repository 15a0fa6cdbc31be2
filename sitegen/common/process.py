"""Runs an outside program so that nothing of it is left behind, however it or sitegen ends."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

OUTPUT_SIZE = 100_000_000  # bytes
MESSAGE_SIZE = 2000

# Leads the program's process group, and ends it when its input closes: that happens even if sitegen is killed.
_GUARD = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Failed(Exception):
    """A failure of one of the kinds that a snapshot records, with a message for the log alone."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message


def run_program(command: Sequence[str], *, cwd: Path, scratch: Path, stdin: Path, timeout: float) -> Path:
    """Returns the file in `scratch` that holds its standard output. Raises Failed."""
    stdout, stderr = scratch / "stdout", scratch / "stderr"
    with (
        subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0) as guard,
        stdin.open("rb") as source,
        stdout.open("wb") as output,
        stderr.open("wb") as errors,
    ):
        try:
            process = subprocess.Popen(
                command, cwd=cwd, stdin=source, stdout=output, stderr=errors, process_group=guard.pid
            )
        except OSError as error:
            raise Failed("crash", f"{command[0]} cannot be started: {error.strerror}.") from None
        try:
            _wait(process, scratch, timeout)
        finally:
            for group in guard.pid, process.pid:  # a program may have started a group of its own
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            process.wait()
    if process.returncode:
        raise Failed("crash", f"{command[0]} ended with status {process.returncode}.\n{last_words(scratch)}")
    return stdout


def _wait(process: subprocess.Popen[bytes], scratch: Path, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(0.25, max(deadline - time.monotonic(), 0)))
        with suppress(FileNotFoundError):
            if sum(file.stat().st_size for file in scratch.rglob("*")) > OUTPUT_SIZE:
                raise Failed("invalid", f"It wrote more than the limit of {OUTPUT_SIZE:,} bytes.")
        if process.returncode is not None:
            return
        if time.monotonic() >= deadline:
            raise Failed("timeout", f"It had not ended after {timeout:g} s.\n{last_words(scratch)}")


def last_words(scratch: Path) -> str:
    """The end of what the program wrote to standard error."""
    with (scratch / "stderr").open("rb") as errors:
        errors.seek(max(errors.seek(0, os.SEEK_END) - MESSAGE_SIZE, 0))
        return errors.read().decode(errors="replace").strip()
