"""The options for reading files, which `add` and `score` share."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sitegen.categories import COLUMN_ROLES, DECLARED, INPUT_FORMATS
from sitegen.common.errors import SitegenError


def add_reading_options(parser: ArgumentParser, files: str) -> _ArgumentGroup:
    group = parser.add_argument_group("reading files")
    group.add_argument("--category", choices=DECLARED, help="what is predicted, where the files do not tell")
    group.add_argument("--sequences", type=Path, metavar="FASTA", help="for predictions that hold only positions")
    group.add_argument(
        "--input-format", metavar="NAME", help=f"of {files}, in place of recognising it: {', '.join(INPUT_FORMATS)}"
    )
    group.add_argument("--assembly", metavar="ID", help="of each structure, if not its first; none takes its chains")
    group.add_argument("--interfaces", metavar="FILE", help="those that count: a target and two chains a row")
    group.add_argument("--skip-bad", action="store_true", help="list faulty files and go on without them")
    group.add_argument("--verbose", action="store_true", help="list all that was left out, however much")
    group.add_argument(
        "--training", action="append", metavar="[NAME=]FASTA", help="find the chains with a homologue in a training set"
    )
    sets = parser.add_argument_group("test sets")
    sets.add_argument("--set", dest="test_set", metavar="NAME", help="the split to take; in add, also the set's name")
    sets.add_argument("--mask", action="append", metavar="COLUMN", help="score only where it is true")
    sets.add_argument("--mask-out", action="append", metavar="COLUMN", help="score only where it is false")
    sets.add_argument("--no-mask", action="store_true", help="score every residue, whatever masks the files have")
    sets.add_argument("--states", metavar="LETTERS", help="the state that each number stands for, such as HEC")
    columns = parser.add_argument_group("headings of a table's columns")
    for role in COLUMN_ROLES:
        columns.add_argument(f"--{role}-column", metavar="HEADING")
    return group


def arguments_for(function: Callable[..., object], options: Namespace, **others: object) -> dict[str, Any]:
    """The options that are named like the API function's parameters, with `others` in place of some."""
    import inspect  # which --help does without

    columns = {role: heading for role in COLUMN_ROLES if (heading := getattr(options, f"{role}_column"))}
    given = vars(options) | {"columns": columns, "training": by_name(options.training, "--training")} | others
    return {name: given[name] for name in inspect.signature(function).parameters}


def split_name(argument: str) -> tuple[str, str]:
    """The two halves of NAME=VALUE. The name is empty if there is none, or if the whole is a file's path."""
    name, _, value = argument.partition("=")
    return (name, value) if name and value and not Path(argument).exists() else ("", argument)


def by_name(arguments: list[str] | None, option: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in map(split_name, arguments or ()):
        if values.setdefault(name, value) != value:
            raise SitegenError(f"{option} is given twice for {name or 'the methods'}. Give it once.")
    return values
