import hashlib
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from collect.lab import as_mmcif, as_pdb, contents, has_ended, method, relative, sequence, structure, wait_until
from sitegen.cli import main
from sitegen.common.errors import SitegenError
from support import needs, write_snapshot


def test_a_second_run_does_nothing(lab):
    lab.add("1abc", sequence(1))
    lab.collect()
    lab.take_calls()
    before = {path: path.stat().st_mtime_ns for path in lab.result.snapshot.rglob("*")}
    lab.collect()
    assert (lab.result.written, lab.notes, lab.take_calls()) == (False, [], [])
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_the_cache_or_the_newest_snapshot_is_enough(lab):
    lab.add("1abc", sequence(1))
    lab.collect()
    lab.take_calls()
    before = contents(lab.result.snapshot)
    shutil.rmtree(lab.folder / "snapshots")
    lab.collect()
    assert contents(lab.result.snapshot) == before
    shutil.rmtree(lab.folder / ".sitegen-cache")
    assert lab.collect("2024-01-10").predictions["toy"]["1abc_A"]["states"]
    assert lab.take_calls() == []


def test_a_draft_is_updated_and_keeps_what_the_user_added(lab):
    lab.add("1abc", sequence(1))
    lab.collect()
    (lab.result.snapshot / "notes.txt").write_text("mine")
    (lab.result.snapshot / "predictions" / "mine.csv").write_text(f"chain,states\n1abc_A,{'E' * len(sequence(1))}\n")
    lab.add("2abc", sequence(2))
    draft = lab.collect()
    assert (list(draft.chains), list(draft.predictions)) == (["1abc_A", "2abc_A"], ["mine", "toy"])
    assert (lab.result.snapshot / "notes.txt").read_text() == "mine"


def test_a_draft_that_is_frozen_during_a_run_stays_as_it_was(lab):
    lab.configure('title = "Ours"\nauthors = ["A test"]\n' + method())
    lab.add("1abc", sequence(1))
    lab.collect()
    lab.add("2abc", sequence(2))
    with pytest.raises(SitegenError, match="changed or frozen meanwhile"):
        lab.collect(notify=lambda _: main(["freeze", str(lab.result.snapshot)]))
    assert list(lab.collect().chains) == ["1abc_A"]


def test_a_frozen_snapshot_is_left_alone_and_carried_forward_without_its_seal(lab):
    folder = lab.folder / "snapshots"
    chains = f"chain|sequence|dssp|note\nold_A|{sequence(7)}|{'H' * len(sequence(7))}|"
    write_snapshot(folder / "2024_01_03", chains + "wrong", date="2024-01-03")
    settings = 'revision = 2\nreason = "A slip"\ntitle = "Ours"\nauthors = ["A test"]'
    corrected = write_snapshot(folder / "2024_01_03_r2", chains + "right", settings=settings, date="2024-01-03")
    lab.collect()
    assert main(["freeze", str(corrected)]) == 0
    before = contents(corrected)
    lab.add("1abc", sequence(1))
    lab.collect()
    assert (lab.result.snapshot, lab.result.written) == (corrected, False)
    draft = lab.collect("2024-01-10")
    assert (draft.settings.title, draft.settings.revision, draft.settings.reason) == ("Ours", 1, "")
    assert draft.chains["old_A"]["note"] == "right"
    assert draft.settings.assigned_by.startswith("unrecorded; MDTraj")
    parts = [f"{table}/2024-01-{day}.tsv" for table in ("chains", "predictions/toy") for day in ("03", "10")]
    assert set(contents(folder / "2024_01_10")) == set(map(Path, ["snapshot.toml", *parts]))
    assert contents(corrected) == before
    shutil.rmtree(folder / "2024_01_10")
    (corrected / "chains.tsv").write_bytes(before[Path("chains.tsv")].replace(b"right", b"other"))
    with pytest.raises(SitegenError, match=r"chains\.tsv"):
        lab.collect("2024-01-10")


def test_dates_only_go_forward(lab):
    lab.collect("2024-01-10")
    with pytest.raises(SitegenError, match="is newer than 2024-01-03"):
        lab.collect("2024-01-03")


