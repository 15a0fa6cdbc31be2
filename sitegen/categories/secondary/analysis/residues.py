"""Tables from the residues of the headline subset: reliability, segments, the reduction to three states, the vote."""

import numpy as np
import pandas as pd

from sitegen.categories.secondary.measures.tallies import FARTHEST_END, LONGEST_SEGMENT, SEGMENT_COUNTS
from sitegen.categories.secondary.scoring import details
from sitegen.categories.secondary.states import STATE_NAMES
from sitegen.common.arrays import Floats, Integers, ratio
from sitegen.ranking.bootstrap import percentile_interval, replicate_means
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import paired_tests

LIMIT = 88  # structures of homologues agree in this percent of residues (Rost, Sander & Schneider 1994)
_REGULAR = STATE_NAMES[:2]


def _tallies(evaluation: Evaluation, kind: str) -> dict[str, Integers]:
    tallies, names = details(evaluation).tallies, evaluation.scores.methods
    return {names[number]: tallies[number, kind] for number in evaluation.headline_methods if (number, kind) in tallies}


def _grid(**levels: object) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)  # type: ignore[arg-type]


def _curve(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """From (reliability, right or not, ...): the residues at or above each digit, their share, and their Q3."""
    at_least = counts[::-1].cumsum(axis=0)[::-1]
    residues = at_least.sum(axis=1)
    return residues, ratio(100 * residues, residues[0]), ratio(100 * at_least[:, 1], residues)


def reliability_curves(evaluation: Evaluation) -> pd.DataFrame:
    """The paper's Figure 3: pooled Q3 of the residues at or above each reliability."""
    tallies = _tallies(evaluation, "reliability")
    counts = np.array([tally.sum(axis=0) for tally in tallies.values()], float).reshape(-1, 10, 2)
    residues, share, q3 = (values.T.ravel() for values in _curve(counts.transpose(1, 2, 0)))
    table = _grid(method=list(tallies), reliability=range(10))
    table = table.assign(residues=residues.astype(int), residue_percent=share, q3_pooled=q3)
    return table[table["residues"] > 0].reset_index(drop=True)


def reliability_coverage(evaluation: Evaluation) -> dict[str, int]:
    """On how many of the headline's chains each of its methods gives a reliability."""
    given = ~np.isnan(evaluation.on_headline(details(evaluation).mean_reliability))
    return dict(zip(evaluation.names(evaluation.headline_methods), given.sum(axis=1).tolist(), strict=True))


def surest_residues(evaluation: Evaluation) -> pd.DataFrame:
    """Read off each curve, with intervals: the accuracy on the surest 40% and 50%, and the share at the limit."""
    tallies = {
        name: tally[tally.any(axis=(1, 2))]
        for name, tally in _tallies(evaluation, "reliability").items()
        if tally.any()
    }
    samples = [column for tally in tallies.values() for column in tally.reshape(-1, 20).T.astype(float)]
    rows = []
    for (method, tally), replicates in zip(
        tallies.items(), replicate_means(samples).reshape(len(tallies), 10, 2, -1), strict=True
    ):
        row: dict[str, object] = {"method": method}
        for name, values in _read_off(np.dstack([tally.sum(axis=0), replicates])).items():
            low, high = percentile_interval(values[1:], len(tally)) if not np.isnan(values[0]) else (np.nan, np.nan)
            row |= {name: values[0], f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pd.DataFrame(rows)


def _read_off(counts: Floats) -> dict[str, Floats]:
    """Between two digits the curve is a straight line, as it is drawn."""
    _, share, q3 = _curve(counts)
    values = {"q3_pooled": q3[0]}
    for percent in (40, 50):
        step = ratio(percent - share[1:], share[:-1] - share[1:])
        on_line = np.where((step >= 0) & (step <= 1), q3[1:] + step * (q3[:-1] - q3[1:]), np.nan)
        values[f"q3_surest_{percent}"] = np.fmax.reduce(on_line, axis=0)
    step = ratio(q3[1:] - LIMIT, q3[1:] - q3[:-1])
    crossings = np.where((step >= 0) & (step <= 1), share[1:] + step * (share[:-1] - share[1:]), 0)
    return values | {"percent_at_limit": np.maximum(crossings.max(axis=0), np.where(q3 >= LIMIT, share, 0).max(axis=0))}


def segment_errors(evaluation: Evaluation) -> pd.DataFrame:
    tallies = _tallies(evaluation, "counts")
    count = dict(zip(SEGMENT_COUNTS, np.concatenate(list(tallies.values())).T, strict=True))
    ends = np.concatenate(list(_tallies(evaluation, "ends").values())).sum(axis=1)
    table = _grid(method=list(tallies), state=_REGULAR).assign(
        observed_segments=count["observed"],
        predicted_segments=count["predicted"],
        right_number_percent=100 * count["right_number"] / len(evaluation.headline_chains),
        missed_percent=100 - ratio(100 * count["found"], count["observed"]),
        spurious_percent=100 - ratio(100 * count["real"], count["predicted"]),
        observed_length=ratio(count["observed_residues"], count["observed"]),
        predicted_length=ratio(count["predicted_residues"], count["predicted"]),
        exact_end_percent=ratio(100 * ends[:, FARTHEST_END], ends.sum(axis=1)),
    )
    return table.sort_values("state", kind="stable", ignore_index=True)


def segment_lengths(evaluation: Evaluation) -> pd.DataFrame:
    observed, predicted = (_tallies(evaluation, f"{side}_lengths") for side in ("observed", "predicted"))
    return _grid(method=list(observed), state=_REGULAR, length=range(1, LONGEST_SEGMENT + 1)).assign(
        observed_segments=np.ravel(list(observed.values())), predicted_segments=np.ravel(list(predicted.values()))
    )


def segment_ends(evaluation: Evaluation) -> pd.DataFrame:
    tallies = _tallies(evaluation, "ends")
    counts = np.array(list(tallies.values()))
    shifts = range(-FARTHEST_END, FARTHEST_END + 1)
    return _grid(method=list(tallies), state=_REGULAR, end=("N", "C"), overshoot=shifts).assign(
        observed_segments=counts.ravel(), end_percent=ratio(100 * counts, counts.sum(axis=-1, keepdims=True)).ravel()
    )


def lenient_reduction(evaluation: Evaluation) -> pd.DataFrame | None:
    """Q3 with G, I and B counted as loop; None if the chains are given in three states."""
    lenient = evaluation.on_headline(details(evaluation).lenient_q3).mean(axis=1)
    if np.isnan(lenient).any():
        return None
    q3 = evaluation.on_headline(evaluation.scores.values["q3"]).mean(axis=1)
    names = evaluation.names(evaluation.headline_methods)
    return pd.DataFrame({"method": names, "q3": q3, "q3_lenient": lenient, "q3_change": lenient - q3})


def majority_vote(evaluation: Evaluation) -> pd.DataFrame | None:
    """The vote against each of its voters; None with too few of them."""
    vote = {name: values[evaluation.headline_chains] for name, values in details(evaluation).vote.items()}
    if np.isnan(vote["q3"]).any():
        return None
    own = {name: evaluation.on_headline(evaluation.scores.values[name]) for name in vote}
    tests = paired_tests(np.vstack([own["q3"], vote["q3"]]), [(-1, voter) for voter in range(len(own["q3"]))])
    means = {"method": evaluation.names(evaluation.headline_methods)} | {name: own[name].mean(axis=1) for name in vote}
    means |= {f"vote_{name}": values.mean() for name, values in vote.items()}
    return pd.concat([pd.DataFrame(means), tests.drop(columns="chains_needed")], axis=1)
