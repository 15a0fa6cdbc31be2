"""Importing other programs' files into a snapshot."""

import dataclasses
import datetime
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from sitegen.api import reading
from sitegen.api.reading import Paths, StrPath, Training, as_paths, reader_for
from sitegen.categories import category_named
from sitegen.common.cells import Names
from sitegen.common.errors import SitegenError
from sitegen.common.messages import counted
from sitegen.common.package import EXTRAS
from sitegen.importing.import_report import ImportReport
from sitegen.importing.importer import Importer, RecordsByMethod
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options, checked_choices
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.snapshot.layout import check_method_name, release_named
from sitegen.snapshot.write import editing


def add(
    snapshot: StrPath,
    files: Paths = (),
    *,
    observed: bool = False,
    method: str | None = None,
    run: str | int | None = None,
    label: str | None = None,
    description: str | None = None,
    citation: str | None = None,
    url: str | None = None,
    version: str | None = None,
    blind: bool | None = None,
    buried_below: float | None = None,
    confidence: str | None = None,
    training: Training = None,
    category: str | None = None,
    sequences: Paths | None = None,
    input_format: str | None = None,
    columns: Mapping[str, str] | None = None,
    test_set: str | None = None,
    mask: Names = None,
    mask_out: Names = None,
    no_mask: bool = False,
    states: str | None = None,
    assembly: str | None = None,
    interfaces: StrPath | None = None,
    replace: bool = False,
    skip_bad: bool = False,
) -> ImportReport:
    """Import files, folders or archives as `observed` chains, or as the predictions of `method`.

    With neither, the files must say what they hold, as JPred's concise files do. The snapshot is made if need be.
    With no files, a method that is there gets its description or its `training`.
    `run` names one run of the method, such as a training seed; its runs are ranked as one row.
    `training` is the FASTA on which it was trained: the chains that have a homologue there are recorded.
    `category` is needed only where the files do not tell it. `sequences` is FASTA, for predictions that hold none.
    `test_set` picks a split and names the chains' test set. Residues are scored where each column in `mask` is true
    and each in `mask_out` is false, or everywhere under `no_mask`. `states` spells numbered states, as in "HEC".
    `assembly` and `interfaces` say which chains of a structure make a target of several.
    `label` to `confidence` describe the method; `columns` maps id, sequence, observed, predicted, reliability or
    accessibility to a table's heading. Nothing changes if any file is faulty, unless `skip_bad`, or if existing data
    would be overwritten, unless `replace`: both raise InputError.
    """
    given = {"label": label, "description": description, "citation": citation, "url": url, "version": version}
    about = {key: text for key, text in given.items() if text is not None}
    if observed and (method is not None or blind is not None or buried_below is not None or training):
        raise SitegenError("Add observed chains and a method's predictions in two steps.")
    if method is not None and (mask or mask_out):
        raise SitegenError("A mask belongs to the observed states. Give it when you add those.")
    if about and method is None:
        raise SitegenError(f"--{next(iter(about))} describes a method. Name it with --method.")
    if buried_below is not None and not 0 < buried_below < 100:
        raise SitegenError("--buried-below is a percent between 0 and 100, such as 25.")
    if run is not None and (method is None or not str(run).strip()):
        raise SitegenError("--run names one run of a method, as in --method mine --run 1.")
    stored = method if run is None else f"{method}-{run}"
    for name in (name for name in (method, stored) if name is not None):
        check_method_name(name)
    needs_files = not (method and (about or training)) or blind is not None or buried_below or confidence
    inputs = [Files(as_paths(files))] if files or needs_files else []
    are_predictions = bool(method) or (not observed and _name_their_methods(inputs[0], category))
    told, reader = reader_for(category, inputs if are_predictions else [])
    reading.check_confidence([confidence], reader if are_predictions else reader_for(None)[1])
    choices = checked_choices(test_set, mask, mask_out, states, no_mask=no_mask, names_test_set=True)
    options = reading.checked_options(reader, input_format, columns, choices, sequences, assembly, interfaces)
    options = dataclasses.replace(options, skip_bad=skip_bad, replace=replace, blind=blind, buried_below=buried_below)
    if not are_predictions:
        # Unless the category needs one chain's atoms at once, they are kept until a prediction needs them.
        is_private = not category or reader.kind is ASSEMBLIES
        options = dataclasses.replace(options, role="observed" if observed else None, private_atoms=is_private)
    if wants_all := not (are_predictions or category):  # the atoms and, if they can be assigned, the states
        can_assign = all(map(find_spec, EXTRAS["collect"]))
        options = dataclasses.replace(options, needs=("states", "structures") if can_assign else ("structures",))
    folder, report = Path(snapshot), ImportReport(noun=category_named(told).target)
    with editing(folder, release_named(folder)[0] or datetime.date.today()) as editor:
        if inputs:
            importer = Importer(editor, options, report)
            files_reader = reader(options) if are_predictions else reading.observed_reader(reader, options)
            for name, records in _picked(stored or "", importer.read(files_reader, inputs[0])).items():
                _check_run(name, "" if run is None else method or "", editor)
                importer.store(files_reader, name, records, confidence)
            importer.finish()
            report.notes += _about_structures(importer, lacks_dssp=wants_all and "states" not in options.needs)
            if (about or run is not None) and stored not in report.methods:
                raise SitegenError(f"These files hold {', '.join(report.methods)}. Name one with --method.")
            if run is not None:
                editor.describe({"runs_of": method}, stored)
        elif stored not in {*editor.predictions, *(one.runs_of for one in editor.settings.methods.values())}:
            raise SitegenError(f"The snapshot has no method {stored}. Give its files too.")
        if isinstance(training, Mapping) and method and stored:
            training = {stored if name == method else name: file for name, file in training.items()}
        reading.record_training(training, report.methods or [stored or ""], editor, report)
        editor.describe(about, method)
    return report


