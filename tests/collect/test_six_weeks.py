"""Six weeks against a loopback archive, which moves to its new layout on the way, with all that can go wrong."""

import datetime
import http.server
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

import sitegen
from collect.lab import as_mmcif, as_pdb, copier, has_ended, method, relative, sequence, serving, structure, wait_until
from sitegen.common.errors import SitegenError
from support import evaluated

WEDNESDAYS = {week: datetime.date(2027, 6, 23) + datetime.timedelta(7 * week) for week in range(1, 7)}
NOVEL = {week: [sequence(10 * week + chain) for chain in range(8)] for week in WEDNESDAYS}
HOMOLOGOUS = {week: sequence(f"homologous {week}") for week in WEDNESDAYS}
NEVER_RELEASED = sequence("withdrawn")
# In every generated structure these three pairs touch, and 1 and 50 are far apart.
CONTACTS = {"three": "13 38 0.9\n16 40 0.8\n12 38 0.7\n", "one": "13 38 0.9\n1 50 0.8\n"}
AT_A_FALSE_TIME = """
import datetime, sys
from sitegen.cli import main
from sitegen.collect import clock
clock.now = lambda: datetime.datetime.fromisoformat(sys.argv[1] + "Z")
main(sys.argv[2:])
"""


def day(week, offset):
    return WEDNESDAYS[week] + datetime.timedelta(offset)


def write_answers(lab, text):
    half = structure(text)
    del half[0][0][25:]
    answers = {"whole": as_pdb(structure(text)).decode(), "half": as_pdb(half).decode(), **CONTACTS}
    for suffix, answer in answers.items():
        lab.order(f"{text}.{suffix}", answer)


class Predictor(http.server.BaseHTTPRequestHandler):
    """Predicts loop throughout, once `before_answering` has run; with None it is down."""

    before_answering = staticmethod(lambda: None)

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).split()[1]
        if self.before_answering is None:
            self.send_error(400)
            return
        self.before_answering()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b">query1\n" + b"C" * len(text))

    def log_message(self, *_):
        pass


