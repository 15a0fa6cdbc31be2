"""One file's text, with what its reader needs to know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.sequences import first_word
from sitegen.importing.inputs import stem_of
from sitegen.importing.options import Options

LINES = 10_000_000  # in one file
WHOLE = "Check that the file is whole, and as its program wrote it."
_HEAD_LINES = 60
_DATA_LINE = re.compile(r"^(?!#)[ \t]*+\S.*", re.MULTILINE)
_SECTION = re.compile(r"\n(?=[#>])")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_OTHER_FILES = {  # by how they start
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8|\s*<svg": "an image",
    rb"\x80[\x02-\x05]|PK\x03\x04.*data\.pkl": "a Python pickle, which is never opened since it can run code",
    rb"\x89HDF": "an HDF5 file",
    rb"PAR1": "a Parquet table, which must be saved as CSV",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.*\.(xml|rels)": "an Excel or Word file, whose table must be saved as CSV",
    rb"\xff\xfe|\xfe\xff": "text in UTF-16, which must be saved as UTF-8",
    rb"# STOCKHOLM|CLUSTAL": "a sequence alignment",
    rb"\s*<(?i:!doctype html|html)": "a web page",
    rb"version https://git-lfs": "a Git LFS pointer, which `git lfs pull` replaces with the file",
}
_DATA_FILES = {rb"\x93NUMPY|PK\x03\x04.*\.npy": "a file of NumPy arrays", rb"\s*(\{\s*\"|\[\s*[\[{])": "JSON"}


@dataclass(frozen=True)
class TextFile:
    file: str  # as messages call it
    text: str  # every line ends with \n
    options: Options

    @cached_property
    def stem(self) -> str:
        return stem_of(self.file)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are neither empty nor comments."""
        return [match[0] for match in islice(_DATA_LINE.finditer(self.text), _HEAD_LINES)]

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n"), 1)

    def sections(self) -> Iterator[tuple[str, int, str]]:
        """The id, first line and text of each stretch of data between lines that start with # or >."""
        name, line, count = "", 1, 0
        is_one = self.text.find("#", 1) < 0 and ">" not in self.text
        for part in [self.text] if is_one else _SECTION.split(self.text):
            if part.startswith(("#", ">")):
                heading, newline, part = part.partition("\n")
                name = first_word(heading) if heading[0] == ">" else name
                line += len(newline)
            if part and not part.isspace():
                count += 1
                yield name or (f"{self.stem}#{count}" if count > 1 else ""), line, part
                name = ""
            line += 0 if is_one else part.count("\n") + 1

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def fault(self, line: int | None, cause: str, remedy: str = WHOLE) -> InputError:
        return InputError.at(self.file, line, cause, remedy)


def what_it_is(file: str, content: bytes, *, data_too: bool = True) -> str:
    """For the message about a file that cannot be read: "a PDF document", say. Empty if nothing tells."""
    if re.search(r"\.a[23]m(\.|$)", file):
        return "a sequence alignment"
    known = _OTHER_FILES | _DATA_FILES if data_too else _OTHER_FILES
    return next((name for start, name in known.items() if re.match(start, content[:200], re.DOTALL)), "")


def decode(file: str, content: bytes, options: Options) -> TextFile:
    """Refuses what no format could be."""
    if b"\0" in content:
        remedy = "Give the program's text output, saved as UTF-8 (not UTF-16 or a workbook)."
        raise InputError.at(file, None, f"this is {what_it_is(file, content) or 'a binary file, not text'}.", remedy)
    text = content.decode("utf-8-sig", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    source = TextFile(file, text if text.endswith("\n") else text + "\n", options)
    if not text or text.isspace():
        raise source.fault(None, "the file is empty.", "Run its program again, or leave the file out.")
    if len(text) > LINES and text.count("\n") > LINES:
        raise source.fault(None, f"the file is longer than the limit of {LINES:,} lines.", "Split it.")
    if len(text) > limits.LINE_LENGTH and (long := re.search(rf"\n.{{{limits.LINE_LENGTH + 1}}}", f"\n{text}")):
        cause = f"the line is longer than the limit of {limits.LINE_LENGTH:,} characters."
        raise source.fault(source.line_at(long.start()), cause, "Check that this is the right file.")
    if "<" in text and (conflict := _CONFLICT.search(text)):
        cause = "the file holds git conflict markers, and so two versions of its data."
        raise source.fault(source.line_at(conflict.start()), cause, "Resolve the merge conflict.")
    return source
