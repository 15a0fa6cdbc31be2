import contextlib
import dataclasses
import gzip
import random

import pandas as pd
import pytest

import sitegen
import support
from sitegen.common import limits
from support import write_snapshot

CHAINS = """\
chain|sequence|dssp|accessibility|released|experiment|resolution|novel|note
1e10_A|ACDEF|HHGLE|1 20 ? 140 5|2001-02-14|X-ray|1.85|true|kept
1E10|KLMN|LEEL|0.5 3 4 5|2001-02-01|NMR||false|
NA|PQR|L?T||||||
"""
PREDICTIONS = """\
chain|states|reliability|accessibility|family_size|blind
NA|LLH|019|0 16 100|1200|false
1e10_A|HHLLE|98765|||true
"""


def contents(folder):
    snapshot = sitegen.load(folder)
    method = snapshot.methods["m"]
    facts = snapshot.chains.facts.to_csv(), method.facts.to_csv(), method.reliability.values.tolist()
    return sitegen.chain_scores(snapshot).to_csv(), snapshot.chains.accessibility.values.astype(str).tolist(), facts


def test_the_model_holds_what_the_files_say(tmp_path):
    snapshot = sitegen.load(write_snapshot(tmp_path, CHAINS, {"m": PREDICTIONS}))
    chains, method = snapshot.chains, snapshot.methods["m"]
    assert chains.ids == ("1E10", "1e10_A", "NA")
    assert [chains.dssp.text(number) for number in range(3)] == ["LEEL", "HHGLE", "L?T"]
    assert chains.facts["novel"].fillna(True).tolist() == [False, True, True]
    assert chains.facts.loc["1e10_A", ["resolution", "released", "note"]].tolist() == [
        1.85,
        pd.Timestamp("2001-02-14"),
        "kept",
    ]
    assert method.states.present.tolist() == [False, True, True]
    assert (method.reliability[2].tolist(), method.accessibility[2].tolist()) == ([0, 1, 9], [0, 16, 100])


