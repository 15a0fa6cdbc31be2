"""Where the pages of a category of models join the shared ones, and what the viewer draws of its models."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.categories.models import analysis
from sitegen.categories.models.atoms import CA, PLACES, Chain, atom_names, laid_out, lay_out
from sitegen.categories.models.category import Models, lddt_caveats
from sitegen.categories.models.comparison import Target
from sitegen.categories.models.scoring import DetailedScores
from sitegen.categories.models.superposition import moved
from sitegen.common.arrays import Floats
from sitegen.common.sequences import ONE_LETTER
from sitegen.ranking.chain_range import ChainRange
from sitegen.site.blocks import Block, Page
from sitegen.site.report import Report, ViewTrack
from sitegen.snapshot.kinds import COORDINATES
from sitegen.snapshot.model import Predictions
from sitegen.structures.write import chain_in

ERROR_BANDS = (1, 2, 4, 8)  # Å, as in GDT
_ABSENT = np.iinfo(np.int32).min


class SuperposedReport(Report):
    """For a category whose view lays a model on its structure: `templates/assets/views/models.js`.

    Its scores keep each method's `motion`, and the lDDT that `residue_measure` names. The atoms are read again as
    each block of the viewer is written, since all of them would not fit in memory.
    """

    view = "models"
    view_bytes = 100

    @property
    def residue_measure(self) -> str:
        return self.category.residue_measure if isinstance(self.category, Models) else "lddt"

    def atoms(self, target: int, method: int | None) -> Chain:
        """Of a method's model, or else of the structure."""
        chains = self.snapshot.chains
        files = chains.structures if method is None else self.evaluation.methods[method].of(COORDINATES)
        return laid_out(chain_in(files[chains.ids[target]], chains.sequence.text(target)))

    def view_config(self) -> Mapping[str, object]:
        residues = {letter: [name, *atom_names(letter)] for name, letter in (ONE_LETTER | {"UNK": "X"}).items()}
        measure = "Cα lDDT" if self.residue_measure == "lddt_ca" else "lDDT"
        return {"residueMeasure": measure, "errorBands": ERROR_BANDS, "residues": residues}

    def view_method(self, method: Predictions) -> Mapping[str, object]:
        return {"confidence": method.about.confidence}

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        """Errors in Å, lDDT and confidence are in tenths."""
        evaluation, scores = self.evaluation, cast(DetailedScores, self.evaluation.scores)
        shown = [number for number in chains.numbers if scores.covered[:, number].any()]
        structures = {number: self.atoms(number, None) for number in shown}
        yield from _atom_tracks("", structures, chains)
        for method in evaluation.entered:
            if (motions := scores.track("motion", method)) is None:
                continue
            models, errors = {}, {}
            for number in (number for number in shown if scores.covered[method, number]):
                letters, positions = self.atoms(number, method)
                models[number] = Chain(letters, moved(positions, motions[number].astype(float)))
                error = np.linalg.norm(models[number].positions[:, CA] - structures[number].positions[:, CA], axis=1)
                errors[number] = _tenths(np.ceil(error.round(3) * 10) / 10)  # up, to stay on its side of a band's edge
            yield from _atom_tracks(str(method), models, chains)
            yield _track(f"error{method}", errors, chains)
            for name, kept in (("lddt", self.residue_measure), ("confidence", "confidence")):
                if (track := scores.track(kept, method)) is not None:
                    yield _track(f"{name}{method}", {number: _tenths(track[number]) for number in models}, chains)
            templates = analysis.own_column(evaluation.methods[method], "template")
            yield text_track(f"template{method}", {number: templates[number] for number in models}, chains)


def text_track(name: str, texts: Mapping[int, str], chains: ChainRange) -> ViewTrack:
    return _track(name, {number: np.frombuffer(text.encode(), np.uint8) for number, text in texts.items()}, chains)


def _track(name: str, pieces: Mapping[int, NDArray[Any]], chains: ChainRange) -> ViewTrack:
    lengths = np.array([len(pieces.get(number, ())) for number in chains.numbers], np.int64)
    return name, np.concatenate([np.empty(0, np.uint8), *pieces.values()]), lengths


def _atom_tracks(method: str, atoms: Mapping[int, Chain], chains: ChainRange) -> Iterator[ViewTrack]:
    """A residue is its letter and then a bit for each of its atoms.

    An atom is its step from the one before, in thousandths of an Å, since small numbers compress well.
    """
    residues, steps = {}, {}
    for number, chain in atoms.items():
        residues[number] = chain.letters + (chain.present << np.arange(PLACES)).sum(axis=1) * 256
        points = np.rint(1000 * chain.positions[chain.present]).astype(np.int32)
        steps[number] = np.diff(points, axis=0, prepend=0).ravel()
    yield _track(f"residues{method}", residues, chains)
    yield _track(f"atoms{method}", steps, chains)


def _tenths(values: Floats) -> NDArray[np.int32]:
    return np.where(np.isnan(values), _ABSENT, np.rint(10 * values.astype(float))).astype(np.int32)


class ModelReport(SuperposedReport):
    def front_blocks(self) -> Iterator[Block]:
        is_plain = cast(Models, self.category).is_plain
        return self.release.content("models/about.md") if is_plain else self.content("about.md")

    def pages(self) -> Iterator[Page]:
        yield from analysis.accuracy_pages(self)
        yield from analysis.confidence_pages(self)

    def method_blocks(self, method: int) -> Iterator[Block]:
        yield from self.caveats(lddt_caveats(self.evaluation, [method]))
        yield from analysis.of_method(self, method)

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        example = self.table("example", "Four models of a made-up curved helix of 100 residues.", _worked_example())
        slots: dict[str, list[Block]] = {"atoms": self.caveats(), "example": [example]}
        return {
            "principles": list(self.release.content("models/principles.md", slots)),
            "conventions": list(self.release.content("models/conventions.md")),
        }


def _worked_example() -> pd.DataFrame:
    """For the page of measures. It is scored by the code that scores everything else."""
    steps, hinge = np.arange(100), 70
    # A helix of the usual pitch and radius, bent into a ring so that it is about as wide as a protein.
    turn, around = np.radians(100) * steps, 2 * np.pi * steps / 110
    reach = 26 + 2.3 * np.cos(turn)
    structure = np.stack([reach * np.cos(around), reach * np.sin(around), 2.3 * np.sin(turn)], axis=1)
    swung = structure.copy()
    swung[hinge:] = (structure[hinge:] - structure[hinge]) @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + structure[hinge]
    models = {
        "A perfect copy": structure,
        "The last 30 residues swung by a right angle": swung,
        "The last 30 residues left out": structure[:hinge],
        "A mirror image": structure * [1, 1, -1],
    }
    letters, names = np.full(len(steps), ord("A"), np.uint8), np.full(len(steps), b"CA")
    target = Target(lay_out(letters, steps, names, structure))
    rows = [
        {"made_up_model": name, **target.compare(lay_out(letters, steps[: len(xyz)], names[: len(xyz)], xyz)).values}
        for name, xyz in models.items()
    ]
    return pd.DataFrame(rows)[["made_up_model", "lddt_ca", "tm", "gdt_ts", "rmsd", "coverage"]]
