"""Fills in the predictions that a draft lacks: from the answers given before the release, or else by asking now."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from sitegen.collect.announcement import EarlyAnswers
from sitegen.collect.answers import BURIED_BELOW
from sitegen.collect.asking import Wanted, ask_methods, forget_answer
from sitegen.collect.clock import came_before
from sitegen.collect.methods import Runnable
from sitegen.collect.placed_answers import place_file
from sitegen.collect.queries import Answer
from sitegen.collect.settings import Collection, Predictor
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence
from sitegen.common.process import Failed
from sitegen.common.progress import Notify
from sitegen.homology.training import training_matches
from sitegen.snapshot.edited import EditedTable
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.model import NOT_SEARCHED

ANSWERED = "answered"  # the column that holds the time of an answer to an announcement
SAME_PROTEIN = 95  # percent identity


@dataclass
class Filling:
    draft: Editor
    earlier: Editor | None  # the snapshot that the draft carries forward
    collection: Collection
    notify: Notify
    obsolete: set[str]  # entries
    failures: Counter[str] = field(default_factory=Counter)  # chains, by method
    predicted: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # in this run, likewise

    def lacking(self, method: Runnable) -> list[str]:
        """The chains that it is asked about, and has not predicted or has failed on."""
        table = self.draft.method(method.name)
        return [
            chain
            for chain in sorted(self.draft.chains)
            if (chain not in table or table[chain]["failure"])
            and method.takes(self.draft.chains[chain])
            and (method.predictor.fill_earlier or not self._passed_over(chain, method))
        ]

    def fill(self, methods: Sequence[Runnable], lacking: Mapping[str, list[str]], workers: Workers) -> None:
        early = EarlyAnswers(self.collection.records)
        wanted = {method.name: self._take_early(method, lacking[method.name], early) for method in methods}
        answers: dict[tuple[str, str], Answer | Failed] = {}

        def receive(method: Runnable, sequence: str, answer: Answer | Failed) -> None:
            answers[method.name, sequence] = answer

        ask_methods(methods, wanted, self.collection, workers, receive, self.notify)
        for method in methods:
            for sequence, chains in wanted[method.name].items():
                for chain in chains:
                    self._put(method, chain, answers[method.name, sequence], announced=False)
            self._describe(method)
        for name, count in self.failures.items():
            self.notify(f"{name} failed on {count:,} of the chains; see {self.collection.log_file}")

    def _take_early(self, method: Runnable, chains: list[str], early: EarlyAnswers) -> Wanted:
        """Returns the chains for which it gave no answer to an announcement."""
        wanted: Wanted = defaultdict(list)
        unanswered = 0
        for chain in chains:
            if method.predictor.needs_structures and chain not in self.draft.structures:
                continue
            entry, sequence = entry_of_chain(chain), self.draft.chains[chain]["sequence"]
            answers = (early.answer(method.name, *match) for match in early.matches(entry, sequence))
            if answer := next(filter(None, answers), None):
                self._put(method, chain, answer, announced=True)
            else:
                wanted[sequence].append(chain)
                if early.weeks and not self._passed_over(chain, method):
                    unanswered += 1
        if unanswered:
            self.notify(f"{method.name} has no answer from an announcement for {unanswered:,} of the new chains.")
        return wanted

    def _passed_over(self, chain: str, method: Runnable) -> bool:
        """Whether the chain was published before the method was asked about it."""
        earlier = self.earlier
        return earlier is not None and chain in earlier.chains and chain not in earlier.predictions.get(method.name, {})

    def _put(self, method: Runnable, chain: str, answer: Answer | Failed, *, announced: bool) -> None:
        table = self.draft.method(method.name)
        added_later = self._passed_over(chain, method) or (chain in table and table[chain]["blind"] == "false")
        answered = answer.came if announced and isinstance(answer, Answer) else None
        blind = blind_value(
            self.draft.chains[chain], method.predictor, answered, self.obsolete, added_later=added_later
        )
        if isinstance(answer, Answer) and answer.content.file:
            try:
                place_file(answer.content, self.draft, method.name, chain, method.predictor)
            except Failed as failure:
                self.collection.log(f"{method.name}, {chain}: {failure.kind}: {failure.message}")
                forget_answer(self.collection, method, self.draft.chains[chain]["sequence"])
                answer = failure
        if isinstance(answer, Failed):
            self.failures[method.name] += 1
            table[chain] = {"failure": answer.kind, "blind": blind if blind == "false" else ""}
            return
        table[chain] = answer.content.cells | {"predicted": str(answer.came.date()), "blind": blind}
        if answered:
            table[chain].update({ANSWERED: f"{answered:%Y-%m-%dT%H:%M:%SZ}", "version": answer.version})
        self.predicted[method.name].add(chain)

    def look_up_training(self, methods: Sequence[Runnable], changed: Container[str]) -> None:
        """For the new predictions, or for all those of a method whose training set has `changed`."""
        draft, wanted = self.draft, defaultdict[str, dict[str, set[str]]](dict)  # chains, by file and method
        for method in methods:
            name, chains = method.name, self.predicted[method.name]
            if method.predictor.training:
                if name in changed or name not in draft.trainings:
                    chains = {chain for chain, row in draft.method(name).items() if not row["failure"]}
                waiting = {chain for chain, row in draft.training(name).items() if row["match"] == NOT_SEARCHED}
                wanted[method.predictor.training][name] = chains | waiting
            elif name in draft.trainings and (new := chains.difference(draft.training(name))):
                draft.training(name).update({chain: {"match": NOT_SEARCHED} for chain in new})
                self.notify(
                    f"{name}'s training set is not at hand, so {len(new):,} new chains count as neither seen nor unseen. "
                    'Set training = "FILE.fasta" among its settings.'
                )
        for file, by_method in wanted.items():
            sequences = {chain: draft.chains[chain]["sequence"] for chains in by_method.values() for chain in chains}
            matches = training_matches(sequences, self.collection.path(file)) if sequences else {}
            for name, chains in by_method.items():
                draft.training(name).update({chain: matches[chain] for chain in chains & matches.keys()})
                for chain in chains - matches.keys():
                    del draft.training(name)[chain]

    def _describe(self, method: Runnable) -> None:
        described = self.draft.settings.methods
        threshold = method.about.buried_below or described.get(method.name, method.about).buried_below
        threshold = _settle_accessibility(self.draft.method(method.name), threshold)
        about = msgspec.structs.replace(method.about, buried_below=threshold)
        self.draft.describe({"methods": {**described, method.name: about}})


def _settle_accessibility(table: EditedTable, threshold: float | None) -> float | None:
    """A table holds percentages, or b and e at one known threshold, which is returned. What does not fit is emptied."""
    kept = (row["accessibility"] for chain, row in table.items() if chain not in table.changes)
    in_letters = next((cell[0].isalpha() for cell in kept if cell), None)
    for row in [table[chain] for chain in table.changes]:
        documented = row.pop(BURIED_BELOW, "")
        threshold = threshold or (float(documented) if documented else None)
        if cell := row["accessibility"]:
            letters = cell[0].isalpha()
            if (letters and not threshold) or in_letters not in (None, letters):
                row["accessibility"] = ""
            else:
                in_letters = letters
    return threshold


def blind_value(
    chain: Mapping[str, str],
    predictor: Predictor,
    answered: datetime.datetime | None,
    obsolete: Container[str],
    *,
    added_later: bool,
) -> str:
    """Empty where nothing is known. `answered` is the time of an answer to an announcement."""
    released = chain.get("released", "")
    if _replaces_a_structure(chain, obsolete):
        return "false"
    if answered and came_before(answered, released):
        return "true"
    if added_later:
        return "false"
    if released and predictor.trained_until:
        return "true" if predictor.trained_until.isoformat() < released else "false"
    return ""


def _replaces_a_structure(chain: Mapping[str, str], obsolete: Container[str]) -> bool:
    """Then the answer was public long before, under another id."""
    if chain.get("supersedes"):
        return True
    is_same = float(chain.get("identity") or 0) >= SAME_PROTEIN
    return is_same and entry_of_sequence(chain.get("homologue", "")) in obsolete
