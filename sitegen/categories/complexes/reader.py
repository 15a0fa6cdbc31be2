"""Files of complexes: a structure's assembly as one target, and a model's chains mapped on it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast

from sitegen.categories.complexes.interface_list import ChainPair, InterfaceList, Offered
from sitegen.categories.models.reader import ModelReader
from sitegen.common.errors import SitegenError
from sitegen.common.messages import counted, plural
from sitegen.importing.finder import Finder
from sitegen.importing.import_report import ImportReport
from sitegen.importing.inputs import Files
from sitegen.importing.options import Options
from sitegen.importing.readers import Destination, Match, Source, is_same_file
from sitegen.importing.records import Record, Target
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.snapshot.subunits import subunit_cells
from sitegen.structures.assembly import FILES_OWN, AssemblyInMemory, PairedChain, read_assembly, refuse_too_large
from sitegen.structures.chain import ProteinChain

if TYPE_CHECKING:  # a process that only reads models needs neither the compiler nor pandas
    from sitegen.categories.complexes.target import Complex

_MOST_KEPT = 100_000  # residues of the targets that stay ready for the next method; each takes about 1 kB


@dataclass(slots=True, kw_only=True)
class ComplexRecord(Record):
    noun: ClassVar[str] = "complex"
    offered: Offered = field(default_factory=lambda: Offered([], {}, ""))  # by a structure


class _Placed(NamedTuple):
    model: AssemblyInMemory
    missing: list[str]  # chains of the target
    extra: list[str]  # chains of the model
    mismatches: int  # paired residues that differ


class ComplexReader(ModelReader):
    kind = ASSEMBLIES
    holds = "models of complexes"
    category = "complexes"  # its files are those of single chains, so only the user can tell
    reads_observed = True

    def __init__(self, options: Options | None = None) -> None:
        super().__init__(options)
        self._ready: dict[str, Complex] = {}
        self._room = _MOST_KEPT

    def choose(self, files: Files, report: ImportReport) -> Mapping[str, Source]:
        options = self.options
        if options.role != "predicted":
            return dict.fromkeys(files.names, Source())
        if (options.interfaces or options.assembly) and not options.only_scoring:
            raise SitegenError("--assembly and --interfaces make the targets. Give them with --observed.")
        return super().choose(files, report)

    def read(self, file: str, content: bytes) -> Iterator[Record]:
        if self.options.role == "predicted":
            for model in super().read(file, content):
                refuse_too_large(dict.fromkeys(model.content, 1), "it", file)
                yield ComplexRecord(id=model.id, content=model.content, notices=model.notices).named(file)
            return
        from sitegen.categories.complexes.target import Complex

        assembly, header = read_assembly(content, file, self.options.assembly)
        if assembly.left_out:
            self.options.notes.append(f"{file}, left out: {'; '.join(assembly.left_out)}.")
        offered = Offered(Complex(assembly.chains).interfaces, assembly.label_ids, assembly.id)
        record = ComplexRecord(offered=offered).named(file)
        record.cells = {"assembly": assembly.id} | {column: cell for column, cell in header.facts.items() if cell}
        _hold(record, assembly.chains, ())
        yield record

    def targets(self, records: list[Record], report: ImportReport) -> Iterable[Record]:
        kept = []
        for record in cast(list[ComplexRecord], records):
            if record.offered.interfaces:
                kept.append(record)
            else:
                assembly = record.cells["assembly"]
                where = "" if assembly == FILES_OWN else f" in assembly {assembly} (--assembly chooses another)"
                report.notes.append(f"{record.file} is left out: no two protein chains touch{where}.")
        if self.options.interfaces:
            kept = list(self._with_listed_interfaces(kept, InterfaceList(self.options.interfaces), report))
        taken = [
            f"{'the chains as they are' if name == FILES_OWN else f'assembly {name}'} for {counted(count, 'structure')}"
            for name, count in Counter(record.cells["assembly"] for record in kept).items()
        ]
        if taken:
            report.notes.insert(0, f"Took {', and '.join(taken)}.")
        return kept

    def _with_listed_interfaces(
        self, records: list[ComplexRecord], listed: InterfaceList, report: ImportReport
    ) -> Iterator[ComplexRecord]:
        chosen = listed.chosen({record.id: record.offered for record in records})
        for record in records:
            if not (others := list(listed.assemblies_of(record.id))):
                report.notes.append(f"{record.file} is left out: {listed.file} does not list {record.id}.")
            elif not (row := listed.rows_for(record.id, record.offered)):
                cause = f"is listed in {listed.file} only as assembly {' and '.join(others)}."
                remedy = f"Give --assembly {others[0]}, or that assembly's file with -assembly{others[0]} in its name."
                report.skip(record.fault(cause, remedy))
            elif pairs := chosen[record.id]:
                chains = [one.chain for one in record.structure.chains if any(one.subunit in pair for pair in pairs)]
                _hold(record, chains, pairs)
                record.structure = record.structure.kept_in(self.spill)
                yield record
            else:
                cause = f"lacks an interface that {listed.file} lists from line {row.line} on."
                offered = ", ".join(map(":".join, record.offered.interfaces[:20]))
                report.skip(record.fault(cause, f"By the author's letters, it has {offered}."))
        if (absent := sum(map(len, listed.entries.values())) - len(chosen)) > 0:
            report.notes.append(f"{listed.file}: {counted(absent, 'target')} had no structure with an interface.")
        if listed.not_protein:
            report.notes.append(f"{listed.file}: left out {counted(listed.not_protein, 'interface')} not of proteins.")

    def _complex(self, target: Target) -> "Complex":
        from sitegen.categories.complexes.target import Complex

        if not (ready := self._ready.get(target.id)):
            ready = Complex.stored(target.structure, target.subunits, target.interfaces)
            if target.length <= self._room:
                self._ready[target.id], self._room = ready, self._room - target.length
        return ready

    def candidates(self, record: Record, finder: Finder) -> list[str]:
        """Those of just the model's proteins, since many complexes share one chain, such as an antigen."""
        found = []
        for name in super().candidates(record, finder):
            target = self._complex(finder.targets[name])
            pairs = target.pairings(record.content)
            subunits, chains = {subunit for subunit, _ in pairs}, {chain for _, chain in pairs}
            if len(subunits) == len(target.chains) and (target.chosen or len(chains) == len(record.content)):
                found.append(name)
        return found

    def place(self, record: Record, target: Target) -> _Placed:
        observed = self._complex(target)
        mapped = observed.mapped(record.content)
        observed.check(mapped, record.fault)
        found = {one.subunit for one in mapped}
        mismatches = sum(
            one.chain.sequence[own] != target.subunits[one.subunit][place]
            for one in mapped
            if one.subunit and one.chain.sequence != target.subunits[one.subunit]
            for own, place in enumerate(one.places.tolist())
            if place >= 0
        )
        missing = [name for name in target.subunits if name not in found]
        extra = [one.chain.name for one in mapped if not one.subunit]
        return _Placed(AssemblyInMemory(mapped).kept_in(self.spill), missing, extra, mismatches)

    def among(self, record: Record, placed: dict[str, Any], targets: Mapping[str, Target]) -> dict[str, Any]:
        """A model goes to the complexes that are most like it, and not also to a mutant or a larger assembly."""
        unlike = {name: (len(one.missing + one.extra), one.mismatches) for name, one in placed.items()}
        return {name: one for name, one in placed.items() if unlike[name] == min(unlike.values())}

    def store(self, method: str, matches: Mapping[str, list[Match]], into: Destination) -> Iterable[str]:
        for name, ((record, placed), *_) in matches.items():
            if placed.missing:
                into.report.notes.append(f"{record.file} lacks {_chains(placed.missing)} of {name}.")
            if placed.extra:
                into.report.notes.append(f"{record.file} has {_chains(placed.extra)} beyond those of {name}.")
        models = {name: [Match(record, placed.model) for record, placed in rivals] for name, rivals in matches.items()}
        return into.put_each(method, models, into.editor.of(self.kind, method), is_same_file)


def _hold(record: Record, chains: Sequence[ProteinChain], interfaces: Sequence[ChainPair]) -> None:
    """Make these chains the record's structure."""
    record.cells |= subunit_cells({chain.name: chain.sequence for chain in chains}, interfaces)
    record.sequence = record.cells.pop("sequence")
    record.structure = AssemblyInMemory([PairedChain.observed(chain) for chain in chains])


def _chains(names: list[str]) -> str:
    return f"{plural(len(names), 'chain')} {', '.join(names)}"
