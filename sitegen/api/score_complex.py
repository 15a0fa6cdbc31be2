"""Scoring one model of a complex from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import gemmi
import pandas as pd

from sitegen.categories.complexes.reader import ComplexReader
from sitegen.categories.complexes.target import Complex
from sitegen.common.errors import InputError, SitegenError
from sitegen.importing.inputs import contents_of
from sitegen.importing.options import Options
from sitegen.structures.assembly import read_assembly

Source = str | PathLike[str] | gemmi.Structure


@dataclass(frozen=True)
class ComplexScores:
    measures: dict[str, float]  # by the columns of scores.csv
    interfaces: pd.DataFrame  # chain_1, chain_2, dockq, fnat, irmsd and lrmsd
    mapping: dict[str, str | None]  # the model's chain for each of the structure's, or None
    assembly: str  # the one that was taken; "none" for the file's own chains


def score_complex(
    structure: Source, model: Source, *, assembly: str | int | None = None, interfaces: Sequence[Sequence[str]] = ()
) -> ComplexScores:
    """DockQ and the other measures of a model, under the best mapping of its chains on the structure's.

    The target is the structure's first assembly, or the one that `assembly` names; "none" takes the file's chains.
    With `interfaces`, pairs of the author's chain names, only those count. Raises SitegenError.
    """
    observed, _ = read_assembly(*_content(structure, "structure"), None if assembly is None else str(assembly))
    target = Complex(observed.chains)
    if not target.interfaces:
        raise SitegenError(f"The structure has no interface between protein chains, in its assembly {observed.id}.")
    if unknown := [pair for pair in interfaces if set(pair) not in map(set, target.interfaces)]:
        offered = ", ".join(map(":".join, target.interfaces))
        raise SitegenError(f"The structure has no interface {':'.join(unknown[0])}. It has {offered}.")
    if interfaces:
        target = target.with_only(interfaces)
    content, file = _content(model, "model")
    [record] = ComplexReader(Options(role="predicted")).read(file, content)
    mapped = target.mapped(record.content)
    target.check(mapped, record.fault)
    comparison = target.compare(mapped)
    table = pd.DataFrame(target.interfaces, columns=["chain_1", "chain_2"]).assign(**comparison.terms.columns)
    own = {one.subunit: one.chain.name for one in mapped}
    return ComplexScores(comparison.values, table, {name: own.get(name) for name in target.names}, observed.id)


def _content(source: Source, role: str) -> tuple[bytes, str]:
    """Its bytes, and its name for messages."""
    if isinstance(source, gemmi.Structure):
        source = source.clone()
        source.setup_entities()
        source.assign_label_seq_id()
        return source.make_mmcif_document().as_string().encode(), f"the {role}"
    contents = list(contents_of(str(Path(source))))
    if len(contents) != 1:
        raise SitegenError(f"{source} holds {len(contents)} files. Give one, or use `score_files`.")
    file, content = contents[0]
    if isinstance(content, InputError):
        raise content
    return content, file
