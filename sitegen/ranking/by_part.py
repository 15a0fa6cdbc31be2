"""Scoring a snapshot part by part, so that each part is scored once however many weekly snapshots hold it.

A part is scored with only the methods that predict some of it, so a method that joins later changes nothing. The
parts' arrays are then laid side by side, which asks of every `Scores` what its docstring says.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.common.arrays import Integers
from sitegen.common.cache import Cache, Kept, key_of
from sitegen.common.messages import tracked
from sitegen.ranking.category import Category
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.evaluations import Evaluations
from sitegen.ranking.runs import with_a_row_for_runs
from sitegen.ranking.scores import Scores
from sitegen.snapshot.kinds import KINDS, TRACKS
from sitegen.snapshot.layout import STRUCTURES
from sitegen.snapshot.model import ParsedTable, Predictions, Snapshot, Track, subset_of

_NOT_BY_TARGET = ("chains", "methods", "pool", "conditions")


def evaluate_in(
    categories: Iterable[Category], snapshot: Snapshot, asked: str, *, detailed: bool, cache: Cache | None
) -> Evaluations:
    """Parts that go into a cache are always scored in detail, so that what `freeze` keeps serves `build`."""
    snapshot, runs = with_a_row_for_runs(snapshot)
    adapted = [category.adapted(snapshot, asked) for category in categories]
    if snapshot.parts:
        return _ByPart(snapshot, adapted, runs, detailed=detailed or bool(cache), cache=cache)
    return Evaluations(snapshot, adapted, runs, detailed=detailed, cache=cache)


def part_key(evaluation: Evaluation, part: str) -> str:
    """A hash of all that a part's rows of `Evaluation.tables` depend on."""
    assert isinstance(evaluation.evaluations, _ByPart)
    scores_key = evaluation.evaluations.key(evaluation, part)
    return key_of(scores_key, bool(evaluation.blind.any()), list(evaluation.runs.items()))


class _ByPart(Evaluations):
    def score(self, evaluation: Evaluation) -> Scores:
        if not self.cache or not evaluation.has_predictions:
            return super().score(evaluation)
        parts = self.snapshot.parts
        kept = [self._kept(evaluation, part, self.cache) for part in tracked(list(parts), "Scoring")]
        # One target, with every method, shows the class and the shapes of this category's scores.
        one = np.flatnonzero(evaluation.predicted.any(axis=0))[:1]
        pattern = self._cut_down(one, range(len(evaluation.methods)))[evaluation.category.name].scores
        return replace(_joined(kept, list(parts.values()), pattern), chains=self.snapshot.chains.ids)

    def key(self, evaluation: Evaluation, part: str) -> str:
        """A hash of all that a part's scores in a category depend on."""
        targets, methods = self.snapshot.parts[part], _methods_in(evaluation, part)
        context = {name: _cut(values, methods, targets) for name, values in evaluation.context.items()}
        inputs = [self._observed[part], *(self._predicted[method][part] for method in methods)]
        return key_of(evaluation.category.name, inputs, _cut(evaluation.predicted, methods, targets), context)

    @cached_property
    def _observed(self) -> dict[str, list[object]]:
        return _checksums(self.snapshot, self.snapshot.chains, np.arange(len(self.snapshot.chains)), [STRUCTURES])

    @cached_property
    def _predicted(self) -> list[dict[str, list[object]]]:
        return [_inputs_of(method, self.snapshot) for method in self.snapshot.methods.values()]

    def _kept(self, evaluation: Evaluation, part: str, cache: Cache) -> Kept:
        """A part's scores, from the cache or else into it."""
        if (kept := cache.get(key := self.key(evaluation, part))) is None:
            methods = _methods_in(evaluation, part)
            scored = self._cut_down(self.snapshot.parts[part], methods)
            cache.put(key, kept := _flattened(scored[evaluation.category.name].scores))
            # Categories with one way to score share its work, so their scores are kept while that is at hand.
            for other in self.present:
                shares = other is not evaluation and type(other.category).score is type(evaluation.category).score
                if shares and _methods_in(other, part) == methods:
                    cache.put(self.key(other, part), _flattened(scored[other.category.name].scores))
        return kept

    def _cut_down(self, targets: Integers, methods: Sequence[int]) -> Evaluations:
        """Some targets and methods, which are told what is decided on the whole. The whole averages the runs."""
        snapshot = subset_of(self.snapshot, targets, self.default.names(methods))
        cut = Evaluations(snapshot, self.categories, {}, detailed=True)
        for name, evaluation in self.items():
            cut[name].has_predictions = evaluation.has_predictions
            cut[name].predicted = _cut(evaluation.predicted, methods, targets)
            cut[name].context = {key: _cut(values, methods, targets) for key, values in evaluation.context.items()}
        return cut


