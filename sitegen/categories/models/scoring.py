"""Scores a snapshot's coordinates target by target, on all cores."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from sitegen.categories.models.atoms import CA, Chain, laid_out
from sitegen.categories.models.comparison import Target
from sitegen.categories.models.confidence import areas_under_roc, stated_confidence
from sitegen.common.arrays import Floats, Integers, run_sums
from sitegen.common.messages import tracked
from sitegen.common.on_disk import moved_to_disk
from sitegen.common.parallel import in_processes, in_threads, usable_cores, usable_processes
from sitegen.common.sequences import BACKBONE
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.scores import Groups, Scores
from sitegen.snapshot.kinds import COORDINATES, ChainFile, Kind
from sitegen.snapshot.model import Snapshot, Track
from sitegen.snapshot.settings import Method
from sitegen.structures.write import chain_in

_MODELS_FOR_PROCESS = 2_500  # to repay its start
WITH_ALPHAS, WITH_BACKBONE, WITH_SIDE_CHAINS = 1, 2, 3  # the levels of a chain's atoms; Cβ counts as backbone


class Task(NamedTuple):
    """All that is needed of one target, so that another process can score it."""

    sequence: str
    subunits: dict[str, str]
    interfaces: list[tuple[str, str]]
    structure: ChainFile
    models: list[tuple[str, ChainFile, Method]]  # each with its method's name and settings
    detailed: bool  # whether pages are to be made


class Scored(NamedTuple):
    residues: int
    values: Mapping[str, Mapping[str, float]]  # by method, and by measure or count
    tracks: Mapping[str, ArrayLike]


@dataclass(eq=False)
class DetailedScores(Scores):
    details: dict[str, Track] = field(default_factory=dict)  # a method's are named as in lddt/METHOD

    def track(self, name: str, method: int) -> Track | None:
        return self.details.get(f"{name}/{self.methods[method]}")


def score_targets(
    evaluation: Evaluation, kind: Kind[ChainFile], work: Callable[[Task], Scored], scores: DetailedScores
) -> None:
    """Fills blank `scores` from each target that has a model. `work` may run in other processes."""
    chains, methods, tasks = evaluation.snapshot.chains, evaluation.methods, {}
    for number, name in enumerate(chains.ids):
        models = [(method.name, method.of(kind)[name], method.about) for method in methods if name in method.of(kind)]
        if name in chains.structures and chains.has_subunits[number] == (kind is not COORDINATES):
            facts = chains.sequence.text(number), chains.subunits(number), chains.interfaces(number)
            tasks[number] = Task(*facts, chains.structures[name], models, evaluation.evaluations.detailed)
    processes = usable_processes(sum(len(task.models) for task in tasks.values()) // _MODELS_FOR_PROCESS)
    if processes > 1:
        results = in_processes(work, tasks.values(), processes)
    else:
        results = in_threads(work, tasks.values(), min(usable_cores(), len(tasks)))
    rows, columns = {method.name: row for row, method in enumerate(methods)}, scores.values | scores.counts
    # Tracks grow in place. Joining their pieces at the end would take twice the memory.
    contents: dict[str, bytearray] = defaultdict(bytearray)
    lengths: dict[str, Integers] = defaultdict(lambda: np.zeros(len(chains) + 1, np.int64))
    for scored, number in zip(tracked(results, "Scoring models", len(tasks)), tasks, strict=True):
        scores.residues[number] = scored.residues
        for method, values in scored.values.items():
            for name, value in values.items():
                columns[name][rows[method], number] = value
        for name, piece in scored.tracks.items():
            contents[name] += np.asarray(piece, np.float32).tobytes()
            lengths[name][number + 1] = np.size(piece)
    stored = moved_to_disk([np.frombuffer(content, np.float32) for content in contents.values()])
    scores.details = {name: Track(flat, lengths[name].cumsum()) for name, flat in zip(contents, stored, strict=True)}


@dataclass(eq=False)
class ModelScores(DetailedScores):
    """Each structure and model has the level of its atoms in the track `level`.

    A method that declares a confidence has the tracks `confidence`, higher where it is surer, and `lddt_ca`. For
    pages, every method has `lddt`, `lddt_ca` and the `motion` of the TM-score's superposition.
    """

    def atom_levels(self, method: int | None = None) -> Floats:
        """By chain: of a method's models, or of the structures."""
        track = self.details.get("level") if method is None else self.track("level", method)
        return np.zeros(len(self.chains)) if track is None else run_sums(track.values, track.lengths)

    def confidences(self, method: int, chains: Integers) -> tuple[Floats, Floats, Integers]:
        """The confidence and the Cα lDDT of these chains' residues, and how many each chain has."""
        confidence = self.track("runs_confidence", method) or self.track("confidence", method)
        lddt_ca = self.track("runs_lddt_ca", method) or self.track("lddt_ca", method)
        if confidence is None or lddt_ca is None:
            return np.empty(0), np.empty(0), np.zeros(len(chains), np.int64)
        return confidence.take(chains).values, lddt_ca.take(chains).values, confidence.lengths[chains]

    def pooled(self, groups: Groups) -> dict[str, Floats]:
        areas = np.full((len(groups.methods), len(groups.sizes)), np.nan)
        for row, method in zip(areas, groups.methods, strict=True):
            confidence, lddt_ca, lengths = self.confidences(method, groups.chains)
            if len(confidence):
                sizes = run_sums(lengths, groups.sizes, np.int64)
                row[:] = areas_under_roc(confidence, lddt_ca, sizes, cumulative=groups.cumulative)
        return {"confidence_auc": areas}


