"""Scoring files with no snapshot."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from sitegen.api import reading
from sitegen.api.ranking import FileScores as FileScores
from sitegen.api.ranking import evaluation_of_files, file_scores
from sitegen.api.reading import Paths, StrPath, Training, as_paths, reader_for
from sitegen.categories import categories, category_named
from sitegen.common import limits
from sitegen.common.cells import Names
from sitegen.common.errors import SitegenError, quoted
from sitegen.importing.import_report import ImportReport
from sitegen.importing.importer import Importer, RecordsByMethod, Sample
from sitegen.importing.inputs import Files, stem_of
from sitegen.importing.options import checked_choices
from sitegen.ranking.rankings import Ranking
from sitegen.snapshot.drafts import read_checked
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.layout import is_snapshot

_UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f\\/\ud800-\udfff]+|^[.~ ]+")


@dataclass(frozen=True)
class SampleScores(FileScores):
    """The scores of each sample of each method. A program's later samples are not its answer, so nothing is ranked."""

    samples: Sequence[Sample] = ()

    @property
    def rankings(self) -> list[Ranking]:
        raise SitegenError("Samples are listed, not ranked. To rank the methods, leave out every_model.")

    ranking = ranked = summary = rankings  # type: ignore[assignment]

    @property
    def per_chain(self) -> pd.DataFrame:
        """A row for each sample, with its file as `model` and its program's own `model_rank`."""
        scores, target = super().per_chain.rename(columns={"method": "stored_as"}), self.evaluation.category.target
        samples = pd.DataFrame(self.samples, columns=[target, "method", "model", "model_rank", "stored_as"])
        samples = samples.astype({target: scores[target].dtype, "model": object, "model_rank": "Int64"})
        table = samples.merge(scores, on=[target, "stored_as"]).drop(columns="stored_as")
        return table.sort_values([target, "method", "model_rank", "model"], ignore_index=True)

    @property
    def best_of_samples(self) -> pd.DataFrame:
        """For each method, the mean over its targets of the headline measure of the first, average and best sample."""
        category, table = self.evaluation.category, self.per_chain
        values = table[category.headline.name]
        table = table.assign(value=values, first=values.where(table["model_rank"].eq(1).fillna(False)))
        by_target = table.groupby(["method", category.target]).agg(
            samples=("value", "size"), first=("first", "max"), average=("value", "mean"), best=("value", "max")
        )
        means, is_known = by_target.groupby("method").mean(), by_target.notna().groupby("method").all()
        return means.where(is_known).reset_index()


def score_files(
    observed: Paths,
    predicted: StrPath | Iterable[StrPath] | Mapping[str, Paths],
    *,
    category: str | None = None,
    confidence: str | Mapping[str, str] | None = None,
    training: Training = None,
    sequences: Paths | None = None,
    input_format: str | None = None,
    observed_format: str | None = None,
    columns: Mapping[str, str] | None = None,
    test_set: str | None = None,
    mask: Names = None,
    mask_out: Names = None,
    no_mask: bool = False,
    states: str | None = None,
    assembly: str | None = None,
    interfaces: StrPath | None = None,
    every_model: bool = False,
    skip_bad: bool = False,
) -> FileScores:
    """Score each predicted file, folder or archive as one method, named after it or by its key in a mapping.

    `observed` may be a snapshot, whose own methods then join in. `input_format` is that of the predictions.
    `training` and `confidence` hold for all these methods, or are mappings by a method's name.
    With `every_model`, `per_chain` has a row for each of a method's samples, and nothing is ranked.
    The other options are those of `add`.
    """
    if not isinstance(predicted, Mapping):
        predicted = name_methods([("", path) for path in as_paths(predicted)])
    if len(predicted) > limits.METHODS:
        raise SitegenError(f"The limit is {limits.METHODS} methods. Give each method's folder, not its files.")
    methods = {name: Files(as_paths(paths)) for name, paths in predicted.items()}
    told, reader = reader_for(category, list(methods.values()))
    kinds = reading.by_method(confidence, methods)
    reading.check_confidence(kinds.values(), reader)
    if unknown := kinds.keys() - methods.keys():
        raise SitegenError(f"--confidence names {quoted(min(unknown))}. The methods are: {', '.join(methods)}.")
    if every_model and (training or not reader.kind.in_files):
        raise SitegenError("--every-model lists the samples of 3D models, and ranks nothing. It takes no --training.")
    choices = checked_choices(test_set, mask, mask_out, states, no_mask=no_mask, names_test_set=False)
    options = reading.checked_options(reader, input_format, columns, choices, sequences, assembly, interfaces)
    options = replace(options, every_model=every_model, skip_bad=skip_bad, only_scoring=True)
    observed, report = as_paths(observed), ImportReport(noun=category_named(told).target)
    in_snapshot = len(observed) == 1 and is_snapshot(observed[0])
    if in_snapshot and (mask or mask_out or no_mask or interfaces or assembly is not None):
        raise SitegenError("A snapshot has no masks, assemblies or interfaces to choose from. Give them to `add`.")
    editor = Editor(read_checked(observed[0])) if in_snapshot else Editor.empty(datetime.date.today())
    importer = Importer(editor, options, report)
    if not in_snapshot:
        observed_options = replace(options, role="observed", format=observed_format)
        importer.read(reading.observed_reader(reader, observed_options), Files(observed))
    predictions = reader(options)
    for given, files in methods.items():
        groups = importer.read(predictions, files, len(methods))
        for name, records in _kept_apart(given, methods, editor.predictions, groups).items():
            importer.store(predictions, name, records, kinds.get(given))
    importer.finish()
    reading.record_training(training, report.methods, editor, report)
    if importer.has_split_entries:
        report.notes += [one.suggestion for one in categories().values() if one.suggestion]
    snapshot = editor.snapshot()
    evaluation = evaluation_of_files(snapshot, report, category, told)
    if every_model:
        return SampleScores(evaluation, report, samples=importer.samples)
    return file_scores(evaluation, report, test_set if snapshot.chains.sets or in_snapshot else None)


def name_methods(given: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """A path with no name gives its own: its stem or, while two are alike, more and more of the whole path."""
    names = [name or (path.resolve().name if path.is_dir() else stem_of(path.name)) for name, path in given]
    for depth in range(1, 9):
        counts = Counter(map(str.casefold, names))
        for at, (name, path) in enumerate(given):
            if not name and counts[names[at].casefold()] > 1:
                names[at] = "-".join(path.absolute().parts[-depth:])
    if alike := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise SitegenError(f"Two methods are called {alike[0]}. Give each path once, or name them as NAME=PATH.")
    return {name: path for name, (_, path) in zip(names, given, strict=True)}


def _kept_apart(
    given: str, every_given: Collection[str], present: Collection[str], groups: RecordsByMethod
) -> RecordsByMethod:
    """For one of the paths that are scored side by side, under names that no other method has."""
    named: RecordsByMethod = {}
    for own, group in groups.items():
        taken = {name.casefold() for name in (*present, *named)}
        method = own or given
        if own and own.casefold() in taken | set(map(str.casefold, every_given)):
            method = f"{given}-{own}"
        method = _UNFIT_FOR_A_NAME.sub("_", method)[-96:].strip() or "predicted"
        if method.casefold() in taken:
            raise SitegenError(f"Two methods are called {method}. Give one another name, as NAME=PATH.")
        named[method] = group
    return named
