"""Scores a snapshot's models, each once, whichever of the two categories ranks it."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.models.atoms import CA, Chain, laid_out
from sitegen.categories.models.comparison import Target
from sitegen.categories.models.confidence import Ranked
from sitegen.categories.models.scores import AtomLevel, ModelScores
from sitegen.common.arrays import Floats
from sitegen.common.cores import in_processes, on_all_cores, usable_processes
from sitegen.common.messages import tracked
from sitegen.common.sequences import BACKBONE
from sitegen.ranking.evaluation import Evaluation
from sitegen.snapshot.model import ChainFile, Snapshot, Track
from sitegen.structures.chain import ProteinChain
from sitegen.structures.write import chain_in

_MODELS_FOR_PROCESS = 2_500  # to repay its start


class _Model(NamedTuple):
    method: int
    name: str
    file: ChainFile
    confidence: str | None
    runs_of: str | None


class _ScoringTask(NamedTuple):
    """All that is needed of one chain, so that another process can score it."""

    sequence: str
    structure: ChainFile
    models: list[_Model]


class _ScoredChain(NamedTuple):
    residues: int
    atoms: AtomLevel
    models: dict[int, tuple[dict[str, float], AtomLevel]]  # by method
    tracks: dict[str, NDArray[np.float32]]


_SCORED: WeakKeyDictionary[Snapshot, dict[bool, ModelScores]] = WeakKeyDictionary()


def score_models_in(evaluation: Evaluation) -> ModelScores:
    """With the values of those methods that appear in the evaluation's category."""
    known, detailed = _SCORED.setdefault(evaluation.snapshot, {}), evaluation.evaluations.detailed
    if detailed not in known:
        known[detailed] = _score_all(evaluation, detailed)
    values = {
        name: np.where(evaluation.predicted, known[detailed].values[name], np.nan)
        for name in evaluation.category.by_name
    }
    return replace(known[detailed], values=values)


def _score_all(evaluation: Evaluation, detailed: bool) -> ModelScores:
    snapshot, count = evaluation.snapshot, evaluation.shape[1]
    scores = ModelScores(**vars(evaluation.blank_scores(np.zeros(count, np.int64))))
    structure_atoms, model_atoms = np.zeros(count, np.uint8), np.zeros(evaluation.shape, np.uint8)
    numbers = [number for number, chain in enumerate(snapshot.chains.ids) if chain in snapshot.chains.structures]
    work, tasks = partial(_score_chain, detailed), [_task(snapshot, number) for number in numbers]
    processes = usable_processes(sum(len(task.models) for task in tasks) // _MODELS_FOR_PROCESS)
    scored = in_processes(work, tasks, processes) if processes > 1 else on_all_cores(work, tasks)
    tracks: dict[str, _GrowingTrack] = defaultdict(partial(_GrowingTrack, count))
    for chain, number in zip(tracked(scored, "Scoring models", len(numbers)), numbers, strict=True):
        scores.residues[number], structure_atoms[number] = chain.residues, chain.atoms
        for method, (values, model_atoms[method, number]) in chain.models.items():
            for name, value in values.items():
                scores.values[name][method, number] = value
        for name, piece in chain.tracks.items():
            tracks[name].append(number, piece)
    scores.details = {name: track.finished() for name, track in tracks.items()}
    scores.details |= {"structure_atoms": structure_atoms, "model_atoms": model_atoms}
    for method, areas in enumerate(scores.values["confidence_auc"]):
        areas[:] = Ranked(*scores.confidences(method, np.arange(count))).areas()
    return scores


def _task(snapshot: Snapshot, number: int) -> _ScoringTask:
    chain = snapshot.chains.ids[number]
    models = [
        _Model(index, name, method.models[chain], method.about.confidence, method.about.runs_of)
        for index, (name, method) in enumerate(snapshot.methods.items())
        if chain in method.models
    ]
    return _ScoringTask(snapshot.chains.sequence.text(number), snapshot.chains.structures[chain], models)


def _score_chain(detailed: bool, task: _ScoringTask) -> _ScoredChain:
    target = Target(laid_out(chain_in(task.structure, task.sequence)))
    scored = _ScoredChain(target.residues, _atoms_in(target.structure), {}, {})
    if not target.residues:
        return scored
    tracks: dict[str, Floats] = {"trace": target.alphas} if detailed else {}
    for index, name, file, confidence, _ in task.models:
        stored = chain_in(file, task.sequence)
        model = laid_out(stored)
        comparison = target.compare(model)
        scored.models[index] = comparison.values, _atoms_in(model)
        if confidence:
            tracks[f"confidence/{name}"] = _confidence(stored, confidence)
        if confidence or detailed:
            tracks[f"lddt_ca/{name}"] = comparison.lddt_ca
        if detailed:
            tracks |= {f"lddt/{name}": comparison.lddt, f"trace/{name}": comparison.moved}
    tracks |= _of_all_runs(task.models, tracks)
    scored.tracks.update({name: values.astype(np.float32).ravel() for name, values in tracks.items()})
    return scored


def _of_all_runs(models: list[_Model], tracks: dict[str, Floats]) -> dict[str, Floats]:
    """A method that has runs pools the residues of them all, though the viewer shows the first."""
    pieces: dict[str, list[Floats]] = {}
    for model in models:
        if f"confidence/{model.runs_of}" in tracks and f"confidence/{model.name}" in tracks:
            for kind in ("confidence", "lddt_ca"):
                pieces.setdefault(f"runs_{kind}/{model.runs_of}", []).append(tracks[f"{kind}/{model.name}"])
    return {name: np.concatenate(runs) for name, runs in pieces.items()}


def _atoms_in(chain: Chain) -> AtomLevel:
    used = np.count_nonzero(~np.isnan(chain.positions[:, :, 0]), axis=0) > 0
    if used[len(BACKBONE) + 1 :].any():
        return AtomLevel.SIDE_CHAINS
    return AtomLevel.BACKBONE if used.sum() > used[CA] else AtomLevel.ALPHA


def _confidence(model: ProteinChain, kind: str) -> Floats:
    """From each Cα's B-factor: pLDDT from 0 to 100, or the expected error in Å with a minus sign."""
    alphas = (model.atom_names == b"CA") & np.isfinite(model.b_factors)
    stated = model.b_factors[alphas].astype(np.float64)
    confidence = np.full(len(model.sequence), np.nan)
    if not stated.any():  # a column that was left empty
        return confidence
    if kind == "angstrom":
        stated = -stated
    elif stated.max() <= 1:  # as ESMFold can write it
        stated = (100 * stated).round(4)
    confidence[model.positions[alphas]] = stated
    return confidence


class _GrowingTrack:
    """Grows in place, chain after chain. Joining the pieces at the end would take twice the memory."""

    def __init__(self, chains: int) -> None:
        self._content, self._lengths = bytearray(), np.zeros(chains + 1, np.int64)

    def append(self, chain: int, piece: NDArray[np.float32]) -> None:
        self._content += piece.tobytes()
        self._lengths[chain + 1] = len(piece)

    def finished(self) -> Track:
        return Track(np.frombuffer(self._content, np.float32), self._lengths.cumsum())