def test_what_a_folder_gives(lab):
    pdb = lab.folder / "pdb"
    lab.configure('exclude = ["6ABC"]')
    lab.add("1abc", sequence(1))
    (pdb / "ab").mkdir()
    (pdb / "ab" / "pdb1abc.ent").write_bytes(as_pdb(structure(sequence(9))))
    lab.add("2abc", sequence(2), "2024-01-10")
    (pdb / "3abc.cif").write_text("data_3abc\nloop_\n")
    (pdb / "4abc.pdb").write_bytes(b"EXPDTA    THEORETICAL MODEL\n" + as_pdb(structure(sequence(4))))
    (pdb / "5abc.pdb").write_bytes(b"HEADER\nOBSLTE     01-JAN-24 5ABC\n" + as_pdb(structure(sequence(5))))
    lab.add("6abc", sequence(6))
    (pdb / "README").write_text("Ours")
    assert {chain: row["sequence"] for chain, row in lab.collect().chains.items()} == {"1abc_A": sequence(1)}
    assert [Path(problem.file).name for problem in lab.result.skipped] == ["3abc.cif"]
    assert lab.result.left_out == {"computed model": 1, "obsolete": 1}
    (pdb / "obsolete.dat").write_text(
        " LIST OF OBSOLETE\nOBSLTE    09-JAN-24 1ABC     2ABC\nOBSLTE    09-FEB-24 2ABC\n"
    )
    assert list(lab.collect("2024-01-10").chains) == ["2abc_A"]
    assert lab.result.removed == ["1abc_A"]
    withdrawn = (pdb / "2abc.cif").read_text().replace("\n", "\n_pdbx_database_status.status_code OBS\n", 1)
    (pdb / "2abc.cif").write_text(withdrawn)
    assert not lab.collect("2024-01-17").chains


def test_novelty_follows_release_order_however_entries_arrive(lab):
    lab.configure()
    lab.add("1abc", sequence(1), "2024-01-03")
    (lab.folder / "pdb" / "undated.cif").write_bytes(as_mmcif(structure(sequence(2))))
    lab.collect()
    lab.add("2abc", relative(sequence(1)), "2023-12-27")
    lab.add("3abc", relative(sequence(2)), "2024-01-10")
    homologues = {chain: row["homologue"] for chain, row in lab.collect("2024-01-10").chains.items()}
    assert homologues == {"1abc_A": "2abc_A", "2abc_A": "", "3abc_A": "undated_A", "undated_A": ""}


def test_a_chain_is_not_its_own_homologue_and_new_known_sequences_count(lab):
    lab.configure('known = "known.fa"')
    (lab.folder / "known.fa").write_text(f">1ABC_B mol:protein\n{lab.add('1abc', sequence(1))}\n")
    assert lab.collect().chains["1abc_A"]["novel"] == "true"
    assert "known.fa holds 1 sequences of the collection's own entries, which are ignored." in lab.notes
    (lab.folder / "known.fa").write_text(f">9xyz_A\n{sequence(1)}\n")
    shutil.rmtree(lab.folder / ".sitegen-cache")
    draft = lab.collect("2024-01-10")
    assert (draft.chains["1abc_A"]["homologue"], draft.chains["1abc_A"]["identity"]) == ("9xyz_A", "100")
    digest = hashlib.sha256((lab.folder / "known.fa").read_bytes()).hexdigest()
    recorded = tomllib.loads((lab.result.snapshot / "snapshot.toml").read_text())["novelty"]
    assert recorded == {"distance": 0, "evalue": 0.001, "known": "known.fa", "known_sha256": digest}


@pytest.mark.parametrize(("own_entries", "novel"), [("count", "false"), ("ignore", "true")])
def test_a_training_set_given_as_known_is_not_dropped_by_its_ids(lab, own_entries, novel):
    lab.configure('known = "train.fa"')
    (lab.folder / "train.fa").write_text(f">1abc-A\n{lab.add('1abc', sequence(1))}\n")
    with pytest.raises(SitegenError, match="such as 1abc-A, have the ids of the collection's own entries"):
        lab.collect()
    lab.configure(f'known = "train.fa"\nnovelty.own_entries = "{own_entries}"')
    assert lab.collect().chains["1abc_A"]["novel"] == novel


