import pytest
from Bio.Align import PairwiseAligner, substitution_matrices

from sitegen.collect.alignment import members
from sitegen.collect.alignment.members import anchored_row
from sitegen.collect.alignment.programs import sequences_in


@pytest.mark.parametrize("matrix", ["BLOSUM62", "PAM250"])
def test_smith_waterman_finds_one_of_biopythons_optimal_alignments(universe, matrix):
    variant, query = universe.variant(matrix=matrix), universe.query
    aligner = PairwiseAligner(mode="local", substitution_matrix=substitution_matrices.load(matrix))
    aligner.open_gap_score, aligner.extend_gap_score = -variant.gap_open - variant.gap_extend, -variant.gap_extend
    regions = {str(number): protein for number, protein in enumerate(universe.proteins[:60])}
    for name, row in members.by_smith_waterman(query, regions, variant).items():
        best = aligner.align(query, regions[name])
        assert row in {anchored_row(len(query), one.coordinates[0, 0], one[0], one[1]) for one in best}


def test_a_region_with_nothing_to_align_gives_an_empty_row(universe):
    assert members.by_smith_waterman("WWWWW", {"p": "DDDD"}, universe.variant()) == {"p": "-----"}


@pytest.mark.parametrize("gradually", [False, True])
def test_clustalw_places_a_deletion_and_drops_an_insertion(universe, gradually):
    query = "MKTAYIAKQRWCHFSRQLEERLGLIEVQAPILSRV"
    regions = {"deletion": query.replace("WCH", ""), "insertion": query.replace("EERL", "EEPPPRL")}
    rows = members.by_clustalw(query, regions, gradually=gradually)
    assert rows == {"deletion": query.replace("WCH", "---"), "insertion": query}


@pytest.mark.parametrize("method", ["smith-waterman", "clustalw", "clustalw-profile", "psiblast-profile"])
def test_realignment_keeps_the_members_and_changes_the_profile(universe, method):
    plain, realigned = universe.family(iterations=1), universe.family(iterations=1, realign=method)
    before, after = (sequences_in(family.alignment.read_text()) for family in (plain, realigned))
    assert list(after) == list(before)
    assert {len(row) for row in after.values()} == {len(universe.query)}
    assert after["protein_2"].replace("-", "")[:8] in universe.proteins[2]
    assert realigned.profile.read_text() != plain.profile.read_text()
