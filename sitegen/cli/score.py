import sys
from argparse import Namespace
from pathlib import Path

from sitegen.cli import Commands, start_quickly
from sitegen.cli.reading import add_reading_options, arguments_for, by_name, split_name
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
        "--confidence", action="append", metavar="[NAME=]KIND", help="what models' B-factors hold: plddt or angstrom"
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    start_quickly()
    from sitegen.api.score_files import SampleScores, score_files
    from sitegen.cli.score_text import averages_table, notes_on, ranked_text, scores_table
    from sitegen.common.csv_text import DECIMALS, to_csv
    from sitegen.common.messages import aligned_table

    methods, kinds = _methods(options.predicted), by_name(options.confidence, "--confidence")
    scores = score_files(**arguments_for(score_files, options, predicted=methods, confidence=kinds))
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

    pairs = [(name, Path(path)) for name, path in map(split_name, arguments)]
    methods = name_methods([path for name, path in pairs if not name])
    for name, path in (pair for pair in pairs if pair[0]):
        if name in methods:
            raise SitegenError(f"Two methods are called {name}. Give one another name.")
        methods[name] = path
    return methods
