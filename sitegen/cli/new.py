from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands
from sitegen.cli.printing import warn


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
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from sitegen.api.new import new

    folder = new(
        options.snapshot,
        options.source,
        date=options.date,
        title=options.title,
        authors=options.authors,
        license=options.license,
        description=options.description,
        base_url=options.base_url,
        reason=options.reason,
        without=options.without,
        notify=warn,
    )
    print(f"Made {folder}.")
