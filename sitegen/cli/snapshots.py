"""The commands that start and check a snapshot."""

from argparse import Namespace
from pathlib import Path

import sitegen
from sitegen.cli import Commands, warn
from sitegen.common.messages import counted


def register(commands: Commands) -> None:
    parser = commands.add_parser("new", help="start an empty snapshot, or an unfrozen copy of another")
    parser.add_argument(
        "snapshot", type=Path, metavar="SNAPSHOT", help="a name like 2001_03_01 dates it; 2001_02_22_r2 is a correction"
    )
    parser.add_argument("--from", type=Path, dest="source", metavar="OTHER", help="the snapshot to copy")
    parser.add_argument("--date", help="by default the folder's, the copied snapshot's, or today")
    parser.add_argument("--title")
    parser.add_argument("--author", action="append", dest="authors", metavar="NAME", help="once for each")
    parser.add_argument("--license", "--licence", metavar="NAME", help="best an SPDX name, such as CC-BY-4.0")
    parser.add_argument("--description", metavar="TEXT", help="in Markdown")
    parser.add_argument("--base-url", metavar="URL", help="where the site will be published, for its citation")
    parser.add_argument("--reason", default="", metavar="TEXT", help="what a correction corrects")
    parser.add_argument("--without", action="extend", nargs="+", default=[], metavar="CHAIN", help="leave these out")
    parser.set_defaults(run=_new)

    parser = commands.add_parser("check", help="list every problem in a snapshot")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT")
    parser.set_defaults(run=_check)


def _new(options: Namespace) -> None:
    print(f"Made {sitegen.new(**vars(options), notify=warn)}.")


def _check(options: Namespace) -> int:
    problems = sitegen.check(options.snapshot)
    if not problems:
        print(f"{options.snapshot}: no problems.")
        return 0
    warn("\n\n".join([*map(str, problems), f"{options.snapshot}: {counted(len(problems), 'problem')}."]))
    return 1
