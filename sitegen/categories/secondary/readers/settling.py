"""What only all the files of one input can settle: its split, its masks, and what its letter S means."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sitegen.categories.secondary.readers.masks import BIOTRAINER, FORMS
from sitegen.categories.secondary.states import has_eight, s_may_be_strand, state_order
from sitegen.common.errors import InputError, quoted
from sitegen.common.plurals import counted
from sitegen.importing.record import Record
from sitegen.importing.text_file import Options

_NOT_FOR_TESTING = re.compile(r"train(ing)?|val(id|idation)?|dev|pred")
_LEFT_OUT = {"1": re.compile("0+"), "0": re.compile("1+")}  # by the sign that is scored
_SURELY_STRANDS = 30  # so many bends never come without a turn or a strand
_SURELY_NOT_EIGHT = 200  # nor so many without a bridge or a 3-10 helix
_ASK_FOR_MASK = (
    "Pass --mask {0} to score only where it is true, --mask-out {0} for only where it is false, "
    "or --no-mask to score every residue."
)


def settled(records: list[Record], options: Options) -> list[Record]:
    """The records to score. Raises InputError where the files leave a choice that the options do not make."""
    records = _with_masks_joined(records)
    whole = [record for record in records if record.states or record.structure]
    observed = [record for record in whole if (record.role or options.role) == "observed"]
    predicted = [record for record in whole if (record.role or options.role) != "observed"]
    if unused := ", ".join(_varying(predicted)):
        options.notes.append(f"{predicted[0].file}: {unused} is not used, as only observed files mask residues.")
    for method in dict.fromkeys(record.method for record in predicted):
        _settle_s([record for record in predicted if record.method == method], options, is_predicted=True)
    if not observed:
        return records
    chosen = _in_split(observed, options)
    _settle_s([record for record in chosen if record.role is None or record.row], options, is_predicted=False)
    chosen = _masked(chosen, options)
    if own := sum(record.facts.get("states", record.states) != record.states for record in chosen):
        options.notes.append(
            f"The files' own three states are used; they differ from EVA's in {counted(own, 'chain')}."
        )
    if options.choices.names_test_set:
        _mark_for_storing(chosen, options.choices.test_set)
    dropped = {id(record) for record in observed} - {id(record) for record in chosen}
    gone = {record.id for record in observed if id(record) in dropped} - {record.id for record in chosen}
    return [record for record in records if id(record) not in dropped and (record.states or record.id not in gone)]


def _mark_for_storing(records: list[Record], test_set: str) -> None:
    has_only_three = not any(record.has_eight_states for record in records)
    for record in records:
        if has_only_three and record.states and (test_set or record.form):
            record.facts["states"] = record.states  # so that it gets no Q8 beside a set that has eight states
        if test_set:
            record.facts["sets"] = f"{record.facts.get('sets', '')} {test_set}".strip()
        if test_set and record.is_numbered:
            record.id = f"{test_set}#{record.row}"


def _with_masks_joined(records: list[Record]) -> list[Record]:
    """A file of masks gives them to the records with its ids."""
    masks: dict[str, dict[str, str]] = {}
    for record in records:
        if record.masks and not record.states:
            masks.setdefault(record.id, {}).update(record.masks)
    if not masks:
        return records
    names = {name for found in masks.values() for name in found}
    for record in records:
        if record.states:  # one that the file lacks gets an empty mask, which is refused if it is used
            record.masks = {**dict.fromkeys(names, ""), **masks.get(record.id, {}), **record.masks}
    return [record for record in records if record.states or not record.masks]


def _in_split(records: list[Record], options: Options) -> list[Record]:
    sizes, file = Counter(record.split for record in records), records[0].file
    listed = ", ".join(f"{name or 'none'} ({size:,})" for name, size in sizes.most_common(20))
    wanted = [name for name in sizes if name and name.casefold() == options.choices.test_set.casefold()]
    if options.choices.test_set and not wanted and not options.choices.names_test_set:
        remedy = f"Name one of: {listed}." if any(sizes) else "It has no splits, so leave out --set."
        raise InputError.at(file, None, f"it has no split called {quoted(options.choices.test_set)}.", remedy)
    if not wanted:
        wanted = [name for name in sizes if not _NOT_FOR_TESTING.fullmatch(name.lower())]
        if len(sizes) == 1 or len(wanted) == len(sizes):
            return records
        if len(wanted) != 1:
            raise InputError.at(file, None, f"it has the splits {listed}.", "Pick one with --set.")
    if len(wanted) < len(sizes):
        options.notes.append(f"Of the splits {listed}, only {wanted[0] or 'none'} is taken. --set picks another.")
    return [record for record in records if record.split in wanted]


def _varying(records: Sequence[Record]) -> list[str]:
    """The masks that tell some residues from others."""
    signs: dict[str, set[str]] = {}
    for record in records:
        for name, mask in record.masks.items():
            if len(signs.setdefault(name, set())) < 2:
                signs[name].update(mask)
    return [name for name, used in signs.items() if len(used) > 1]


def _masked(records: list[Record], options: Options) -> list[Record]:
    asked = options.choices.masks
    forms: dict[str, list[Record]] = {}
    for record in records:
        forms.setdefault(record.form, []).append(record)
    present = {name for record in records for name in record.masks}
    for name in sorted(asked.keys() - present)[:1]:
        remedy = f"Name one of: {', '.join(sorted(present))}." if present else "Check its name, and the files given."
        raise InputError.at(records[0].file, None, f"it has no mask called {quoted(name)}.", remedy)
    for form, group in forms.items():
        used = _masks_to_use(form, group, asked, options)
        for record in group:
            for name in (name for name in used if name in record.masks):
                _apply(record, name, used[name])
    if empty := [record.id for record in records if record.masks and not record.states.strip("?")]:
        options.notes.append(f"The masks leave no residue of {', '.join(empty)}, so they are left out.")
    return [record for record in records if not record.masks or record.states.strip("?")]


def _masks_to_use(form: str, records: list[Record], asked: dict[str, str], options: Options) -> dict[str, str]:
    """By name, the sign of the residues to score."""
    file, varying = records[0].file, _varying(records)
    own = [name for name in FORMS[form].masks if name in varying] if form else []
    if (
        form == BIOTRAINER
        and not (records[0].masks or options.choices.no_mask)
        and Path(file).with_name("mask.fasta").exists()
    ):
        cause = "its mask is in mask.fasta beside it, which was not given."
        raise InputError.at(file, None, cause, "Give the whole folder, or pass --no-mask to score every residue.")
    if own and 2 * sum(one.masks.get(own[0], "").count("1") for one in records) < sum(one.length for one in records):
        form, own = "", []  # most residues of a test set are resolved, so this one means something else
    used = dict(asked)
    if not options.choices.no_mask and asked.keys().isdisjoint(own):
        used = dict.fromkeys(own, "1") | asked
    unused = [name for name in varying if name not in used]
    if (
        unused and form in ("", BIOTRAINER) and not (asked or options.choices.no_mask)
    ):  # a FASTA heading may hold any mask
        cause = f"its column {unused[0]} seems to mark residues that are not to be scored, and may do so either way."
        raise InputError.at(file, None, cause, _ASK_FOR_MASK.format(unused[0]))
    said = [f"Read as {form}."] if form else []
    if used:
        conditions = (f"{name} is {'true' if sign == '1' else 'false'}" for name, sign in used.items())
        said.append(f"Residues are scored where {' and '.join(conditions)}.")
    if unused:
        said.append(f"Not used as a mask: {', '.join(unused)}.")
    if said:
        options.notes.append(f"{file}: {' '.join(said)}")
    return used


def _apply(record: Record, name: str, scored: str) -> None:
    mask = record.masks[name]
    if len(mask) != record.length or mask.strip("01"):
        cause = f"has {quoted(mask)} as its {name}, not true or false for each of its {record.length} residues."
        raise record.fault(cause, "Write the mask as one 1 or 0 for each residue.")

    def hidden(states: str) -> str:
        letters = list(states)
        for run in _LEFT_OUT[scored].finditer(mask):
            letters[run.start() : run.end()] = "?" * len(run[0])
        return "".join(letters)

    record.states = hidden(record.states)
    if own := record.facts.get("states"):
        record.facts["states"] = hidden(own)


def _settle_s(records: list[Record], options: Options, *, is_predicted: bool) -> None:
    """Some programs write helix, strand and coil as H, S and C. In DSSP's letters S is a bend, and so loop."""
    records = [record for record in records if not record.in_eight]
    letters = " ".join(record.states for record in records)
    if "S" not in letters or "E" in letters:
        return
    count = letters.count("S")
    if "S" in options.choices.state_order.upper():
        is_strand = "S" not in state_order(options.choices.state_order)
    elif count >= _SURELY_STRANDS and not has_eight(letters.replace("S", "")):
        is_strand = True
    elif s_may_be_strand(letters, is_predicted=is_predicted) or (
        count >= _SURELY_NOT_EIGHT and not has_eight(letters.replace("S", "").replace("T", ""))
    ):
        record = next(record for record in records if "S" in record.states)
        remedy = "Pass --states HSC if S is strand, or --states HGIEBTSC if it is DSSP's bend."
        raise record.fault("has the state S, and no chain has E, so S may be strand or bend.", remedy)
    else:
        return
    if is_strand:
        options.notes.append(f"{records[0].file}: S is read as strand, since no chain has E.")
        for record in records:
            record.states = record.states.replace("S", "E").replace("T", "L")
