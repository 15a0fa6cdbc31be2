"""One method by itself: its coverage, the spread of its scores, its best and worst chains."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Integers, ratio
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.measure import Measure
from sitegen.ranking.paired import TIE
from sitegen.snapshot.model import FAILURES

BINS = 20
EXTREMES = 5


def coverage(evaluation: Evaluation) -> pd.DataFrame:
    """How much each method predicted, how much of that blind, and how often it failed."""
    rows = []
    for number in evaluation.entered:
        method, present = evaluation.methods[number], evaluation.predicted[number]
        runs = [evaluation.methods[run].facts for run in evaluation.runs_of(number)]
        blind = pd.concat([facts["blind"] for facts in runs], axis=1).reindex(np.flatnonzero(present))
        failures = pd.concat([facts["failure"] for facts in runs])
        rows.append(
            {
                "method": method.name,
                "ranked": method.about.ranked,
                "predicted_chains": int(present.sum()),
                "coverage_percent": float(ratio(100 * present.sum(), len(present))),
                "ranked_percent": float(ratio(100 * len(own_chains(evaluation, number)), evaluation.rankable.sum())),
                "blind_chains": int(evaluation.blind[number].sum()),
                "not_blind_chains": int((~blind).any(axis=1).sum()),
                **{kind: int((failures == kind).sum()) for kind in FAILURES},
                "partial": bool(evaluation.partial[number]),
            }
        )
    return pd.DataFrame(rows)


def own_chains(evaluation: Evaluation, method: int) -> Integers:
    """The rankable chains that it predicted."""
    return np.flatnonzero(evaluation.scorable.predictions[method] & evaluation.rankable)


def on_one_scale(evaluation: Evaluation) -> tuple[list[Measure], NDArray[Any]]:
    """The measures whose spread is drawn together, and the edges of their bins."""
    headline = evaluation.category.headline
    if headline.unit == "%":
        return [one for one in evaluation.category.brief[:2] if one.unit == "%"], np.arange(0, 101, 100 // BINS)
    values = evaluation.scores.values[headline.name]
    low, high = np.floor(np.nanmin(values, initial=0)), np.ceil(np.nanmax(values, initial=1))
    return [headline], np.linspace(low, high, BINS + 1)


def distributions(evaluation: Evaluation, method: int) -> pd.DataFrame:
    measures, edges = on_one_scale(evaluation)
    table = {"score_from": edges[:-1]}
    for measure in measures:
        values = evaluation.scores.values[measure.name][method, own_chains(evaluation, method)]
        table[f"{measure.name}_chains"] = np.histogram(np.minimum(values + TIE, edges[-1]), edges)[0]
    return pd.DataFrame(table)


def best_and_worst(evaluation: Evaluation, method: int) -> pd.DataFrame:
    scores, chains, headline = evaluation.scores, own_chains(evaluation, method), evaluation.category.headline
    chains = chains[np.argsort(-headline.sign * scores.values[headline.name][method, chains], kind="stable")]
    each = min(EXTREMES, (len(chains) + 1) // 2)
    shown = np.concatenate([chains[:each], chains[each:][-each:]])
    return pd.DataFrame(
        {
            "among": ["best"] * each + ["worst"] * (len(shown) - each),
            evaluation.category.target: [scores.chains[chain] for chain in shown],
            "residues": scores.residues[shown],
            **{measure.name: scores.values[measure.name][method, shown] for measure in evaluation.category.brief},
        }
    )
