"""How `score` and `add` read contact predictions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sitegen.categories.contacts import formats
from sitegen.categories.contacts.prediction import Prediction, ShiftTest, placed, shift_test
from sitegen.common import limits
from sitegen.common.errors import InputError
from sitegen.common.pdb_ids import pdb_entry
from sitegen.importing.finder import Finder
from sitegen.importing.readers import Destination, Match, Reader
from sitegen.importing.records import Record, Target
from sitegen.snapshot.kinds import PAIR, PAIRS, StoredPairs
from sitegen.structures.read import holds_coordinates, read_coordinates
from sitegen.structures.write import ChainInMemory

_FEW_CHAINS = 10  # that a sequence is simply tried on each
_PROGRAM = re.compile(r"(\.[A-Za-z][^.]{2,})+$")  # as in 1abc.psicov.rr
_DOMAIN = re.compile(r"-D[0-9]+(_\w+)?$")  # as in CASP's T0900-D1
_HIGHEST_SCORE = float(np.finfo(PAIR["score"]).max)
# Standard deviations beyond which lists count from 0: all of a method's together, or any one of its many.
_ALL_SHIFTED, _ONE_SHIFTED = 2.5, 4.5
_LEAST_GAIN = 1.1  # times as near when moved; among very many poor lists, less may be chance
_ADD_ONE = "Add 1 to all positions. If they do count from 1, give the scores as a matrix."


class _Placed(NamedTuple):
    pairs: StoredPairs
    notes: list[str]
    shift: ShiftTest | None  # if nothing in the file shows that it counts from 1


class ContactReader(Reader[Record]):
    kind = PAIRS
    holds = "contacts"
    _domains: dict[str, list[str]] | None = None  # by target

    def recognises(self, file: str, content: bytes) -> bool:
        return formats.recognises(content) and not _is_model(content)

    def read(self, file: str, content: bytes) -> Iterator[Record]:
        notices: tuple[str, ...] = ()
        if _is_model(content):
            coordinates = read_coordinates(content, file)
            notices, target = coordinates.notices, coordinates.target
            predictions = [
                Prediction(file, len(model.sequence), model=model, id=target, chain=model.name, sequence=model.sequence)
                for model in coordinates.chains
            ]
        else:
            predictions = formats.read_predictions(file, content)
        for one in predictions:
            chain = one.chain if len(predictions) > 1 else ""
            record = Record(id=one.id, chain=chain, role="predicted", content=one, notices=notices).named(file)
            record.alias = _PROGRAM.sub("", record.stem) if len(predictions) == 1 else ""
            record.sequence = self._sequence(record, one)
            yield record

    def _sequence(self, record: Record, prediction: Prediction) -> str:
        """The file's own, unless it gives only some letters, and they are those of the one in --sequences."""
        own, sequences = prediction.sequence, self.options.sequences
        if not sequences or (own and not prediction.has_some_letters):
            return own
        given = sequences.named(record.id, record.alias) or (sequences.only if own else "")
        agrees = len(own) <= len(given) and all(ours in ("X", theirs) for ours, theirs in zip(own, given, strict=False))
        return given if agrees else own

    def candidates(self, record: Record, finder: Finder) -> list[str]:
        """The domains of its target, the chains that its sequence may be, or the only chain there is."""
        if self._domains is None:
            self._domains = {}
            for chain in filter(_DOMAIN.search, finder.targets):
                self._domains.setdefault(_DOMAIN.sub("", chain), []).append(chain)
        are_few = len(finder.targets) <= _FEW_CHAINS
        if record.sequence:
            domains = self._domains.get(record.id) or self._domains.get(record.alias)
            return domains or (list(finder.targets) if are_few else finder.by_sequence(record.sequence))
        # Nothing in the file can show that it is this protein's, so its name must not say that it is another's.
        is_told = are_few and self.options.sequences and self.options.sequences.only
        if record.chain or any(finder.by_name(record)) or not (is_told or len(finder.targets) == 1):
            return []
        entry = pdb_entry(record.alias or record.id)
        return [chain for chain in finder.targets if not entry or pdb_entry(chain) in (None, entry)]

    def place(self, record: Record, target: Target) -> _Placed:
        if target.structure is None:
            cause = f"chain {target.id} has no structure to score contacts against."
            raise InputError.at(record.file, None, cause, "Give its coordinates as the observed file.")
        prediction, sequences = replace(record.content, notes=list(record.content.notes)), self.options.sequences
        if sequences and "-" in (aligned := sequences.with_gaps(record.sequence)):
            prediction = prediction.without_gaps(aligned)
        structure = target.atoms()
        if not isinstance(target.structure, ChainInMemory):
            # A stored file's numbers are only positions, which must not choose between the copies of a repeat.
            structure = replace(structure, numbers=structure.numbers + limits.CHAIN_LENGTH)
        pairs = placed(prediction, record.sequence, target.id, structure)
        shift = None
        if prediction.length < len(record.sequence) and not prediction.has_some_letters:
            shift = shift_test(pairs, structure)
            if prediction.may_count_from_zero and shift.deviations > -_ALL_SHIFTED:
                raise prediction.fault("it has the header of CCMpred's lists, whose positions count from 0.", _ADD_ONE)
        # Scores that rounding makes equal keep their order, which is that of the rows.
        stored = np.empty(len(pairs.i), PAIR)
        stored["i"], stored["j"] = pairs.i + 1, pairs.j + 1
        stored["score"] = pairs.score.clip(-_HIGHEST_SCORE, _HIGHEST_SCORE)
        return _Placed(stored, prediction.notes, shift)

    def store(self, method: str, matches: Mapping[str, list[Match]], into: Destination) -> Iterable[str]:
        into.report.notes += dict.fromkeys(note for first, *_ in matches.values() for note in first.placed.notes)
        lists = {chain: first for chain, (first, *_) in matches.items() if first.placed.shift}
        shifted = _counting_from_zero(lists)
        for chain in shifted:
            cause = f"its positions seem to count from 0: the best pairs of {method} fit better with 1 added to each."
            into.report.skip(InputError.at(lists[chain].record.file, None, cause, _ADD_ONE))
        sound = {chain: _without_copies(rivals) for chain, rivals in matches.items() if chain not in shifted}
        return into.put_each(method, sound, into.editor.of(PAIRS, method), _are_same)


