"""The commands that show results: as a table, as figures, and in a browser."""

import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import sitegen
from sitegen.categories import DECLARED
from sitegen.cli import Commands, warn


def register(commands: Commands) -> None:
    parser = commands.add_parser("table", help="print the table for a paper: methods by test sets")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT")
    parser.add_argument("--measures", nargs="+", default=[], metavar="NAME", help="such as q3, q3_pooled or tm_median")
    parser.add_argument("--category", metavar="NAME", help=f"one of: {', '.join(DECLARED)}")
    parser.add_argument("--format", choices=("table", "csv", "markdown", "latex"), default="table")
    parser.set_defaults(run=_table)

    parser = commands.add_parser("figures", help="save a release's figures as SVG or PDF")
    parser.add_argument("release", type=Path, metavar="RELEASE", help="a release's folder, or a snapshot")
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="such as weeks.html; default: the front pages")
    parser.add_argument("-o", "--output", type=Path, default=Path("figures"), metavar="FOLDER", help="default: figures")
    parser.add_argument("--format", choices=("svg", "pdf"), nargs="+", default=["svg", "pdf"], help="default: both")
    parser.add_argument("--all", action="store_true", help="the figures of every page")
    parser.set_defaults(run=_figures)

    parser = commands.add_parser("serve", help="preview a site on this machine")
    parser.add_argument("site", nargs="?", type=Path, default=Path("site"), metavar="SITE", help="default: site")
    parser.add_argument("-p", "--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    parser.set_defaults(run=_serve)


def _table(options: Namespace) -> None:
    measures = [name.lower() for word in options.measures for name in word.split(",") if name]
    result = sitegen.table(options.snapshot, measures=measures, category=options.category)
    sys.stdout.write(result.formatted(options.format))
    for note in result.notes + (result.caveats if options.format == "csv" else []):  # a CSV has no caption
        warn(note)


def _figures(options: Namespace) -> None:
    pages = None if options.all else options.pages
    print(*sitegen.save_figures(options.release, options.output, pages=pages, formats=options.format), sep="\n")


def _serve(options: Namespace) -> None:
    from sitegen.api.serve import serve

    with suppress(KeyboardInterrupt):
        serve(options.site, port=options.port, ready=lambda url: print(f"Serving {url} (Ctrl+C stops)", flush=True))
