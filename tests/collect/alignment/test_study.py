"""The examples of docs/studies.md, run as a user would, with the real reprof."""

import re

from support import ROOT, needs, rows_of, sitegen, write_snapshot

MANUAL = (ROOT / "docs/studies.md").read_text("utf-8")
STUDY, NON_REDUNDANT = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)


def collected(folder, settings, chains):
    rows = "".join(f"{chain}|{sequence}|{'H' * len(sequence)}|2001-02-21\n" for chain, sequence in chains.items())
    snapshot = write_snapshot(folder / "snapshots" / "2001_02_22", "chain|sequence|dssp|released\n" + rows)
    (folder / "study.toml").write_text(settings, "utf-8")
    done = sitegen("collect", "study.toml", "--date", "2001-02-22", "--jobs", 1, cwd=folder)
    assert done.returncode == 0, done.stderr
    return rows_of(snapshot)


def test_the_manuals_study_runs_and_builds(universe, tmp_path):
    needs("reprof")
    (tmp_path / "proteins.fasta").symlink_to(universe.folder / "tiny.fasta")
    draft = collected(tmp_path, STUDY, {"query": universe.query, "orphan": universe.orphan})
    single, blast, iterated = (
        draft.predictions[name] for name in ("single", "family-iterations1-evalue0.001", "family-iterations3-evalue1")
    )
    assert 1 < int(blast["query"]["family_size"]) < int(iterated["query"]["family_size"])
    assert blast["query"]["reliability"] != single["query"]["reliability"]
    assert (blast["orphan"]["family_size"], blast["orphan"]["states"]) == ("1", single["orphan"]["states"])
    about = draft.settings.methods["family-iterations3-evalue1"]
    assert (about.label, about.ranked, about.factors["database"]) == ("reprof, 3 iterations, E ≤ 1", False, "proteins")
    assert sitegen("build", "snapshots/2001_02_22", cwd=tmp_path).returncode == 0
    assert "family-iterations3-evalue1," in (tmp_path / "site/2001_02_22/data/studies/iteration.csv").read_text()


def test_a_non_redundant_set_drops_a_chain_just_under_the_curve(universe, tmp_path):
    # One residue in four is kept and the others are exchanged for similar ones: 25% identity, the curve being 26.7%.
    similar = str.maketrans("ACDEFGHIKLMNPQRSTVWY", "SAEQYANVRMLDAEKTSIYF")
    relative = "".join(a if n % 4 == 0 else a.translate(similar) for n, a in enumerate(universe.query))
    novel = []
    for name, settings in (("usual", ""), ("strict", NON_REDUNDANT)):
        chains = collected(tmp_path / name, settings, {"a": universe.query, "b": relative}).chains
        novel.append([chain for chain, row in chains.items() if row["novel"] == "true"])
    assert novel == [["a", "b"], ["a"]]
