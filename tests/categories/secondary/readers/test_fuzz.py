"""Damaged files give a result or our own error. SITEGEN_FUZZ_ROUNDS makes the search longer."""

import io
import os
import random
import shutil
from contextlib import suppress

import pytest

import specimens
from sitegen.api.score_files import score_files
from sitegen.categories.secondary.readers.names import NAMES
from sitegen.categories.secondary.readers.registry import read_file
from sitegen.categories.secondary.readers.tracks import TRACKS
from sitegen.common.errors import InputError, SitegenError
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import contents_of
from sitegen.importing.options import Options
from sitegen.importing.records import Target
from specimens import CHAIN, matched_rows, write_files

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = int(os.environ.get("SITEGEN_FUZZ_ROUNDS", "150"))
WRITERS = dict.fromkeys([*specimens.PREDICTED, *specimens.OBSERVED])
SPLINTERS = [
    *(bytes([byte]) for byte in b"\n\r\t ,;:|\"'#>!?*-.0HECLXx\xff\x0c"),
    *(word.encode() for word in ("nan", "inf", "1e999", "-5", "9" * 5000, "²", "ß", "İ", "\u2028", "\n\n", "\n>\n")),
]


def damaged(content, draw):
    for _ in range(draw.randint(1, 3)):
        at, lines = draw.randrange(len(content) + 1), content.splitlines(keepends=True) or [b""]
        line = draw.randrange(len(lines))
        content = draw.choice(
            [
                content[:at],
                content[:at] + content[at + draw.randint(1, 20) :],
                content[:at] + draw.choice(SPLINTERS) + content[at:],
                content[:at] + draw.choice(SPLINTERS) + content[at + 1 :],
                content.replace(draw.choice(content.split() or [b"x"]), draw.choice([*SPLINTERS, b""])),
                b"".join(lines[:line] + lines[line + 1 :]),
                b"".join([*lines[:line], draw.choice(lines), *lines[line:]]),
            ]
        )
    return content


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
def test_readers(writer):
    draw = random.Random(writer.__name__)
    known = {"1abc_A": Target(id="1abc_A", sequence=CHAIN.sequence, states=CHAIN.states, breaks=[9])}
    for _ in range(ROUNDS):
        options = Options(format=draw.choice([None, None, draw.choice(NAMES)]))
        try:
            records = read_file("1abc", damaged(writer(CHAIN).encode(), draw), options)
        except InputError as error:
            assert str(error).startswith("1abc")
            continue
        assert all(len(getattr(record, track)) in (0, record.length) for record in records for track in TRACKS)
        rows = matched_rows([record for record in records if record.states], known, ImportReport())
        assert all(len(row.get("states") or row["states8"]) == len(CHAIN.states) for row in rows.values())


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_archives(tmp_path, kind):
    folder = write_files(tmp_path / "files", {"a.ss2": specimens.ss2(CHAIN), "b.ss2": specimens.ss2(CHAIN)})
    path = tmp_path / shutil.make_archive(tmp_path / "packed", kind, folder)
    whole, draw = path.read_bytes(), random.Random(kind)
    for _ in range(ROUNDS):
        stream = io.BytesIO(whole)
        stream.seek(draw.randrange(len(whole.rstrip(b"\0"))))
        stream.write(draw.randbytes(draw.randint(1, 3)))
        path.write_bytes(stream.getvalue())
        assert all(isinstance(content, bytes | InputError) for _, content in contents_of(str(path)))


def test_from_files_to_scores(tmp_path):
    draw = random.Random(0)
    scored = 0
    for _ in range(ROUNDS // 2):
        contents = [draw.choice(writers)(CHAIN).encode() for writers in (specimens.OBSERVED, specimens.PREDICTED)]
        contents[side] = damaged(contents[side := draw.randrange(2)], draw)
        for name, content in zip(("1abc.observed", "1abc.predicted"), contents, strict=True):
            (tmp_path / name).write_bytes(content)
        with suppress(SitegenError):
            assert (
                score_files(tmp_path / "1abc.observed", tmp_path / "1abc.predicted")
                .per_chain.q3.dropna()
                .between(0, 100)
                .all()
            )
            scored += 1
    assert scored
