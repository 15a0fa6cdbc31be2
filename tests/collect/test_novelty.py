import gzip
import random

import pytest
from Bio import Align
from hypothesis import given
from hypothesis import strategies as st

from collect.blastp import homologous_by_blastp
from collect.lab import mutated, relative, sequence
from sitegen.collect.novelty import mark_novelty
from sitegen.common.errors import InputError
from sitegen.common.parallel import Workers
from sitegen.homology import nearest
from sitegen.homology.proteins import read_proteins
from sitegen.homology.search import Query, Targets, hssp_distance, search, significant_alignment
from support import BUNDLED, needs, rows_of


def marked(sequences, known=None, released=None, **options):
    rows = {name: {"sequence": text, "released": (released or {}).get(name, "")} for name, text in sequences.items()}
    mark_novelty(rows, known or {}, Workers(), **options)
    return rows


@pytest.fixture(scope="module")
def real():
    return {chain: row["sequence"] for chain, row in rows_of(BUNDLED).chains.items()}


@pytest.mark.parametrize(
    ("aligned", "identity"),
    [(11, 100), (20, 71.916), (50, 41.727), (100, 28.983), (200, 21.981), (450, 19.537), (451, 19.5)],
)
def test_curve(aligned, identity):
    assert hssp_distance(identity, aligned) == pytest.approx(0, abs=5e-4)


def test_the_first_of_two_homologues_stays_novel():
    text = sequence(1, 100)
    rows = marked(
        {"a": text, "b": relative(text), "c": text}, released={"a": "2024-01-10", "b": "2024-01-03", "c": "2024-01-10"}
    )
    assert {chain: (row["novel"], row["homologue"]) for chain, row in rows.items()} == {
        "a": ("false", "b"),
        "b": ("true", ""),
        "c": ("false", "a"),
    }
    assert rows["c"]["hssp_distance"] == "71.02"


def test_the_nearest_homologue_is_recorded_whichever_shard_holds_it(monkeypatch):
    monkeypatch.setattr(nearest, "SHARD_RESIDUES", 250)
    monkeypatch.setattr(nearest, "QUERIES_A_TASK", 2)
    texts = [sequence(seed, 100) for seed in range(5)]
    known = {
        f"{kind}{n}": relative(text, every) for kind, every in (("far", 3), ("near", 9)) for n, text in enumerate(texts)
    }
    rows = marked({str(n): text for n, text in enumerate(texts)}, known)
    assert [row["homologue"] for row in rows.values()] == [f"near{n}" for n in range(5)]


def test_a_hit_under_the_threshold_is_recorded_but_leaves_the_chain_novel():
    text = sequence(2, 100)
    row = marked({"a": text}, {"old": relative(text)}, threshold=60)["a"]
    assert (row["novel"], row["homologue"]) == ("true", "old")
    assert 40 < float(row["hssp_distance"]) < 60


@pytest.mark.parametrize("tagged", ["MGSSHHHHHHSSGLVPRGSHM{}", "MHHHHHHSSGVDLGTENLYFQSM{}", "{}KLAAALEHHHHHH"])
def test_a_shared_cloning_tag_is_no_homology(tagged):
    assert marked({"a": tagged.format(sequence(3))}, {"old": tagged.format(sequence(4))})["a"]["novel"] == "true"


@pytest.mark.parametrize("letters", ["KKEEAALQ", "CCCGKSRDAP"])
def test_a_shared_bias_is_no_homology_and_hides_none(letters):
    rng = random.Random(0)
    texts = {f"{n:02}": "".join(rng.choices(letters, k=120)) for n in range(40)}
    rows = marked(texts | {"variant": relative(texts["07"], 20)})
    assert {chain: row["homologue"] for chain, row in rows.items() if row["homologue"]} == {"variant": "07"}


def test_odd_letters_are_searched():
    text = sequence(5, 80)
    rows = marked({"a": f"UXO{text}BZJ", "b": "X" * 40, "c": "A"}, {"old": text + "U", "short": "W"})
    assert [row["novel"] for row in rows.values()] == ["false", "true", "true"]


