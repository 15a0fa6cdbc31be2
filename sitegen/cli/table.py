import sys
from argparse import Namespace
from pathlib import Path

from sitegen.categories import DECLARED
from sitegen.cli import Commands
from sitegen.cli.printing import warn


def register(commands: Commands) -> None:
    parser = commands.add_parser("table", help="print the table for a paper: methods by test sets")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT")
    parser.add_argument("--measures", nargs="+", default=[], metavar="NAME", help="such as q3, q3_pooled or tm_median")
    parser.add_argument("--category", metavar="NAME", help=f"one of: {', '.join(DECLARED)}")
    parser.add_argument("--format", choices=("table", "csv", "markdown", "latex"), default="table")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from sitegen.api.table import table

    measures = [name.lower() for word in options.measures for name in word.split(",") if name]
    result = table(options.snapshot, measures=measures, category=options.category)
    sys.stdout.write(result.formatted(options.format))
    for note in result.notes + (result.caveats if options.format == "csv" else []):  # a CSV has no caption
        warn(note)
