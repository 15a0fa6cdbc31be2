"""Named test sets, runs and the table for a paper. All predictions here are simulated."""

import io
import re
import shlex
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sitegen
from pages import Page, dead_links, read_pages
from simulated import random_chains, simulate
from sitegen.cli import main
from support import ROOT, needs, shared, write_snapshot

ERRORS = {"seed1": 0.14, "seed2": 0.15, "seed3": 0.17, "baseline-a": 0.155, "baseline-b": 0.35}
FILES = {
    "CB513": "CB513_HHblits.csv",
    "TS115": "TS115_HHblits.csv",
    "CASP13": "CASP13.csv",
    "NEW364": "flip-splits.zip",
}
THREE = str.maketrans("GIBTSL", "HHECCC")


def write_own_sets(folder):
    """Made-up chains in the forms of the real files."""
    generator = np.random.default_rng(0)
    for file in FILES.values():
        sequences, states = zip(*random_chains(generator, 12 if file == "CASP13.csv" else 35), strict=True)
        three, masks = [one.translate(THREE) for one in states], ["00" + "1" * (len(one) - 2) for one in states]
        if file.endswith(".csv"):
            eight = [one.replace("L", "C") for one in states]
            columns = {"input": sequences, "dssp3": three, "dssp8": eight, "disorder": [" ".join(one) for one in masks]}
            pd.DataFrame(columns).to_csv(folder / file, index=False)
            continue
        with zipfile.ZipFile(folder / file, "w") as archive:
            for name, rows in (("sequences", sequences), ("sampled", three), ("mask", masks)):
                split = " SET=test VALIDATION=False" if name == "sampled" else ""
                archive.writestr(f"{name}.fasta", "".join(f">f{n}{split}\n{row}\n" for n, row in enumerate(rows)))


def truths(file):
    if file.suffix == ".csv":
        table = pd.read_csv(file, skipinitialspace=True)
        return list(zip(*(table[name].str.replace(" ", "") for name in ("input", "dssp3")), strict=True))
    with zipfile.ZipFile(file) as archive:
        texts = {
            name.rpartition("/")[2]: archive.read(name).decode() for name in archive.namelist() if "/._" not in name
        }
    sequences = dict(re.findall(r">(\S+).*\n(\S+)", texts["sequences.fasta"]))
    return [
        (sequences[name], states) for name, states in re.findall(r">(\S+) SET=test.*\n(\S+)", texts["sampled.fasta"])
    ]


def write_predictions(folder):
    generator = np.random.default_rng(1)
    for method, error in ERRORS.items():
        (folder / method).mkdir()
        known = {}  # a predictor gives one sequence one answer
        for name, file in FILES.items():
            rows = truths(folder / file)
            for sequence, states in rows:
                wrong = generator.random(len(states)) < error
                known.setdefault(
                    sequence, "".join(np.where(wrong, generator.choice(list("HEC"), len(states)), list(states)))
                )
            table = pd.DataFrame([(one, known[one]) for one, _ in rows], columns=["sequence", "prediction"])
            table.to_csv(folder / method / f"{name}.csv", index=False)


