import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import LocalCluster

from collect.lab import contents, has_ended, relative, sequence, wait_until
from sitegen.common.errors import SitegenError


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler, and two workers in processes of their own that nothing restarts."""
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        local = stack.enter_context(LocalCluster(n_workers=0, protocol="tcp", **options))
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--nthreads", "1", "--no-nanny"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--local-directory", tmp_path / "dask"]
        workers = [stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        wait_until(lambda: len(local.scheduler.workers) == 2)
        yield local, workers


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(lab, cluster):
    local, workers = cluster
    texts = [lab.add(f"{number}abc", sequence(number)) for number in range(1, 7)]
    lab.add("7abc", relative(texts[0]))
    lab.order(texts[1], "hang")
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(lab.collect, jobs=None, scheduler=local.scheduler_address)
        *predictor, worker = lab.hanging()
        assert worker in [process.pid for process in workers]
        lab.order(texts[1], "")
        os.kill(worker, signal.SIGKILL)
        draft = run.result(120)
    wait_until(lambda: all(map(has_ended, predictor)), 10)
    assert draft.chains["7abc_A"]["homologue"] == "1abc_A"
    on_cluster = contents(lab.result.snapshot)
    lab.config.write_text('snapshots = "again"\ncache = "other"\n' + lab.config.read_text())
    lab.collect()
    assert contents(lab.result.snapshot) == on_cluster


def test_a_scheduler_that_does_not_answer(lab, monkeypatch):
    monkeypatch.setattr("sitegen.collect.workers.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(SitegenError, match="No Dask scheduler answers"):
            lab.collect(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_scheduler_that_is_lost(lab, cluster):
    local, _ = cluster
    lab.order(lab.add("1abc", sequence(1)), "hang")
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(lab.collect, jobs=None, scheduler=local.scheduler_address)
        lab.hanging()
        local.close()
        with pytest.raises(SitegenError, match="was lost"):
            run.result(60)
