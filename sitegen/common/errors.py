"""The errors that a user can cause, and so can mend."""

from collections.abc import Iterable
from typing import NamedTuple, NoReturn

PROBLEMS_SHOWN = 20


class SitegenError(Exception):
    """Its message is all that the user needs: the command prints it with no traceback."""


class Problem(NamedTuple):
    """One fault in an input: where it is, what is wrong, and what to do."""

    file: str
    line: int | None
    cause: str
    remedy: str

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}\n{self.remedy}"


class InputError(SitegenError):
    """One or more faults in input files; `problems` holds them all."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    @classmethod
    def at(cls, file: object, line: int | None, cause: str, remedy: str) -> "InputError":
        return cls([Problem(str(file), line, cause, remedy)])

    def __str__(self) -> str:
        shown = [str(problem) for problem in self.problems[:PROBLEMS_SHOWN]]
        if len(self.problems) > PROBLEMS_SHOWN:
            shown.append(f"...and {len(self.problems) - PROBLEMS_SHOWN:,} more problems.")
        return "\n\n".join(shown)


def refuse(problem: Problem) -> NoReturn:
    """For a reader that reports each problem, where the first is to end it."""
    raise InputError([problem])


def quoted(text: str, width: int = 40) -> str:
    """A user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= width else text[:width] + "…")
