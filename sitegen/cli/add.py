from argparse import BooleanOptionalAction, Namespace
from pathlib import Path

import sitegen
from sitegen.cli import Commands, warn
from sitegen.cli.reading import add_reading_options, arguments_for


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "add",
        help="import observed structures or a method's predictions into a snapshot",
        usage="%(prog)s SNAPSHOT [--observed | --method NAME] [options] [FILE...]",
    )
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT", help="made if it does not exist")
    files = parser.add_argument("files", type=Path, nargs="+", default=(), metavar="FILE", help="or folder or archive")
    files.required = False  # with nargs="*", argparse would take no file that follows an option
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--observed", action="store_true", help="the files hold observed states, or coordinates")
    kind.add_argument("--method", metavar="NAME", help="the files hold this method's predictions")
    parser.add_argument("--run", dest="run_name", metavar="RUN", help="they hold one run of the method, such as a seed")
    parser.add_argument("--replace", action="store_true", help="overwrite rows that differ")
    about = parser.add_argument_group("about the method")
    about.add_argument("--label", metavar="TEXT", help="its name on the pages")
    for name in ("description", "citation", "url", "version"):
        about.add_argument(f"--{name}", metavar="TEXT")
    about.add_argument("--blind", action=BooleanOptionalAction, help="whether it cannot have seen these structures")
    about.add_argument("--buried-below", type=float, metavar="PERCENT", help="the threshold behind its b and e")
    about.add_argument("--confidence", choices=("plddt", "angstrom"), help="what its models' B-factor column holds")
    add_reading_options(parser, "the files")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    report = sitegen.add(**arguments_for(sitegen.add, options, run=options.run_name))
    for line in report.counts():
        print(line, flush=True)
    for line in report.omissions(everything=options.verbose):
        warn(line)
