"""A year of weekly releases: 1,000 real chains a week, and 10 simulated methods with states and reliability."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import sitegen
from benchmarks.timing import SITEGEN, heading, real_chains, row, run_with_cpu
from release.series import add_week

CHAINS, METHODS = 1000, 10


def sizes(folder):
    """Of each file that a host gets, whether or not it is a link."""
    files = (path for path in folder.rglob("*") if ".sitegen" not in path.parts)
    return [path.stat().st_size / 1e6 for path in files if path.is_file()]


def year(folder, weeks):
    site, cache, chains = folder / "site", folder / "cache", real_chains(CHAINS * weeks)
    os.environ["SITEGEN_CACHE"] = str(cache)
    totals = [0]
    for week in range(weeks):
        new = chains[week * CHAINS : (week + 1) * CHAINS]
        snapshot = add_week(folder / "snapshots", week, new, METHODS, without=["accessibility"])
        if week < weeks - 1:
            sitegen.freeze(snapshot)
            sitegen.build(snapshot, site=site)
            totals.append(sum(sizes(site)))
    # Each timed build starts from the site and the cache of the week before, so it scores the new week itself.
    os.environ["SITEGEN_CACHE"] = str(folder / "spare")
    sitegen.freeze(snapshot)
    runs = {"With last week's cache": [], "With no cache": []}
    for _ in range(3):
        for name, times in runs.items():
            before = set(site.rglob("*")), set(cache.rglob("*"))
            top = {path: path.read_bytes() for path in before[0] if path.is_file() and is_above_releases(path, site)}
            shutil.rmtree(folder / "spare", ignore_errors=True)
            os.environ["SITEGEN_CACHE"] = str(folder / "spare" if "no cache" in name else cache)
            times.append(run_with_cpu(*SITEGEN, "build", snapshot, "-o", site))
            last = sizes(site)
            for path in sorted({*site.rglob("*"), *cache.rglob("*")} - before[0] - before[1], reverse=True):
                path.rmdir() if path.is_dir() else path.unlink()
            for path, content in top.items():
                path.write_bytes(content)
    heading("On a host", "MB")
    row(f"All {weeks} releases", f"{sum(last):,.0f}")
    row("The largest file", f"{max(last):.1f}")
    row("Added by week 2", f"{totals[2] - totals[1]:.1f}")
    row(f"Added by week {weeks}", f"{sum(last) - totals[-1]:.1f}")
    print()
    heading(f"Building week {weeks}", "Seconds", "CPU seconds", "Memory")
    for name, times in runs.items():
        seconds, cpu, megabytes = map(median, zip(*times, strict=True))
        row(name, f"{seconds:.1f}", f"{cpu:.1f}", f"{megabytes:,.0f} MB")


def is_above_releases(path, site):
    return path.parent in (site, site / "latest")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        year(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 52)