def test_new_known_sequences_count_though_a_draft_was_deleted(lab):
    lab.configure()
    lab.add("1abc", sequence(1))
    lab.collect()
    lab.configure('known = "known.fa"')
    (lab.folder / "known.fa").write_text(f">9xyz_A\n{sequence(1)}\n")
    lab.collect("2024-01-10")
    shutil.rmtree(lab.result.snapshot)
    assert lab.collect("2024-01-10").chains["1abc_A"]["homologue"] == "9xyz_A"


def test_a_known_homologue_that_proves_younger_no_longer_counts(lab):
    lab.configure('known = "known.fa"')
    (lab.folder / "known.fa").write_text(f">2abc_A mol:protein\n{lab.add('1abc', sequence(1))}\n")
    assert lab.collect().chains["1abc_A"]["novel"] == "false"
    lab.add("2abc", sequence(1), "2024-01-10")
    assert [row["novel"] for row in lab.collect("2024-01-10").chains.values()] == ["true", "false"]


@pytest.mark.parametrize("order", ["crash", None])
def test_a_week_with_only_failures_or_no_chains_is_published(lab, order):
    if order:
        lab.order(lab.add("1abc", sequence(1)), order)
    lab.collect()
    snapshot, site, host = map(str, (lab.result.snapshot, lab.folder / "site", lab.folder / "www"))
    commands = (["freeze", snapshot], ["build", snapshot, "-o", site], ["publish", site, host])
    assert list(map(main, commands)) == [0, 0, 0]
    assert not [path for path, content in contents(Path(host)).items() if b"SECRET" in content or b"my lab" in content]


def test_the_dssp_program_never_switches_silently(lab):
    needs("mkdssp")
    lab.add("1abc", sequence(1))
    embedded = lab.collect().settings.assigned_by
    lab.add("2abc", sequence(2), "2024-01-10")
    lab.configure('dssp = "mkdssp"')
    with pytest.raises(SitegenError, match=f"assigned by {embedded}, but its settings ask for mkdssp"):
        lab.collect("2024-01-10")
    lab.configure('dssp = "mkdssp"\nmix_dssp = true')
    assert lab.collect("2024-01-10").settings.assigned_by.startswith(f"{embedded}; mkdssp 4")


@pytest.mark.parametrize(("ending", "jobs"), [(signal.SIGKILL, "2"), (signal.SIGTERM, "1")])
def test_runs_do_not_collide_and_a_killed_one_resumes(lab, ending, jobs):
    texts = [lab.add(f"{number}abc", sequence(number)) for number in (1, 2, 3)]
    lab.order(texts[2], "hang")
    command = [sys.executable, "-m", "sitegen", "collect", lab.config, "--date", "2024-01-03", "--jobs", jobs]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            pids = lab.hanging()
            wait_until(lambda: len(list(lab.folder.glob(".sitegen-cache/predictions/[!.]*"))) == 2)
            with pytest.raises(SitegenError, match="already running"):
                lab.collect()
        finally:
            run.send_signal(ending)
        assert "Traceback" not in run.communicate()[1]
    wait_until(lambda: all(map(has_ended, pids)), 10)
    assert not list(lab.folder.glob("snapshots/[!.]*"))
    lab.take_calls()
    lab.order(texts[2], "")
    assert len(lab.collect().predictions["toy"]) == 3
    assert lab.take_calls() == [texts[2]]
    assert not any("Reading" in note for note in lab.notes)


def test_a_predictor_that_kills_its_worker_costs_one_prediction(lab):
    lab.configure()
    texts = [lab.add(f"{number}abc", sequence(number)) for number in (1, 2, 3)]
    lab.collect()
    lab.configure(method())
    lab.order(texts[1], "kill-worker")
    assert [row["failure"] for row in lab.collect(jobs=2).predictions["toy"].values()] == ["", "crash", ""]


def test_the_command_prints_the_folder_alone(lab, capsys):
    lab.add("1abc", sequence(1))
    assert main(["collect", str(lab.config), "--date", "2024_01_03", "-j", "1"]) == 0
    printed = capsys.readouterr()
    assert printed.out == f"{lab.folder / 'snapshots' / '2024_01_03'}\n"
    assert "Chains added: 1;" in printed.err


def test_without_the_extra_the_command_says_what_to_install(lab, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mdtraj", None)
    assert main(["collect", str(lab.config)]) == 1
    assert "needs mdtraj. In sitegen's checkout, run: pip install '.[collect]'" in capsys.readouterr().err
