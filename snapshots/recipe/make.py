"""Make a bundled snapshot again, from public packages and models. See README.md beside this file."""

import argparse
import datetime
import sys
from pathlib import Path

import first_weeks
import secondary
import third_week
from sitegen.collect.workers import start_workers
from sitegen.common.errors import SitegenError

RECIPES = {"2001_02_15": first_weeks.make, "2001_02_22": first_weeks.make, "2001_03_01": third_week.make}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for downloads, the cache and the result, WORK/snapshots")
    parser.add_argument("snapshot", choices=RECIPES)
    parser.add_argument("--jobs", type=int, help="the number of processes; by default one for each core")
    arguments = parser.parse_args()
    work, date = arguments.work.absolute(), datetime.date.fromisoformat(arguments.snapshot.replace("_", "-"))
    work.mkdir(parents=True, exist_ok=True)
    try:
        with start_workers(arguments.jobs) as workers:
            print(RECIPES[arguments.snapshot](date, work, secondary.set_up(work), workers))
    except SitegenError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
