"""PSIPRED's horizontal layout, which S4PRED and RaptorX also write: blocks of Conf, Pred and AA."""

import re
from collections.abc import Iterator

from sitegen.categories.secondary.states import has_loop_sign
from sitegen.importing.record import Record
from sitegen.importing.text_file import TextFile

_ROW = re.compile(r"^ {0,8}(Conf|Pred|AA):(?: (.*))?$", re.MULTILINE)
_OTHER_CONFIDENCE = re.compile("S4PRED|RaptorX")  # theirs is not the gap between the two largest outputs
_KEY = re.compile(r"Conf: Confidence|Pred: Predicted|AA: Target")  # the server's mail explains its rows


def recognises(source: TextFile) -> bool:
    return {"Pred", "AA"} <= {row[1] for line in source.head if (row := _ROW.match(line))}


def read(source: TextFile) -> Iterator[Record]:
    other = _OTHER_CONFIDENCE.search(source.text, 0, 200)
    if other:
        source.options.notes.append(
            f"{other[0]}'s Conf row is on another scale than EVA's reliability, and is not read."
        )
    for name, line, text in source.sections():
        rows: dict[str, list[str]] = {"Conf": [], "Pred": [], "AA": []}
        for row in _ROW.finditer(text):
            if not _KEY.match(row[0].lstrip()):
                rows[row[1]].append(row[2] or "")
        if not any(rows.values()):
            continue
        if len(rows["Pred"]) != len(rows["AA"]) or len(rows["Conf"]) not in (0, len(rows["AA"])):
            raise source.fault(line, "it is truncated: a block lacks its Pred or AA row.")
        sequence, reliability = (["".join(row.split()) for row in rows[kind]] for kind in ("AA", "Conf"))
        if not any(map(has_loop_sign, rows["Pred"])):
            states = [row.rstrip().ljust(len(residues)) for row, residues in zip(rows["Pred"], sequence, strict=True)]
        else:
            states = [row.strip() for row in rows["Pred"]]
        yield Record(
            id=name,
            role="predicted",
            sequence="".join(sequence),
            states="".join(states),
            reliability="" if other else "".join(reliability),
            line=line,
        )
