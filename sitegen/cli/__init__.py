"""The `sitegen` command. Each module here parses its commands' arguments, calls the Python API and prints."""

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import TypeAlias

from sitegen.common import package
from sitegen.common.errors import SitegenError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

MODULES = ("score", "snapshots", "add", "build", "results", "collect", "publish")


def warn(message: str) -> None:
    """Standard output holds a command's result alone, so that it can be piped."""
    print(message, file=sys.stderr)


def start_quickly() -> None:
    """For the commands whose time is largely that of importing libraries. Call it before importing NumPy."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, taking the cores from ours
    # Imports make many objects and no garbage: the collector should walk them seldom, and not on exit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sitegen",
        description="Evaluate protein structure predictors as EVA did, and publish the results as a static site.",
    )
    parser.add_argument("--version", action="version", version=f"sitegen {package.VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in MODULES:
        importlib.import_module(f"sitegen.cli.{name}").register(commands)
    options = parser.parse_args(arguments)
    run = vars(options).pop("run")
    try:
        status: int = run(options) or 0
        sys.stdout.flush()
    except SitegenError as error:
        warn(str(error))
        return 1
    except BrokenPipeError:  # as under `| head`; without the redirect, Python complains again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return 1
    except KeyboardInterrupt:
        warn("Interrupted.")
        return 130
    return status
