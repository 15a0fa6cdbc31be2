"""What an import did, and what it left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import counted

LISTED = 20  # of each kind, unless all are asked for


@dataclass
class Matched:
    """One method's predictions against the chains."""

    chains: int = 0  # that got a prediction
    by_sequence: int = 0  # of those, the ones that no id led to
    unmatched: list[Problem] = field(default_factory=list)  # predictions for no known chain
    unpredicted: list[str] = field(default_factory=list)  # chains that these files do not predict
    found_by_sequence: set[str] = field(default_factory=set, repr=False)

    def count(self, stored: set[str], targets: Iterable[str]) -> None:
        self.chains, self.by_sequence = len(stored), len(stored & self.found_by_sequence)
        self.unpredicted = sorted(set(targets) - stored)


@dataclass
class ImportReport:
    observed: int = 0  # chains read
    residues: int = 0  # of those chains, where they have states
    unscored: int = 0  # of those residues, the ones that were not observed or that a mask leaves out
    methods: dict[str, Matched] = field(default_factory=dict)
    skipped: list[Problem] = field(default_factory=list)  # faults, which end the import unless it is told to skip them
    notes: list[str] = field(default_factory=list)
    noun: str = "chain"  # what a target is called

    def skip(self, error: InputError) -> None:
        self.skipped += error.problems

    def counts(self) -> list[str]:
        lines = [f"Read {counted(self.observed, f'observed {self.noun}')}."] if self.observed else []
        if self.residues:
            scored = f"{self.residues - self.unscored:,} of their" if self.unscored else "All"
            lines[0] += f" {scored} {self.residues:,} residues are scored."
        for name, method in self.methods.items():
            by_sequence = f", {method.by_sequence:,} of them by sequence" if method.by_sequence else ""
            count = len(set(method.unmatched))  # a prediction's three and eight states are two records
            unmatched = f"; {counted(count, 'prediction')} matched none" if count else ""
            total = counted(method.chains + len(method.unpredicted), self.noun)
            lines.append(f"{name}: matched {method.chains:,} of {total}{by_sequence}{unmatched}.")
        return lines

    def omissions(self, *, everything: bool = False) -> list[str]:
        def some(items: list[str]) -> list[str]:
            more = len(items) - LISTED
            return items if everything or more <= 0 else [*items[:LISTED], f"and {more:,} more (--verbose lists all)"]

        def first_lines(problems: list[Problem]) -> list[str]:
            causes = [str(problem).partition("\n")[0] for problem in dict.fromkeys(problems)]
            return [f"  {line}" for line in some(causes)]

        lines = ["Skipped:", *first_lines(self.skipped)] if self.skipped else []
        for name, method in self.methods.items():
            if method.unmatched:
                lines += [f"{name}, not matched:", *first_lines(method.unmatched)]
            if method.unpredicted:
                lines.append(f"{name}, no prediction in these files for: {', '.join(some(method.unpredicted))}")
        return lines + some(list(dict.fromkeys(self.notes)))
