"""Runs of one method, such as training seeds, as one row."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from sitegen.common.arrays import Flags, ratio
from sitegen.ranking.measure import Measure
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import TRACKS
from sitegen.snapshot.layout import alphabetical
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.settings import Method

Runs = dict[int, list[int]]  # the rows of its runs, by a method's row


def with_a_row_for_runs(snapshot: Snapshot) -> tuple[Snapshot, Runs]:
    """The method takes the place of its runs in the ranking. Of each kind, it shows the first run that has any."""
    runs: dict[str, list[str]] = {}
    for name, method in snapshot.methods.items():
        if method.about.runs_of:
            runs.setdefault(method.about.runs_of, []).append(name)
    if not runs:
        return snapshot, {}
    methods = dict(snapshot.methods)
    for name, members in runs.items():
        kinds = {methods[run].about.confidence for run in members}
        first = max((methods[run] for run in members), key=lambda run: bool(run.has(TRACKS).any()))
        placed = {kind: values for run in reversed(members) for kind, values in methods[run].placed.items() if values}
        stated, confidence = snapshot.settings.methods.get(name, Method()), kinds.pop() if len(kinds) == 1 else None
        about = msgspec.structs.replace(stated, confidence=confidence, buried_below=first.about.buried_below)
        methods[name] = replace(first, name=name, about=about, placed=placed)
        for run in members:
            methods[run] = replace(methods[run], about=msgspec.structs.replace(methods[run].about, ranked=False))
    names = sorted(methods, key=alphabetical)
    rows = {names.index(name): [names.index(run) for run in members] for name, members in runs.items()}
    return replace(snapshot, methods={name: methods[name] for name in names}), rows


def in_every_run(flags: Flags, runs: Runs) -> Flags:
    """A method has predicted a chain only if all its runs have, or it could keep each run's best."""
    joined = flags.copy()
    for method, rows in runs.items():
        joined[method] = flags[rows].all(axis=0)
    return joined


def average_runs(scores: Scores, measures: Sequence[Measure], runs: Runs, predicted: Flags) -> None:
    """Give each method that has runs the mean of their scores."""
    if not runs:
        return
    scores.counts = {name: counts.astype(float) for name, counts in scores.counts.items()}
    for method, rows in runs.items():
        for measure in measures:
            values = scores.values[measure.name]
            if measure.sparse:  # what only some runs predict is no prediction of the method
                means = values[rows].mean(axis=0)
            else:
                means = ratio(np.nansum(values[rows], axis=0), (~np.isnan(values[rows])).sum(axis=0))
            values[method] = np.where(predicted[method], means, np.nan)
        for counts in scores.counts.values():
            counts[method] = np.where(predicted[method], counts[rows].mean(axis=0), 0)
        for conditions in scores.conditions.values():
            conditions[method] = conditions[rows[0]]
