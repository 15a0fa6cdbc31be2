"""Files of 3D models: which to read, which chain each belongs to, and its residues on that chain's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from sitegen.categories.models.first_models import first_models
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.parallel import in_processes, usable_processes
from sitegen.importing.finder import Finder
from sitegen.importing.ids import parse_id
from sitegen.importing.importer import Importer, is_same_file
from sitegen.importing.reader import Claim, Reader
from sitegen.importing.record import Record, normalised
from sitegen.importing.report import ImportReport, counted
from sitegen.importing.text_file import Options, stem_of
from sitegen.structures.chain import ProteinChain
from sitegen.structures.placing import LEAST_IDENTITY, Placement, best_chain, on_sequence, place
from sitegen.structures.read import Coordinates, read_coordinates, try_reading
from sitegen.structures.shelf import Shelf
from sitegen.structures.write import ChainInMemory, chain_in

_WORD = 6  # residues; two sequences that are 90% identical share many words of this length
_MOST_CANDIDATES = 200  # for each chain of a model
_FILES_FOR_PROCESSES = 500  # fewer are read before a process has started
_MOST_PROCESSES = 4  # more would wait for the one that places the models
_RANGES = {"plddt": (0, 100), "angstrom": (0, np.inf)}


class _Placed(NamedTuple):
    model: ChainInMemory
    source: str  # the sequence of the file's chain
    placement: Placement


class ModelReader(Reader):
    needs = "structures"
    chooses = True

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}
        self._words: dict[str, set[str]] = {}
        self._shelf = Shelf()

    def is_programs_output(self, files: list[str]) -> bool:
        choice = first_models(files)
        return bool(choice.lower and choice.others)

    def choose(self, files: list[str], report: ImportReport) -> Iterable[str]:
        choice = first_models(files)
        self._targets = choice.targets
        report.skipped += choice.problems
        for passed, noun, why in (
            (choice.lower, "model", "that the program does not rank first"),
            (choice.others, "other file", "beside the models"),
        ):
            if passed:
                report.notes.append(f"Passed over {counted(len(passed), noun)} {why}, such as {passed[0]}.")
        return choice.targets

    def prepare(self, contents: Iterable[tuple[str, Any]], files: int) -> Iterable[tuple[str, Any]]:
        if max(files, len(self._targets)) < _FILES_FOR_PROCESSES:  # an archive is one file
            return contents
        return in_processes(try_reading, contents, usable_processes(_MOST_PROCESSES))

    def read(self, file: str, content: bytes | Coordinates, options: Options) -> Iterator[Record]:
        """One record holds all the file's chains, so that each structure can take its own."""
        if options.format:
            raise SitegenError("Models are recognised by their content. Leave out --input-format.")
        coordinates = content if isinstance(content, Coordinates) else read_coordinates(content, file)
        if not (chains := [chain for chain in coordinates.chains if chain.observed.any()]):
            raise InputError.at(file, None, "it holds no protein chain with Cα atoms.", "Give a model of a protein.")
        options.notes.extend(f"{file}: {note}" for note in coordinates.left_out)
        name, stem = coordinates.target or self._targets.get(file, ""), stem_of(file)
        yield normalised(Record(id=name, sequence=chains[0].sequence, content=chains, alias=stem), file, stem)

    def candidates(self, record: Record, finder: Finder) -> list[str]:
        """By shared words, which survive gaps and mutations. `place` then tells if it is the same protein."""
        if not self._words:
            for name, chain in finder.chains.items():
                for word in _words_in(chain.sequence) if chain.structure else ():
                    self._words.setdefault(word, set()).add(name)
        found: set[str] = set()
        for sequence in {chain.sequence for chain in record.content}:
            shared = Counter(name for word in _words_in(sequence) for name in self._words.get(word, ()))
            found.update(sorted(shared, key=lambda name: (-shared[name], name))[:_MOST_CANDIDATES])
        return sorted(found)

    def place(self, record: Record, chain: Record) -> _Placed:
        if not chain.structure:
            cause = f"cannot be scored, since there are no coordinates for {chain.id}."
            raise record.fault(
                cause, "Give its PDB or mmCIF file among the observed files, or to `sitegen add --observed`."
            )
        structure = chain_in(chain.structure, chain.sequence)
        if not (best := best_chain(record.content, structure, chain.chain or parse_id(chain.id).chain)):
            raise _other_protein(record, structure, chain.id)
        model, placement = best
        return _Placed(self._shelf.keep(on_sequence(model, structure, placement)), model.sequence, placement)

    def among(self, placed: dict[str, _Placed], chains: Mapping[str, Record]) -> dict[str, _Placed]:
        """A model's chain goes to its closest structures, and not also to a mutant or a short peptide of them."""

        def is_outdone(one: _Placed, other: _Placed) -> bool:
            own, theirs = one.placement, other.placement
            if 2 * np.count_nonzero((own.places >= 0) & (theirs.places >= 0)) <= own.paired:
                return False  # such as two domains of one model
            return 2 * own.paired < theirs.paired or own.identity < theirs.identity

        return {
            name: one
            for name, one in placed.items()
            if not any(is_outdone(one, other) for other in placed.values() if other.source == one.source)
        }

    def store(self, importer: Importer, method: str, claims: Mapping[str, list[Claim]]) -> Iterable[str]:
        about = importer.editor.settings.methods.get(method)
        confidence = about and about.confidence
        sound: dict[str, list[Claim]] = {}
        for chain, rivals in claims.items():
            record, placed = rivals[0].record, rivals[0].placed
            if confidence and (fault := _unlike(confidence, placed.model.chain)):
                importer.report.skip(record.fault(fault, "Check what the column holds, and --confidence."))
                continue
            if not placed.placement.is_unique:
                importer.report.notes.append(f"{record.file}: {chain} fits it in several ways; the first is scored.")
            sound[chain] = [claim._replace(placed=claim.placed.model) for claim in rivals]
        return importer.put_each(method, sound, importer.editor.models(method), is_same_file)


def _words_in(sequence: str) -> set[str]:
    words = (sequence[at : at + _WORD] for at in range(len(sequence) - _WORD + 1))
    return {word for word in words if "X" not in word}


def _other_protein(record: Record, structure: ProteinChain, name: str) -> InputError:
    nearest = max((place(chain, structure) for chain in record.content), key=lambda placement: placement.identical)
    reason = "too few of its residues can be paired with that sequence"
    if nearest.covers:
        reason = f"{nearest.identical} of {nearest.paired} paired residues are the same, under {LEAST_IDENTITY:.0%}"
    cause = f"is a model of another protein than {name}: {reason}."
    return record.fault(cause, "Check that the file is named for the right structure.")


def _unlike(confidence: str, model: ProteinChain) -> str:
    """Why the B-factors cannot be this kind of confidence."""
    low, high = _RANGES[confidence]
    stated = model.b_factors[model.atom_names == b"CA"]
    if len(outside := stated[(stated < low) | (stated > high)]):
        kind = "a pLDDT, from 0 to 100" if confidence == "plddt" else "an error in Å"
        return f"has the B-factor {outside[0]:g}, which cannot be {kind}."
    return ""
