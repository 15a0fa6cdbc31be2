import pytest

import sitegen
from release.making import FIRST, week
from sitegen.cli import main
from support import write_snapshot

SEQUENCE = "X" * 10  # unknown, so that no chain is a copy of another


def snapshot(folder, observed, predicted, settings="", extra=""):
    chains = "".join(f"{chain}|{SEQUENCE}|{states}|{extra}\n" for chain, states in observed.items())
    tables = {
        name: "chain|states\n" + "".join(f"{c}|{s}\n" for c, s in rows.items()) for name, rows in predicted.items()
    }
    return write_snapshot(folder, "chain|sequence|dssp|resolution\n" + chains, tables, settings)


def test_it_names_what_changed(tmp_path, capsys):
    helix, half, loop = "H" * 10, "H" * 5 + "L" * 5, "L" * 10
    before = snapshot(
        tmp_path / "a",
        {"gone": helix, "kept": helix, "mended": helix},
        {"one": {"gone": helix, "kept": helix, "mended": helix}, "old": {"kept": loop}},
    )
    after = snapshot(
        tmp_path / "b",
        {"kept": helix, "mended": half, "new": helix},
        {"one": {"kept": loop, "mended": helix, "new": helix}, "two": {"kept": loop, "new": loop}},
        'revision = 2\nreason = "A fault"',
    )
    changes = sitegen.diff(before, after)
    assert changes.settings.to_numpy().tolist() == [["revision", None, 2], ["reason", None, "A fault"]]
    assert changes.chains.to_numpy().tolist() == [
        ["mended", "changed", "dssp"],
        ["gone", "removed", ""],
        ["new", "added", ""],
    ]
    assert changes.methods.to_numpy().tolist() == [
        ["old", "removed", 0, 1, 0],
        ["one", "changed", 1, 1, 1],
        ["two", "added", 2, 0, 0],
    ]
    q3 = changes.scores.query("measure == 'q3'").drop(columns="measure")
    assert q3.to_numpy().tolist() == [["kept", "one", 100, 0], ["mended", "one", 100, 50]]
    assert main(["diff", str(before), str(after)]) == 0
    assert "mended  one     q3       100.0000  50.0000" in capsys.readouterr().out


def test_ranks_follow_a_swap_of_two_methods(tmp_path):
    chains = {f"c{number}": "H" * 10 for number in range(30)}
    good, bad = ({chain: ("H" * (right + int(chain[1:]) % 2)).ljust(10, "L") for chain in chains} for right in (8, 2))
    ranks = sitegen.diff(
        snapshot(tmp_path / "a", chains, {"one": good, "two": bad}),
        snapshot(tmp_path / "b", chains, {"one": bad, "two": good}),
    ).ranks
    shown = ranks[["method", "rank_before", "rank_after", "q3_before", "q3_after"]]
    assert shown.to_numpy().tolist() == [["two", 2, 1, 25, 85], ["one", 1, 2, 85, 25]]


def test_a_fact_of_a_chain_counts_but_its_spelling_does_not(tmp_path):
    none, two, also_two = (
        snapshot(tmp_path / f"r{text}", {"a": "H" * 10}, {}, extra=text) for text in ("", "2", "2.0")
    )
    assert not sitegen.diff(two, also_two)
    assert sitegen.diff(none, two).chains.to_numpy().tolist() == [["a", "changed", "resolution"]]


def test_a_release_equals_its_snapshot(made):
    assert not sitegen.diff(made / "snapshots" / FIRST, made / "first" / FIRST)


@pytest.mark.parametrize("step", [1, -1])
def test_against_an_empty_snapshot(tmp_path, step):
    changes = sitegen.diff(*[sitegen.new(tmp_path / "empty"), week(tmp_path, frozen=False)][::step])
    assert (len(changes.chains), len(changes.methods), len(changes.scores), len(changes.ranks)) == (36, 2, 0, 2)


def test_a_chain_is_unchanged_when_another_changes_the_type_that_holds_their_accessibility(tmp_path):
    chains = "chain|sequence|dssp|accessibility\na|AC|HH|10 20\n"
    before = write_snapshot(tmp_path / "before", chains)
    for number, areas in enumerate(("300 1", "1.5 ?")):
        after = write_snapshot(tmp_path / f"after{number}", f"{chains}b|AC|HH|{areas}\n")
        assert sitegen.diff(before, after).chains.values.tolist() == [["b", "added", ""]]


def test_a_further_run_changes_its_methods_scores(tmp_path):
    helix, loop = {"a": "H" * 10}, {"a": "L" * 10}
    first, second = '[methods.m-1]\nruns_of = "m"\n', '[methods.m-2]\nruns_of = "m"\n'
    before = snapshot(tmp_path / "a", helix, {"m-1": helix}, first)
    after = snapshot(tmp_path / "b", helix, {"m-1": helix, "m-2": loop}, first + second)
    for settings in (before / "snapshot.toml", after / "snapshot.toml"):
        settings.write_text(settings.read_text().replace("format = 1", "format = 2"))
    changes = sitegen.diff(before, after)
    assert changes.methods.to_numpy().tolist() == [["m-2", "added", 1, 0, 0]]
    q3 = changes.scores.query("measure == 'q3'").drop(columns="measure")
    assert q3.to_numpy().tolist() == [["a", "m", 100, 50]]
