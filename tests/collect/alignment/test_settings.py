from pathlib import Path

import pytest

from sitegen.collect.alignment.settings import variants_of
from sitegen.common.errors import SitegenError, refuse
from sitegen.snapshot.settings import Checker


def variants(**settings):
    return variants_of("m", {"database": "db.fasta"} | settings, Path("/lab"), Checker([], refuse))


def test_single_values_make_one_variant_with_the_papers_protocol():
    ((name, variant),) = variants().items()
    assert (name, variant.database) == ("m", "/lab/db.fasta")
    assert (variant.iterations, variant.h, variant.evalue, variant.mask) == (3, 1e-4, 1, True)


def test_lists_expand_into_named_variants_whose_factors_hold_no_path():
    grid = variants(database=["x/small.fa", "big.fasta.gz"], h=[1e-10], mask=[True, False], filter=["none"])
    assert list(grid) == [f"m-{db}-h1e-10-{mask}-no_filter" for db in ("small", "big") for mask in ("mask", "no_mask")]
    factors = grid["m-small-h1e-10-no_mask-no_filter"].factors
    assert (factors["database"], factors["h"], factors["mask"]) == ("small", 1e-10, False)


def test_a_label_takes_the_variants_values():
    assert variants(evalue=10)["m"].describe("{database}, E ≤ {evalue}, {other}") == "db, E ≤ 10, {other}"


def test_each_matrix_brings_its_own_gap_costs():
    grid = variants(matrix=["BLOSUM45", "BLOSUM62"])
    assert [(variant.gap_open, variant.gap_extend) for variant in grid.values()] == [(14, 2), (11, 1)]
    assert variants(gap_open=12)["m"].gap_open == 12


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"h": []}, "h is an empty list"),
        ({"database": ["a/db.fasta", "b/db.fasta"]}, "both be named m-db"),
        ({"iterations": list(range(1, 101)), "evalue": list(range(1, 101))}, "more than 200 variants"),
    ],
)
def test_impossible_grids_are_refused(settings, cause):
    with pytest.raises(SitegenError, match=cause):
        variants(**settings)


@pytest.mark.parametrize("settings", [{"iterations": 0}, {"evalue": float("nan")}, {"realign": "x"}, {"e": 1}])
def test_bad_values_are_refused(settings):
    with pytest.raises(SitegenError, match=r"cannot be|is unknown"):
        variants(**settings)
