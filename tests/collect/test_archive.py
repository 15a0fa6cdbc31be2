import gzip
import shutil

import pytest

from collect.lab import as_mmcif, contents, method, relative, sequence, structure
from sitegen.common.errors import SitegenError
from support import needs, rows_of, sitegen

pytestmark = pytest.mark.usefixtures("quick_retries")

REAL_PROGRAMS = """
known = "known.fasta"
dssp = "mkdssp"
title = "Three weeks"
authors = ["A test"]
[methods.reprof]
command = ["reprof", "-i", "{fasta}", "-o", "{output}"]
"""
GARNIER = """
[methods.garnier]
command = ["garnier", "-auto", "-sequence", "{fasta}", "-outfile", "{output}"]
batch = 10
"""


def entry(seed, released=None):
    return as_mmcif(structure(sequence(seed)), released)


def test_three_weeks_with_real_programs(lab, wwpdb):
    needs("reprof", "garnier", "mkdssp")
    (lab.folder / "known.fasta").write_text(f">9old_A\n{relative(sequence(2))}\n")
    snapshots, site = lab.folder / "snapshots", lab.folder / "site"

    def week(date):
        draft = lab.collect(date)
        assert sitegen("freeze", lab.result.snapshot).returncode == 0
        return {chain: (row["novel"], row.get("homologue", "")) for chain, row in draft.chains.items()}

    with wwpdb.served() as url:
        lab.configure(REAL_PROGRAMS, url)
        wwpdb.week("20231222", {"1zzz": entry(9, "2023-12-27")})
        wwpdb.week("20231229", {"1aaa": entry(1, "2024-01-03"), "2aaa": entry(2, "2024-01-03"), "3aaa": b"<html>"})
        assert week("2024-01-03") == {"1aaa_A": ("true", ""), "2aaa_A": ("false", "9old_A")}
        assert [problem.file for problem in lab.result.skipped] == ["3aaa.cif.gz"]
        first = contents(snapshots / "2024_01_03")

        cousin = as_mmcif(structure(relative(sequence(1))), "2024-01-10")
        wwpdb.week("20240105", {"pdb_10004bbb": cousin})
        wwpdb.put("3aaa", entry(3, "2024-01-03"))
        chains = week("2024-01-10")
        assert (chains["pdb_10004bbb_A"], chains["3aaa_A"]) == (("false", "1aaa_A"), ("true", ""))

        lab.configure(REAL_PROGRAMS + GARNIER, url)
        wwpdb.week("20240112", {"5ccc": entry(5, "2024-01-17")}, obsolete=["pdb_00001aaa"])
        wwpdb.requests.clear()
        chains = week("2024-01-17")
    assert list(chains) == ["2aaa_A", "3aaa_A", "5ccc_A", "pdb_10004bbb_A"]
    assert chains["pdb_10004bbb_A"] == ("false", "1aaa_A")
    assert [path for path in wwpdb.requests if "cif" in path] == [
        "/pub/pdb/data/structures/divided/mmCIF/cc/5ccc.cif.gz"
    ]
    last = rows_of(snapshots / "2024_01_17")
    assert last.settings.assigned_by.startswith("mkdssp 4.")
    assert all(table[chain]["states"] for table in last.predictions.values() for chain in chains)
    assert last.predictions["reprof"]["5ccc_A"]["reliability"]
    assert [row["blind"] for row in last.predictions["garnier"].values()] == ["false", "false", "", "false"]
    assert contents(snapshots / "2024_01_03") == first
    assert sitegen("build", snapshots, "-o", site).returncode == 0
    assert "garnier" in (site / "2024_01_17" / "data" / "summary.csv").read_text()


def test_missed_and_late_weeks_are_caught_up(lab, wwpdb):
    with wwpdb.served() as url:
        lab.configure("", f"{url}/pub/pdb/")
        wwpdb.week("20231229", {"1aaa": entry(1)})
        assert lab.collect("2024-01-08").chains["1aaa_A"]["released"] == "2024-01-03"
        for number, friday in enumerate(("20240105", "20240112", "20240119"), 2):  # the first is named before that run
            wwpdb.week(friday, {f"{number}aaa": entry(number)})
        assert list(lab.collect("2024-01-17").chains) == ["1aaa_A", "2aaa_A", "3aaa_A"]


