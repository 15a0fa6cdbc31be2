import contextlib
import gzip
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.collect.alignment.database import mask, prepare_database
from sitegen.collect.alignment.programs import run
from sitegen.collect.alignment.protocol import alignment_problems
from sitegen.collect.alignment.settings import Variant
from sitegen.common.errors import InputError
from sitegen.homology.proteins import fasta_records
from support import needs

LEUCINE_ZIPPER = "MKQLEDKVEELLSKNYHLENEVARLKKL"  # of GCN4
ORDINARY = "WCPHGFTDYIVNGRPWFMCTHGDPYS"


def read_sequences(path):
    return [sequence for _, _, sequence in fasta_records(path)]


def test_masking_hides_coiled_coils_and_low_complexity_only():
    needs("segmasker", "ncoils")
    masked = dict(mask([("coil", LEUCINE_ZIPPER + ORDINARY), ("repeat", ORDINARY + "Q" * 20), ("short", "MK")]))
    assert masked["coil"] == "X" * len(LEUCINE_ZIPPER) + ORDINARY
    assert masked["repeat"].startswith(ORDINARY[:10])
    assert masked["repeat"].endswith("X" * 20)
    assert masked["short"] == "MK"


def test_fasta_as_users_save_it_equals_clean_fasta(tmp_path):
    source = tmp_path / "db.fasta.gz"
    source.write_bytes(gzip.compress("\ufeff\r\n>a é\r\nmkl \r\n\r\nW-E*\r\n>empty\r\n>a é\r\nACD".encode()))
    assert read_sequences(source) == ["MKLWE", "ACD"]


def test_a_database_is_known_by_its_content(tmp_path):
    needs("makeblastdb", "blastdbcmd")
    source = tmp_path / "db.fasta"
    source.write_text(f">a\n{ORDINARY}\n")
    first = prepare_database(source, tmp_path, masked=False)
    os.utime(source, (1, 1))
    assert prepare_database(source, tmp_path, masked=False) == first
    source.write_text(f">a\n{LEUCINE_ZIPPER}\n")
    second = prepare_database(source, tmp_path, masked=False)
    assert run("blastdbcmd", "-db", "db", "-entry", "all", "-outfmt", "%s", folder=second).split() == [LEUCINE_ZIPPER]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("db.fasta", b"", "holds no sequence"),
        ("db.fasta", b"MKL\n", "holds no sequence"),
        ("db.fasta", b">a\nMKL\nM%KL\n", "line 3"),
        ("db.gz", b">a\nMKL\n", "cannot be read"),
        ("db.gz", gzip.compress(b">a\nMKL\n")[:-9], "cannot be read"),
    ],
)
def test_a_bad_database_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    *_, problem = alignment_problems([Variant(database=str(tmp_path / name))])
    assert re.search(f"{name}.*{cause}", problem)


@given(st.lists(st.sampled_from([b">", b"\n", b"\r", b"MK", b"l", b"*", b" "]) | st.binary(max_size=3)))
def test_any_bytes_give_residues_or_our_error(tmp_path, pieces):
    (tmp_path / "db").write_bytes(b"".join(pieces))
    with contextlib.suppress(InputError):
        assert all(sequence.isascii() and sequence.isupper() for sequence in read_sequences(tmp_path / "db"))
