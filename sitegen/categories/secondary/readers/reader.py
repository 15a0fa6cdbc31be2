"""Files of states and accessibility, as a snapshot's chains and as the rows of a method's table."""

from collections.abc import Iterator, Mapping

from sitegen.categories.secondary.readers.masks import masked, varying_masks
from sitegen.categories.secondary.readers.method_rows import best_first, prediction_row, store_rows
from sitegen.categories.secondary.readers.psipred import other_raptorx_outputs
from sitegen.categories.secondary.readers.published_sets import in_split, name_test_set, paired_by_row
from sitegen.categories.secondary.readers.registry import read_file
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.categories.secondary.states import has_eight, s_may_be_strand, state_order
from sitegen.common.errors import InputError, Problem
from sitegen.common.messages import counted
from sitegen.importing.ids import parse_id
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options
from sitegen.importing.readers import Reader, Source
from sitegen.importing.records import Record, Role, Target
from sitegen.importing.text_file import what_it_is
from sitegen.snapshot.columns import CHAIN_TABLE, PREDICTION_TABLE
from sitegen.snapshot.kinds import TRACKS

_SURELY_STRANDS = 30  # so many bends never come without a turn or a strand
_SURELY_NOT_EIGHT = 200  # nor so many without a bridge or a 3-10 helix


class StatesReader(Reader[Tracks]):
    holds = "secondary structure"
    kind = TRACKS
    reads_observed = True
    place = staticmethod(prediction_row)
    store = staticmethod(store_rows)

    def recognises(self, file: str, content: bytes) -> bool:
        try:  # with these options, coordinates are refused
            return any(record.states for record in read_file(file, content, Options(role="predicted")))
        except InputError:
            return False

    def choose(self, files: Files, report: ImportReport) -> Mapping[str, Source]:
        if others := other_raptorx_outputs(files.names):
            cause = "hold RaptorX-Property's other outputs"
            report.notes.append(f"Passed over {counted(len(others), 'file')} like {min(others)}, which {cause}.")
        return {file: Source() for file in files.names if file not in others}

    def read(self, file: str, content: bytes) -> list[Tracks]:
        return read_file(file, content, self.options)

    def targets(self, records: list[Tracks], report: ImportReport) -> Iterator[Record]:
        if not (records := self._in_role("observed", records, report)):
            return
        options = self.options
        records = in_split(records, options)
        written = [record for record in records if record.role is None or record.row]  # as strings, or in a table
        _read_s_as_strand(written, options, is_predicted=False)
        records = masked(records, options)
        if own := sum(record.cells.get("states", record.states) != record.states for record in records):
            note = f"The files' own three states are used; they differ from EVA's in {counted(own, 'chain')}."
            options.notes.append(note)
        if options.choices.names_test_set:
            name_test_set(records, options.choices.test_set)
        by_id: dict[str, list[Tracks]] = {}
        for record in records:
            by_id.setdefault(record.id, []).append(record)
        for versions in by_id.values():
            try:
                yield from _as_target(versions)
            except InputError as error:
                report.skip(error)

    def predictions(self, records: list[Tracks], targets: Mapping[str, Target], report: ImportReport) -> list[Tracks]:
        records = self._in_role("predicted", records, report)
        if unused := ", ".join(varying_masks(records)):
            self.options.notes.append(f"{records[0].file}: {unused} is not used, as only observed files mask residues.")
        for method in dict.fromkeys(record.method for record in records):
            _read_s_as_strand([one for one in records if one.method == method], self.options, is_predicted=True)
        return paired_by_row(records, targets)

    def _in_role(self, role: Role, records: list[Tracks], report: ImportReport) -> list[Tracks]:
        """The observed or the predicted records, with the masks and sequences that other files give them."""
        return [record for record in _completed(records, report) if (record.role or self.options.role) == role]


