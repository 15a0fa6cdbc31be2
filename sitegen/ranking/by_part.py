"""Scoring a snapshot part by part, so that each part is scored once however many weekly snapshots hold it.

A part is scored with only the methods that predict some of it, so a method that joins later changes nothing. The
parts' arrays are then laid side by side, which asks of every `Scores` what its docstring says.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers
from sitegen.common.cache import Cache, Kept, key_of
from sitegen.common.messages import tracked
from sitegen.ranking.evaluation import Category, Evaluation, Evaluations
from sitegen.ranking.runs import with_a_row_for_runs
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import KINDS, TRACKS
from sitegen.snapshot.layout import STRUCTURES
from sitegen.snapshot.model import ParsedTable, Predictions, Snapshot, Track, subset_of

_NOT_BY_TARGET = ("chains", "methods", "pool", "conditions")

ByPart = dict[str, list[object]]  # what a part's rows were read from, and what was decided for their tables as wholes
_INPUTS: WeakKeyDictionary[ParsedTable, ByPart] = WeakKeyDictionary()


def evaluate_in(
    categories: Iterable[Category], snapshot: Snapshot, asked: str, *, detailed: bool, cache: Cache | None
) -> Evaluations:
    """Part by part, if there are parts and a cache. That is always in detail, so what `freeze` keeps serves `build`."""
    snapshot, runs = with_a_row_for_runs(snapshot)
    adapted = [category.adapted(snapshot, asked) for category in categories]
    if cache and snapshot.parts:
        return Evaluations(snapshot, adapted, runs, detailed=True, cache=cache, score=_score_by_part)
    return Evaluations(snapshot, adapted, runs, detailed=detailed, cache=cache)


def part_key(evaluation: Evaluation, part: str) -> str:
    """A hash of all that a part's rows of `Evaluation.tables` depend on."""
    return key_of(_scores_key(evaluation, part), bool(evaluation.blind.any()), list(evaluation.runs.items()))


def _scores_key(evaluation: Evaluation, part: str) -> str:
    snapshot, methods = evaluation.snapshot, _methods_in(evaluation, part)
    targets = snapshot.parts[part]
    context = {name: _cut(values, methods, targets) for name, values in evaluation.context.items()}
    tables: list[ParsedTable] = [snapshot.chains, *(evaluation.methods[number] for number in methods)]
    inputs = [_inputs(snapshot, table)[part] for table in tables]
    return key_of(evaluation.category.name, inputs, _cut(evaluation.predicted, methods, targets), context)


def _methods_in(evaluation: Evaluation, part: str) -> list[int]:
    return np.flatnonzero(evaluation.predicted[:, evaluation.snapshot.parts[part]].any(axis=1)).tolist()


def _cut(values: NDArray[Any], methods: Sequence[int], targets: Integers) -> NDArray[Any]:
    return values.take(targets, axis=1)[list(methods)] if values.ndim else values


def _inputs(snapshot: Snapshot, table: ParsedTable) -> ByPart:
    if table not in _INPUTS:
        if isinstance(table, Predictions):
            _INPUTS[table] = _inputs_of_method(snapshot, table)
        else:
            _INPUTS[table] = _checksums(snapshot, table, np.arange(len(snapshot.chains)), [STRUCTURES])
    return _INPUTS[table]


def _inputs_of_method(snapshot: Snapshot, method: Predictions) -> ByPart:
    folders = [kind.place(method.name) for kind in KINDS if kind.in_files]
    found = _checksums(snapshot, method, method.facts.index.to_numpy(), folders)
    about, in_eight = method.about, method.eight_states is method.tracks["states"]
    in_tables = [(kind, method.of(kind)) for kind in KINDS if not kind.in_files and kind is not TRACKS]
    for part, inputs in found.items():
        inputs += [method.name, about.buried_below, about.confidence, about.runs_of, in_eight]
        for kind, values in in_tables:
            ids = [snapshot.chains.ids[number] for number in snapshot.parts[part].tolist()] if values else []
            inputs.append(key_of({target: kind.content(values[target]) for target in ids if target in values}))
    return found


def _checksums(snapshot: Snapshot, table: ParsedTable, targets: Integers, folders: Sequence[str]) -> ByPart:
    """Of the files that hold a table's rows, which are for these targets, and of the targets' files in the folders."""
    ids, checksums, files = snapshot.chains.ids, snapshot.checksums, table.origins["file"].cat
    file_of_target = np.full(len(ids), -1)
    file_of_target[targets] = files.codes
    forms = [(name, track.values.dtype.str, track.in_letters) for name, track in table.tracks.items()]
    sums = [checksums[file] for file in files.categories]
    coordinates = list(filter(None, map(snapshot.layout.chain_files, folders)))
    found: ByPart = {}
    for part, numbers in snapshot.parts.items():
        found[part] = [forms, [sums[code] for code in np.unique(file_of_target[numbers]).tolist() if code >= 0]]
        for paths in coordinates:
            if any(digests := [checksums.get(paths.get(ids[number], ""), "") for number in numbers.tolist()]):
                found[part].append(key_of(digests))
    return found


