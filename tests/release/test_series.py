"""A weekly series in parts: each thing stored once, and scored once."""

import shutil
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

import sitegen
from categories.contacts.files import write_simulated
from pages import dead_links, read_pages
from release.making import FIRST, SECOND, THIRD, contents, edit, git, passes_sha256sum, visible
from release.series import add_week, joined
from sitegen.categories.secondary import scoring
from sitegen.cli import main
from sitegen.common.errors import SitegenError
from sitegen.snapshot.model import Track
from support import needs


@pytest.fixture(scope="module")
def series(tmp_path_factory, light):
    """Three frozen weeks. A method that sorts first joins in the third, and predicts one chain of the second."""
    folder = tmp_path_factory.mktemp("series")
    for week in range(3):
        snapshot = add_week(folder / "snapshots", week, 40, 3, uneven=True)
        if week == 2:
            old, new = (sorted(snapshot.glob("predictions/simulated-01/*"))[at] for at in (1, 2))
            (snapshot / "predictions/late").mkdir()
            (snapshot / "predictions/late" / new.name).write_text(new.read_text() + old.read_text().splitlines(True)[1])
        sitegen.freeze(snapshot)
        sitegen.build(snapshot, site=folder / "site", templates=light)
    sitegen.build(joined(snapshot, folder / "joined" / THIRD), site=folder / "plain", templates=light)
    return folder


@pytest.fixture
def site(series, tmp_path):
    return shutil.copytree(series / "site", tmp_path / "site")


def stored(release):
    """Where each of its stored files is."""
    lines = (line.split("  ") for line in (release / "stored.txt").read_text().splitlines())
    return {path: next(release.parent.glob(f"store/*/{checksum}*")) for checksum, path in lines}


def table(release, name):
    if whole := list(release.glob(f"{name}.csv*")):
        found = pd.read_csv(whole[0], dtype=str)
    else:
        files = pd.read_csv(release / f"{name}-parts.csv")["file"]
        found = pd.concat(pd.read_csv(release / file, dtype=str) for file in files)
    return found.sort_values(list(found.columns), ignore_index=True)


def assert_same_tables(in_parts, plain):
    names = [path.relative_to(plain).with_suffix("") for path in plain.glob("data/**/*.csv")]
    assert len(names) > 10
    for name in names:
        if name.name != "dictionary":
            pd.testing.assert_frame_equal(table(in_parts, name), table(plain, name), obj=str(name))


def test_parts_and_single_files_give_the_same_tables(series, tmp_path, light, monkeypatch):
    assert_same_tables(series / "site" / THIRD, series / "plain" / THIRD)
    assert not (series / "plain" / "store").exists()
    monkeypatch.setattr("sitegen.site.release._MOST_ROWS_UNSPLIT", 20)  # as in a long series
    [release] = sitegen.build(series / "snapshots" / THIRD, site=tmp_path, templates=light)
    assert (release / "data/difficulty-parts.csv").exists()
    assert_same_tables(release, series / "plain" / THIRD)
    assert not list(dead_links(read_pages(tmp_path)))