def test_the_model_cannot_be_changed(tmp_path):
    snapshot = sitegen.load(write_snapshot(tmp_path, CHAINS, {"m": PREDICTIONS}, "[methods.m]\nfactors = {a = 1}"))
    with pytest.raises(ValueError, match="read-only"):
        snapshot.chains.dssp.values[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        snapshot.chains = None
    for mapping in (snapshot.methods, snapshot.settings.methods, snapshot.methods["m"].about.factors):
        with pytest.raises(TypeError):
            mapping["x"] = 1
    facts = snapshot.chains.facts
    facts["novel"] = False
    assert snapshot.chains.facts["novel"].any()


def heading(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


def quoted(text):
    return "".join(",".join(f'"{cell}"' for cell in line.split("|")) + "\n" for line in text.splitlines())


SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "commas": lambda text: text.replace("|", ","),
    "commas and spaces": lambda text: text.replace("|", ", "),
    "all quoted": quoted,
    "semicolons and decimal commas": lambda text: "sep=;\n" + text.replace("|", ";").replace(".", ","),
    "empty rows": lambda text: text.replace("\n", "\n\n|||\n"),
    "a title": lambda text: 'My "chain" table, February\n\n' + text,
    "headings in another case": heading(lambda line: line.title().replace("_", " ")),
    "trailing separators": lambda text: text.replace("\n", "||\n"),
    "no last line end": str.rstrip,
    "rows reversed": lambda text: "\n".join([text.split("\n")[0], *text.split("\n")[:0:-1]]),
    "spreadsheet words": lambda text: (
        text.replace("true", "TRUE").replace("false", "No").replace("X-ray", "X-RAY DIFFRACTION")
    ),
    "thousands": lambda text: text.replace("1200", "1,200"),
    "other loop letters": lambda text: text.replace("LEEL", " EE ").replace("HHLLE", "hhc-e"),
    **{
        f"dates as {one}": lambda text, one=one, other=other: text.replace("2001-02-14", one).replace(
            "2001-02-01", other
        )
        for one, other in [
            ("14.02.2001", "01.02.2001"),
            ("2/14/2001", "2/1/2001"),
            ("14/02/01", "01/02/01"),
            ("14-FEB-01", "01-FEB-01"),
            ("February 14, 2001", "Thu, 1st Feb 2001"),
            ("2001/02/14 00:00:00", "20010201"),
        ]
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_same(tmp_path, way):
    clean = write_snapshot(tmp_path / "clean", CHAINS, {"m": PREDICTIONS})
    assert contents(write_snapshot(tmp_path / "saved", SAVED[way](CHAINS), {"m": SAVED[way](PREDICTIONS)})) == contents(
        clean
    )


def test_csv_and_gzip_are_read(tmp_path):
    expected = contents(write_snapshot(tmp_path, CHAINS, {"m": PREDICTIONS}))
    (tmp_path / "chains.tsv").unlink()
    (tmp_path / "chains.csv.gz").write_bytes(gzip.compress(CHAINS.replace("|", ",").encode()))
    assert contents(tmp_path) == expected
    (tmp_path / "chains.tsv").write_text(CHAINS)
    assert "same name" in sitegen.check(tmp_path)[0].cause


@pytest.mark.parametrize(
    ("table", "old", "new", "line", "cause"),
    [
        ("m", "HHLLE|98765", "HHLL|", 3, "chain 1e10_A has 4 predicted states but 5 residues"),
        ("m", "HHLLE", "HH?LE", 3, "chain 1e10_A has the unknown letter '?' at position 3"),
        ("m", "1e10_A", "1e10_a", 3, "chain 1e10_a has no row in chains.tsv"),
        ("m", "NA|LLH|019|0 16 100", "1e10_A|HHHHH||", 3, "chain 1e10_A is a duplicate of line 2"),
        ("m", "98765", "9.87E+50", 3, "chain 1e10_A has the reliability 9.87E+50: a spreadsheet"),
        ("m", "|019|", "|19|", 2, "chain NA has 2 reliability digits but 3 residues"),
        ("m", "0 16 100", "0 16", 2, "chain NA has 2 accessibility values"),
        ("m", "0 16 100", "0 nan 1", 2, "chain NA has the accessibility 'nan' at position 2"),
        ("m", "0 16 100", "0 0.16 1", None, "seems to be a fraction"),
        ("m", "0 16 100", "0 16 210", None, "seems to be in Å²"),
        (
            "chains",
            "kept\n1E10|KLMN|LEEL|0.5 3 4 5|2001-02-01|NMR||false|",
            '"\n1E10|KLMN|LEEL|||||false|"',
            2,
            "whole rows",
        ),
        ("m", "0 16 100", "bbe", None, "without their threshold"),
        ("m", "|true", "|perhaps", 3, "'perhaps' in the column blind"),
        ("m", "|true", "|true|extra", 3, "has 7 cells but the header has 6"),
        ("m", "states", "prediction", 1, "no header row has the column states"),
        ("chains", "HHGLE", "HHGL", 2, "chain 1e10_A has 4 observed states but 5 residues"),
        ("chains", "0.5 3 4 5", "1 3 4?", 3, "the accessibility '4?' at position 3"),
        ("chains", "0.5 3 4 5", "1 3 4 ?5", 3, "the accessibility '?5' at position 4"),
        ("chains", "0.5 3 4 5", f"1 3 4 {2**64 + 5}", 3, "at position 4"),
        ("m", "0 16 100", "0 ? 100", 2, "the accessibility '?' at position 2"),
        ("chains", "KLMN", "KL1N", 3, "unknown letter '1' at position 3"),
        ("chains", "LEEL", "", 3, "chain 1E10 has no observed states"),
        ("chains", "2001-02-01", "01/02/2001", 3, "'01/02/2001' in the column released"),
        ("chains", "1.85", "good", 2, "'good' in the column resolution"),
        ("chains", "note", "Novel", 1, "two columns are called 'novel'"),
        ("chains", "kept", '"kept', 2, "quotation mark"),
    ],
)
def test_a_fault_is_named_with_its_file_line_and_remedy(tmp_path, table, old, new, line, cause):
    tables = {"chains": CHAINS, "m": PREDICTIONS}
    tables[table] = tables[table].replace(old, new)
    (problem,) = sitegen.check(write_snapshot(tmp_path, tables.pop("chains"), tables))
    assert (problem.file.removeprefix("predictions/"), problem.line) == (f"{table}.tsv", line)
    assert cause in problem.cause and problem.remedy


def test_digits_that_a_spreadsheet_rounded_are_not_taken_for_zeros(tmp_path):
    chains = f"chain|sequence|dssp\na|{'A' * 40}|{'H' * 40}\n"
    table = f"chain|states|reliability\na|{'H' * 40}|{'987654321987654'.ljust(40, '0')}\n"
    assert "was rounded as a number" in sitegen.check(write_snapshot(tmp_path, chains, {"m": table}))[0].cause


@pytest.mark.parametrize(
    ("settings", "line", "words"),
    [
        ("format = 4\ndate = 2001-02-22", 1, "format '4' is unknown"),
        ("format = 1", None, "date is missing"),
        ('format = 1\ndate = "03/04/2001"', 2, "unclear which is the day"),
        ("format = 1\ndate = 2001-02-22\ntitle = no quotes", 3, "not valid TOML"),
        ("format = 1\ndate = 2001-02-22\n[methods.m]\nrankd = false", 4, "Did you mean ranked?"),
        ("format = 1\ndate = 2001-02-22\n[methods.M]\nranked = false", None, "same letter case"),
        ("format = 1\ndate = 2001-02-22\nrevision = 2", 3, "needs a reason"),
        ('format = 1\ndate = 2001-02-22\n[studies.s]\nbaseline = "m"\nmethods = ["x"]', None, "'x', which has no"),
    ],
)
def test_faulty_settings(tmp_path, settings, line, words):
    (write_snapshot(tmp_path, CHAINS, {"m": PREDICTIONS}) / "snapshot.toml").write_text(settings)
    (problem,) = sitegen.check(tmp_path)
    assert (problem.file, problem.line) == ("snapshot.toml", line) and words in str(problem)


def test_the_command_lists_every_problem_in_one_run(tmp_path):
    wrong = "chain|states\n" + "".join(f"x{number}|H\n" for number in range(30))
    write_snapshot(
        tmp_path, CHAINS.replace("HHGLE", "HHGLX"), {"a": wrong, "b": "chain|states\nNA|H"}, "titel = 1\nlicense = 2"
    )
    done = support.sitegen("check", tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith("34 problems.\n") and "predictions/a.tsv, line 31: chain x29" in done.stderr
    assert (
        "predictions/b.tsv, line 2: chain NA has 1 predicted states but 3 residues.\n"
        "Predict the sequence in chains.tsv, or remove the row."
    ) in done.stderr


def test_titin_fits_and_a_chain_past_the_limit_does_not(tmp_path):
    for length, problems in ((35_000, 0), (limits.CHAIN_LENGTH + 1, 1)):
        chains = f"chain|sequence|dssp|accessibility\nt|{'A' * length}|{'H' * length}|{'100.25 ' * length}\n"
        assert len(sitegen.check(write_snapshot(tmp_path / str(length), chains))) == problems


@pytest.mark.parametrize(
    ("unit", "words"), [(b"A", "line is longer"), (b"\n", "longer than the limit"), (b"a\tA\tH\n", "check stopped")]
)
def test_a_gzip_bomb_is_refused_under_a_cap_on_memory_and_time(tmp_path, unit, words):
    resource = pytest.importorskip("resource")
    (write_snapshot(tmp_path, "") / "chains.tsv").unlink()
    member = gzip.compress(unit * (10_000_000 // len(unit)))
    (tmp_path / "chains.tsv.gz").write_bytes(gzip.compress(b"chain\tsequence\tdssp\n") + member * 500)
    done = support.sitegen(
        "check", tmp_path, timeout=60, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)
    )
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr


def test_too_many_methods_are_refused(tmp_path):
    write_snapshot(tmp_path, CHAINS, {f"m{number}": "" for number in range(limits.METHODS + 1)})
    assert "the limit is 200" in sitegen.check(tmp_path)[0].cause


def mutated(content, generator):
    pieces = [
        b"",
        b"\t",
        b"\n",
        b'"',
        b"\0",
        b"\xff",
        b"?",
        b" ",
        b"-",
        b"9" * 30,
        b"1e999",
        b",",
        b"=",
        b"[",
        "é²٣".encode(),
    ]
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(content) + 1)
        content = content[:at] + generator.choice(pieces) + content[at + generator.choice([0, 0, 1, 3, 40]) :]
    return content


def test_fuzzed_files_give_scores_or_our_own_error(tmp_path, rounds=400):
    settings = 'authors = ["x"]\n[methods.m]\nburied_below = 25\n[studies.s]\nbaseline = "m"\nmethods = ["m"]\n'
    write_snapshot(tmp_path, CHAINS.replace("note", "breaks").replace("kept", "2 3"), {"m": PREDICTIONS}, settings)
    generator, read = random.Random(0), 0
    for _ in range(rounds):
        path = tmp_path / generator.choice(["chains.tsv", "predictions/m.tsv", "snapshot.toml"])
        original = path.read_bytes()
        path.write_bytes(mutated(original, generator))
        with contextlib.suppress(sitegen.InputError):
            read += sitegen.chain_scores(tmp_path)["q3"].between(0, 100).all()
        path.write_bytes(original)
    assert 0 < read < rounds
