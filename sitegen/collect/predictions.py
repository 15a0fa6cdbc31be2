"""Fills in the predictions that a draft lacks: from the answers given before the release, or else by asking now."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from sitegen.collect.announcement import EarlyAnswers
from sitegen.collect.answers import BURIED_BELOW, Answer, place_files
from sitegen.collect.asking import Wanted, ask_methods, forget_answer
from sitegen.collect.clock import came_before
from sitegen.collect.intake import single_chains
from sitegen.collect.methods import Runnable
from sitegen.collect.settings import Collection, Predictor
from sitegen.common.messages import Notify
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence
from sitegen.common.process import Failed
from sitegen.homology.nearest import training_matches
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
            for chain in sorted(single_chains(self.draft))
            if (chain not in table or table[chain]["failure"])
            and method.takes(self.draft.chains[chain])
            and (method.predictor.fill_earlier or not self._passed_over(chain, method))
        ]

    def fill(self, methods: Sequence[Runnable], lacking: Mapping[str, list[str]], workers: Workers) -> None:
        early = EarlyAnswers(self.collection.records)
        announced = {method.name: self._early_answers(method, lacking[method.name], early) for method in methods}
        wanted: dict[str, Wanted] = {method.name: defaultdict(list) for method in methods}
        for name, given in announced.items():
            for chain in (chain for chain, answer in given.items() if not answer):
                wanted[name][self.draft.chains[chain]["sequence"]].append(chain)
        answers: dict[tuple[str, str], Answer | Failed] = {}

        def receive(method: Runnable, sequence: str, answer: Answer | Failed) -> None:
            answers[method.name, sequence] = answer

        ask_methods(methods, wanted, self.collection, workers, receive, self.notify)
        for method in methods:
            given = announced[method.name]
            outcomes = {
                chain: answer or answers[method.name, self.draft.chains[chain]["sequence"]]
                for chain, answer in given.items()
            }
            for chain, outcome in (outcomes | self._place(method, outcomes)).items():
                self._put(method, chain, outcome, announced=bool(given[chain]))
            self._describe(method)
        for name, count in self.failures.items():
            self.notify(f"{name} failed on {count:,} of the chains; see {self.collection.log_file}")

    def _early_answers(self, method: Runnable, chains: list[str], early: EarlyAnswers) -> dict[str, Answer | None]:
        """For each of the chains that can be scored, the method's answer to its announcement, if there is one."""
        if method.predictor.needs_structures:
            chains = [chain for chain in chains if chain in self.draft.structures]
        found = {}
        for chain in chains:
            matches = early.matches(entry_of_chain(chain), self.draft.chains[chain]["sequence"])
            found[chain] = next(filter(None, (early.answer(method.name, *match) for match in matches)), None)
        unanswered = sum(not answer and not self._passed_over(chain, method) for chain, answer in found.items())
        if unanswered and early.weeks:
            self.notify(f"{method.name} has no answer from an announcement for {unanswered:,} of the new chains.")
        return found

    def _place(self, method: Runnable, outcomes: Mapping[str, Answer | Failed]) -> dict[str, Failed]:
        """Store the answers that waited for their structures. Returns the failures of those that do not fit."""
        files = {chain: one.content for chain, one in outcomes.items() if isinstance(one, Answer) and one.content.file}
        failures = place_files(files, self.draft, method.name, method.predictor)
        for chain, failure in sorted(failures.items()):
            self.collection.log(f"{method.name}, {chain}: {failure.kind}: {failure.message}")
            forget_answer(self.collection, method, self.draft.chains[chain]["sequence"])
        return failures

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
                for chain in new:
                    draft.training(name)[chain] = {"match": NOT_SEARCHED}
                self.notify(
                    f"{name}'s training set is not at hand, so {len(new):,} new chains count as neither seen nor "
                    'unseen. Set training = "FILE.fasta" among its settings.'
                )
        for file, by_method in wanted.items():
            sequences = {chain: draft.chains[chain]["sequence"] for chains in by_method.values() for chain in chains}
            matches = training_matches(sequences, self.collection.path(file)) if sequences else {}
            for name, chains in by_method.items():
                for chain in chains & matches.keys():
                    draft.training(name)[chain] = matches[chain]
                for chain in chains - matches.keys():
                    del draft.training(name)[chain]

    def _describe(self, method: Runnable) -> None:
        described = self.draft.settings.methods
        threshold = method.about.buried_below or described.get(method.name, method.about).buried_below
        threshold = _settle_accessibility(self.draft.method(method.name), threshold)
        notices = tuple(dict.fromkeys([*method.about.notices, *described.get(method.name, method.about).notices]))
        about = msgspec.structs.replace(method.about, buried_below=threshold, notices=notices)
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
