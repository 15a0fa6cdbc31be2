"""How each program lays out its output: which files are its models, and how it ranks them."""

import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sitegen.common.arrays import NUMPY_DAMAGE, read_npy_header
from sitegen.common.errors import InputError
from sitegen.common.files import check_packing
from sitegen.common.messages import counted
from sitegen.common.pdb_ids import COORDINATE_SUFFIX
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import PACKED_SUFFIX, Files
from sitegen.importing.readers import Source


class Layout(NamedTuple):
    """One way in which a program names its models.

    `pattern` matches the end of a path that has lost its extensions, and what comes before is the program's folder.
    Its group `job` names the target; if it has none, that folder does.
    """

    program: str
    pattern: str
    first_rank: int = 0  # in the pattern's group `rank`
    scores: str = ""  # FILE:ENTRY by which a model is ranked; in the file's name, {group} is a group of the pattern
    is_common: bool = False  # people give such names too, so they do not show that the folder is the program's
    is_best: bool = False  # it is a copy of the best of the models that the program's next layout names


_JOB, _ANY = r"(?P<job>[^/]+?)", r"[^/]*"
_PROTENIX_SCORES = "{name}_summary_confidence_sample_{sample}.json:ranking_score"
# Of one program's layouts, a folder is read by the first that it has: the later ones repeat the same models.
LAYOUTS = (
    Layout("AlphaFold 2", rf"ranked_(?P<rank>\d+)(_((un)?relaxed|af3)_{_ANY})?"),  # the longer names are MassiveFold's
    Layout("AlphaFold 2", rf"(un)?relaxed_model_\d{_ANY}"),
    # A job that has not ended has no ranks yet. A name with .r0 is that of a recycle.
    Layout("ColabFold", rf"{_JOB}(\.custom)?_(un)?relaxed_((model_\d_)?rank_(?P<rank>\d+)|\w*?model_\d)\w*", 1),
    Layout("ColabFold's first notebooks", r"rank_(?P<rank>\d+)_model_\d\w*", 1),
    Layout("OpenFold", rf"{_JOB}_((seq_)?model_(\d|esm)|finetuning|initial_training){_ANY}_(un)?relaxed"),
    Layout(
        "OpenFold3",
        rf"(?P<name>(seed_\d+/)?{_JOB}_seed_\d+_sample_\d+)_model",
        scores="{name}_confidences_aggregated.json:sample_ranking_score",
    ),
    # Its samples are numbered by rank, but only within one seed's folder.
    Layout(
        "Protenix",
        rf"(?P<name>seed_\d+/predictions/{_JOB}(_seed_\d+)?)_sample_(?P<sample>(?P<rank>\d+))",
        scores=_PROTENIX_SCORES,
    ),
    Layout("Protenix", rf"(?P<name>{_JOB}_seed_\d+)_sample_(?P<sample>\d+)", scores=_PROTENIX_SCORES),
    Layout("Chai", r"pred(\.model_idx_\d+)?\.rank_(?P<rank>\d+)"),
    Layout(
        "Chai",
        r"(?P<trunk>trunk_\d+/)?pred\.model_idx_(?P<sample>\d+)",
        scores="{trunk}scores.model_idx_{sample}.npz:aggregate_score",
    ),
    Layout("AlphaFold 3", rf"(?![^/]*seed-\d+_sample-){_JOB}_model", is_common=True, is_best=True),
    Layout(
        "AlphaFold 3",
        rf"seed-(?P<seed>\d+)_sample-(?P<sample>\d+)/((?P<name>{_JOB}_)seed-\d+_sample-\d+_)?model",
        scores="{name}ranking_scores.csv:ranking_score",
    ),
    Layout("AlphaFold Server", rf"fold_{_JOB}_model_(?P<rank>\d+)"),
    Layout("Boltz", rf"{_JOB}_model_(?P<rank>\d+)", is_common=True),
    Layout("I-TASSER", r"model(?P<rank>\d\d?)", 1),
    Layout("RoseTTAFold", r"(model/)?model_(?P<rank>\d)\.crderr", 1),
    Layout("RoseTTAFold end to end", r"t000_\.e2e"),
    Layout("CASP", r"(?P<job>[A-Z]\w+?)?(?P<group>TS\d{3})_(?P<rank>[1-6])o?(?P<domain>-D\d+)?", 1),
    Layout("CASP's servers", r"(?P<group>[^/]+)_TS(?P<rank>[1-6])", 1),
)
# What shows a folder to be a program's, though its models are zipped or were never made: ColabFold's citations and
# templates, AlphaFold Server's templates and Boltz's inputs.
_SIGN = re.compile(
    r"/(cite\.bibtex|[^/]+_(env|all|nofilter)[^/]*/templates_\d+/[^/]+"
    r"|(templates/)?[^/]+_template_hit_\d+_[^/]+|processed/manifest\.json)$"
)
_TEMPLATES = re.compile(r"/templates?(_\d+)?$")
_PATTERNS = [re.compile(f"/{layout.pattern}$") for layout in LAYOUTS]
_NEVER_A_MODEL = re.compile(
    r"(\.(json|pkl|pickle|npz|npy|a3m|sto|hhr|m8|ffdata|ffindex|png|svg|pdf|html|csv|tsv|md|bibtex|log|ya?ml|sh"
    r"|fasta|fa|faa)|/(README|LICENSE)\b[^/]*)$",
    re.IGNORECASE,
)