def test_scores_and_identities_are_biopythons():
    aligner, rng = Align.PairwiseAligner(scoring="blastp", mode="local"), random.Random(0)
    for _ in range(20):
        query = "".join(rng.sample("AAALLLGGSSVVEEKKTTDDIIRRPNQFYMH" * 7, 200))  # an ordinary composition
        target = mutated(query, 0.4, rng)
        best = aligner.align(query, target)[0]
        assert search([Query(query, 50, 1)], Targets([target])) == [{0: best.score}]
        counts, ours = best.counts(), significant_alignment(query, target, best.score, 50)
        identity = 100 * counts.identities / (aligned := counts.identities + counts.mismatches)
        assert ours == pytest.approx((hssp_distance(identity, aligned), identity), abs=1.5)  # ties differ


def test_under_one_percent_of_shuffled_chains_get_a_homologue(real):
    rng = random.Random(0)
    shuffled = {f"{chain}~": "".join(rng.sample(text, len(text))) for chain, text in real.items()}
    rows = marked(shuffled, real)
    assert len(rows) > 300
    assert sum(row["novel"] == "false" for row in rows.values()) < 0.01 * len(rows)


def test_it_finds_what_blastp_finds(real, tmp_path):
    needs("blastp", "makeblastdb")
    rng = random.Random(0)
    targets = list(dict.fromkeys(real.values()))
    queries = [mutated(text, rate, rng) for text in targets[::2] for rate in (0.5, 0.65, 0.75)]
    theirs, hits = homologous_by_blastp(queries, targets, tmp_path), [(query, len(targets)) for query in queries]
    ours = nearest.nearest_hits(hits, targets, Workers())
    assert len(theirs) > 300
    assert sum(bool(ours[query] and ours[query].is_homologue) for query in theirs) >= 0.99 * len(theirs)


@pytest.mark.parametrize(
    ("chain", "old"),
    [
        ("PPG" * 4 + "PAG" + "PPG" * 5, "PPG" * 10),  # collagen
        ("KSCCSCCPVGCAKCSQGCICKEASDKCSCCA", "MDPNCSCATDGSCSCAGSCKCKQCKCTSCKKSCCSCCPVGCAKCSQGCICKEASDKCSCCA"),
    ],
)
def test_a_near_copy_is_not_explained_away_by_its_composition(real, chain, old):
    row = marked({"new": chain}, real | {"old": old})["new"]
    assert (row["novel"], float(row["identity"]) > 96) == ("false", True)


def test_known_sequences_as_people_save_them(tmp_path):
    text = "\ufeffOlder chains\r\n>1abc_A mol:protein\r\nacd ef\r\n\r\nGH-K*\r\n"
    text += ">1abc_B mol:na\r\nACGU\r\n>1abc_A\r\nWW\r\n>=1+1\r\nYY"
    (tmp_path / "known.fa.gz").write_bytes(gzip.compress(text.encode()))
    assert read_proteins(tmp_path / "known.fa.gz").sequences == {
        "1abc_A": "ACDEFGHK",
        "1abc_A|line 8": "WW",
        "line 10": "YY",
    }


@pytest.mark.parametrize(
    ("text", "cause"), [(">a\nAC\n>b\nA%C\n", "line 4: 'A%C'"), ("ACDEF\n", "no protein sequence")]
)
def test_faulty_known_sequences(tmp_path, text, cause):
    (tmp_path / "known.fa").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_proteins(tmp_path / "known.fa")


@given(st.lists(st.sampled_from([b">", b"\n", b"\r", b"ACD", b" ", b"\xff", b"\0", b"*", b"\xc3\x9f"])).map(b"".join))
def test_any_known_file_is_read_or_refused(tmp_path, content):
    (tmp_path / "known.fa").write_bytes(content)
    try:
        known = read_proteins(tmp_path / "known.fa").sequences
    except InputError:
        return
    assert all(name.isprintable() and set(text) <= set("ACD") for name, text in known.items())
