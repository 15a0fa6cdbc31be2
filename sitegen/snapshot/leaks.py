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
        yield from _private_text_in(snapshot.layout.paths[file], file)


def _private_text_in(path: Path, file: str) -> Iterator[Problem]:
    found: dict[bool, int] = {}
    line = 1
    with (gzip.open if file.lower().endswith(".gz") else open)(path, "rb") as stream:
        while len(found) < 2 and (text := stream.read(_CHUNK) + stream.readline()):
            for start, end in [(0, len(text))] if file == SETTINGS_FILE else _lines_with_signs(text):
                for match in _PRIVATE.finditer(text, start, end):
                    if (is_credential := bool(match["credential"])) not in found:
                        found[is_credential] = line + text.count(b"\n", 0, match.start())
            line += text.count(b"\n")
    for is_credential, line in found.items():
        kind = "a user name, password or token" if is_credential else "a path on your own computer"
        yield Problem(file, line, f"this line holds {kind}, and the file is published.", "Remove it, here and below.")


def _lines_with_signs(text: bytes) -> list[tuple[int, int]]:
    lines = set()
    for sign in _SIGNS:
        end = 0
        while (first := text.find(sign[:1], end)) >= 0 and (at := text.find(sign, first)) >= 0:  # one byte is quickest
            end = text.find(b"\n", at) + 1 or len(text)
            lines.add((text.rfind(b"\n", 0, at) + 1, end))
    return sorted(lines)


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
