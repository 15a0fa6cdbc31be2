import sys
from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands
from sitegen.cli.reading import add_reading_options, reading_arguments
from sitegen.cli.startup import start_quickly
from sitegen.common.errors import SitegenError


def register(commands: Commands) -> None:
    parser = commands.add_parser("score", help="rank methods from their files, with no snapshot")
    parser.add_argument("observed", type=Path, metavar="OBSERVED", help="a file, folder, archive or snapshot")
    parser.add_argument(
        "predicted", nargs="+", metavar="PREDICTED", help="a file, folder or archive for each method, or NAME=PATH"
    )
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument("--per-chain", action="store_true", help="print each target's scores")
    rows.add_argument("--per-interface", action="store_true", help="print each interface's scores")
    rows.add_argument("--every-model", action="store_true", help="print each sample's scores, and the best of them")
    rows.add_argument("--all-subsets", action="store_true", help="also rank fewer methods on more chains")
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table")
    reading = add_reading_options(parser, "the predictions")
    reading.add_argument("--observed-format", metavar="NAME", help="the same for OBSERVED")
    reading.add_argument(
        "--confidence",
        action="append",
        default=[],
        metavar="[NAME=]KIND",
        help="what the B-factor column of all models holds, or of one method's: plddt or angstrom",
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    start_quickly()
    from sitegen.api.score_files import SampleScores, score_files
    from sitegen.cli.score_text import averages_table, notes_on, ranked_text, scores_table
    from sitegen.common.csv_text import DECIMALS, to_csv
    from sitegen.common.messages import aligned_table

    methods = _methods(options.predicted)
    scores = score_files(
        options.observed,
        methods,
        every_model=options.every_model,
        confidence=_confidences(options.confidence, methods),
        observed_format=options.observed_format,
        **reading_arguments(options),
    )
    print(*scores.report.counts(), *scores.report.omissions(everything=options.verbose), sep="\n", file=sys.stderr)
    category, shown = scores.evaluation.category, []
    if options.per_interface:
        table = scores.further_table("interfaces")
    elif options.per_chain or options.every_model:
        table = scores.per_chain
    elif options.all_subsets:
        table, shown = scores.summary, scores.rankings
    else:
        table, shown = scores.ranked, [ranking for one in scores.evaluations for ranking in one.leading]
    if options.format == "csv":
        sys.stdout.write(to_csv(table).decode())
    elif options.format == "json":
        print(table.round(DECIMALS).to_json(orient="records"))
    else:
        print(ranked_text(scores, shown) if shown else scores_table(table, category))
    for note in notes_on(scores, shown) if shown else ():
        print(note, file=sys.stdout if options.format == "table" else sys.stderr)
    if options.format != "table":
        return
    if isinstance(scores, SampleScores):
        forms = {"Samples": ".1f"} | dict.fromkeys(("First", "Average", "Best"), category.headline.form)
        print(f"\n{category.headline.plain} of each {category.target}'s samples, as a mean over the {category.targets}")
        print(aligned_table(scores.best_of_samples.rename(columns=str.title), forms))
    elif shown and (averages := averages_table(scores.ranking, category)):
        print(f"\n{averages}")


def _methods(arguments: list[str]) -> dict[str, Path]:
    from sitegen.api.score_files import name_methods

    named = [argument.split("=", 1) for argument in arguments if "=" in argument[1:] and not Path(argument).exists()]
    methods = name_methods([Path(argument) for argument in arguments if argument.split("=", 1) not in named])
    for name, path in named:
        if name in methods:
            raise SitegenError(f"Two methods are called {name}. Give one another name.")
        methods[name] = Path(path)
    return methods


def _confidences(arguments: list[str], methods: dict[str, Path]) -> dict[str, str]:
    """One that names its method holds over one that names none."""
    kinds = {name: kind for name, _, kind in (argument.rpartition("=") for argument in arguments)}
    return (dict.fromkeys(methods, kinds.pop("")) if "" in kinds else {}) | kinds