def compiled(tex, folder):
    needs("pdflatex", "pdftotext")
    document = (
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{chr(10)}{tex}\end{{document}}"
    )
    (folder / "paper.tex").write_text(document, "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and not re.search("Overfull|Float too large", done.stdout), done.stdout
    return subprocess.run(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, capture_output=True, text=True).stdout


def run_the_page(capsys, *, skip=()):
    tex = ""
    for command in re.findall(r"^\$ sitegen (.*)", (ROOT / "docs/your-paper.md").read_text("utf-8"), re.MULTILINE):
        if not command.startswith(skip):
            assert main(shlex.split(command)) == 0, capsys.readouterr().err
            printed = capsys.readouterr().out
            tex = printed if command.startswith("table") else tex
    return tex


def test_the_manuals_page_leads_to_a_latex_table_a_site_and_figures(tmp_path, monkeypatch, capsys):
    needs("chromium")
    monkeypatch.chdir(tmp_path)
    write_own_sets(tmp_path)
    write_predictions(tmp_path)
    text = compiled(run_the_page(capsys), tmp_path)
    assert all(words in text for words in (*FILES, "Our method", "Baseline B"))

    rows = sitegen.table("paper", measures=["q3", "q3_pooled"]).rows.set_index(["set", "method", "measure"])
    sets = sitegen.load("paper").chains.facts["sets"]
    scores = sitegen.chain_scores("paper").pipe(lambda all: all[all["chain"].map(sets) == "TS115"])
    q3 = scores.pivot(index="chain", columns="method", values="q3")
    runs, weights = q3[["mine-1", "mine-2", "mine-3"]], scores.groupby("chain")["residues"].first()
    mean, pooled = rows.loc["TS115", "mine", "q3"], rows.loc["TS115", "mine", "q3_pooled"]
    assert (mean["value"], mean["run_sd"], mean["runs"]) == pytest.approx((runs.mean().mean(), runs.mean().std(), 3))
    assert pooled["value"] == pytest.approx(np.average(runs.mean(axis=1), weights=weights))
    generator = np.random.default_rng(2)
    drawn = [runs.to_numpy()[generator.integers(0, 35, 35)][:, generator.integers(0, 3, 3)].mean() for _ in range(4000)]
    assert (mean["low"], mean["high"]) == pytest.approx(np.percentile(drawn, [2.5, 97.5]), abs=0.15)
    assert stats.ttest_rel(q3["baseline-a"], runs.mean(axis=1)).pvalue > 0.05
    assert rows.loc["TS115", :, "q3"]["best"].to_dict() == {"baseline-a": True, "baseline-b": False, "mine": True}

    [release] = (tmp_path / "site").glob("2*")
    assert not list(dead_links(read_pages(tmp_path / "site")))
    assert f"{mean['value']:.1f}" in Page(release / "sets/TS115.html").text
    summary = pd.read_csv(release / "data/summary.csv")
    assert set(FILES) < set(summary["set"]) and summary.query("set == 'CASP13'")["rank"].isna().all()
    [svg], [pdf] = ([*(tmp_path / "figures").glob(f"*means.{form}")] for form in ("svg", "pdf"))
    assert "Our method" in svg.read_text("utf-8") and pdf.read_bytes().startswith(b"%PDF")
    sitegen.freeze("paper")
    assert '"secondary/TS115"' in (tmp_path / "paper/seal.json").read_text() and sitegen.verify("paper")


def test_the_manuals_page_on_the_published_sets(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for file in FILES.values():
        (tmp_path / file).symlink_to(shared(f"ml-sets/{file}"))
    write_predictions(tmp_path)
    tex = run_the_page(capsys, skip=("build", "figures"))
    for title in ("CB513 (509 chains)", "TS115 (115 chains)", "CASP13 (12 chains)", "NEW364 (364 chains)"):
        assert title in tex
    assert tex.count(r"\pm") == 4 * 2 + 1


@pytest.fixture
def small(tmp_path):
    chains = "chain|sequence|dssp|novel|sets\n" + "a|AA|HH|true|one two\nb|CC|HH|false|one\nc|DD|HH|true|two\n"
    tables = {
        "all": "chain|states\na|HH\nb|HL\nc|LL\n",
        "x-1": "chain|states\na|HH\nb|HH\nc|HH\n",
        "x-2": "chain|states\na|HL\nb|LL\n",
    }
    settings = '[methods.x-1]\nruns_of = "x"\n[methods.x-2]\nruns_of = "x"\n[methods.all]\nlabel = "A|*b*"\n'
    folder = write_snapshot(tmp_path / "s", chains, tables, settings)
    (folder / "snapshot.toml").write_text((folder / "snapshot.toml").read_text().replace("format = 1", "format = 2"))
    return folder


def test_a_set_is_ranked_as_given_among_the_methods_that_predict_all_of_it_in_every_run(small, capsys):
    assert main(["table", str(small), "--measures", "q3", "--format", "csv"]) == 0
    printed = capsys.readouterr()
    rows = pd.read_csv(io.StringIO(printed.out))[["set", "method", "chains", "value"]].values.tolist()
    assert rows == [["one", "all", 2, 75], ["one", "x", 2, 62.5], ["two", "all", 2, 50]]
    assert printed.err == "x lacks 1 of the 2 chains of two, so it is not ranked there.\n"
    assert r"| A\|\*b\* | 75.0 | 50.0 |" in sitegen.table(small, measures="q3").formatted("markdown")
    scores = sitegen.score_files(small, {"again": small / "predictions/all.tsv"}, test_set="one")
    assert scores.ranked[["set", "method"]].values.tolist() == [["one", "again"], ["one", "all"], ["one", "x"]]


def test_a_method_has_either_runs_or_predictions_of_its_own(small):
    for names in ({"method": "x"}, {"method": "all", "run": 1}):
        with pytest.raises(sitegen.SitegenError, match="has runs, but there are also predictions"):
            sitegen.add(small, small / "predictions/all.tsv", **names)
    assert not sitegen.check(small)


def test_a_ranked_table_of_sixty_methods_with_any_labels_compiles(tmp_path):
    labels = ["αβ-Net Ω", "蛋白质", "Müller & Łukasz_1 [50%]", "*x^2* {a}#$~\\"]
    settings = "".join(f"[methods.simulated-{number:02}]\nlabel = '{label}'\n" for number, label in enumerate(labels))
    [release] = sitegen.build(
        simulate(tmp_path / "s", 30, 60, full=False, weeks=1, settings=settings), site=tmp_path / "site"
    )
    text = compiled((release / "data/latex/set_30.tex").read_text("utf-8"), tmp_path)
    row = pd.read_csv(release / "data/summary.csv").set_index("method").loc["simulated-59"]
    assert "αβ-Net" in text and "simulated-01" in text
    assert re.search(rf"simulated-59 +{row['q3']:.1f} +{row['q3_se']:.1f} ", text)


def test_a_set_that_the_snapshot_lacks_is_refused(tmp_path):
    folder = simulate(tmp_path / "s", 5, 1, full=False)
    with pytest.raises(sitegen.SitegenError, match="The snapshot's sets are: none"):
        sitegen.score_files(folder, {"again": folder / "predictions/simulated-00.tsv"}, test_set="CB513")