def test_every_category_gives_the_same_tables_in_parts(tmp_path, light):
    """One method lacks a part, and one part has no prediction at all."""
    files, whole = write_simulated(tmp_path, 9), tmp_path / "whole" / SECOND
    options = {"sequences": files / "all.fasta"}
    sitegen.add(whole, files / "natives", observed=True, category="contacts", **options)
    sitegen.add(whole, sorted(files.glob("sharp/*"))[:6], method="sharp", **options)
    sitegen.add(whole, sorted(files.glob("weak/*"))[:3], method="weak", **options)
    for method, count in (("a-copy", 2), ("b-copy", 5)):
        sitegen.add(whole, sorted(files.glob("natives/*"))[1:count], method=method, category="folds")
    [plain] = sitegen.build(whole, site=tmp_path / "plain", templates=light)
    in_parts = shutil.copytree(whole, tmp_path / SECOND)
    for file in list(in_parts.rglob("*.tsv")):
        rows = pd.read_csv(file, sep="\t", dtype=str)
        file.with_suffix("").mkdir()
        for number, part in rows.groupby(rows["chain"].str[4].astype(int) // 3):
            part.to_csv(file.with_suffix("") / f"2001-02-0{number + 1}.tsv", sep="\t", index=False)
        file.unlink()
    sitegen.freeze(in_parts)
    first, second = (sitegen.build(in_parts, site=tmp_path / name, templates=light)[0] for name in ("first", "second"))
    assert_same_tables(first, plain)
    assert contents(second) == contents(first)
    assert {"contacts", "folds"} == {path.parent.name for path in first.glob("data/*/summary.csv")}
    assert len([path for path in stored(first) if path.startswith(("raw/structures/", "raw/models/"))]) == 9 + 1 + 4


def test_what_releases_share_stands_once_on_a_host(series, tmp_path):
    needs("git")
    git("init", "--bare", "--initial-branch=gh-pages", tmp_path / "pages.git")
    sitegen.publish(series / "site", f"git+{tmp_path / 'pages.git'}")
    git("clone", "--config", "core.autocrlf=true", tmp_path / "pages.git", tmp_path / "host")
    assert visible(tmp_path / "host") == visible(series / "site") and sitegen.verify(tmp_path / "host")
    first, third = stored(tmp_path / "host" / FIRST), stored(tmp_path / "host" / THIRD)
    assert first.items() <= third.items()  # though a method has joined
    assert {path.partition("/")[0] for path in first} == {"assets", "chains", "data", "raw"}
    copies = Counter(visible(tmp_path / "host").values())
    assert {copies[path.name[:64]] for path in third.values()} == {1}


def test_only_new_parts_are_scored_and_the_bytes_do_not_depend_on_the_cache(series, tmp_path, light, monkeypatch):
    monkeypatch.setenv("SITEGEN_CACHE", str(tmp_path / "cache"))
    scored, score_range = [], scoring._Scorer.score_range
    monkeypatch.setattr(
        scoring._Scorer, "score_range", lambda self, part: scored.append(len(part.lengths)) or score_range(self, part)
    )

    def chains_scored(name):
        scored.clear()
        shutil.rmtree(tmp_path / "site" / name, ignore_errors=True)
        sitegen.build(series / "snapshots" / name, site=tmp_path / "site", templates=light)
        assert contents(tmp_path / "site" / name) == contents(series / "site" / name)
        return sum(scored) - 1  # one chain shows the shape of the scores

    assert [chains_scored(name) for name in (FIRST, SECOND, SECOND)] == [40, 40, 0]
    entries = sorted((tmp_path / "cache/parts").iterdir())
    for number, entry in enumerate(entries):
        damage = [b"", entry.read_bytes()[:-9] + bytes(9) + b"\1", entries[-1].read_bytes() + b"\0"][number % 3]
        entry.write_bytes(damage)
    assert chains_scored(SECOND) == 80
    monkeypatch.setenv("SITEGEN_CACHE", str(entries[0]))  # a file, so nothing can be kept
    assert chains_scored(SECOND) == 80


@pytest.mark.parametrize("file", ["chains", "predictions/simulated-00"])
def test_an_edit_to_an_old_part_is_scored_and_checked_anew(series, tmp_path, light, file):
    draft = sitegen.new(tmp_path / SECOND, series / "snapshots" / SECOND)
    part = draft / file / "2001-02-22.tsv"
    rows = pd.read_csv(part, sep="\t", dtype=str)
    column = "dssp" if file == "chains" else "states"
    rows.assign(**{column: rows[column].str.replace("H", "E")}).to_csv(part, sep="\t", index=False)
    [release] = sitegen.build(draft, site=tmp_path / "site", templates=light)
    [plain] = sitegen.build(joined(draft, tmp_path / "joined" / SECOND), site=tmp_path / "plain", templates=light)
    assert_same_tables(release, plain)
    shorter = {name: rows[name].str[1:] for name in ("sequence", "dssp", "states") if name in rows}
    rows.assign(**shorter, accessibility="").to_csv(part, sep="\t", index=False)
    with pytest.raises(SitegenError, match=r"predictions/simulated-00/2001-02-22.tsv, line 2"):
        sitegen.build(draft, site=tmp_path / "site", templates=light)


def test_verify_does_not_trust_the_cache(series, tmp_path, light, monkeypatch):
    monkeypatch.setenv("SITEGEN_CACHE", str(tmp_path / "cache"))
    snapshot, measures = add_week(tmp_path, 0, 40, 2), scoring.three_state_measures
    with monkeypatch.context() as wrong:
        wrong.setattr(scoring, "three_state_measures", lambda pair: measures(pair) | {"q3": measures(pair)["q3"] - 1})
        sitegen.freeze(snapshot)
    sitegen.build(snapshot, site=tmp_path / "site", templates=light)
    assert ("changed", f"{FIRST}/data/summary.csv") in sitegen.verify(tmp_path / "site").faults
    with pytest.raises(SitegenError, match="computes other results"):
        sitegen.verify(snapshot)


def test_damage_in_the_store_is_found_and_mended(series, site, web):
    files = stored(site / FIRST)
    changed, missing = files["raw/chains/2001-02-22.tsv"], files["chains/2001-02-22/0.js"]
    edit(changed)
    missing.unlink()
    faults = {("changed", changed.relative_to(site).as_posix()), ("missing", missing.relative_to(site).as_posix())}
    assert set(sitegen.verify(web(site)).faults) == faults
    assert set(sitegen.verify(web(site / THIRD)).faults) == {(kind, f"../{path}") for kind, path in faults}
    assert set(sitegen.mirror(web(series / "site"), site).mended) == {path for _, path in faults}
    assert visible(site) == visible(series / "site")


def test_a_drafts_files_leave_the_store_with_it_and_a_frozen_releases_never(series, site, tmp_path, light):
    snapshots = shutil.copytree(series / "snapshots", tmp_path / "snapshots")
    draft, host = add_week(snapshots, 3, 40, 3), tmp_path / "host"
    sitegen.build(draft, site=site, templates=light)
    before = stored(site / draft.name)
    edit(draft / "chains/2001-02-22.tsv")
    edit(draft / "chains/2001-03-15.tsv")
    sitegen.build(draft, site=site, templates=light)
    assert before["raw/chains/2001-02-22.tsv"].exists() and not before["raw/chains/2001-03-15.tsv"].exists()
    result = sitegen.verify(site)
    assert (result.faults, result.notes) == ([], [])
    sitegen.publish(site, host, drafts=True)
    sitegen.publish(series / "site", host)
    assert visible(host) == visible(series / "site")


def test_one_release_can_be_had_as_a_folder_that_needs_nothing_else(series, tmp_path, web, light):
    release, alone = series / "site" / THIRD, tmp_path / "mirror" / THIRD
    sitegen.mirror(web(release), alone)
    assert sitegen.mirror(release, alone).files == []
    with zipfile.ZipFile(sitegen.deposit(release, tmp_path / "deposit.zip")) as deposit:
        deposit.extractall(tmp_path / "deposit")
    assert contents(tmp_path / "deposit" / THIRD) == contents(alone)
    assert passes_sha256sum(alone) and not list(dead_links(read_pages(alone)))
    assert sitegen.verify(alone).digests == sitegen.verify(release).digests != {}
    assert sitegen.cite(alone) == sitegen.cite(release)
    assert_same_tables(alone, series / "plain" / THIRD)
    assert contents(alone / "raw").items() <= contents(series / "snapshots" / THIRD).items()
    [rebuilt] = sitegen.build(release / "raw", site=tmp_path / "rebuilt", templates=light)
    assert contents(rebuilt) == contents(release)
    with pytest.raises(SitegenError, match="Name a new folder"):
        sitegen.mirror(series / "site" / FIRST, alone)


def test_a_series_that_the_first_version_began_carries_on(series, old_site, light):
    before = contents(old_site / FIRST)
    sitegen.build(series / "snapshots" / SECOND, site=old_site, templates=light)
    assert contents(old_site / FIRST) == before and len(sitegen.verify(old_site).digests) == 2
    assert not list(dead_links(read_pages(old_site)))


def test_the_list_and_the_viewer_show_what_they_do_for_single_files(series, tmp_path):
    needs("chromium")
    [release] = sitegen.build(series / "snapshots" / THIRD, site=tmp_path / "site")
    sitegen.mirror(release, tmp_path / "alone")
    chains = table(release, "data/chains")["chain"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def shown(folder):
            page = browser.new_page()
            page.goto((folder / "chains.html").as_uri())
            expect(page.locator("#filters")).to_be_visible()
            yield page.locator("tbody").inner_text()
            page.locator("thead button").nth(1).click()
            expect(page.locator("[aria-sort=ascending]")).to_contain_text("Residues")
            yield page.locator("tbody td:nth-child(2)").all_inner_texts()
            for chain in chains[:3]:
                page.goto(f"{(folder / 'chain.html').as_uri()}#{chain}")
                expect(page.locator("h1")).to_contain_text(chain)
                page.evaluate("dispatchEvent(new Event('beforeprint'))")  # which draws what is out of view
                yield page.locator("#viewer").inner_text()
            if folder.parent.name != "plain":  # which has no real plotly
                page.goto((folder / "compare.html").as_uri())
                page.locator("#duel figure.plot").scroll_into_view_if_needed()
                expect(page.locator("#duel .scatterlayer .point").first).to_be_attached(timeout=30_000)

        assert list(shown(release)) == list(shown(tmp_path / "alone")) == list(shown(series / "plain" / THIRD))


def test_one_command_leaves_a_chain_out_of_a_correction(series, site, tmp_path, light, capsys):
    source, revision = series / "snapshots" / SECOND, tmp_path / f"{SECOND}_r2"
    chain = pd.read_csv(source / "chains/2001-02-22.tsv", sep="\t")["chain"][0]
    command = ["new", str(revision), "--from", str(source), "--reason", "Withdrawn", "--without"]
    assert main([*command, chain.removesuffix("_A")]) == 1
    assert f"Did you mean {chain}?" in capsys.readouterr().err and not revision.exists()
    assert main([*command, chain]) == 0
    assert sitegen.load(revision).settings.left_out == (chain,)
    sitegen.freeze(revision)
    [release] = sitegen.build(revision, site=site, templates=light)
    before = table(site / SECOND, "data/scores")
    pd.testing.assert_frame_equal(
        table(release, "data/scores"), before[before["chain"] != chain].reset_index(drop=True)
    )
    assert all("2001-02-22" in path for path, _ in stored(release).items() - stored(site / SECOND).items())


@given(st.lists(st.integers(0, 300), max_size=9), st.sampled_from(["u1", "f4", "i8"]), st.randoms())
def test_chains_are_taken_from_a_track_as_slices_would_be(lengths, dtype, random):
    track = Track(np.arange(sum(lengths)).astype(dtype), np.cumsum([0, *lengths]))
    chains = random.sample(range(len(lengths)), random.randint(0, len(lengths)))
    taken = track.take(np.array(chains, int))
    assert [taken[at].tolist() for at in range(len(chains))] == [track[chain].tolist() for chain in chains]


def test_a_build_mends_a_stored_file_that_it_found_sound_before(series, site, light):
    for is_damaged in (False, True):
        if is_damaged:
            edit(stored(site / FIRST)["chains/2001-02-22/0.js"], lambda content: b"x" + content[1:])
        shutil.rmtree(site / THIRD)
        sitegen.build(series / "snapshots" / THIRD, site=site, templates=light)
        assert visible(site) == visible(series / "site")


def test_runs_of_a_method_give_the_same_tables_in_parts(series, tmp_path, light):
    draft = sitegen.new(tmp_path / THIRD, series / "snapshots" / THIRD)
    with (draft / "snapshot.toml").open("a") as settings:
        settings.writelines(f'\n[methods.simulated-0{run}]\nruns_of = "seeds"\n' for run in (1, 2))
    [release] = sitegen.build(draft, site=tmp_path / "site", templates=light)
    [plain] = sitegen.build(joined(draft, tmp_path / "joined" / THIRD), site=tmp_path / "plain", templates=light)
    assert "seeds" in set(table(release, "data/summary")["method"])
    assert_same_tables(release, plain)


def test_the_data_page_offers_each_week_under_its_date_and_all_as_one_file(series, web):
    needs("chromium")
    release = series / "site" / THIRD
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(web(release) + "download.html")
        scores = page.locator("dd", has=page.locator("[data-parts='scores.csv']"))
        with page.expect_download() as week, page.expect_download(lambda file: file.url.startswith("blob:")) as whole:
            scores.get_by_text("2001-03-01").click()
            scores.get_by_role("button").click()
        assert (week.value.suggested_filename, whole.value.suggested_filename) == (
            "scores-2001-03-01.csv.gz",
            "scores.csv",
        )
        saved = pd.read_csv(whole.value.path(), dtype=str)
        page.goto((release / "download.html").as_uri())  # the test's server gives style sheets no type
        expect(page.get_by_role("link", name="subsets.csv.gz").first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach((list) => (list.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    saved = saved.sort_values(list(saved.columns), ignore_index=True)
    pd.testing.assert_frame_equal(saved, table(series / "plain" / THIRD, "data/scores"))
