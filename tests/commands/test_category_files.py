"""A made-up category's files go through `score` and `add` with no code of theirs."""

import shutil
import sys

import numpy as np
import pytest

import sitegen
from sitegen import categories as registry
from sitegen.common.errors import InputError, SitegenError
from sitegen.importing.options import Sequences
from sitegen.importing.readers import Reader, Source
from sitegen.importing.records import Record
from sitegen.ranking.category import Category
from sitegen.ranking.measure import Measure
from sitegen.snapshot.kinds import PAIR, PAIRS
from specimens import write_files


class BridgeReader(Reader):
    kind, holds = PAIRS, "bridges"

    def recognises(self, file, content):
        return content.startswith(b"BRIDGE")

    def choose(self, files, report):
        return {file: Source() for file in files.names if not file.endswith(".log")}

    def read(self, file, content):
        yield Record(content=[int(word) for word in content.split()[1:]]).named(file)

    def place(self, record, chain):
        if (shift := record.sequence.find(chain.sequence)) < 0:
            raise record.fault("has another sequence.", "Give it with --sequences.")
        return np.array([(record.content[0] - shift, record.content[1] - shift, 1)], PAIR)

    def store(self, method, matches, into):
        return into.put_each(method, matches, into.editor.of(PAIRS, method), np.array_equal)


class Bridges(Category):
    name, title, question, achievement = "bridges", "Bridges", "Where is the bridge?", "{}"
    measures = (Measure("start", "Start", "Where it starts.", "i"),)

    def predicted(self, chains, method):
        return np.array([chain in method.of(PAIRS) for chain in chains.ids], bool)

    def score(self, evaluation):
        chains = evaluation.snapshot.chains
        scores = evaluation.blank_scores(chains.sequence.lengths)
        for number, method in enumerate(evaluation.methods):
            for chain, pairs in method.of(PAIRS).items():
                scores.values["start"][number, chains.numbers[chain]] = pairs["i"][0]
        return scores


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setitem(registry.categories(), "bridges", Bridges())
    monkeypatch.setitem(registry.DECLARED, "bridges", registry.Declared("", "bridges:BridgeReader"))
    monkeypatch.setitem(sys.modules, "sitegen.categories.bridges", sys.modules[__name__])
    monkeypatch.chdir(tmp_path)
    texts = {"o.csv": "id,sequence,dssp\na,MCKVC,CHHHC\nb,CWWC,CCCC\n", "s.fa": ">a\nHHMCKVC\n>b\nCWWC*\n"}
    write_files(tmp_path, texts | {"p/a.br": "BRIDGE 4 7", "p/b.br": "BRIDGE 1 4", "p/run.log": "\0"})


def test_the_files_tell_the_category_and_are_placed_through_the_sequences():
    for source in ("p", shutil.make_archive("packed", "zip", "p")):
        scores = sitegen.score_files("o.csv", source, sequences="s.fa")
        assert scores.per_chain["start"].tolist() == [2, 1]
    with pytest.raises(InputError, match="--sequences"):
        sitegen.score_files("o.csv", "p")


def test_two_categories_at_once_are_refused(tmp_path):
    write_files(tmp_path, {"ss.fa": ">a\nCHHHC\n"})
    with pytest.raises(SitegenError, match=r"bridges .* and secondary structure \(ss\.fa\)"):
        sitegen.score_files("o.csv", ["p", "ss.fa"], sequences="s.fa")


def test_add_stores_them_and_replaces_only_when_asked(tmp_path):
    sitegen.add("s", "o.csv", observed=True)
    for _ in range(2):
        sitegen.add("s", "p", method="m", sequences="s.fa", blind=True)
    write_files(tmp_path, {"p/a.br": "BRIDGE 3 7"})
    with pytest.raises(InputError, match="another prediction for a"):
        sitegen.add("s", "p", method="m", sequences="s.fa")
    sitegen.add("s", "p", method="m", sequences="s.fa", category="bridges", replace=True)
    method = sitegen.load("s").methods["m"]
    assert method.of(PAIRS)["a"].tolist() == [(1, 5, 1)] and method.facts["blind"].all()


def test_sequences_serve_states_too(tmp_path):
    write_files(tmp_path, {"ss.fa": ">a\nEECHHHC\n", "short.fa": ">a\nCHHHC\n"})
    assert sitegen.score_files("o.csv", "ss.fa", sequences="s.fa").per_chain["q3"].tolist() == [100]
    with pytest.raises(InputError, match="--sequences has 7 residues"):
        sitegen.score_files("o.csv", "short.fa", sequences="s.fa")


@pytest.mark.parametrize("gap", "-.")
def test_a_sequence_may_have_an_alignments_gaps(tmp_path, gap):
    write_files(tmp_path, {"row.fa": f">a\nMK{gap}{gap}VL{gap}\n"})
    sequences = Sequences([tmp_path / "row.fa"])
    assert (sequences.named("a"), sequences.with_gaps("MKVL")) == ("MKVL", "MK--VL-")
