"""Files of 3D models: which to read, which chain each belongs to, and its residues on that chain's."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from sitegen.categories.models.atoms import other_unit
from sitegen.categories.models.confidence import b_factor_range, check_confidence
from sitegen.categories.models.programs import choose_models
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.on_disk import Spill
from sitegen.homology.words import WordIndex
from sitegen.importing.finder import Finder
from sitegen.importing.ids import parse_id
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options
from sitegen.importing.readers import Destination, Match, Reader, Source, is_same_file
from sitegen.importing.records import Record, Target
from sitegen.snapshot.kinds import COORDINATES
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import LEAST_IDENTITY, Placement, best_chain, on_sequence, place
from sitegen.structures.read import holds_coordinates, read_coordinates
from sitegen.structures.write import ChainInMemory

_WORD = 6  # residues; two sequences that are 90% identical share many words of this length
_MOST_CANDIDATES = 200  # for each chain of a model


class _Placed(NamedTuple):
    model: ChainInMemory
    source: str  # the sequence of the file's chain
    placement: Placement
    b_factors: tuple[float, float, float]  # the least, the mean and the most


class ModelReader(Reader[Record]):
    kind = COORDINATES
    holds = "3D models"
    category = ""  # the one that is noted with each method, to rank it where novelty is unknown

    def __init__(self, options: Options | None = None) -> None:
        super().__init__(options)
        self.spill = Spill()
        self._words: tuple[list[str], WordIndex] | None = None

    def recognises(self, file: str, content: bytes) -> bool:
        return not self.category and holds_coordinates(content)

    def choose(self, files: Files, report: ImportReport) -> Mapping[str, Source]:
        return choose_models(files, report, every=self.options.every_model)

    def read(self, file: str, content: bytes) -> Iterator[Record]:
        """One record holds all the file's chains, so that each structure can take its own."""
        if self.options.format:
            raise SitegenError("Models are recognised by their content. Leave out --input-format.")
        found = read_coordinates(content, file)
        if not (chains := [chain for chain in found.chains if chain.observed.any()]):
            raise InputError.at(file, None, "it holds no protein chain with Cα atoms.", "Give a model of a protein.")
        if unit := other_unit(chains[0].xyz[chains[0].atom_names == b"CA"]):
            raise InputError.at(file, None, f"it seems to be in {unit}.", "Give coordinates in Å.")
        self.options.notes.extend(f"{file}: {note}" for note in found.left_out)
        yield Record(id=found.target, sequence=chains[0].sequence, content=chains, notices=found.notices).named(file)

    def candidates(self, record: Record, finder: Finder) -> list[str]:
        """By shared words, which survive gaps and mutations. `place` then tells if it is the same protein."""
        if not self._words:
            names = [name for name, target in finder.targets.items() if target.structure]
            self._words = names, WordIndex([finder.targets[name].sequence for name in names], _WORD)
        names, index = self._words
        sequences = {chain.sequence for chain in record.content}
        return sorted({names[at] for sequence in sequences for at in index.sharing(sequence)[:_MOST_CANDIDATES]})

    def place(self, record: Record, target: Target) -> Any:
        return self._placed(record, target, _chain_name(target))

    def _placed(self, record: Record, target: Target, name: str) -> _Placed:
        """Of several copies in the model, that with this name is taken."""
        if not target.structure:
            remedy = "Give its PDB or mmCIF file among the observed files, or to `sitegen add --observed`."
            raise record.fault(f"cannot be scored, since there are no coordinates for {target.id}.", remedy)
        structure = target.atoms()
        if not (best := best_chain(record.content, structure, name)):
            raise _other_protein(record, structure, target.id)
        source, placement = best
        model = on_sequence(source, structure, placement)
        return _Placed(ChainInMemory(model).kept_in(self.spill), source.sequence, placement, b_factor_range(model))

    def among(self, record: Record, placed: dict[str, Any], targets: Mapping[str, Target]) -> dict[str, Any]:
        """A model's chain goes to its closest structures, and not also to a mutant or a short peptide of them.

        Copies are paired by name, unless each side has a name that the other lacks: then they are paired in order.
        """
        kept = {name: one for name, one in placed.items() if not any(_outdoes(other, one) for other in placed.values())}
        copies: dict[tuple[str, tuple[str, ...]], list[Target]] = {}
        for name, one in kept.items():
            key = name.rpartition("_")[0], _copies(record.content, one.source, targets[name])
            copies.setdefault(key, []).append(targets[name])
        for (_, names), observed in copies.items():
            own = set(map(_chain_name, observed))
            if min(len(names), len(own)) > 1 and own - set(names) and set(names) - own:
                for target, name in zip(observed, cycle(names), strict=False):
                    kept[target.id] = self._placed(record, target, name)
        return kept

    def store(self, method: str, matches: Mapping[str, list[Match]], into: Destination) -> Iterable[str]:
        about = into.editor.settings.methods.get(method)
        firsts = {name: rivals[0] for name, rivals in matches.items()}
        if about and about.confidence:
            ranges = {record.file: placed.b_factors for record, placed in firsts.values()}
            check_confidence(about.confidence, ranges, into.report)
        for name, (record, placed) in firsts.items():
            if not placed.placement.is_unique:
                into.report.notes.append(f"{record.file}: {name} fits it in several ways; the first is scored.")
        if self.category != (about.category if about else ""):
            into.editor.describe({"category": self.category}, method)
        models = {name: [Match(record, placed.model) for record, placed in rivals] for name, rivals in matches.items()}
        return into.put_each(method, models, into.editor.of(self.kind, method), is_same_file)


class FoldReader(ModelReader):
    category = "folds"


def _chain_name(target: Target) -> str:
    return target.chain or parse_id(target.id).chain


def _copies(chains: list[ProteinChain], source: str, target: Target) -> tuple[str, ...]:
    """The names of the chains that serve the target as well as one with this sequence, whatever their extent."""
    first = next(chain for chain in chains if chain.sequence == source)

    def is_as_good(chain: ProteinChain) -> bool:
        best = best_chain([first, chain], target.atoms(), chain.name)
        return best is not None and best[0] is chain

    return tuple(chain.name for chain in chains if chain.sequence == source or is_as_good(chain))


def _outdoes(one: _Placed, other: _Placed) -> bool:
    own, theirs = one.placement, other.placement
    if one.source != other.source or not (2 * theirs.paired < own.paired or theirs.identity < own.identity):
        return False
    # Two domains of one model are no rivals.
    return 2 * int(np.count_nonzero((own.places >= 0) & (theirs.places >= 0))) > theirs.paired


def _other_protein(record: Record, structure: ProteinChain, name: str) -> InputError:
    nearest = max((place(chain, structure) for chain in record.content), key=lambda placement: placement.identical)
    reason = "too few of its residues can be paired with that sequence"
    if nearest.covers:
        reason = f"{nearest.identical} of {nearest.paired} paired residues are the same, under {LEAST_IDENTITY:.0%}"
    cause = f"is a model of another protein than {name}: {reason}."
    return record.fault(cause, "Check that the file is named for the right structure.")
