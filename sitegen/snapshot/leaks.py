"""A snapshot's files are published as they are. This finds what must not be, and what the user may have forgotten."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from sitegen.common.errors import Problem
from sitegen.common.tables import column_name, open_table, split_table
from sitegen.snapshot.columns import SCHEMAS, schema_of
from sitegen.snapshot.layout import CHAINS, table_or_folder
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.settings import SETTINGS_FILE

_CHUNK = 1 << 20
_PRIVATE = re.compile(
    rb"""(?P<credential>
        https?://[^\s/?#@"']{1,500}@ | ://[^\s/:@]{1,200}:[^\s/@]{1,500}@
        | [?&#;](?i:[\w-]{0,30}(?:token|secret|password|passwd|signature|credential|apikey)
                    | (?:\w{1,30}[_-])?(?:key|sig|auth|pwd))=[^\s&"']
        | \b(?i:password|passwd)\s?[=:]\s?\S | \b(?i:token|secret|api[ _-]?key)\s?[=:]\s?["']?(?=[\w-]{0,99}\d)[\w-]{8}
        | \b(?:gh[pousr]_|github_pat_|glpat-|hf_|xox[abp]-)[\w-]{20} | \bAKIA(?=[A-Z]{0,15}\d)[0-9A-Z]{16}\b
    ) | (?<![^\s"'=,;|(\[`])(?<!\]\()(?:
        /(?![0-9.-]+/)[\w.@-]{2,99}/[\w.@-] | ~(?:[A-Za-z_]\w{0,99})?/[\w.]
        | [A-Za-z]:[\\/]{1,2}\w | \\{2,4}[\w.-]{2,99}\\{1,2}\w | file:/
    )""",
    re.VERBOSE,
)
# A line of a table is searched only if it has one of these: the pattern is slow on residues.
_SIGNS = (b"/", b"\\", b"=", b":", b"gh", b"hf_", b"glpat", b"xox")
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)''', re.DOTALL
)


def private_text(snapshot: Snapshot) -> Iterator[Problem]:
    """The first credential and the first local path in each file. The message does not repeat them."""
    for file in [SETTINGS_FILE, *_table_files(snapshot)]:
        found: dict[str, int] = {}
        for number, line in _lines_to_search(snapshot.layout.paths[file], file):
            for match in _PRIVATE.finditer(line):
                kind = "a user name, password or token" if match["credential"] else "a path on your own computer"
                found.setdefault(kind, number)
        for kind, number in found.items():
            cause = f"this line holds {kind}, and the file is published."
            yield Problem(file, number, cause, "Remove it, here and below.")


def _lines_to_search(path: Path, file: str) -> Iterator[tuple[int, bytes]]:
    first = 1
    with (gzip.open if file.lower().endswith(".gz") else open)(path, "rb") as stream:
        while text := stream.read(_CHUNK) + stream.readline():
            signs = [sign for sign in _SIGNS if sign[:1] in text and sign in text]  # one byte is quickest to rule out
            for number, line in enumerate(text.split(b"\n"), first) if signs else ():
                if file == SETTINGS_FILE or any(sign in line for sign in signs):
                    yield number, line
            first += text.count(b"\n")


def own_content(snapshot: Snapshot) -> Iterator[str]:
    """What is published though it is no part of the format."""
    layout = snapshot.layout
    text = layout.paths[SETTINGS_FILE].read_text("utf-8-sig")
    for match in _STRING_OR_COMMENT.finditer(text):
        if match[1]:
            line = text.count("\n", 0, match.start()) + 1
            yield f"{SETTINGS_FILE}, line {line}: the comment {match[1].strip()[:100]!r}"
    places: dict[str, list[str]] = {}
    for file in _table_files(snapshot):
        known = schema_of(table_or_folder(file)).in_format(snapshot.settings.format)
        with open_table(layout.paths[file], file) as table:
            header, _ = split_table(table, file, ("chain",))
        own = [heading for heading in header.headings if column_name(heading) not in ("chain", *known)]
        things = [f"the column {heading!r}" if heading.strip() else "a column with no heading" for heading in own]
        for thing in (*(f"the title {line[:100]!r}" for line in header.title if line.strip("\t,;| ")), *things):
            places.setdefault(thing, []).append(file)
    for thing, (first, *others) in places.items():
        yield f"{first} and {len(others):,} more: {thing}" if others else f"{first}: {thing}"


def _table_files(snapshot: Snapshot) -> list[str]:
    """Those of the chains, and of the methods that were read."""
    tables = [CHAINS, *(f"{folder}/{name}" for folder in SCHEMAS for name in snapshot.methods)]
    return [file for table in tables for file in snapshot.layout.files_of(table)]
