"""Counts in sentences."""


def plural(count: float, noun: str) -> str:
    ending = "es" if noun.endswith(("s", "x", "ch")) else "s"
    return noun if count == 1 else noun + ending


def counted(count: float, noun: str) -> str:
    return f"{int(count):,} {plural(count, noun)}"