def _as_target(versions: list[Tracks]) -> list[Tracks]:
    """One chain's best record, with its cells of chains.tsv; then the others that bring a structure."""
    best, *others = best_first(versions)
    if not best.states and not best.structure:
        raise best.fault("has accessibility but no secondary structure.", "Give the file of its states too.")
    sequences = (one.sequence for one in (best, *others) if len(one.sequence) == best.length)
    best.sequence = next(sequences, "X" * best.length)
    for name in PREDICTION_TABLE.columns.keys() - CHAIN_TABLE.columns.keys():
        best.cells.pop(name, None)
    best.cells.update(dssp=best.states, accessibility=" ".join(best.accessibility))
    best.cells["breaks"] = " ".join(map(str, best.breaks))
    return [best, *(other for other in others if other.structure)]


def _completed(records: list[Tracks], report: ImportReport) -> list[Tracks]:
    """Files of sequences or of masks alone give them to the records that have none."""

    def keys(record: Tracks) -> list[object]:
        """The names under which a record and its sequence may meet, the most exact first."""
        return [(record.stem, record.id), *filter(None, [record.alias]), (record.id,), parse_id(record.id)]

    bare = [record for record in records if not (record.values or record.structure)]
    if not bare:
        return records
    if len(bare) == len(records):
        kinds = {record.file: what_it_is(record.file, b"") or "FASTA" for record in bare}
        cause, remedy = "it holds only sequences or masks, not secondary structure.", "Give the states too."
        problems = (Problem(file, None, f"this is {kind}: {cause}", remedy) for file, kind in kinds.items())
        raise InputError([*report.skipped, *problems])
    sequences: dict[object, set[str]] = {}
    masks = {(record.id, name): mask for record in bare for name, mask in record.masks.items()}
    mask_names = dict.fromkeys(name for _, name in masks)
    bare = [record for record in bare if record.sequence]
    for record in bare:
        for key in keys(record):
            sequences.setdefault(key, set()).add(record.sequence)
    kept, known = [], set()
    for record in (record for record in records if record.values or record.structure):
        known.update(own := keys(record))
        if masks and record.states:  # a chain that the files lack gets an empty mask, which is refused if it is used
            record.masks = {**{name: masks.get((record.id, name), "") for name in mask_names}, **record.masks}
        if not record.sequence:
            record.sequence = next((min(sequences[key]) for key in own if len(sequences.get(key, ())) == 1), "")
        if len(record.sequence) in (0, record.length):
            kept.append(record)
        else:
            cause = f"is not as long as its sequence in another file, which has {len(record.sequence)} residues."
            report.skip(record.fault(cause, "Check that both files are whole."))
    report.notes += [
        f"{record.file}: {record.id} has a sequence but no states, so it is left out."
        for record in bare
        if known.isdisjoint(keys(record))
    ]
    return kept


def _read_s_as_strand(records: list[Tracks], options: Options, *, is_predicted: bool) -> None:
    """Where it surely is: some programs write H, S and C, but DSSP's S is a bend. An unclear case is refused."""
    records = [record for record in records if not record.in_eight]
    letters = " ".join(record.states for record in records)
    if "S" not in letters or "E" in letters:
        return
    count, rest = letters.count("S"), letters.replace("S", "")
    is_strand = count >= _SURELY_STRANDS and not has_eight(rest)
    lacks_eight = count >= _SURELY_NOT_EIGHT and not has_eight(rest.replace("T", ""))
    if "S" in options.choices.state_order.upper():
        is_strand = "S" not in state_order(options.choices.state_order)
    elif not is_strand and (lacks_eight or s_may_be_strand(letters, is_predicted=is_predicted)):
        record = next(record for record in records if "S" in record.states)
        remedy = "Pass --states HSC if S is strand, or --states HGIEBTSC if it is DSSP's bend."
        raise record.fault("has the state S, and no chain has E, so S may be strand or bend.", remedy)
    if is_strand:
        options.notes.append(f"{records[0].file}: S is read as strand, since no chain has E.")
        for record in records:
            record.states = record.states.replace("S", "E").replace("T", "L")