def _methods_in(evaluation: Evaluation, part: str) -> list[int]:
    return np.flatnonzero(evaluation.predicted[:, evaluation.snapshot.parts[part]].any(axis=1)).tolist()


def _cut(values: NDArray[Any], methods: Sequence[int], targets: Integers) -> NDArray[Any]:
    return values.take(targets, axis=1)[list(methods)] if values.ndim else values


def _inputs_of(method: Predictions, snapshot: Snapshot) -> dict[str, list[object]]:
    """By part: what its predictions were read from, and what was decided for the method as a whole."""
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


def _checksums(
    snapshot: Snapshot, table: ParsedTable, targets: Integers, folders: Sequence[str]
) -> dict[str, list[object]]:
    """By part: those of the files that hold a table's rows, which are for `targets`, and of files in the folders."""
    ids, checksums, files = snapshot.chains.ids, snapshot.checksums, table.origins["file"].cat
    file_of_target = np.full(len(ids), -1)
    file_of_target[targets] = files.codes
    forms = [(name, track.values.dtype.str, track.in_letters) for name, track in table.tracks.items()]
    sums = [checksums[file] for file in files.categories]
    coordinates = list(filter(None, map(snapshot.layout.chain_files, folders)))
    found: dict[str, list[object]] = {}
    for part, numbers in snapshot.parts.items():
        found[part] = [forms, [sums[code] for code in np.unique(file_of_target[numbers]).tolist() if code >= 0]]
        for paths in coordinates:
            if any(digests := [checksums.get(paths.get(ids[number], ""), "") for number in numbers.tolist()]):
                found[part].append(key_of(digests))
    return found


def _flattened(scores: Scores) -> Kept:
    """As the cache can hold them: a track is a list of its values and lengths, and methods go by name."""

    def plain(value: Any) -> Any:
        if isinstance(value, Track):
            return [value.values, value.lengths]
        return {name: plain(inner) for name, inner in value.items()} if isinstance(value, dict) else value

    kept = {one.name: plain(getattr(scores, one.name)) for one in fields(scores) if one.name not in _NOT_BY_TARGET}
    tallies = [[scores.methods[method], kind, counts] for (method, kind), counts in kept.pop("tallies", {}).items()]
    return {"methods": list(scores.methods), "arrays": kept, "tallies": tallies}


def _joined(kept: Sequence[Kept], targets: Sequence[Integers], pattern: Scores) -> Scores:
    """Scores like the pattern, from each part's flattened scores and the numbers of its targets."""
    rows = [np.array([pattern.methods.index(name) for name in part["methods"]], int) for part in kept]
    order = np.argsort(np.concatenate(targets))

    def join(pieces: list[Any], like: Any) -> Any:
        first = next(piece for piece in pieces if piece is not None)
        if isinstance(first, dict):
            names = dict.fromkeys(name for piece in pieces for name in piece)
            return {name: join([piece.get(name) for piece in pieces], like.get(name)) for name in names}
        if isinstance(first, list):  # a track, which some parts may lack
            values = np.concatenate([piece[0] for piece in pieces if piece])
            lengths = [piece[1] if piece else 0 * own for piece, own in zip(pieces, targets, strict=True)]
            return Track(values, np.cumsum(np.concatenate([[0], *lengths]))).take(order)
        whole = np.full((*like.shape[:-1], len(order)), np.nan if like.dtype.kind == "f" else 0, like.dtype)
        for piece, methods, own in zip(pieces, rows, targets, strict=True):
            if piece.shape[:-1] == whole.shape[:-1]:
                whole[..., own] = piece
            else:  # the part lacks some methods
                whole[..., methods[:, None], own] = piece
        return whole

    joined = join([part["arrays"] for part in kept], vars(pattern))
    if hasattr(pattern, "tallies"):
        tallies: dict[tuple[int, str], Any] = defaultdict(int)
        for name, kind, counts in (tally for part in kept for tally in part["tallies"]):
            tallies[pattern.methods.index(name), kind] += counts
        joined["tallies"] = dict(tallies)
    return replace(pattern, **joined)
