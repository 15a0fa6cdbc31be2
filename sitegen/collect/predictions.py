"""Fills in the predictions that a draft lacks: from the answers given before the release, or else by asking now."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache

import msgspec

from sitegen.collect.answers import BURIED_BELOW, Answer, place_files
from sitegen.collect.asking import Question, ask_methods
from sitegen.collect.clock import came_before
from sitegen.collect.intake import single_chains
from sitegen.collect.methods import Runnable
from sitegen.collect.prerelease import EarlyAnswers
from sitegen.collect.settings import Collection
from sitegen.common.cache import fingerprint
from sitegen.common.parallel import Workers
from sitegen.common.pdb_ids import entry_of_chain, entry_of_sequence
from sitegen.common.process import Failed
from sitegen.homology.nearest import training_matches
from sitegen.snapshot.editor import Cells, EditedTable, Editor
from sitegen.snapshot.kinds import KINDS
from sitegen.snapshot.model import NOT_SEARCHED, Snapshot

SAME_PROTEIN = 95  # percent identity


class Filling:
    """Brings each method's table in a draft up to date with its chains. The draft carries `earlier` forward."""

    def __init__(
        self, draft: Editor, earlier: Snapshot | None, collection: Collection, obsolete: Container[str] = ()
    ) -> None:
        self.draft, self.collection, self.obsolete = draft, collection, obsolete
        self.earlier = Editor(earlier) if earlier else Editor.empty(draft.settings.date)
        self.failures: Counter[str] = Counter()  # chains, by method
        self.predicted: defaultdict[str, set[str]] = defaultdict(set)  # in this run, likewise

    def drop_outdated(self, method: Runnable, *, has_changed: bool) -> None:
        """Forget the predictions that no longer are what the method's name says.

        Another version or other factors make another method. If it `has_changed` otherwise, as when its program has
        moved, what earlier snapshots hold stands. An answer to an announcement always does: it cannot be made again.
        """
        name, table = method.name, self.draft.method(method.name)
        before, outdated = self.draft.settings.methods.get(name, method.about), []
        has_new_version = before.version != method.about.version and (before.version != "" or has_changed)
        if table and (has_new_version or (method.protocol and dict(before.factors) != method.about.factors)):
            self.collection.notify(
                f"{name} has another version or alignment, so it predicts every chain again. "
                "Its answers to announcements stay; to rank the new one apart from them, give it a name of its own."
            )
            outdated = list(table)
            self.earlier.predictions.pop(name, None)
        elif table and has_changed:
            self.collection.notify(f"{name} has changed. Earlier weeks' predictions stay until its version does.")
            published: Mapping[str, Mapping[str, str]] = self.earlier.predictions.get(name, {})
            outdated = [chain for chain in table if chain not in published or published[chain]["failure"]]
        for chain in outdated:
            if not table[chain]["answered"]:
                for kind in KINDS:
                    del self.draft.of(kind, name)[chain]

    def drop_unfounded_blindness(self, method: Runnable) -> None:
        """A row that says `true` with no evidence behind it must not decide the headline."""
        rows = () if method.predictor.trained_until else self.draft.method(method.name).values()
        if unfounded := [row for row in rows if row["blind"] == "true" and not row["answered"]]:
            count = f"{len(unfounded):,} of {method.name}'s predictions"
            self.collection.notify(f"{count} no longer count as blind: set trained_until.")
        for row in unfounded:
            row["blind"] = ""

    def lacking(self, method: Runnable) -> list[str]:
        """The chains that it is asked about, and has not predicted or has failed on."""
        table = self.draft.method(method.name)
        return [
            chain
            for chain, row in sorted(single_chains(self.draft).items())
            if (chain not in table or table[chain]["failure"])
            and method.takes(row)
            and (method.predictor.fill_earlier or not self._came_first(chain, method))
        ]

    def _came_first(self, chain: str, method: Runnable) -> bool:
        """Whether the chain was published before the method was asked about it."""
        return chain in self.earlier.chains and chain not in self.earlier.predictions.get(method.name, {})

    def _sequence(self, chain: str) -> str:
        return self.draft.chains[chain]["sequence"]

    def fill(self, methods: Sequence[Runnable], lacking: Mapping[str, list[str]], workers: Workers) -> None:
        """Put a prediction or a failure into each method's row for each of the chains that it lacks."""
        records = EarlyAnswers(self.collection.records)
        early = {method.name: self._early_answers(method, lacking[method.name], records) for method in methods}
        unanswered = [(name, chain) for name in early for chain, answer in early[name].items() if not answer]
        questions = {(name, self._sequence(chain)): chain for name, chain in unanswered}
        answers: dict[Question, Answer | Failed] = {}
        ask_methods(methods, questions, self.collection, workers, answers.__setitem__)
        for method in methods:
            name = method.name
            outcomes = {chain: one or answers[name, self._sequence(chain)] for chain, one in early[name].items()}
            for chain, outcome in (outcomes | self._place(method, outcomes)).items():
                self._put_row(method, chain, outcome, is_early=bool(early[name][chain]))
            self._describe(method)
        for name, count in self.failures.items():
            self.collection.notify(f"{name} failed on {count:,} of the chains; see {self.collection.log_file}")

    def _early_answers(self, method: Runnable, chains: list[str], records: EarlyAnswers) -> dict[str, Answer | None]:
        """For each of the chains that can be scored, the method's answer to its announcement, if there is one."""
        if method.predictor.needs_structures:
            chains = [chain for chain in chains if chain in self.draft.structures]
        found = {chain: records.answer(method.name, entry_of_chain(chain), self._sequence(chain)) for chain in chains}
        late = sum(not answer and not self._came_first(chain, method) for chain, answer in found.items())
        if late and records.weeks:
            self.collection.notify(f"{method.name} has no answer from an announcement for {late:,} of the new chains.")
        return found

    def _describe(self, method: Runnable) -> None:
        """As its settings do, but with the threshold and the notices that came with its answers."""
        before = self.draft.settings.methods.get(method.name, method.about)
        about = msgspec.structs.asdict(method.about)
        threshold = method.about.buried_below or before.buried_below
        about["buried_below"] = _settle_accessibility(self.draft.method(method.name), threshold)
        about["notices"] = tuple(dict.fromkeys([*method.about.notices, *before.notices]))
        self.draft.describe(about, method.name)

    def _place(self, method: Runnable, outcomes: Mapping[str, Answer | Failed]) -> dict[str, Failed]:
        """Store the answers that waited for their structures. Returns the failures of those that do not fit."""
        files = {chain: one.content for chain, one in outcomes.items() if isinstance(one, Answer) and one.content.file}
        failures = place_files(files, self.draft, method.name, method.predictor)
        for chain, failure in sorted(failures.items()):
            self.collection.log(f"{method.name}, {chain}: {failure.kind}: {failure.message}")
            self.collection.answer_cache.forget(fingerprint(method.key, self._sequence(chain)))  # to be asked again
        return failures

    def _put_row(self, method: Runnable, chain: str, answer: Answer | Failed, *, is_early: bool) -> None:
        table = self.draft.method(method.name)
        if isinstance(answer, Failed):
            self.failures[method.name] += 1
            blind = self._blind(method, chain, None)
            table[chain] = {"failure": answer.kind, "blind": blind if blind == "false" else ""}
            return
        blind = self._blind(method, chain, answer if is_early else None)
        table[chain] = answer.content.cells | {"predicted": str(answer.came.date()), "blind": blind}
        if is_early:
            table[chain].update(answered=f"{answer.came:%Y-%m-%dT%H:%M:%SZ}", version=answer.version)
        self.predicted[method.name].add(chain)

    def _blind(self, method: Runnable, chain: str, early: Answer | None) -> str:
        """The cell `blind`, which is empty where nothing is known. `early` is the answer to an announcement."""
        row, table = self.draft.chains[chain], self.draft.method(method.name)
        is_same_protein = float(row["identity"] or 0) >= SAME_PROTEIN
        if row["supersedes"] or (is_same_protein and entry_of_sequence(row["homologue"]) in self.obsolete):
            return "false"  # the structure was public long before, under another id
        if early and came_before(early.came, row["released"]):
            return "true"
        if self._came_first(chain, method) or (chain in table and table[chain]["blind"] == "false"):
            return "false"
        if row["released"] and (trained_until := method.predictor.trained_until):
            return "true" if str(trained_until) < row["released"] else "false"
        return ""

    def look_up_training(self, methods: Sequence[Runnable], changed: Container[str]) -> None:
        """Search each method's training set for its new chains, or for all if that set has `changed`."""

        @cache  # for the variants of a grid
        def search(file: str, chains: frozenset[str]) -> dict[str, Cells]:
            return training_matches({chain: self._sequence(chain) for chain in chains}, self.collection.path(file))

        draft = self.draft
        for method in methods:
            name, chains = method.name, self.predicted[method.name]
            if file := method.predictor.training:
                if name in changed or name not in draft.trainings:
                    chains = {chain for chain, row in draft.method(name).items() if not row["failure"]}
                table = draft.training(name)
                chains = chains | {chain for chain, row in table.items() if row["match"] == NOT_SEARCHED}
                matches = search(file, frozenset(chains)) if chains else {}
                for chain, match in matches.items():
                    table[chain] = match
                for chain in chains - matches.keys():
                    del table[chain]
            elif name in draft.trainings and (new := chains.difference(draft.training(name))):
                for chain in new:
                    draft.training(name)[chain] = {"match": NOT_SEARCHED}
                self.collection.notify(
                    f"{name}'s training set is not at hand, so {len(new):,} new chains count as neither seen nor "
                    'unseen. Set training = "FILE.fasta" among its settings.'
                )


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
