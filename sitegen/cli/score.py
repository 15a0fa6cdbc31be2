import sys
from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands, start_quickly, warn
from sitegen.cli.reading import add_reading_options, arguments_for, by_name, split_name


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
        "--confidence", action="append", metavar="[NAME=]KIND", help="what models' B-factors hold: plddt or angstrom"
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    start_quickly()
    from sitegen.api.score_files import name_methods, score_files
    from sitegen.cli.score_text import notes_on, scores_text
    from sitegen.common.csv_text import DECIMALS, to_csv

    methods = name_methods([(name, Path(path)) for name, path in map(split_name, options.predicted)])
    kinds = by_name(options.confidence, "--confidence")
    scores = score_files(**arguments_for(score_files, options, predicted=methods, confidence=kinds))
    warn("\n".join(scores.report.counts() + scores.report.omissions(everything=options.verbose)))
    shown = []
    if options.per_interface:
        table = scores.further_table("interfaces")
    elif options.per_chain or options.every_model:
        table = scores.per_chain
    elif options.all_subsets:
        table, shown = scores.summary, scores.rankings
    else:
        table, shown = scores.ranked, [ranking for one in scores.evaluations for ranking in one.leading]
    if options.format == "table":
        print(*scores_text(scores, table, shown), sep="\n")
        return
    if options.format == "csv":
        sys.stdout.write(to_csv(table).decode())
    else:
        print(table.round(DECIMALS).to_json(orient="records"))
    for note in notes_on(scores, shown) if shown else ():
        warn(note)
