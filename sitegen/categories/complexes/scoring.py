"""Scores a snapshot's models of complexes, and lists their interfaces."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sitegen.categories.complexes.dockq import CLASSES, Terms
from sitegen.categories.complexes.target import Complex
from sitegen.categories.models.scoring import DetailedScores, Scored, Task, score_targets
from sitegen.common.arrays import Integers
from sitegen.ranking.evaluation import Evaluation
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.structures.assembly import assembly_in


def score_complexes(evaluation: Evaluation) -> DetailedScores:
    """The track `interfaces` has the numbers of each interface's two chains, and a method's `terms` its `Terms`."""
    scores = DetailedScores(**vars(evaluation.blank_scores(np.zeros(evaluation.shape[1], np.int64))))
    score_targets(evaluation, ASSEMBLIES, _score_complex, scores)
    return scores


def _score_complex(task: Task) -> Scored:
    target = Complex.stored(task.structure, task.subunits, task.interfaces)
    values = {}
    tracks: dict[str, ArrayLike] = {"interfaces": target.reference.interfaces.chains}
    for method, file, _ in task.models if target.interfaces else ():
        comparison = target.compare(assembly_in(file, task.subunits))
        classes = np.digitize(comparison.terms.dockq, list(CLASSES.values())[1:]).tolist()
        counts = {f"{name}_interfaces": classes.count(number) for number, name in enumerate(CLASSES)}
        values[method], tracks[f"terms/{method}"] = comparison.values | counts, np.transpose(comparison.terms)
        if task.detailed:
            tracks[f"lddt/{method}"] = comparison.lddt
            tracks[f"motion/{method}"] = target.reference.superposition(comparison)
    return Scored(target.reference.whole.residues, values, tracks)


def interface_table(evaluation: Evaluation, targets: Integers) -> pd.DataFrame:
    """A method that has runs gets their mean."""
    scores, chains, rows = cast(DetailedScores, evaluation.scores), evaluation.snapshot.chains, []
    for target, method in np.argwhere(scores.covered[:, targets].T).tolist():
        number = int(targets[target])
        names, pairs = list(chains.subunits(number)), scores.details["interfaces"][number].astype(int).reshape(-1, 2)
        of_runs = [scores.details[f"terms/{run}"][number] for run in evaluation.names(evaluation.runs_of(method))]
        terms = np.mean(of_runs, axis=0, dtype=float).reshape(-1, len(Terms._fields))
        for (first, second), own in zip(pairs.tolist(), terms.tolist(), strict=True):
            rows.append((chains.ids[number], scores.methods[method], names[first], names[second], *own))
    return pd.DataFrame(rows, columns=["complex", "method", "chain_1", "chain_2", *Terms._fields])
