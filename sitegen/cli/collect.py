import logging
import signal
from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands, warn


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "collect",
        help="make a snapshot from new structures",
        description="Make a date's snapshot from new structures and their predictions, and print its folder.",
    )
    parser.add_argument("config", type=Path, metavar="CONFIG", help="the collection's settings file")
    parser.add_argument("--date", help="the snapshot's date, as YYYY-MM-DD (default: today, in UTC)")
    parser.add_argument(
        "--prerelease", action="store_true", help="predict the sequences that the PDB has announced, before the release"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-j", "--jobs", type=int, metavar="N", help="local workers (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run the tasks on this Dask cluster")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from sitegen.api.collect import collect_prerelease, collect_snapshot

    if options.scheduler:
        logging.disable()  # Dask logs tracebacks for what is reported here in a line
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers end with the run
    if options.prerelease:
        if options.date:
            warn("--date has no effect on --prerelease: answers are timed by the clock.")
        early = collect_prerelease(options.config, jobs=options.jobs, scheduler=options.scheduler, notify=warn)
        warn(
            f"Proteins announced for {early.release}: {early.sequences:,}. "
            f"New answers: {early.answers.total():,}. Predictions failed: {early.failures.total():,}."
        )
        print(early.folder)
        return
    result = collect_snapshot(options.config, options.date, jobs=options.jobs, scheduler=options.scheduler, notify=warn)
    if result.written:
        warn(
            f"Chains added: {len(result.added):,}; removed: {len(result.removed):,}. "
            f"Structures skipped: {len(result.skipped):,}. Predictions failed: {sum(result.failures.values()):,}."
        )
    else:
        warn("Nothing new: the snapshot is unchanged.")
    print(result.snapshot)
