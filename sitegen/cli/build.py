"""The commands that make a release: build, freeze, cite and diff."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from sitegen.cli import Commands, start_quickly, warn
from sitegen.common.messages import aligned_table

ROWS_SHOWN = 40


def register(commands: Commands) -> None:
    parser = commands.add_parser("build", help="render snapshots as a static site")
    parser.add_argument(
        "snapshots", nargs="+", type=Path, metavar="SNAPSHOT", help="a snapshot, a folder of them, or a raw archive"
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("site"), metavar="SITE", help="default: site")
    parser.add_argument("--title", help="the site's title; default: the snapshot's")
    parser.add_argument("--templates", metavar="FOLDER", help="files that override the built-in templates")
    parser.add_argument("--content", metavar="FOLDER", help="files that override the built-in content")
    parser.add_argument("--mirror", action="append", metavar="URL", help="an address to list; repeat it for each")
    parser.set_defaults(run=_build)

    parser = commands.add_parser("freeze", help="seal a snapshot, so that its release can be cited")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT")
    parser.set_defaults(run=_freeze)

    parser = commands.add_parser("cite", help="print a frozen snapshot's citation")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT", help="a frozen snapshot, or its release's folder")
    parser.add_argument("--format", choices=("text", "bibtex", "ris", "cff"), default="text", help="default: text")
    parser.add_argument("--doi", help="first record the DOI that the release was given")
    parser.add_argument("--deposit", type=Path, metavar="ZIP", help="write an archive for Zenodo instead")
    parser.set_defaults(run=_cite)

    parser = commands.add_parser("diff", help="show the chains, methods, scores and ranks that changed")
    parser.add_argument("before", type=Path, metavar="A", help="a snapshot, or a release's folder")
    parser.add_argument("after", type=Path, metavar="B")
    parser.add_argument(
        "--all", action="store_true", help=f"every measure and row; default: the chief measures and {ROWS_SHOWN} rows"
    )
    parser.set_defaults(run=_diff)


def _build(options: Namespace) -> None:
    start_quickly()
    from sitegen.api.build import build

    for folder in build(
        *options.snapshots,
        site=options.output,
        title=options.title,
        templates=options.templates,
        content=options.content,
        mirrors=options.mirror,
        notify=warn,
    ):
        print(folder / "index.html")


def _freeze(options: Namespace) -> None:
    from sitegen.api.freeze import freeze

    def confirm() -> bool:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return True
        warn("Freeze it as it is? [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    digest = freeze(options.snapshot, notify=warn, confirm=confirm)
    print(f"{options.snapshot} is frozen, with the digest {digest}")


def _cite(options: Namespace) -> None:
    from sitegen.api.freeze import cite, deposit, record_doi

    if options.doi is not None:
        record_doi(options.snapshot, options.doi)
    if options.deposit:
        print(deposit(options.snapshot, options.deposit, notify=warn))
    else:
        citation = cite(options.snapshot, options.format, notify=warn)
        sys.stdout.buffer.write(citation.encode())  # these formats are UTF-8 anywhere


def _diff(options: Namespace) -> None:
    from sitegen.api.freeze import diff
    from sitegen.categories import categories

    changes = diff(options.before, options.after)
    if not changes:
        print("The two have the same settings and data.")
        return
    names = [measure.name for category in categories().values() for measure in category.brief[:2]]
    chief = changes.scores[changes.scores["measure"].isin(names)]
    tables = {
        "Settings": changes.settings,
        "Chains": changes.chains,
        "Methods, with their numbers of predictions": changes.methods,
        "Scores of the predictions that both have": changes.scores if options.all or chief.empty else chief,
    }
    title = "Ranks and means on the headline subset"
    for name, ranks in changes.ranks.groupby("category", sort=False):
        tables[f"{title}, {name}"] = ranks.drop(columns="category").dropna(axis="columns", how="all")
    if changes.ranks.empty:
        tables[title] = changes.ranks
    print(*(_section(title, table, None if options.all else ROWS_SHOWN) for title, table in tables.items()), sep="\n\n")


def _section(title: str, table: Any, most: int | None) -> str:
    if table.empty:
        return f"{title}: no change"
    lines = aligned_table(table.iloc[:most]).splitlines()
    if most and len(table) > most:
        lines.append(f"...and {len(table) - most:,} more; --all shows them.")
    return "\n  ".join([f"{title}:", *lines])
