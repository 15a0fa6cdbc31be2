"""Small simulated snapshots and sites, and ways to cut a command short."""

import datetime
import hashlib
import itertools
import os
import signal
import subprocess
import tarfile
import traceback
import warnings
from pathlib import Path

import pandas as pd

from simulated import DATE, simulate
from sitegen.api.freeze import freeze

ABOUT = """
title = "Simulated & <tested> 100%"
authors = ["Example, Åsa", "The Example Team"]
license = "CC BY 4.0"
base_url = "https://example.org/eva"
"""
FIRST, SECOND, THIRD = "2001_02_22", "2001_03_01", "2001_03_08"
FIRST_VERSION = Path(__file__).with_name("first_version")  # what commit 07763f6 made


def week(parent, number=0, *, frozen=True, seed=None, settings=ABOUT, chains=36):
    date = DATE + datetime.timedelta(weeks=number)
    folder = parent / f"{date:%Y_%m_%d}"
    simulate(
        folder, chains, 2, seed=number if seed is None else seed, full=False, weeks=1, date=date, settings=settings
    )
    if frozen:
        freeze(folder)
    return folder


def assert_same_figures(before, after):
    """Later versions may add rows and columns."""
    old, new = (pd.read_csv(path, dtype=str).set_index(["set", "method"]) for path in (before, after))
    pd.testing.assert_frame_equal(new.loc[old.index, old.columns], old)


def unpacked_site(version, folder):
    with tarfile.open(Path(__file__).with_name(version) / "site.tar.xz") as archive:
        archive.extractall(folder / "old", **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return folder / "old" / "site"


def contents(folder):
    """The checksum of each file, hidden ones too."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def visible(folder):
    return {path: checksum for path, checksum in contents(folder).items() if not path.startswith(".")}


def inodes(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def edit(path, change=lambda content: content + b"\n"):
    """As editors save: a new file in the old one's place."""
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(change(content))


def passes_sha256sum(folder):
    return subprocess.run(["sha256sum", "--quiet", "--strict", "-c", "SHA256SUMS"], cwd=folder).returncode == 0


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def killed_at(point, work, watch):
    """Run `work` in a child that gets SIGKILL at the given call of the function that `watch` is handed.

    False if the work was done before that.
    """
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # NumPy's idle threads
        child = os.fork()
    if not child:
        calls = itertools.count()
        try:
            watch(lambda: next(calls) == point and os.kill(os.getpid(), signal.SIGKILL))
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def relist(folder, *paths):
    """Make a list of checksums agree with files that were edited."""
    lines = [line for line in (folder / "SHA256SUMS").read_text().splitlines(True) if line[66:-1] not in paths]
    edit(
        folder / "SHA256SUMS",
        lambda _: "".join(lines).encode() + subprocess.check_output(["sha256sum", *paths], cwd=folder),
    )
