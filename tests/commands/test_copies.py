"""Copies of a chain count once, and those within an entry are marked in its row."""

import pytest

import sitegen
import specimens
from specimens import Chain, random_chain, write_files
from support import evaluated, rows_of


def test_they_are_stored_and_listed_but_ranked_once(tmp_path):
    chain = random_chain(5, 60)
    shorter = Chain(chain.sequence[4:], chain.states[4:])
    entries = {"1abc_A": shorter, "1abc_B": chain, "1abc_C": chain, "2xyz_A": chain}
    texts = {"o.fa": "".join(specimens.fasta(one, name) for name, one in entries.items())}
    write_files(tmp_path, texts | {"p.fa": specimens.fasta(chain, "1abc_C") + specimens.fasta(chain, "2xyz_A")})
    scores = sitegen.score_files(tmp_path / "o.fa", tmp_path / "p.fa")
    assert scores.ranked["chains"].tolist() == [1] and scores.per_chain["chain"].tolist() == list(entries)
    sitegen.add(tmp_path / "s", tmp_path / "o.fa", observed=True)
    sitegen.add(tmp_path / "s", tmp_path / "p.fa", method="p")
    assert [row["copy_of"] for row in rows_of(tmp_path / "s").chains.values()] == ["1abc_B", "", "1abc_B", ""]
    assert evaluated(sitegen.load(tmp_path / "s")).summary.equals(scores.summary)


@pytest.mark.parametrize("added_before", [False, True])
def test_a_named_set_takes_the_copies_that_are_listed_but_not_those_in_an_entrys_file(tmp_path, added_before):
    chain = random_chain(5, 60)
    listed = specimens.fasta(chain, "2xyz_A") + specimens.fasta(chain, "2xyz_B")
    write_files(tmp_path, {"1abc.dssp": specimens.dssp(("A", chain), ("B", chain)), "listed.fa": listed})
    if added_before:
        sitegen.add(tmp_path / "s", tmp_path / "1abc.dssp", observed=True)
    sitegen.add(tmp_path / "s", tmp_path / "1abc.dssp", observed=True, test_set="X")
    report = sitegen.add(tmp_path / "s", tmp_path / "listed.fa", observed=True, test_set="X")
    sets = {name: row["sets"] for name, row in rows_of(tmp_path / "s").chains.items()}
    assert sets == {"1abc_A": "X", "1abc_B": "", "2xyz_A": "X", "2xyz_B": "X"}
    assert any("copies (1) count there" in note for note in report.notes)
