"""The options for reading files, which `add` and `score` share."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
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
    group.add_argument(
        "--assembly", metavar="ID", help="of each structure, in place of its first; none takes its chains"
    )
    group.add_argument(
        "--interfaces", type=Path, metavar="FILE", help="those that count: a target and two chains a row"
    )
    group.add_argument("--skip-bad", action="store_true", help="list faulty files and go on without them")
    group.add_argument("--verbose", action="store_true", help="list all that was left out, however much")
    group.add_argument(
        "--training",
        action="append",
        default=[],
        metavar="[NAME=]FASTA",
        help="find the chains with a homologue in the training set of the methods given, or of one method",
    )
    sets = parser.add_argument_group("test sets")
    sets.add_argument("--set", metavar="NAME", help="the split to take; in add, also the test set's name")
    sets.add_argument("--mask", action="append", metavar="COLUMN", help="score only where it is true")
    sets.add_argument("--mask-out", action="append", metavar="COLUMN", help="score only where it is false")
    sets.add_argument("--no-mask", action="store_true", help="score every residue, whatever masks the files have")
    sets.add_argument("--states", metavar="LETTERS", help="the state that each number stands for, such as HEC")
    columns = parser.add_argument_group("headings of a table's columns")
    for role in COLUMN_ROLES:
        columns.add_argument(f"--{role}-column", metavar="HEADING")
    return group


def reading_arguments(options: Namespace) -> dict[str, Any]:
    """Those options, as the Python API takes them."""
    same = (
        "category",
        "sequences",
        "input_format",
        "skip_bad",
        "mask",
        "mask_out",
        "no_mask",
        "states",
        "assembly",
        "interfaces",
    )
    columns = {role: heading for role in COLUMN_ROLES if (heading := getattr(options, f"{role}_column"))}
    others = {"test_set": options.set, "columns": columns, "training": _training_files(options.training)}
    return {name: getattr(options, name) for name in same} | others


def _training_files(arguments: list[str]) -> dict[str, str]:
    """By method; under the empty name, that of all the others."""
    files: dict[str, str] = {}
    for argument in arguments:
        name, file = argument.split("=", 1) if "=" in argument and not Path(argument).exists() else ("", argument)
        if name in files:
            raise SitegenError(f"--training gives {name or 'the methods'} two files. Join them into one.")
        files[name] = file
    return files
