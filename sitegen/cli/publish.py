"""The commands that check or copy a built site: verify, publish and mirror."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.cli import Commands, warn
from sitegen.common.messages import counted

if TYPE_CHECKING:
    from sitegen.release.transfer import Transfer

PATHS_SHOWN = 5
_TABLES = (".csv", ".csv.gz", ".tex", "seal.json")


def register(commands: Commands) -> None:
    verify = commands.add_parser("verify", help="check a snapshot, release or site against its checksums and raw data")
    verify.add_argument("place", metavar="PATH_OR_URL")
    verify.add_argument("--all", action="store_true", help="name every file that could not be computed again")
    verify.set_defaults(run=_verify)

    publish = commands.add_parser("publish", help="send what is new in a site to its hosts")
    publish.add_argument("site", type=Path, metavar="SITE")
    kinds = "a folder, [USER@]HOST:PATH, ssh://[USER@]HOST[:PORT]/PATH, s3://BUCKET/PREFIX or git+URL[#BRANCH]"
    publish.add_argument("targets", nargs="+", metavar="TARGET", help=kinds)
    publish.add_argument("--dry-run", action="store_true", help="list what would be sent, and change nothing")
    publish.add_argument("--drafts", action="store_true", help="publish unfrozen releases too")
    publish.set_defaults(run=_publish)

    mirror = commands.add_parser("mirror", help="pull a verified copy of a site, or of one release")
    mirror.add_argument("url", metavar="URL")
    mirror.add_argument("folder", type=Path, metavar="FOLDER")
    mirror.set_defaults(run=_mirror)

    for parser in (verify, mirror):
        parser.add_argument("--max-gigabytes", type=int, default=20, metavar="N", help="the most to fetch; default: 20")


def _verify(options: Namespace) -> int:
    from sitegen.api.publish import verify

    result = verify(options.place, max_bytes=options.max_gigabytes * 10**9)
    for note in result.notes:
        warn(note)
    for kind, path in result.faults:
        print(f"{kind}: {path if path.isprintable() else ascii(path)}")
    if not result:
        warn(f"The {result.kind} is not as its checksums and raw data describe it.")
        return 1
    for name, digest in result.digests.items():
        print(f"{name} has the digest {digest}")
    if result.recomputed:
        print(f"Computed again from the raw data, and found the same: {_by_kind(result.recomputed)}.")
    for reason in dict.fromkeys(result.unchecked.values()):
        paths = sorted(path for path, why in result.unchecked.items() if why == reason)
        paths.sort(key=lambda path: not path.endswith(_TABLES))
        print(f"Only the checksums vouch for {_by_kind(paths)}, since {reason}:")
        for path in paths if options.all else paths[:PATHS_SHOWN]:
            print(f"  {path if path.isprintable() else ascii(path)}")
        if len(paths) > PATHS_SHOWN and not options.all:
            print(f"  ...and {len(paths) - PATHS_SHOWN:,} more; --all shows them.")
    if result.unchecked:
        print(
            f"The {result.kind}'s {result.files:,} files match their checksums, but {_by_kind(list(result.unchecked))} "
            "could not be computed again: an edit to those, with new checksums, would go unseen."
        )
    else:
        print(f"The {result.kind} is whole: {result.files:,} files match their checksums.")
    return 0


def _by_kind(paths: list[str]) -> str:
    from sitegen.site.words import listed

    tables = sum(path.endswith(_TABLES) for path in paths)
    pages = sum(path.endswith(".html") for path in paths)
    counts = {"table": tables, "page": pages, "other file": len(paths) - tables - pages}
    return listed([counted(count, noun) for noun, count in counts.items() if count])


def _publish(options: Namespace) -> None:
    from sitegen.api.publish import publish

    def done(transfer: "Transfer") -> None:
        if options.dry_run:
            for verb, paths in (("send", transfer.files), ("remove", transfer.removed)):
                print(*(f"would {verb} {path}\n" for path in paths), sep="", end="")
        _report(transfer, "would send" if options.dry_run else "sent")

    publish(options.site, *options.targets, drafts=options.drafts, dry_run=options.dry_run, notify=warn, done=done)


def _mirror(options: Namespace) -> None:
    from sitegen.api.publish import mirror

    _report(mirror(options.url, options.folder, max_bytes=options.max_gigabytes * 10**9, notify=warn), "fetched")


def _report(transfer: "Transfer", verb: str) -> None:
    pages = "the index pages" if "release.json" not in transfer.files else ""  # a release that was copied alone
    what = " and ".join(filter(None, [", ".join(transfer.sent), pages]))
    outcome = f"{verb} {what} ({len(transfer.files):,} files)" if transfer.files else "up to date"
    had = len(transfer.skipped) + len(transfer.kept)
    already = f" Releases that it already had: {had:,}." if had else ""
    print(f"{transfer.target}: {outcome}.{already}", flush=True)
    for path in transfer.mended:
        print(f"  {path} was missing or changed there.", flush=True)