def test_an_entry_withdrawn_after_the_date_is_still_collected(lab, wwpdb):
    wwpdb.week("20231229", {"1aaa": entry(1)})
    wwpdb.week("20240105", {}, obsolete=["1aaa"])
    (wwpdb.data / "structures/divided").rename(wwpdb.data / "structures/obsolete")
    with wwpdb.served() as url:
        lab.configure("", url)
        assert list(lab.collect().chains) == ["1aaa_A"]
        assert not lab.collect("2024-01-10").chains


def test_an_archive_needs_known_sequences(lab, wwpdb):
    with wwpdb.served() as url, pytest.raises(SitegenError, match="would be called novel"):
        lab.config.write_text(f'structures = "{url}"')
        lab.collect()


def test_known_sequences_of_later_weeks_are_no_homologues(lab, wwpdb):
    wwpdb.week("20231229", {"1aaa": entry(1)})
    wwpdb.week("20240105", {"2aaa": entry(1)})
    (lab.folder / "known.fa").write_text(f">1aaa_A\n{sequence(1)}\n>2aaa_A\n{sequence(1)}\n")
    with wwpdb.served() as url:
        lab.configure('known = "known.fa"', url)
        assert lab.collect().chains["1aaa_A"]["novel"] == "true"


def test_a_week_without_a_list_stops_only_its_own_run(lab, wwpdb):
    wwpdb.week("20231229", {"1aaa": entry(1)})
    (wwpdb.data / "status/20240105").mkdir()
    with wwpdb.served() as url:
        lab.configure("", url)
        lab.collect()
        with pytest.raises(SitegenError, match=r"20240105/added\.pdb: it is missing"):
            lab.collect("2024-01-10")
        wwpdb.week("20240112", {"2aaa": entry(2)})
        assert list(lab.collect("2024-01-17").chains) == ["1aaa_A", "2aaa_A"]
    assert any("20240105/added.pdb is missing" in note for note in lab.notes)


def test_since_reaches_back(lab, wwpdb):
    for number, friday in enumerate(("20231215", "20231222", "20231229"), 1):
        wwpdb.week(friday, {f"{number}aaa": entry(number)})
    with wwpdb.served() as url:
        lab.configure('since = "27 Dec 2023"', f"{url}/pub/pdb/data")
        assert list(lab.collect().chains) == ["2aaa_A", "3aaa_A"]


def test_years_of_entries_are_not_fetched_unasked(lab, wwpdb):
    lab.collect("2001-02-22")
    wwpdb.week("20231222", {})
    wwpdb.week("20231229", {})
    with wwpdb.served() as url, pytest.raises(SitegenError, match="1,192 weeks behind"):
        lab.configure("", url)
        lab.collect()


def test_the_new_layout_with_weekly_lists(lab, wwpdb):
    wwpdb.data = wwpdb.folder / "pub/wwpdb/pdb/data"
    wwpdb.week("20240105", {"pdb_00001aaa": entry(1, "2024-01-03"), "2aaa": None})
    wwpdb.put("pdb_00002aaa", entry(2, "2024-01-10"))
    lab.add("1aaa", sequence(1))
    lab.collect()
    with wwpdb.served() as url:
        lab.configure(method(), url)
        assert list(lab.collect("2024-01-10").chains) == ["1aaa_A", "2aaa_A"]
        with pytest.raises(SitegenError, match="newest release is that of 2024-01-10"):
            lab.collect("2024-01-17")


def test_a_missing_or_failing_file_is_skipped_but_a_failing_list_stops_the_run(lab, wwpdb):
    wwpdb.week("20231229", {"1aaa": entry(1), "2aaa": None, "3aaa": entry(3)})
    wwpdb.broken = {"3aaa.cif.gz"}
    with wwpdb.served() as url:
        lab.configure("", url.replace("://", "://user:s3cret@"))
        assert list(lab.collect().chains) == ["1aaa_A"]
        assert len(lab.result.skipped) == 2 and "s3cret" not in "".join(lab.notes)
        wwpdb.week("20240105", {})
        wwpdb.broken = {"obsolete.pdb"}
        with pytest.raises(SitegenError, match=r"obsolete\.pdb: .*500"):
            lab.collect("2024-01-10")
        wwpdb.broken = set()
        (wwpdb.data / "status/20231229/added.pdb").write_text("<html>Down for maintenance</html>")
        with pytest.raises(SitegenError, match=r"added\.pdb: .*not a list"):
            lab.collect("2024-01-10")
        shutil.rmtree(wwpdb.data)
        with pytest.raises(SitegenError, match="no weekly lists"):
            lab.collect("2024-01-10")
    with pytest.raises(SitegenError, match="cannot be reached"):
        lab.collect("2024-01-10")
    assert not (lab.folder / "snapshots" / "2024_01_10").exists()