class _Model(NamedTuple):
    file: str
    layout: Layout
    folder: str
    parts: dict[str, str]  # the groups of the layout's pattern

    @property
    def target(self) -> str:
        return (self.parts.get("job") or self.folder.rpartition("/")[2]) + self.parts.get("domain", "")

    @property
    def named_rank(self) -> int:
        """From 1, or 0 where the name holds none."""
        if self.layout.is_best:
            return 1
        return int(self.parts["rank"]) - self.layout.first_rank + 1 if self.parts.get("rank") else 0

    @property
    def scores_path(self) -> str:
        return f"{self.folder}/{self.layout.scores.partition(':')[0].format(**self.parts)}"


def choose_models(files: Files, report: ImportReport, *, every: bool = False) -> dict[str, Source]:
    """The files to read: of each target, the model that its program ranks first, or else `every` one.

    In a program's folder, only what the program names as its models is taken. A target's only model is taken whatever
    its rank, since somebody chose it.
    """
    paths = {file: PACKED_SUFFIX.sub("", Path(file).absolute().as_posix()) for file in files.names}
    models, unnamed = _recognised(paths)
    jobs: dict[tuple[str, str, str, str], list[_Model]] = {}
    for model in _without_repeats(models, every):
        job_name = model.folder, model.layout.program, model.target, model.parts.get("group", "")
        jobs.setdefault(job_name, []).append(model)
    wanted = {model.scores_path for job in jobs.values() if len(job) > 1 for model in job if model.layout.scores}
    scores = {paths[file]: content for file, content in files.contents({f for f in paths if paths[f] in wanted})}
    has_groups = len({group for *_, group in jobs if group}) > 1
    chosen = dict.fromkeys(unnamed, Source())
    for (*_, target, group), job in jobs.items():
        try:
            ranks = _ranks(job, scores)
            taken = ranks if every else _first(job, ranks)
        except InputError as error:
            report.skip(error)
        else:
            chosen |= {file: Source(target, group if has_groups else "", rank) for file, rank in taken.items()}
    named = {model.file for model in models}
    passed = [file for file in paths if file not in chosen]
    _note(report, [file for file in passed if file in named], "model", "that the program does not rank first")
    _note(report, [file for file in passed if file not in named], "other file", "beside the models")
    return {file: chosen[file] for file in paths if file in chosen}


def _note(report: ImportReport, files: list[str], noun: str, why: str) -> None:
    if files:
        report.notes.append(f"Passed over {counted(len(files), noun)} {why}, such as {files[0]}.")


def _recognised(paths: Mapping[str, str]) -> tuple[list[_Model], list[str]]:
    """The files that a program names as its models, and those outside programs' folders that may be models."""
    candidates = {file: path for file, path in paths.items() if not _NEVER_A_MODEL.search(path)}
    models = {file: model for file, path in candidates.items() if (model := _as_model(file, path))}
    folders = {model.folder for model in models.values() if not model.layout.is_common}
    folders |= {path[: sign.start()] for path in paths.values() if (sign := _SIGN.search(path))}
    # An earlier prediction can serve as a template, and then keeps a model's name.
    models = {
        file: model
        for file, model in models.items()
        if folders.isdisjoint(_folders_above(model.folder)) or not _TEMPLATES.search(model.folder)
    }
    unnamed = [
        file
        for file, path in candidates.items()
        if file not in models
        and folders.isdisjoint(_folders_above(path))
        and (not models or COORDINATE_SUFFIX.search(path) or not Path(path).suffix)  # logs gather beside any models
    ]
    return list(models.values()), unnamed