def _name_their_methods(files: Files, category: str | None) -> bool:
    """Whether the files' names tell whose predictions they are, as in CASP's downloads."""
    sources = reader_for(category, [files])[1](Options(role="predicted")).choose(files, ImportReport())
    return bool(sources) and all(source.method for source in sources.values())


def _picked(name: str, groups: RecordsByMethod) -> RecordsByMethod:
    """Files that name their methods keep those names; if `name` is among them, it picks that one."""
    if name and (same := [method for method in groups if method.casefold() == name.casefold()]):
        return {name: groups[same[0]] + groups.get("", [])}
    return {method or name: group for method, group in groups.items()}


def _check_run(name: str, run_of: str, editor: Editor) -> None:
    """A run is stored as METHOD-RUN, which a method of its own may be called too."""
    about = editor.settings.methods.get(name)
    if name in editor.predictions and (was_run_of := about.runs_of if about else "") != run_of:
        if was_run_of:
            remedy = f"To add to it, pass --method {was_run_of} with --run. Otherwise choose another name."
            raise SitegenError(f"{name} is a run of {was_run_of}. {remedy}")
        raise SitegenError(f"This run would be stored as {name}, which is a method of its own. Give it another --run.")


def _about_structures(importer: Importer, *, lacks_dssp: bool) -> list[str]:
    editor, noun, notes = importer.editor, importer.report.noun, []
    if kept := len(editor.private_atoms.changes):
        notes.append(
            f"The coordinates of {counted(kept, noun)} are kept in {PRIVATE_ATOMS}/. They are not published, "
            f"until a {noun} gets a prediction that is scored against them."
        )
    if stored := len(editor.structures.changes):
        targets = counted(stored, noun)
        notes.append(f"The coordinates of {targets} are now in structures/. They are published with the snapshot.")
    if opened := len(importer.observations.opened):
        notes.append(f"Chains with gaps ({opened:,}) got an X, not scored, for each missing residue.")
    if (kept or stored) and lacks_dssp:
        notes.append("No states were assigned. For them, run pip install '.[collect]' and add these files again.")
    return notes
