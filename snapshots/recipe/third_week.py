"""2001_03_01: the week after 2001_02_22, with structures, contacts and models."""

import datetime
import tomllib
from pathlib import Path

import msgspec
import pandas as pd

import contacts
import models
import secondary
import sitegen
import sources
from sitegen.collect.alignment.protocol import prepare_protocol
from sitegen.collect.alignment.settings import Variant
from sitegen.collect.novelty import mark_novelty
from sitegen.collect.settings import Collection
from sitegen.common.parallel import Workers
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.read import read_snapshot
from sitegen.snapshot.write import save, save_new
from templates import Library

EARLIER = sources.RECIPE.parent / "2001_02_22"
ADDITIONS = tomllib.loads((sources.RECIPE / "third_week.toml").read_text("utf-8"))
FAMILY_EVALUE = 0.001


def make(date: datetime.date, work: Path, collection: Collection, workers: Workers) -> Path:
    draft = carried_forward(date, work, collection, workers)
    save_new(draft, snapshot := work / "snapshots" / draft.settings.name)

    targets = pd.DataFrame.from_dict({chain: dict(row) for chain, row in draft.chains.items()}, orient="index")
    targets = targets[targets.experiment == "X-ray"]
    library = Library(sources.read_library(work), work / "hits")
    models.write_structures(targets, library, work / "structures")
    # With a category, `add` takes the coordinates alone, and leaves the chains' states as they are.
    sitegen.add(snapshot, work / "structures", observed=True, category="modelling")

    novel, others = (targets.sequence[targets.novel == flag] for flag in ("true", "false"))
    of_novel, of_others = families(novel, "big.fasta", collection), families(others, "small.fasta", collection)
    add_contacts(snapshot, novel, of_novel, work)
    for method in models.FOLDS:
        add_models(snapshot, "folds", method, of_novel, library, work)
    for method in models.MODELLING:
        add_models(snapshot, "modelling", method, of_others, library, work)
    return snapshot


def carried_forward(date: datetime.date, work: Path, collection: Collection, workers: Workers) -> Editor:
    """The bundled week before, with the new chains. Its own rows gain `identity` and are otherwise as they were."""
    draft = Editor(read_snapshot(EARLIER))
    table, known = sources.read_chains(work, date)
    chains = table.set_index("chain").to_dict("index")
    mark_novelty(chains, known, workers)
    new = {chain: row for chain, row in chains.items() if chain not in draft.chains}
    for chain, row in draft.chains.items():
        if all(row[column] == chains[chain][column] for column in ("homologue", "hssp_distance")):
            row["identity"] = chains[chain]["identity"]
    draft.chains.update(new)
    secondary.predict(new, draft, collection, workers)

    body, _, terms = draft.settings.description.rpartition("**Sources and terms.**")
    description = f"{body}{ADDITIONS['description']}\n**Sources and terms.**{terms}"
    overview = draft.settings.studies["overview"]
    overview = msgspec.structs.replace(overview, description=ADDITIONS["before_overview"] + overview.description)
    studies = {**draft.settings.studies, "overview": overview}
    draft.describe({"date": date, "title": ADDITIONS["title"], "description": description, "studies": studies})
    return draft


def families(sequences: pd.Series, database: str, collection: Collection) -> dict[str, Path]:
    """Each chain's alignment after three PSI-BLAST iterations. One search serves every method that needs it."""
    variant = Variant(database=str(collection.path(database)), evalue=FAMILY_EVALUE)
    protocol = prepare_protocol(variant, collection.cache / "alignments")
    return {chain: protocol.family(sequence).alignment for chain, sequence in sequences.items()}


def add_contacts(snapshot: Path, sequences: pd.Series, alignments: dict[str, Path], work: Path) -> None:
    fasta = work / "targets.fasta"
    fasta.write_text("".join(f">{chain}\n{sequence}\n" for chain, sequence in sequences.items()))
    for method in contacts.ESM2:
        contacts.write_esm2(method, sequences.to_dict(), work / "contacts" / method)
    contacts.write_freecontact(alignments, work / "contacts/freecontact")
    for method in [*contacts.ESM2, "freecontact"]:
        files, about = work / "contacts" / method, ADDITIONS["methods"][method]
        sitegen.add(snapshot, files, method=method, category="contacts", sequences=fasta, blind=False, **about)


def add_models(
    snapshot: Path, category: str, method: str, alignments: dict[str, Path], library: Library, work: Path
) -> None:
    files, about = work / "models" / method, ADDITIONS["methods"][method]
    templates = models.write_models(method, alignments, library, files)
    sitegen.add(snapshot, files, method=method, category=category, blind=False, **about)
    editor = Editor(read_snapshot(snapshot))
    for chain, template in templates.items():
        editor.method(method)[chain]["template"] = template
    save(editor)