@pytest.mark.parametrize("layout", ["week", "holdings"])
@pytest.mark.parametrize("today", ["2024-01-03T18:00", "2030-01-01T00:00"])
def test_an_archive_that_has_stopped_fails_the_run(lab, wwpdb, set_clock, layout, today):
    set_clock(today)
    getattr(wwpdb, layout)("20231229", {"1aaa": entry(1, "2024-01-03")})
    with wwpdb.served() as url:
        lab.configure("", url)
        assert list(lab.collect().chains) == ["1aaa_A"]
        with pytest.raises(SitegenError, match="that of 2024-01-03, but that of 2024-01-10 is due"):
            lab.collect("2024-01-10")
    assert not (lab.folder / "snapshots" / "2024_01_10").exists()


@pytest.mark.parametrize("forbidden", ["2aaa.cif.gz", "obsolete.pdb", "added.pdb"])
def test_a_refusal_is_not_taken_for_a_missing_file(lab, wwpdb, forbidden):
    wwpdb.week("20231229", {"1aaa": entry(1), "2aaa": entry(2)})
    wwpdb.forbidden = {forbidden}
    with wwpdb.served() as url, pytest.raises(SitegenError, match=f"{forbidden}: the server refuses access"):
        lab.configure("", url)
        lab.collect()
    assert not (lab.folder / "snapshots" / "2024_01_03").exists()


def test_a_collection_follows_the_archive_to_its_new_layout(lab, wwpdb):
    wwpdb.week("20270709", {"1aaa": entry(1, "2027-07-14"), "2aaa": entry(2, "2027-07-14")})
    wwpdb.holdings("20200103", {"7old": entry(7, "2020-01-08"), "8old": entry(8, "2020-01-08")})
    with wwpdb.served() as url:
        lab.configure("", f"{url}/pub/pdb")
        lab.collect("2027-07-14")
        wwpdb.forbidden = {"latest"}
        revised = {"1aaa": entry(1, "2027-07-14"), "8old": entry(8, "2020-01-08")}
        new = {"3aaa": entry(3, "2027-07-21"), "pdb_10004bbb": entry(4, "2027-07-21")}
        wwpdb.holdings("20270716", revised | new, obsolete=["2aaa"])
        wwpdb.holdings("20270723", {"5aaa": entry(5, "2027-07-28")}, obsolete=["3aaa"])
        wwpdb.requests.clear()
        assert list(lab.collect("2027-07-21").chains) == ["1aaa_A", "3aaa_A", "pdb_10004bbb_A"]
        assert (lab.result.removed, lab.result.skipped) == (["2aaa_A"], [])
        assert list(lab.collect("2027-07-28").chains) == ["1aaa_A", "5aaa_A", "pdb_10004bbb_A"]
    fetched = sorted(path.rpartition("/")[2] for path in wwpdb.requests if path.endswith(".cif.gz"))
    assert fetched == [f"pdb_{name}.cif.gz" for name in ("00003aaa", "00005aaa", "00008old", "10004bbb")]


@pytest.mark.parametrize("content", [b"<html>", gzip.compress(b"[1]"), gzip.compress(b'{"1AAA": "soon"}')])
def test_damaged_holdings_are_named(lab, wwpdb, content):
    wwpdb.holdings("20231229", {"1aaa": entry(1, "2024-01-03")})
    next(wwpdb.folder.rglob("released_structures*")).write_bytes(content)
    with wwpdb.served() as url, pytest.raises(SitegenError, match=r"dates\.json\.gz: "):
        lab.configure("", url)
        lab.collect()
