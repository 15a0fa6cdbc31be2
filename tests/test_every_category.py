"""Every category goes through every shared feature, alone and in pairs. All data are made up.

A new category joins with one entry in MAKERS.
"""

import datetime
import hashlib
import io
import os
import re
import shutil
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import sitegen
from categories.complexes.plain_complexes import disturbed, docked
from made_up import bent, globule, pdb_text, random_sequence
from pages import Page
from sitegen.categories import DECLARED
from sitegen.categories.complexes import scoring as complex_scoring
from sitegen.categories.models import scoring as model_scoring
from sitegen.cli import main

TARGETS, LENGTH = 54, 40
DATE = datetime.date(2027, 1, 6)
PARTIAL_TO, SET_TO, SEEN_TO, BLIND_FROM = 34, 44, 8, 16  # by the targets' numbers
# The two runs are close: under EVA's rule, runs far apart would join the methods on both sides into one rank.
ERRORS = {"good": 0.2, "poor": 0.6, "mine-1": 0.39, "mine-2": 0.41, "picky": 0.1, "guest": 0.4}
FEATURES = ("partial", "runs", "sets", "training", "blind", "weeks")


class Maker(NamedTuple):
    measure: str
    decimals: int
    target: object  # from a random generator: the sequences, the observed file, and a function that predicts it
    observed_suffix: str
    predicted_suffix: str
    novel: str = "true"


