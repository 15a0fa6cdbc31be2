import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sitegen.collect.alignment import search
from sitegen.collect.alignment.programs import fasta, run, sequences_in
from sitegen.collect.alignment.protocol import alignment_problems, prepare_protocol
from sitegen.common.cache import Cache


def names(family):
    return set(sequences_in(family.alignment.read_text())) - {"query"}


def profile_rows(path):
    return [cells for cells in map(str.split, path.read_text().splitlines()) if cells and cells[0].isdigit()]


def test_iterating_reaches_further_and_near_copies_of_the_query_are_dropped(universe):
    blast, iterated = universe.family(iterations=1, evalue=1e-3), universe.family(evalue=1e-3)
    assert names(blast) < names(iterated) <= {f"protein_{number}" for number in range(2, 30)}
    assert iterated.size == len(names(iterated)) + 1


def test_remote_hits_are_those_that_blast_misses(universe):
    remote = universe.family(evalue=1e-3, remote_only=True)
    assert names(remote) == names(universe.family(evalue=1e-3)) - names(universe.family(iterations=1, evalue=1e-3))


@pytest.mark.parametrize("stricter", [{"filter": "hssp"}, {"evalue": 1e-20}, {"max_hits": 6}])
def test_filters_shrink_the_family_and_change_the_profile(universe, stricter):
    whole, filtered = universe.family(), universe.family(**stricter)
    assert set() < names(filtered) < names(whole)
    assert filtered.profile.read_text() != whole.profile.read_text()


def test_the_profile_agrees_with_psiblasts_own(universe, tmp_path):
    options = ["-inclusion_ethresh", 1e-3, "-save_pssm_after_last_round", "-out_ascii_pssm", tmp_path / "own"]
    run("psiblast", "-db", "db", *options, folder=universe.protocol().database, text=f">q\n{universe.query}\n")
    files = tmp_path / "own", universe.family(iterations=1, evalue=1e-3).profile, universe.family(evalue=1e-300).profile
    own, ours, alone = (np.array([row[2:22] for row in profile_rows(file)], int) for file in files)
    assert np.abs(ours - own).mean() < 0.3 < 0.6 < np.abs(alone - own).mean()


def test_the_matrix_chooses_the_family_but_not_the_scale_of_its_profile(universe):
    usual, other = (universe.family(evalue=1e-300, matrix=matrix) for matrix in ("BLOSUM62", "PAM250"))
    assert other.profile.read_text() == usual.profile.read_text()


def test_masking_applies_to_the_iterations_and_not_to_the_last_search(universe, tmp_path):
    repeat = "QQQQPQQQQQQPPQQQQQQQPQQQQQQQQP"
    proteins = [protein[:90] + repeat + protein[90:] for protein in universe.proteins[2:8]]
    (tmp_path / "repeats.fasta").write_text(fasta(("p", protein) for protein in proteins))
    query = universe.query[:60] + repeat + universe.query[60:]
    profiles = []
    for mask in (True, False):
        protocol = universe.protocol(database=str(tmp_path / "repeats.fasta"), mask=mask, iterations=2)
        assert "X" not in protocol.family(query).alignment.read_text()
        searches = search.Search(query, protocol.variant, protocol.cache)
        profiles.append(searches.frozen_profile(protocol.iterated_database, 2).read_text())
    assert profiles[0] != profiles[1]


@pytest.mark.parametrize("realign", ["none", "clustalw"])
def test_a_chain_with_no_hits_is_a_family_of_one(universe, realign):
    family = universe.protocol(evalue=1e-3, realign=realign).family(universe.orphan)
    assert family.size == 1
    assert "".join(row[1] for row in profile_rows(family.profile)) == universe.orphan
    as_sequence = universe.protocol(evalue=1e-3, no_hits="sequence").family(universe.orphan)
    assert as_sequence.profile.read_text() == f">query\n{universe.orphan}\n"


@pytest.mark.parametrize("realign", ["none", "smith-waterman", "clustalw", "psiblast-profile"])
@pytest.mark.parametrize("odd", ["XXUOBZJ", "X" * 120, "ACGT" * 30])
def test_odd_residues_keep_their_places(universe, odd, realign):
    sequence = odd + universe.query[len(odd) :]
    family = universe.protocol(iterations=2, realign=realign).family(sequence)
    assert len(profile_rows(family.profile)) == len(sequence)
    assert sequences_in(family.alignment.read_text())["query"] == sequence


def test_a_grid_runs_each_search_once_even_at_the_same_time(universe, tmp_path, monkeypatch):
    searches = []
    monkeypatch.setattr(search, "run", lambda *words, **options: searches.append(words) or run(*words, **options))
    grid = universe.grid(iterations=[1, 2, 3], evalue=[1, 1e-3], filter=["none", "hssp"], mask=False)
    protocols = [prepare_protocol(variant, tmp_path) for variant in grid.values()]
    with ThreadPoolExecutor(4) as pool:
        families = list(pool.map(lambda protocol: protocol.family(universe.query), protocols))
    assert sum("-db" in words for words in searches) == 3
    assert [pickle.loads(pickle.dumps(protocol)).family(universe.query) for protocol in protocols] == families
    assert sum("-db" in words for words in searches) == 3
    assert len({protocol.key for protocol in protocols}) == 12


def test_the_key_does_not_depend_on_where_the_cache_lies(universe, tmp_path):
    assert universe.protocol(tmp_path, iterations=1).key == universe.protocol(iterations=1).key


def test_an_interrupted_step_leaves_no_result(tmp_path):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).files("step", interrupted)
    done = Cache(tmp_path).files("step", lambda folder: (folder / "whole").touch())
    assert [file.name for file in done.iterdir()] == ["whole"]


def test_missing_programs_and_databases_are_reported_together(universe, monkeypatch, tmp_path):
    assert not list(alignment_problems([universe.variant(realign="clustalw")]))
    monkeypatch.setenv("PATH", str(tmp_path))
    problems = " ".join(
        alignment_problems([universe.variant(realign="clustalw"), universe.variant(database="absent.fasta")])
    )
    for expected in ("apt install ncbi-blast+", "apt install ncoils", "apt install clustalw", "absent.fasta"):
        assert expected in problems


def test_gap_costs_that_blast_lacks_are_refused_before_any_search(universe):
    (problem,) = alignment_problems([universe.variant(matrix="BLOSUM45", gap_open=11, gap_extend=1)])
    assert "cannot use BLOSUM45 with gap_open = 11" in problem
