"""Scores a snapshot's models of complexes, and lists their interfaces."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.categories.complexes.dockq import CLASSES
from sitegen.categories.complexes.target import Complex
from sitegen.categories.models.scoring import DetailedScores, Scored, Task, score_targets
from sitegen.common.arrays import Integers
from sitegen.ranking.evaluation import Evaluation
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.structures.assembly import assembly_in

TERMS = ("dockq", "fnat", "irmsd", "lrmsd")


def score_complexes(evaluation: Evaluation) -> DetailedScores:
    """The track `interfaces` has the numbers of each interface's two chains, and a method's `terms` its TERMS."""
    scores = DetailedScores(**vars(evaluation.blank_scores(np.zeros(evaluation.shape[1], np.int64))))
    score_targets(evaluation, ASSEMBLIES, _score_complex, scores)
    for method in range(len(scores.methods)):
        if classes := scores.track("classes", method):
            for counts, own in zip(scores.counts.values(), classes.values.reshape(-1, len(CLASSES)).T, strict=True):
                counts[method, classes.present] = own
    return scores


def _score_complex(task: Task) -> Scored:
    target = Complex.stored(task.structure, task.subunits, task.interfaces)
    values = {}
    tracks: dict[str, ArrayLike] = {"interfaces": target.reference.interfaces.chains}
    for model in task.models if target.interfaces else ():
        comparison = target.compare(assembly_in(model.file, task.subunits))
        values[model.name], terms = comparison.values, comparison.terms.columns
        classes = np.digitize(terms["dockq"], list(CLASSES.values())[1:])
        tracks[f"classes/{model.name}"] = np.bincount(classes, minlength=len(CLASSES))
        tracks[f"terms/{model.name}"] = np.column_stack([terms[name] for name in TERMS])
        if task.detailed:
            tracks[f"lddt/{model.name}"] = comparison.lddt
            tracks[f"motion/{model.name}"] = target.reference.superposition(comparison)
    return Scored(target.reference.residues, values, tracks)


def interface_table(evaluation: Evaluation, targets: Integers) -> pd.DataFrame:
    """A method that has runs gets their mean."""
    scores, chains, rows = cast(DetailedScores, evaluation.scores), evaluation.snapshot.chains, []
    for target, method in np.argwhere(scores.covered[:, targets].T).tolist():
        number = int(targets[target])
        names, pairs = list(chains.subunits(number)), scores.details["interfaces"][number].astype(int).reshape(-1, 2)
        of_runs = [scores.details[f"terms/{run}"][number] for run in evaluation.names(evaluation.runs_of(method))]
        terms = np.mean(of_runs, axis=0, dtype=float).reshape(-1, len(TERMS))
        for (first, second), own in zip(pairs.tolist(), terms.tolist(), strict=True):
            rows.append((chains.ids[number], scores.methods[method], names[first], names[second], *own))
    return pd.DataFrame(rows, columns=["complex", "method", "chain_1", "chain_2", *TERMS])