# Both categories rank the same models, which are scored once: by snapshot, and by whether pages are to be made.
_SCORED: WeakKeyDictionary[Snapshot, dict[bool, ModelScores]] = WeakKeyDictionary()


def score_models_in(evaluation: Evaluation) -> ModelScores:
    """With the values of those predictions that the evaluation's category shows."""
    known, detailed = _SCORED.setdefault(evaluation.snapshot, {}), evaluation.evaluations.detailed
    if detailed not in known:
        scores = ModelScores(**vars(evaluation.blank_scores(np.zeros(evaluation.shape[1], np.int64))))
        score_targets(evaluation, COORDINATES, _score_chain, scores)
        known[detailed] = scores
    values = known[detailed].values
    shown = {name: np.where(evaluation.predicted, values[name], np.nan) for name in evaluation.category.by_name}
    return replace(known[detailed], values=shown)


def _score_chain(task: Task) -> Scored:
    target = Target(laid_out(chain_in(task.structure, task.sequence)))
    values: dict[str, dict[str, float]] = {}
    tracks: dict[str, ArrayLike] = {"level": _atom_level(target.structure)}
    for name, file, about in task.models if target.residues else ():
        stored = chain_in(file, task.sequence)
        model = laid_out(stored)
        values[name], lddt, lddt_ca, motion = target.compare(model)
        tracks[f"level/{name}"] = _atom_level(model)
        if task.detailed:
            tracks |= {f"lddt/{name}": lddt, f"lddt_ca/{name}": lddt_ca, f"motion/{name}": motion}
        if about.confidence:
            confidence = stated_confidence(stored, about.confidence)
            values[name]["confidence_auc"] = areas_under_roc(confidence, lddt_ca, np.array([len(lddt_ca)]))[0]
            for kind, own in (("confidence", confidence), ("lddt_ca", lddt_ca)):
                tracks[f"{kind}/{name}"] = own
                if runs_of := about.runs_of:  # a method pools all its runs' residues, though the viewer shows the first
                    tracks[f"runs_{kind}/{runs_of}"] = np.append(tracks.get(f"runs_{kind}/{runs_of}", []), own)
    return Scored(target.residues, values, tracks)


def _atom_level(chain: Chain) -> int:
    used = np.flatnonzero(chain.present.any(axis=0))
    if (used > len(BACKBONE)).any():
        return WITH_SIDE_CHAINS
    return WITH_BACKBONE if (used != CA).any() else WITH_ALPHAS