def tracks(rng, name):
    sequence, states = random_sequence(rng, LENGTH), np.repeat(rng.choice(list("HEL"), LENGTH // 4), 4)
    areas = rng.integers(0, 100, LENGTH)

    def table(heading, letters, numbers):
        cells = name, sequence, "".join(letters), " ".join(map(str, numbers))
        return f"chain\tsequence\t{heading}\taccessibility\n" + "\t".join(cells) + "\n"

    def predict(error):
        is_wrong, guesses = rng.random(LENGTH) < error, rng.choice(list("HEL"), LENGTH)
        percent = np.where(is_wrong, rng.integers(0, 40, LENGTH), areas * 2 // 3)
        return table("states", np.where(is_wrong, guesses, states), percent)

    return [sequence], table("dssp", states, areas), predict


def pairs(rng, name):
    sequence, atoms = random_sequence(rng, 2 * LENGTH), globule(rng, 2 * LENGTH)
    i, j = np.triu_indices(len(sequence), 6)
    distances = np.linalg.norm(atoms[i, 4] - atoms[j, 4], axis=1)

    def predict(error):
        scores = 1 / (1 + np.exp((distances + rng.normal(0, 20 * error, len(i)) - 8) / 8))
        rows = [f"{i[at] + 1} {j[at] + 1} 0 8 {scores[at]:.4f}" for at in np.argsort(-scores)[:300]]
        return "\n".join(["PFRMAT RR", f"TARGET {name}", "MODEL 1", sequence, *rows, "END", ""])

    return [sequence], pdb_text({"A": (sequence, atoms)}), predict


def coordinates(rng, name):
    sequence, atoms = random_sequence(rng, LENGTH), globule(rng, LENGTH)

    def predict(error):
        return pdb_text({"A": (sequence, bent(rng, atoms, 8 * error))})

    return [sequence], pdb_text({"A": (sequence, atoms)}), predict


def assemblies(rng, name):
    chains = docked(rng, [24, 22])

    def predict(error):
        return pdb_text(disturbed(rng, chains, 6 * error))

    return [sequence for sequence, _ in chains.values()], pdb_text(chains), predict


MAKERS = {
    "secondary": Maker("q3", 1, tracks, ".tsv", ".tsv"),
    "accessibility": Maker("q2", 1, tracks, ".tsv", ".tsv"),
    "contacts": Maker("long_l5", 1, pairs, ".pdb", ".rr"),
    "folds": Maker("tm", 3, coordinates, ".pdb", ".pdb"),
    "modelling": Maker("lddt", 1, coordinates, ".pdb", ".pdb", novel="false"),
    "complexes": Maker("dockq", 3, assemblies, ".pdb", ".pdb"),
}


def test_every_category_has_a_maker():
    assert set(MAKERS) == set(DECLARED)


def number_of(target):
    return int(re.search(r"\d+", target)[0])


class Files:
    """A category's observed files and predictions, and the scores of each method when it is scored alone."""

    def __init__(self, category, folder):
        self.category, self.maker, self.folder = category, MAKERS[category], folder
        rng, seen = np.random.default_rng(1), []
        for name in ("observed", *ERRORS):
            (folder / name).mkdir()
        for number in range(TARGETS):
            name = f"target{number:02}"
            sequences, observed, predict = self.maker.target(rng, name)
            seen += sequences if number < SEEN_TO else []
            (folder / "observed" / f"{name}{self.maker.observed_suffix}").write_text(observed)
            for method, error in ERRORS.items():
                (folder / method / f"{name}{self.maker.predicted_suffix}").write_text(predict(error))
        (folder / "training.fasta").write_text("".join(f">known{at}\n{text}\n" for at, text in enumerate(seen)))
        scored = sitegen.score_files(folder / "observed", [folder / name for name in ERRORS], category=category)
        rows = scored.per_chain
        rows["number"] = rows.iloc[:, 0].astype(str).map(number_of)
        self.scores = rows.astype({"method": str}).pivot(index="number", columns="method", values=self.maker.measure)
        self.scores["mine"] = self.scores[["mine-1", "mine-2"]].mean(axis=1)
        assert self.scores.shape == (TARGETS, len(ERRORS) + 1) and self.scores.notna().all(axis=None)

    def of(self, name, start=0, stop=TARGETS):
        return sorted((self.folder / name).iterdir())[start:stop]

    def means(self, methods, numbers):
        return self.scores.loc[list(numbers), list(methods)].mean().to_dict()

    def spelled(self, value):
        return f"{value:.{self.maker.decimals}f}"


def remembered(work):
    results = {}

    def once(task):
        models = [(name, file.read_bytes(), about) for name, file, about in task.models]
        contents = repr(task._replace(structure=task.structure.read_bytes(), models=models))
        key = hashlib.sha256(contents.encode()).digest()
        if key not in results:
            results[key] = work(task)
        return results[key]

    return once


@pytest.fixture(scope="module", autouse=True)
def equal_tasks_scored_once():
    """The cases give the same atoms to the scorers again and again. A task that differs in any way is scored anew."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_scoring, "_score_chain", remembered(model_scoring._score_chain))
        patch.setattr(complex_scoring, "_score_complex", remembered(complex_scoring._score_complex))
        yield


@pytest.fixture(scope="module", params=MAKERS)
def files(request, tmp_path_factory):
    return Files(request.param, tmp_path_factory.mktemp(request.param))


def snapshot_with(features, files, parent):
    folder, category = parent / f"{DATE:%Y_%m_%d}", files.category
    sitegen.new(folder, title="Made-up data", authors=["Example, Ada"])
    test_set = "early" if "sets" in features else None
    sitegen.add(folder, files.of("observed", 0, SET_TO), observed=True, category=category, test_set=test_set)
    sitegen.add(folder, files.of("observed", SET_TO), observed=True, category=category)

    def add(name, stop=TARGETS, **options):
        options = {"method": name, "category": category} | options
        if "blind" in features:
            sitegen.add(folder, files.of(name, 0, BLIND_FROM), blind=False, **options)
            sitegen.add(folder, files.of(name, BLIND_FROM, stop), blind=True, **options)
        else:
            sitegen.add(folder, files.of(name, 0, stop), **options)

    add("good", training=files.folder / "training.fasta" if "training" in features else None)
    add("poor")
    if "partial" in features:
        add("picky", PARTIAL_TO)
    if "runs" in features:
        add("mine-1", method="mine", run=1)
        add("mine-2", method="mine", run=2)
    table = read_tsv(folder / "chains.tsv").assign(novel=files.maker.novel)
    if "weeks" in features:
        table["released"] = table["chain"].map(week_of)
    table.to_csv(folder / "chains.tsv", sep="\t", index=False)
    if "weeks" in features:
        split_by_week(folder)
    return folder


def read_tsv(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def week_of(target):
    return str(DATE - datetime.timedelta(weeks=number_of(target) % 3))


def split_by_week(folder):
    for path in [folder / "chains.tsv", *folder.glob("*/*.tsv")]:
        table = read_tsv(path)
        path.unlink()
        for day, rows in table.groupby(table["chain"].map(week_of)):
            path.with_suffix("").mkdir(exist_ok=True)
            rows.to_csv(path.with_suffix("") / f"{day}.tsv", sep="\t", index=False)


def rankings_due(features):
    """The methods and targets of each ranking that these features call for. The first is the headline."""
    methods = ["good", "poor", *(["mine"] if "runs" in features else [])]
    due = {"headline": (methods, range(BLIND_FROM if "blind" in features else 0, TARGETS))}
    if "blind" in features:
        due["all"] = methods, range(TARGETS)
    if "partial" in features:
        due["with the partial method"] = [*methods, "picky"], range(PARTIAL_TO)
    if "training" in features:
        due["unseen"] = methods, range(SEEN_TO, TARGETS)
    if "sets" in features:
        due["set"] = methods, range(SET_TO)
    if "sets" in features and "training" in features:
        due["unseen of the set"] = methods, range(SEEN_TO, SET_TO)
    return due


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def has_ranking(table, files, methods, numbers):
    """Whether a table like summary.csv has just these methods on these targets, with the right means."""
    wanted = pytest.approx(files.means(methods, numbers), abs=1e-4)
    sets = (rows for _, rows in table.groupby("set") if (rows["chains"] == len(numbers)).all())
    return any(rows.set_index("method")[files.maker.measure].to_dict() == wanted for rows in sets)


def shows(rows, files, methods, numbers):
    """Whether each method has a row of text with its mean."""
    return all(
        any(re.search(rf"\b{method}\b.*(?<![\d.]){re.escape(files.spelled(mean))}(?!\d)", row) for row in rows)
        for method, mean in files.means(methods, numbers).items()
    )


def summary_in(release, category):
    own = release / "data" / category / "summary.csv"
    return pd.read_csv(own if own.exists() else release / "data" / "summary.csv")


def check_site(release, files, due):
    summary = summary_in(release, files.category)
    assert has_ranking(summary.query("headline"), files, *due["headline"])
    ranks = summary.query("headline").set_index("method")["rank"]
    assert ranks["good"] == 1 < ranks["poor"]
    pages = [Page(path) for path in release.rglob("*.html") if path.name == "index.html" or "sets" in path.parts]
    tables = [[" ".join(cells) for cells in table] for page in pages for table in page.tables]
    for name, ranking in due.items():
        assert has_ranking(summary, files, *ranking), name
        assert any(shows(rows, files, *ranking) for rows in tables), name


def check_table(snapshot, files, due, capsys):
    wanted = [name for name in due if "set" in name] or [name for name in due if "partial" not in name]
    table = sitegen.table(snapshot, category=files.category, measures=files.maker.measure)
    texts = {form: table.formatted(form) for form in ("table", "markdown", "latex")}
    command = "table", snapshot, "--category", files.category, "--measures", files.maker.measure, "--format", "csv"
    rows = pd.read_csv(io.StringIO(printed(capsys, *command))).rename(columns={"value": files.maker.measure})
    for name in wanted:
        assert has_ranking(rows, files, *due[name]), name
        for form, text in texts.items():
            assert shows(text.splitlines(), files, *due[name]), (name, form)


def check_score(snapshot, files, features, due, capsys):
    """Nothing says that the guest's predictions are blind, so all predictions count."""
    command = "score", snapshot, files.folder / "guest", "--category", files.category
    methods = [*due["headline"][0], "guest"]
    rows = pd.read_csv(io.StringIO(printed(capsys, *command, "--format", "csv")))
    text = printed(capsys, *command).splitlines()
    for numbers in {range(TARGETS), range(SEEN_TO if "training" in features else 0, TARGETS)}:
        assert has_ranking(rows, files, methods, numbers)
        assert shows(text, files, methods, numbers)


def check_correction(snapshot, site, files, due):
    """The last target goes, and with it a row of each table."""
    methods, numbers = due["headline"]
    last = sitegen.load(snapshot).chains.ids[-1]
    corrected = snapshot.with_name(f"{snapshot.name}_r2")
    sitegen.new(corrected, source=snapshot, without=[last], reason="Its structure was withdrawn")
    changes = sitegen.diff(snapshot, corrected)
    assert changes.chains.iloc[:, :2].to_numpy().tolist() == [[last, "removed"]] and changes.scores.empty
    ranks = changes.ranks.query("category == @files.category").set_index("method")
    after = ranks[f"{files.maker.measure}_after"].to_dict()
    assert after == pytest.approx(files.means(methods, numbers[:-1]), abs=1e-4)
    sitegen.freeze(corrected)
    [release] = sitegen.build(corrected, site=site)
    assert has_ranking(summary_in(release, files.category).query("headline"), files, methods, numbers[:-1])
    shutil.rmtree(corrected)


CASES = [(), *combinations(FEATURES, 1), *combinations(FEATURES, 2), FEATURES]


@pytest.fixture
def one_core(features):
    """On targets this small, threads mostly hand the interpreter to each other. The fullest case keeps every core."""
    if features == FEATURES or not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
    worker = number_of(os.environ.get("PYTEST_XDIST_WORKER", "0"))
    os.sched_setaffinity(0, [cores[worker % len(cores)]])
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.usefixtures("one_core")
@pytest.mark.parametrize("features", CASES, ids=lambda features: "+".join(features) or "plain")
def test_every_output_gives_the_same_numbers(files, features, tmp_path, capsys):
    snapshot, due, site = snapshot_with(features, files, tmp_path), rankings_due(features), tmp_path / "site"
    is_sealed = len(features) != 2  # each feature meets freezing, corrections, diff and verify, and so do all at once
    assert sitegen.check(snapshot) == []
    if is_sealed:
        sitegen.freeze(snapshot)
    [release] = sitegen.build(snapshot, site=site)
    check_site(release, files, due)
    check_table(snapshot, files, due, capsys)
    check_score(snapshot, files, features, due, capsys)
    if is_sealed:
        check_correction(snapshot, site, files, due)
        assert main(["verify", str(site)]) == 0
