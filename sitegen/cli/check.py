import sys
from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands
from sitegen.common.messages import counted


def register(commands: Commands) -> None:
    parser = commands.add_parser("check", help="list every problem in a snapshot")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from sitegen.api.snapshots import check

    problems = check(options.snapshot)
    if not problems:
        print(f"{options.snapshot}: no problems.")
        return 0
    print(*problems, f"{options.snapshot}: {counted(len(problems), 'problem')}.", sep="\n\n", file=sys.stderr)
    return 1