def test_six_weeks(lab, wwpdb, set_clock, monkeypatch):
    def announce(week, **others):
        wwpdb.announce({f"{week}nov": ["ACGU" * 10, *NOVEL[week]], f"{week}hom": [HOMOLOGOUS[week]], **others})

    def prerelease(week, offset=-4, time="04:00"):
        set_clock(f"{day(week, offset)}T{time}")
        return lab.prerelease()

    def release(week, obsolete=(), **others):
        entries = {f"{week}nov": structure(*NOVEL[week]), f"{week}hom": structure(HOMOLOGOUS[week])}
        files = {entry: as_mmcif(built, str(day(week, 0))) for entry, built in entries.items()} | others
        (wwpdb.week if week < 4 else wwpdb.holdings)(f"{day(week, -5):%Y%m%d}", files, obsolete)
        set_clock(f"{day(week, 0)}T18:00")
        draft = lab.collect(None)
        assert lab.result.failures == {}
        sitegen.freeze(lab.result.snapshot)
        return draft

    (lab.folder / "known.fa").write_text("".join(f">9ol{n}_A\n{relative(text)}\n" for n, text in HOMOLOGOUS.items()))
    for text in (NEVER_RELEASED, *HOMOLOGOUS.values(), *(text for texts in NOVEL.values() for text in texts)):
        write_answers(lab, text)
    with wwpdb.served() as archive, serving(Predictor) as server:
        settings = f'known = "known.fa"\nprerelease = "{archive}/announced.tsv"\nauthors = ["A test"]\n'
        settings += "".join(copier(lab, name, "contacts", name, "batch = 20") for name in CONTACTS)
        settings += "".join(copier(lab, name, "folds", name, "batch = 20") for name in ("whole", "half"))
        settings += copier(lab, "modeller", "modelling", "whole") + method("helix", "H", "batch = 20")
        settings += method("strand", "E", "batch = 20\ntrained_until = 2027-01-01")
        lab.configure(f'{settings}[methods.far]\nserver = "{server}"\nrequests_per_minute = 60000', archive)

        announce(1, **{"1off": [NEVER_RELEASED]})  # an entry that is withdrawn before its release
        prerelease(1)
        release(1)

        with pytest.raises(SitegenError, match="still that of an earlier release"):  # the list is a day late
            prerelease(2)
        announce(2)
        prerelease(2, -3)
        release(2)

        with pytest.raises(SitegenError, match="still that of an earlier release"):  # this one comes too late
            prerelease(3, -1)
        announce(3)
        release(3)

        announce(4)  # the server is down, and then answers after midnight
        monkeypatch.setattr(Predictor, "before_answering", None)
        assert prerelease(4).failures == {"far": 9}
        monkeypatch.setattr(Predictor, "before_answering", lambda _: set_clock(f"{day(4, 0)}T00:00:01"))
        assert prerelease(4, -1, "23:59").late == {"far": 9}
        monkeypatch.setattr(Predictor, "before_answering", lambda _: None)
        release(4)
        before_blind_headline = lab.result.snapshot

        announce(5)  # the run is killed, and the cache is lost
        lab.order(NOVEL[5][0], "hang")
        command = [sys.executable, "-c", AT_A_FALSE_TIME, f"{day(5, -4)}T04:00", "collect", lab.config]
        with subprocess.Popen([*command, "--prerelease", "-j", "1"], stderr=subprocess.DEVNULL) as run:
            try:
                pids = lab.hanging()
            finally:
                run.send_signal(signal.SIGKILL)
        wait_until(lambda: all(map(has_ended, pids)), 10)
        lab.order(NOVEL[5][0], "")
        shutil.rmtree(lab.folder / ".sitegen-cache")
        assert set(prerelease(5, -3).answers) - {"far"} == {"helix", "strand"}
        release(5)

        announce(6, **{"6new": [HOMOLOGOUS[1]]})  # an entry is withdrawn after its release, and another replaces it
        prerelease(6)
        successor = as_mmcif(structure(HOMOLOGOUS[1]), str(day(6, 0)), supersedes="1HOM")
        draft = release(6, ["1hom"], **{"6new": successor})

    novel = [f"{week}nov_{letter}" for week in WEDNESDAYS for letter in "ABCDEFGH"]
    homologous = [*(f"{week}hom_A" for week in range(2, 7)), "6new_A"]
    assert {chain: row["novel"] for chain, row in draft.chains.items()} == (
        dict.fromkeys(novel, "true") | dict.fromkeys(homologous, "false")
    )
    not_blind_in = {"strand": "", "far": "34"}  # weeks; the third for all others
    asked = {"modeller": homologous} | dict.fromkeys(("helix", "strand", "far"), novel + homologous)
    for name, rows in draft.predictions.items():
        expected = {
            chain: "" if chain[0] in not_blind_in.get(name, "3") else "true" for chain in asked.get(name, novel)
        }
        expected |= {"6new_A": "false"} if "6new_A" in expected else {}
        assert {chain: row["blind"] for chain, row in rows.items()} == expected, name
    answered = [draft.predictions[name]["5nov_A"]["answered"] for name in ("whole", "helix")]
    assert answered == ["2027-07-24T04:00:00Z", "2027-07-25T04:00:00Z"]
    assert draft.predictions["far"]["4nov_A"]["answered"] == "2027-07-21T00:00:01Z"

    site = lab.folder / "site"
    sitegen.build(lab.result.snapshot, site=site)
    assert sitegen.verify(site).ok

    def table(folder, measure, prefix=""):
        summary = pd.read_csv(site / "2027_08_04" / "data" / folder / "summary.csv")
        rows = summary[summary["set"].str.startswith(prefix) if prefix else summary["headline"]]
        return {row["method"]: (row["chains"], round(row[measure], 2)) for row in rows.to_dict("records")}

    states = draft.chains["1nov_A"]["dssp"]  # all chains have one shape
    q3 = {name: 2 * sum(map(states.count, letters)) for name, letters in (("helix", "HGI"), ("strand", "EB"))}
    q3["far"] = 100 - sum(q3.values())
    assert all(row["dssp"] == states for row in draft.chains.values())
    assert table("", "q3") == {name: (32, value) for name, value in q3.items()}
    assert table("", "q3", "overall_set_48") == {name: (48, value) for name, value in q3.items()}
    assert table("contacts", "long_l5") == {"three": (40, 30), "one": (40, 10)}
    assert table("contacts", "long_l5", "overall") == {"three": (48, 30), "one": (48, 10)}
    assert table("folds", "tm") == {"whole": (40, 1), "half": (40, 0.5)}
    assert table("modelling", "lddt") == {"modeller": (6, 100)}
    assert "32 novel chains that all three predicted blind" in (site / "2027_08_04" / "index.html").read_text()
    earlier = evaluated(sitegen.load(before_blind_headline))
    assert (earlier.headline.size, earlier.others) == (32, [])