def _counting_from_zero(lists: Mapping[str, Match]) -> dict[str, Match]:
    """One short or weak list cannot show it, so a method's lists are judged together."""
    by_record = {id(match.record): match.placed.shift for match in lists.values()}  # a chain's copies add nothing
    total = ShiftTest(*map(sum, zip(*by_record.values(), strict=True)))
    if total.deviations > _ALL_SHIFTED and total.moved > _LEAST_GAIN * total.as_given:
        return dict(lists)
    return {chain: match for chain, match in lists.items() if match.placed.shift.deviations > _ONE_SHIFTED}


def _without_copies(rivals: list[Match]) -> list[Match]:
    """Of a model's chains that fit one structure equally, the first counts."""
    first, *others = rivals
    kept = [first, *(one for one in others if not one.record.chain or one.record.file != first.record.file)]
    return [one._replace(placed=one.placed.pairs) for one in kept]


def _is_model(content: bytes) -> bool:
    """Looking for atoms in a list of pairs would take longer than reading it. One letter is found far faster."""
    return content.find(b"ATOM", 0, content.rfind(b"M") + 1) >= 0 and holds_coordinates(content)


def _are_same(one: StoredPairs, other: StoredPairs) -> bool:
    """A snapshot keeps only six digits of a score."""
    return np.array_equal(one[["i", "j"]], other[["i", "j"]]) and np.allclose(one["score"], other["score"], atol=0)
