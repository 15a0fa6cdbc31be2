"""Masks, which mark the residues to score: finding them in tables, and applying those that are known or named."""

from collections.abc import Collection, Sequence
from itertools import islice, starmap
from pathlib import Path

from sitegen.categories.secondary.readers.columns import Columns
from sitegen.categories.secondary.readers.headings import Layout
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.readers.values import as_masks, labels_in, mask_signs, signs_in, unlisted
from sitegen.categories.secondary.states import unobserved_where
from sitegen.common.errors import InputError, quoted
from sitegen.importing.options import Options

_ROWS_TO_TELL = 200
TAPE = "TAPE's JSON"
BIOTRAINER = "the FASTA of FLIP and biotrainer"
_FORMS = {  # of published test sets: the columns that tell each, and its masks, true where a residue is scored
    "a test set of NetSurfP-2.0": (("input", "dssp3", "dssp8", "disorder"), ("disorder", "cb513_mask")),
    TAPE: (("primary", "valid_mask"), ("valid_mask",)),
    "FLIP's table": (("id", "sequence", "label", "resolved"), ("resolved",)),
    BIOTRAINER: ((), ("mask",)),
}


def form_of(columns: Collection[str]) -> str:
    return next((name for name, (own, _) in _FORMS.items() if own and set(own) <= set(columns)), "")


def masks_in(table: Columns, layout: Layout) -> dict[str, list[str]]:
    """By column, each chain's mask in 1 and 0."""
    named, masks = table.source.options.choices.masks, {}
    for name, cells in table.cells.items():
        rows = zip(cells, table.cells.get(layout.states, cells), strict=True)
        sample = islice((row for row in rows if row[0].strip()), _ROWS_TO_TELL)
        is_found = name in layout.others and (name.endswith(("mask", "masks")) or any(starmap(_is_mask, sample)))
        if is_found or name in named:
            masks[name] = as_masks(cells)
    return masks


def _is_mask(cell: str, states: str) -> bool:
    """Whether a cell is in a mask's usual signs, or has one of two other words for each residue."""
    text, residues = signs_in(cell), len(labels_in(states) or unlisted(states).replace(" ", ""))
    if len(text) > 1 and 2 * len(text) >= residues and mask_signs([text.replace("_", "")]):  # _ is an empty cell
        return True
    return any(len(words) == residues and _has_two_words(words) for words in (text, unlisted(cell).split()))


def _has_two_words(words: Sequence[str]) -> bool:
    """Whether just two words are used, other than those for burial or for states."""
    used = {word.strip().lower() for word in set(words)}
    return len(words) > 20 and len(used) == 2 and not {word[:1] for word in used} <= set("behcl-")


def varying_masks(records: Sequence[Tracks]) -> list[str]:
    """The masks that tell some residues from others."""
    names = dict.fromkeys(name for record in records for name in record.masks)
    return [name for name in names if len(set("".join(record.masks.get(name, "") for record in records))) > 1]


def masked(records: list[Tracks], options: Options) -> list[Tracks]:
    """The observed records, with ? wherever a mask leaves a residue out. Raises InputError for an unclear mask."""
    present = {name for record in records for name in record.masks}
    if unknown := options.choices.masks.keys() - present:
        remedy = f"Name one of: {', '.join(sorted(present))}." if present else "Check its name, and the files given."
        raise InputError.at(records[0].file, None, f"it has no mask called {quoted(min(unknown))}.", remedy)
    for form in dict.fromkeys(record.form for record in records):
        group = [record for record in records if record.form == form]
        for name, scored in _masks_to_use(form, group, options).items():
            for record in (record for record in group if name in record.masks):
                _apply(record, name, scored)
    if empty := [record.id for record in records if record.masks and not record.states.strip("?")]:
        options.notes.append(f"The masks leave no residue of {', '.join(empty)}, so they are left out.")
    return [record for record in records if not record.masks or record.states.strip("?")]


def _masks_to_use(form: str, records: list[Tracks], options: Options) -> dict[str, str]:
    """By name, the sign of the residues to score."""
    file, varying, asked = records[0].file, varying_masks(records), options.choices.masks
    _, published = _FORMS.get(form, ((), ()))
    own = [name for name in published if name in varying]
    lacks_mask = form == BIOTRAINER and not (records[0].masks or options.choices.no_mask)
    if lacks_mask and Path(file).with_name("mask.fasta").exists():
        cause = "its mask is in mask.fasta beside it, which was not given."
        raise InputError.at(file, None, cause, "Give the whole folder, or pass --no-mask to score every residue.")
    if own and 2 * sum(one.masks.get(own[0], "").count("1") for one in records) < sum(one.length for one in records):
        form, own = "", []  # most residues of a test set are resolved, so this one means something else
    used = asked if options.choices.no_mask or asked.keys() & own else dict.fromkeys(own, "1") | asked
    unused = [name for name in varying if name not in used]
    is_unknown = form in ("", BIOTRAINER)  # a FASTA heading may hold any mask
    if unused and is_unknown and not (asked or options.choices.no_mask):
        cause = f"its column {unused[0]} seems to mark residues that are not to be scored, and may do so either way."
        remedy = f"Pass --mask {unused[0]} to score where it is true, --mask-out {unused[0]} for false, or --no-mask."
        raise InputError.at(file, None, cause, remedy)
    said = [f"Read as {form}."] if form else []
    if used:
        conditions = (f"{name} is {'true' if sign == '1' else 'false'}" for name, sign in used.items())
        said.append(f"Residues are scored where {' and '.join(conditions)}.")
    if unused:
        said.append(f"Not used as a mask: {', '.join(unused)}.")
    if said:
        options.notes.append(f"{file}: {' '.join(said)}")
    return used


def _apply(record: Tracks, name: str, scored: str) -> None:
    mask = record.masks[name]
    if len(mask) != record.length or mask.strip("01"):
        cause = f"has {quoted(mask)} as its {name}, not true or false for each of its {record.length} residues."
        raise record.fault(cause, "Write the mask as one 1 or 0 for each residue.")
    left_out = "0" if scored == "1" else "1"
    record.states = unobserved_where(record.states, mask, left_out)
    if own := record.cells.get("states"):
        record.cells["states"] = unobserved_where(own, mask, left_out)