def _score_by_part(evaluation: Evaluation) -> Scores:
    if not evaluation.has_predictions:
        return evaluation.category.score(evaluation)
    parts = evaluation.snapshot.parts
    pieces = [_scores_of_part(evaluation, part) for part in tracked(list(parts), "Scoring")]
    # One target, with every method, shows the class and the shapes of this category's scores.
    one = np.flatnonzero(evaluation.predicted.any(axis=0))[:1]
    pattern = _cut_down(evaluation.evaluations, one, range(len(evaluation.methods)))[evaluation.category.name].scores
    return _Join(evaluation, pieces, np.concatenate(list(parts.values()))).like(pattern)


def _scores_of_part(evaluation: Evaluation, part: str) -> Kept:
    evaluations, key = evaluation.evaluations, _scores_key(evaluation, part)
    assert evaluations.cache
    if (kept := evaluations.cache.get(key)) is None:
        methods = _methods_in(evaluation, part)
        scored = _cut_down(evaluations, evaluations.parts[part], methods)
        evaluations.cache.put(key, kept := _flattened(scored[evaluation.category.name].scores))
        # Categories with one way to score share its work, so their scores are kept while that is at hand.
        for other in evaluations.present:
            shares = other is not evaluation and type(other.category).score is type(evaluation.category).score
            if shares and _methods_in(other, part) == methods:
                evaluations.cache.put(_scores_key(other, part), _flattened(scored[other.category.name].scores))
    return kept


def _cut_down(whole: Evaluations, targets: Integers, methods: Sequence[int]) -> Evaluations:
    """Some targets and methods, which take from the whole what is decided on the whole. The whole averages the runs."""
    names = list(whole.snapshot.methods)
    snapshot = subset_of(whole.snapshot, targets, (names[number] for number in methods))
    cut = Evaluations(snapshot, whole.categories, {}, detailed=True)
    for name, evaluation in whole.items():
        cut[name].has_predictions = evaluation.has_predictions
        cut[name].predicted = _cut(evaluation.predicted, methods, targets)
        cut[name].context = {key: _cut(values, methods, targets) for key, values in evaluation.context.items()}
    return cut


def _flattened(scores: Scores) -> Kept:
    """As the cache can hold them."""

    def plain(value: Any) -> Any:
        if isinstance(value, Track):
            return [value.values, value.lengths]
        return {name: plain(inner) for name, inner in value.items()} if isinstance(value, dict) else value

    kept = {one.name: plain(getattr(scores, one.name)) for one in fields(scores) if one.name not in _NOT_BY_TARGET}
    tallies = [[scores.methods[method], kind, counts] for (method, kind), counts in kept.pop("tallies", {}).items()]
    return {"methods": list(scores.methods), "arrays": kept, "tallies": tallies}


class _Join:
    """Lays the parts' flattened scores side by side, and puts their chains in the snapshot's order."""

    def __init__(self, evaluation: Evaluation, pieces: Sequence[Kept], chains: Integers) -> None:
        """`chains` are the numbers of the pieces' chains, one piece after another."""
        self.evaluation, self.pieces, self.order = evaluation, pieces, np.argsort(chains)
        self.numbers = {method.name: number for number, method in enumerate(evaluation.methods)}
        self.rows = [[self.numbers[name] for name in piece["methods"]] for piece in pieces]
        self.sizes = [len(piece["arrays"]["residues"]) for piece in pieces]

    def like(self, pattern: Scores) -> Scores:
        arrays = [piece["arrays"] for piece in self.pieces]
        joined = {name: self._joined([one[name] for one in arrays], getattr(pattern, name)) for name in arrays[0]}
        if hasattr(pattern, "tallies"):
            tallies = joined["tallies"] = {}
            for method, kind, counts in (tally for piece in self.pieces for tally in piece["tallies"]):
                tallies[self.numbers[method], kind] = tallies.get((self.numbers[method], kind), 0) + counts
        return replace(pattern, chains=self.evaluation.snapshot.chains.ids, **joined)

    def _joined(self, values: list[Any], pattern: Any) -> Any:
        """A piece may lack a track."""
        first = next(value for value in values if value is not None)
        if isinstance(first, dict):
            names = dict.fromkeys(name for value in values for name in value)
            return {name: self._joined([value.get(name) for value in values], pattern.get(name)) for name in names}
        if isinstance(first, list):
            tracks = [
                value or [first[0][:0], np.zeros(size, int)] for value, size in zip(values, self.sizes, strict=True)
            ]
            ragged, lengths = (np.concatenate(column) for column in zip(*tracks, strict=True))
            return Track(ragged, np.cumsum(np.append(0, lengths))).take(self.order)
        return self._array(values, pattern)

    def _array(self, values: list[NDArray[Any]], pattern: NDArray[Any]) -> NDArray[Any]:
        whole = np.empty((*pattern.shape[:-1], len(self.order)), pattern.dtype)
        start = 0
        for piece, rows in zip(values, self.rows, strict=True):
            place = whole[..., start : start + piece.shape[-1]]
            if piece.shape == place.shape:
                place[...] = piece
            else:  # it lacks some methods
                place[...] = np.nan if whole.dtype.kind == "f" else 0
                place[..., rows, :] = piece
            start += piece.shape[-1]
        return whole.take(self.order, axis=-1)
