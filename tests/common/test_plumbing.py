"""Threads, processes, temporary files and caches."""

import os
import pickle
import signal
import subprocess
import sys
import time
from itertools import count, islice
from pathlib import Path

import pytest

from sitegen.common import on_disk
from sitegen.common.files import write_whole
from sitegen.common.parallel import in_processes, in_threads


@pytest.mark.parametrize("mapping", [in_threads, in_processes])
def test_results_come_in_order_and_few_items_are_taken_ahead(mapping):
    items = count()
    assert list(islice(mapping(str, items, 2), 200)) == [str(number) for number in range(200)]
    assert next(items) < 350


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_workers_end_when_their_parent_is_terminated():
    code = """
import os, time
from sitegen.common.parallel import in_processes
def work(item):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)
list(in_processes(work, range(2), 2, batch=1))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(2)]
        parent.send_signal(signal.SIGTERM)
    deadline = time.monotonic() + 20
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_values_past_the_first_go_to_disk_and_can_travel(monkeypatch):
    monkeypatch.setattr(on_disk, "BYTES_IN_MEMORY", 10)
    spill, values = on_disk.Spill(), [[number] * number for number in range(1, 9)]
    kept = [spill.keep(value, 10) for value in values]
    assert [one.get() is value for one, value in zip(kept, values, strict=True)] == [True] + [False] * 7
    assert [one.get() for one in pickle.loads(pickle.dumps(kept))] == values


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_damaged_or_full_cache_of_machine_code_costs_only_time(tmp_path):
    (tmp_path / "loop.py").write_text("""
import resource, sys
from sitegen.common.compiling import compiled
if sys.argv[1:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
@compiled()
def double(x):
    return 2 * x
print(double(21), len(double.stats.cache_hits))
""")

    def run(*full):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-B", tmp_path / "loop.py", *full], env=environment).split()

    assert run("full") == run() == [b"42", b"0"]
    (file,) = (tmp_path / "cache").glob("*/*")
    content = file.read_bytes()
    file.write_bytes(content[:500] + bytes(200) + content[700:])
    assert [run(), run()] == [[b"42", b"0"], [b"42", b"1"]]


@pytest.mark.parametrize("blocked", ["from the start", "once it was chosen"])
def test_a_cache_of_machine_code_that_cannot_be_written_costs_only_time(tmp_path, blocked):
    """A file stands where each folder should be, since permissions do not stop root."""
    (tmp_path / "loop.py").write_text("""
import pathlib, shutil
from sitegen.common.compiling import compiled
@compiled()
def double(x):
    return 2 * x
if (folder := pathlib.Path("cache")).is_dir():
    shutil.rmtree(folder)
    folder.touch()
print(double(21))
""")
    for name in ["__pycache__", "home", *(["cache"] if blocked == "from the start" else [])]:
        (tmp_path / name).touch()
    folders = {"NUMBA_CACHE_DIR": "cache", "HOME": "home", "XDG_CACHE_HOME": "home", "LOCALAPPDATA": "home"}
    environment = os.environ | {variable: str(tmp_path / name) for variable, name in folders.items()}
    done = subprocess.run([sys.executable, "loop.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
    assert all(path.is_file() for path in tmp_path.iterdir())


def test_scratch_that_a_killed_command_left_goes_after_a_day(tmp_path):
    old, fresh = tmp_path / ".sitegen-old.tmp", tmp_path / ".sitegen-fresh.tmp"
    old.mkdir()
    fresh.touch()
    os.utime(old, (0, 0))
    write_whole(tmp_path / "file", b"whole")
    assert set(tmp_path.iterdir()) == {fresh, tmp_path / "file"}
