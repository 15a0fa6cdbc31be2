"""One more week on a site of 52, against that week alone: building it, and publishing it to each kind of host.

Each week is a frozen copy of the bundled snapshot under a later date.
"""

import argparse
import datetime
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import boto3
import numpy as np

import sitegen
from benchmarks.timing import SITEGEN, heading, row, run_with_cpu
from release import servers
from release.making import git
from support import BUNDLED


def make_week(parent, number):
    date = datetime.date(2001, 3, 1) + datetime.timedelta(weeks=number)
    folder = sitegen.new(parent / f"{date:%Y_%m_%d}", BUNDLED)
    sitegen.freeze(folder)
    return folder


def make_targets(folder, stack):
    """For each kind of host, a function that makes an empty one."""
    for server in (servers.sshd, servers.s3_server):
        (folder / server.__name__).mkdir()
        os.environ.update(stack.enter_context(server(folder / server.__name__)))

    def bucket(name):
        boto3.client("s3").create_bucket(Bucket=name)
        return f"s3://{name}"

    def branch(name):
        git("init", "--bare", folder / f"{name}.git")
        return f"git+{folder}/{name}.git"

    return {
        "a folder": lambda name: f"{folder}/folder-{name}",
        "SSH": lambda name: f"archive:{folder}/ssh-{name}",
        "S3 (moto)": bucket,
        "git": branch,
    }


def timed(*arguments):
    """Seconds by the clock, and sitegen's own CPU seconds, which leave out the server's."""
    return run_with_cpu(*SITEGEN, *arguments)[:2]


def main(weeks, repeats):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        snapshots, site, alone = folder / "snapshots", folder / "site", folder / "alone"
        sitegen.build(*(make_week(snapshots, number) for number in range(weeks)), site=site)
        targets = make_targets(folder, stack)
        full = {kind: make("full") for kind, make in targets.items()}
        sitegen.publish(site, *full.values())
        times = {work: [] for work in ("Build", *(f"Publish to {kind}" for kind in targets))}
        for number in range(weeks, weeks + repeats):
            week = make_week(snapshots, number)
            shutil.rmtree(alone, ignore_errors=True)
            times["Build"].append([timed("build", a, "-o", b) for a, b in ((snapshots, site), (week, alone))])
            for kind, make in targets.items():
                [plan] = sitegen.publish(site, full[kind], dry_run=True)
                others = [path for path in plan.files if not path.startswith(week.name)]
                assert plan.sent == [week.name] and not any(path[0].isdigit() for path in others)
                pairs = (site, full[kind]), (alone, make(f"empty{number}"))
                times[f"Publish to {kind}"].append([timed("publish", *pair) for pair in pairs])
        heading("One more week", f"Beside {weeks} (s)", "Alone (s)", "Ratio", "In CPU time", "Target")
        for work, pairs in times.items():
            beside, alone_times = np.median(pairs, axis=0)
            figures = (beside[0], alone_times[0], *(beside / alone_times))
            row(work, *(f"{figure:.2f}" for figure in figures), 1.3 if work == "Build" else 2)
        print(f"\nSent each time: the week's {len(plan.files) - len(others)} files, and {', '.join(others)}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