def _as_model(file: str, path: str) -> _Model | None:
    stem = COORDINATE_SUFFIX.sub("", path)
    for layout, pattern in zip(LAYOUTS, _PATTERNS, strict=True):
        if match := pattern.search(stem):
            return _Model(file, layout, stem[: match.start()], match.groupdict(""))
    return None


def _folders_above(path: str) -> Iterator[str]:
    return (path[: slash.start()] for slash in re.finditer("/", path))


def _without_repeats(models: list[_Model], every: bool) -> Iterable[_Model]:
    """One model may come under two layouts, relaxed and unrelaxed, and in two formats."""
    layouts: dict[tuple[str, str], Layout] = {}
    for model in sorted(models, key=lambda model: (every and model.layout.is_best, LAYOUTS.index(model.layout))):
        layouts.setdefault((model.folder, model.layout.program), model.layout)
    distinct: dict[object, _Model] = {}
    for model in sorted(models, key=lambda one: ("unrelaxed" in Path(one.file).name, ".pdb" not in one.file)):
        if model.layout == layouts[model.folder, model.layout.program]:
            stem = COORDINATE_SUFFIX.sub("", PACKED_SUFFIX.sub("", model.file)).replace("unrelaxed", "relaxed")
            distinct.setdefault((model.folder, *model.parts.values()) if model.named_rank else stem, model)
    return sorted(distinct.values(), key=lambda model: (model.named_rank, model.file))


def _ranks(job: list[_Model], scores: Mapping[str, bytes | InputError]) -> dict[str, int]:
    """By the program's own scores where all of them are there, or else by the files' names; 0 if neither."""
    if len(job) > 1 and all(model.scores_path in scores for model in job):
        best_first = sorted(job, key=lambda model: -_score(model, scores[model.scores_path]))
        return {model.file: rank for rank, model in enumerate(best_first, 1)}
    named = [model.named_rank for model in job]
    is_ranking = min(named) > 0 and len(set(named)) == len(named)
    return {model.file: model.named_rank if is_ranking else 0 for model in job}


def _first(job: list[_Model], ranks: Mapping[str, int]) -> dict[str, int]:
    if first := [file for file, rank in ranks.items() if rank == 1 or len(job) == 1]:
        return {first[0]: 1}
    model = job[0]
    cause = f"it is one of {len(job)} models of one target, and the one ranked first is not among them, or not known."
    lacking = f"the model that {model.layout.program} ranks first"
    if model.layout.scores:
        lacking = f"all the files of scores, such as {Path(model.scores_path).name}"
    raise InputError.at(model.file, None, cause, f"Add {lacking}, or give only the model that is to count.")


def _score(model: _Model, content: bytes | InputError) -> float:
    if isinstance(content, InputError):
        raise content
    entry, file = model.layout.scores.partition(":")[2], model.scores_path
    try:
        if file.endswith(".json"):
            score = float(json.loads(content)[entry])
        elif file.endswith(".npz"):
            score = _number_in_npz(content, entry)
        else:
            rows = {(row["seed"], row["sample"]): row for row in csv.DictReader(io.StringIO(content.decode()))}
            score = float(rows[model.parts["seed"], model.parts["sample"]][entry])
    except (KeyError, csv.Error, *NUMPY_DAMAGE):
        score = math.nan
    if not math.isfinite(score):
        cause = f"it gives no {entry} for {Path(model.file).name}, so the models cannot be ranked."
        raise InputError.at(file, None, cause, "Restore it, or give only the model that is to count.")
    return score


def _number_in_npz(content: bytes, entry: str) -> float:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_packing(member := archive.getinfo(f"{entry}.npy"))
        with archive.open(member) as stream:
            *_, dtype = read_npy_header(stream)
            return float(np.frombuffer(stream.read(16), dtype).item())
