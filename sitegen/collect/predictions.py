"""Fills in the predictions that a draft lacks: from the answers given before the release, or else by asking now."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from sitegen.collect.answers import BURIED_BELOW
from sitegen.collect.asking import Wanted, ask_methods, forget_answer
from sitegen.collect.blindness import ANSWERED, blind_value
from sitegen.collect.early_answers import EarlyAnswers
from sitegen.collect.log import log_path, write_log
from sitegen.collect.methods import Runnable
from sitegen.collect.placed_answers import place_file
from sitegen.collect.queries import Answer
from sitegen.collect.settings import Collection
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain
from sitegen.common.process import Failed
from sitegen.common.progress import Notify
from sitegen.snapshot.edited import EditedTable
from sitegen.snapshot.editor import Editor


@dataclass
class Filling:
    draft: Editor
    earlier: Editor | None  # the snapshot that the draft carries forward
    collection: Collection
    notify: Notify
    obsolete: set[str]  # entries
    failures: Counter[str] = field(default_factory=Counter)  # chains, by method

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
            self.notify(f"{name} failed on {count:,} of the chains; see {log_path(self.collection.cache)}")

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
                write_log(self.collection.cache, f"{method.name}, {chain}: {failure.kind}: {failure.message}")
                forget_answer(self.collection, method, self.draft.chains[chain]["sequence"])
                answer = failure
        if isinstance(answer, Failed):
            self.failures[method.name] += 1
            table[chain] = {"failure": answer.kind, "blind": blind if blind == "false" else ""}
            return
        table[chain] = answer.content.cells | {"predicted": str(answer.came.date()), "blind": blind}
        if answered:
            table[chain].update({ANSWERED: f"{answered:%Y-%m-%dT%H:%M:%SZ}", "version": answer.version})
        if self.draft.trainings.pop(method.name, None) is not None:
            self.notify(f"The new chains were not looked up in {method.name}'s training set, so its table is dropped.")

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
