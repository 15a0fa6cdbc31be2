from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from categories.contacts import brute_force
from categories.contacts.brute_force import distance_matrix, globule, noisy_scores, pairs_of
from sitegen import SitegenError, score_contacts
from sitegen.categories.contacts.measures import NAMES, ContactMap, beta_carbons, distances_between
from sitegen.categories.contacts.pairs import Pairs
from sitegen.categories.contacts.shortlist import best_of


def same(expected):
    return pytest.approx(expected, abs=1e-9, nan_ok=True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 2**32), st.integers(1, 90), st.integers(0, 900), st.sampled_from([1, 0.8, 0.2]), st.integers(1, 4)
)
def test_any_list_in_any_blocks_scores_as_by_brute_force(seed, length, count, share_observed, blocks):
    rng = np.random.default_rng(seed)
    points, observed = globule(rng, length), rng.random(length) < share_observed
    i, j = rng.integers(length, size=(2, count))
    scores = rng.choice([-np.inf, *rng.normal(size=rng.choice([3, 300]))], count)  # so with many ties
    parts = [Pairs(i, j, scores).take(rows) for rows in np.array_split(np.arange(count), blocks)]
    best = best_of(parts, observed)
    np.testing.assert_equal(best, best_of([Pairs(i, j, scores)], observed))
    values, _ = ContactMap(observed, distances_between(points)).score(best)
    known = [point if is_seen else None for point, is_seen in zip(points.tolist(), observed, strict=True)]
    expected = brute_force.measures(known, zip(i.tolist(), j.tolist(), scores, strict=True))
    assert dict(zip(NAMES, values, strict=True)) == same(expected)


def test_exactly_8_angstrom_is_a_contact_and_a_short_list_gains_nothing():
    points = np.outer(np.arange(30), [20.0, 0, 0])
    points[24], points[26] = [0, 8, 0], [20, 8.001, 0]
    scores = np.full((30, 30), np.nan)
    scores[0, 24] = scores[1, 26] = 1
    row = score_contacts(points, scores).iloc[0]
    assert (row.long_contacts, row.long_l5, row.long_cov) == (1, pytest.approx(100 / 6), 100)
    assert np.isnan(row.medium_l5)


def test_a_missing_beta_carbon_is_built_with_the_geometry_of_an_l_amino_acid():
    n, ca, c = (np.tile(atom, (4, 1)) for atom in ([-0.525, 1.363, 0], [0.0, 0, 0], [1.526, 0, 0]))
    cb = np.array([[np.nan] * 3, [1, 1, 1], [1, 1, 1], [np.nan] * 3])
    n[3] = np.nan
    built, own, glycine, bare = beta_carbons(n, ca, c, cb, np.array([False, False, True, False]))
    assert built == pytest.approx([-0.529, -0.774, -1.205], abs=0.05)  # ideal alanine
    assert (own.tolist(), glycine.tolist(), bare.tolist()) == ([1, 1, 1], [0, 0, 0], [0, 0, 0])


@pytest.fixture(scope="module")
def chains():
    rng = np.random.default_rng(1)
    return [(points, noisy_scores(rng, points)) for points in (globule(rng, length) for length in (70, 45, 58))]


@pytest.mark.parametrize("form", ["coordinates", "distances"])
@pytest.mark.parametrize("padding", ["mask", "nan", "lists"])
def test_a_padded_batch_scores_as_its_chains_do(chains, form, padding):
    observed, predicted = np.zeros((3, 70, 3)), np.full((3, 70, 70), 9.0)
    mask = np.zeros((3, 70), bool)
    expected = []
    for number, (points, scores) in enumerate(chains):
        size = len(points)
        observed[number, :size], predicted[number, :size, :size], mask[number, :size] = points, scores, True
        mask[number, 10:14] = False
        known = [point if mask[number, at] else None for at, point in enumerate(points)]
        expected.append(brute_force.measures(known, pairs_of(scores)))
    if padding == "nan":
        observed[~mask] = np.nan
    if form == "distances":
        observed = np.array([distance_matrix(points) for points in observed])
    if padding == "lists":
        observed, predicted, mask = list(observed), predicted.tolist(), list(mask.astype(int))
    table = score_contacts(observed, predicted, mask=None if padding == "nan" else mask)
    assert table.residues.tolist() == [66, 41, 54]
    assert table[NAMES].to_dict("records") == [same(row) for row in expected]


def test_the_upper_triangle_counts_unless_only_the_lower_is_filled(chains):
    points, scores = chains[0]
    expected = score_contacts(points, scores)
    assert expected.long_l5[0] > 50
    for matrix in (np.triu(scores) + np.tril(1 - scores, -1), np.tril(scores), np.log(scores)):
        assert score_contacts(points, matrix).equals(expected)


def test_tensors_and_masked_arrays_are_taken(chains):
    points, scores = chains[0]
    tensor = Mock(**{"detach.return_value.cpu.return_value.double.return_value": scores})
    hidden = np.arange(len(points)) < 9
    masked = np.ma.array(points, mask=np.repeat(hidden, 3))
    assert score_contacts(masked, tensor).equals(score_contacts(points, scores, mask=~hidden))


def test_a_matrix_of_several_blocks_scores_as_one(chains, monkeypatch):
    points, scores = chains[0]
    expected = score_contacts(points, scores.round(1))
    monkeypatch.setattr("sitegen.categories.contacts.pairs.BLOCK", 200)
    assert score_contacts(points, scores.round(1)).equals(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda points, scores: (points, distance_matrix(points)), "holds distances"),
        (lambda points, scores: (points[1:], scores), r"shape \(69, 3\)"),
        (lambda points, scores: (points, scores[1:]), r"shape \(69, 70\)"),
        (lambda points, scores: (points / 10, scores), "in Å"),
        (lambda points, scores: (distance_matrix(points) < 8, scores), "not a contact map"),
        (lambda points, scores: (np.triu(distance_matrix(points)), scores), "not symmetric"),
        (lambda points, scores: (np.pad(points, [(0, 5), (0, 0)]), np.pad(scores, (0, 5))), "pass a mask"),
        (lambda points, scores: ([points], [scores, scores]), "2 chains were predicted"),
        (lambda points, scores: (points, "scores"), "arrays of numbers"),
        (lambda points, scores: (points, 3), "shape"),
    ],
)
def test_arrays_that_would_give_a_wrong_number_are_refused(chains, arguments, message):
    with pytest.raises(SitegenError, match=message):
        score_contacts(*arguments(*chains[0]))
