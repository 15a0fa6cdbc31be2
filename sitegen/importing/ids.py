"""The usual spellings of a chain's id."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeVar

from sitegen.common.pdb_ids import PDB_NAME
from sitegen.importing.records import Record

R = TypeVar("R", bound=Record)

_SEPARATORS = re.compile(r"[-_:.,|\s]+")
_NAMED_CHAIN = re.compile(r"(?<![a-z])chains?[-_:.\s]+([a-z0-9]{1,4})(?![a-z0-9])", re.IGNORECASE)
_WORDS = frozenset({"chain", "pdbid", "sequence"})


class Name(NamedTuple):
    entry: str  # in lower case
    chain: str  # its case matters: large structures have both A and a


@lru_cache(1 << 15)  # each id is parsed for its entry, its copies and each method
def parse_id(text: str) -> Name:
    """1abc and A from 1abcA, 1ABC_A, 1abc:A, 1abc.A.1, 1ABC_1_A or pdb|1abc|A; T0997 and A from T0997_A."""
    if match := PDB_NAME.fullmatch(text):
        rest = [word for word in _SEPARATORS.split(match["rest"] or "") if word and word.lower() not in _WORDS]
        if len(rest) == 1 and "|" in (match["rest"] or "") and rest[0].isdigit():
            rest = []  # in RCSB's 1ABC_1|Chain A, the number is an entity's
        if named := _NAMED_CHAIN.search(match["rest"] or ""):
            rest = [named[1]]
        letters = [word for word in rest if len(word) == 1 and word.isalpha()]
        code = match["entry"].lower().removeprefix("pdb_0000")
        return Name(code, match["chain"] or next(iter(letters[-1:] + rest), ""))
    *entry, last = _SEPARATORS.split(text)
    if entry and len(last) == 1 and last.isalpha():
        return Name("_".join(entry).lower(), last)
    return Name("_".join([*entry, last]).lower(), "")


def entry_of(name: str, chain: str = "") -> str:
    """Empty where the id names no chain within an entry. `chain` is its name in its structure, if that is known."""
    parsed = parse_id(name)
    if parsed.chain and (PDB_NAME.fullmatch(name) or not chain):
        return parsed.entry
    return parse_id(name.removesuffix(f"_{chain}")).entry if chain else ""


def identity(text: str) -> Name | str:
    """Equal for 1abcA, 1ABC_A and 1abc:A, but not for ids that say more, such as the domains 1abc_A_1 and 1abc_A_2."""
    name = parse_id(text)
    is_plain = PDB_NAME.fullmatch(text) and _SEPARATORS.sub("", text).lower() == "".join(name).lower()
    return name if is_plain else text


def named_after_file(records: list[R], stem: str) -> list[R]:
    """A structure's chains, with ids such as 1abc_A whether the file is called 1abc, pdb1abc or 1abcA."""
    name = parse_id(stem)
    match = PDB_NAME.fullmatch(stem)
    for record in records:
        if len(records) == 1 and name.chain and name.chain.lower() == record.chain.lower():
            record.id, record.chain = stem, ""
        elif match and (match.group(2, 3) == ("", None) or any(name.chain == other.chain for other in records[:99])):
            record.id = match["entry"][-len(name.entry) :]
    return records
