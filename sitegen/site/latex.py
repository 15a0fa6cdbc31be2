"""Tables for a paper, in LaTeX that pdfLaTeX sets with no package for fonts."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from sitegen.site import words

_ROWS_TO_A_PAGE = 30
_SIGNS = dict.fromkeys("\n\r\t", " ")
_SIGNS |= {"\u00a0": "~", "−": "$-$", "–": "--", "—": "---", "’": "'", "“": "``", "”": "''"}
_SIGNS |= {"±": r"$\pm$", "≤": r"$\leq$", "≥": r"$\geq$", "×": r"$\times$", "²": "$^2$", "ß": r"\ss{}", "ø": r"\o{}"}
_SIGNS |= {"Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}", "Ł": r"\L{}", "µ": r"$\mu$", "[": "{[}", "*": "{*}"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?([A-Z]+)")
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # noqa: RUF001 (TeX has no commands for these)


@cache
def _character(character: str) -> str | None:
    if character in _SIGNS or character in _LIKE_LATIN:
        return _SIGNS.get(character) or _LIKE_LATIN[character]
    if character.isascii() and character.isprintable():
        return character.translate(words.TEX_ESCAPES)
    if greek := _GREEK.fullmatch(unicodedata.name(character, "")):
        letter = greek[2].lower().replace("lamda", "lambda")
        letter = letter.title() if greek[1] == "CAPITAL" else letter
        return f"$\\{letter}$" if "\u0391" <= character <= "\u03c9" else None
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return None


@lru_cache(10_000)  # each week's table repeats the labels, and most of the numbers
def escaped(text: str) -> str:
    """Text as LaTeX. A character that needs a font of its own, as Chinese does, is given by its code."""
    return "".join(_character(character) or f"{{[}}U+{ord(character):04X}]" for character in text)


def method_label(label: str, name: str) -> str:
    """The label as LaTeX, or the method's name if the label has a character that cannot be set."""
    return escaped(label if all(map(_character, label)) else name)


@cache
def heading(label: str) -> str:
    """With `_x` as a subscript, which may hold Greek letters."""
    return re.sub(r"\\_((?:\w|\$\\\w+\$)+)", r"\\textsubscript{\1}", escaped(label))


def table(caption: str, alignment: str, head: Sequence[str], rows: Sequence[str]) -> str:
    """A booktabs table. A long one becomes several, each scaled down to the line if it is too wide."""
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for start in range(0, max(len(rows), 1), _ROWS_TO_A_PAGE):
        lines += [
            r"\begin{table}",
            rf"\caption{{{'Continued.' if start else escaped(caption)}}}",
            r"\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", *head, r"\midrule", *rows[start : start + _ROWS_TO_A_PAGE], r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


def row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
