"""Data for the chain list and viewer, in blocks that load on demand.

They are scripts, because a page opened from file:// may not fetch. `templates/assets/data.js` reads them.
"""

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sitegen.common.arrays import Floats, Integers, block_bounds
from sitegen.common.csv_text import DECIMALS
from sitegen.common.pdb_ids import pdb_entry
from sitegen.ranking.chain_range import ChainRange
from sitegen.site import words
from sitegen.site.outputs import Output, gzipped
from sitegen.site.release import Release
from sitegen.site.report import Report

_BLOCK_BYTES = 1_500_000
_MOST_BLOCKS = 1500
_UNDEFINED = np.iinfo(np.int32).min
_Arrays = Mapping[str, NDArray[Any]]


def packed(name: str, facts: object, arrays: _Arrays) -> Iterator[bytes]:
    """Gzip in base64 of: a line of JSON, then the arrays, each either bytes or little-endian 32-bit integers."""
    plain = {key: array if array.dtype == np.uint8 else array.astype("<i4") for key, array in arrays.items()}
    head = {"facts": facts, "arrays": [(key, array.itemsize, array.size) for key, array in plain.items()]}
    parts = [msgspec.json.encode(head) + b"\n", *(array.tobytes() for array in plain.values())]
    yield f'sitegenData("{name}","'.encode()
    yield base64.b64encode(b"".join(gzipped([b"".join(parts)])))
    yield b'");\n'


def whole(values: Floats) -> NDArray[np.int32]:
    """Cut off one decimal beyond the CSV's, and not rounded, so that a script's rounding is the first."""
    scaled = np.trunc(values * (1 + 1e-12) * 10 ** (DECIMALS + 1))
    return np.where(np.isnan(values), _UNDEFINED, scaled).astype(np.int32)


def score_lists(report: Report) -> dict[str, str]:
    """The measures that a category's chain list offers, with the name of each one's data."""
    return {measure.name: f"{report.category.name}-{measure.name}" for measure in report.category.brief[:2]}


class ChainData:
    def __init__(self, release: Release) -> None:
        self.release, self.chains = release, release.snapshot.chains
        self.computed = {name: values for report in release.reports for name, values in report.chain_columns().items()}

    @cached_property
    def table(self) -> pd.DataFrame:
        """All that is known of each chain, but for its residues and scores."""
        facts, calendar = self.release.evaluations.facts.reset_index(), self.release.evaluations.calendar
        computed = {
            "chain": facts["chain"],
            "length": self.chains.sequence.lengths,
            "residues": self._observed_residues(),
            **self.computed,
            "week": np.array([*calendar.ends, None], object)[calendar.of_chain],
        }
        clashing = {name: f"own_{name}" for name in facts.columns[1:] if name in computed}
        return pd.concat([pd.DataFrame(computed), facts.drop(columns="chain").rename(columns=clashing)], axis=1)

    def _observed_residues(self) -> "pd.arrays.IntegerArray":
        """As scored, or else as the chain's states show. Unknown for a structure that no prediction made us read."""
        counts = np.max([one.scores.residues for one in self.release.evaluations.present], axis=0)
        for chain in np.flatnonzero(counts == 0).tolist():
            counts[chain] = np.count_nonzero(self.chains.states[chain] != ord("?"))
        has_states = self.chains.tracks["dssp"].present | self.chains.tracks["states"].present
        return pd.arrays.IntegerArray(counts, (counts == 0) & ~has_states)

    @cached_property
    def filled(self) -> list[str]:
        """The columns of `table` that have any value."""
        return [str(name) for name, column in self.table.items() if name == "chain" or _cells(column).notna().any()]

    def _coded(self, name: str, column: "pd.Series[Any]") -> tuple[NDArray[np.intp], list[str]]:
        """Codes that sort as the column's values do, -1 where empty, and the text of each code."""
        codes, values = pd.factorize(_cells(column), sort=True)
        if column.dtype.kind == "M":
            return codes, np.datetime_as_string(np.asarray(values), "D").tolist()
        if name in self.computed and (form := self.release.glossary[name].shown_as):
            return codes, [words.number(value, form) for value in values.tolist()]
        return codes, [str(value).lower() if isinstance(value, bool) else str(value) for value in values.tolist()]

    def bounds(self, chains: Integers) -> list[tuple[int, int]]:
        """The blocks of these chains, as positions among them."""
        offsets, per_residue = np.cumsum(np.append(0, self.chains.sequence.lengths[chains])), 3
        for report in self.release.reports:
            per_residue += report.view_bytes * int(report.evaluation.predicted[:, chains].any(axis=1).sum())
        return list(block_bounds(offsets, max(_BLOCK_BYTES // per_residue, int(offsets[-1]) // _MOST_BLOCKS)))

    def outputs(self) -> Iterator[Output]:
        """Each part's files, and then `chains/parts.js`, which says where they are."""
        layout, blocks, rows = self.release.layout, [], 0
        yield from layout.for_each_part(self._of_part, self._inputs)
        for part, chains in layout.parts.items():
            for number, (first, _) in enumerate(self.bounds(chains)):
                blocks.append((f"{part}/{number}", rows + first, self.chains.ids[chains[first]]))
            rows += len(chains)
        files = {path: layout.address(path) for path in sorted(layout.stored) if path.startswith("chains/")}
        facts = {"parts": list(layout.parts), "blocks": blocks, "files": files}
        yield Output("chains/parts.js", b'sitegenData("parts",' + msgspec.json.encode(facts) + b");\n")

    def _inputs(self, part: str, chains: Integers) -> object:
        """All that a part's files depend on."""
        release, facts = self.release, pd.util.hash_pandas_object(self.table.take(chains), index=False).to_numpy()
        methods = [(one.entered, one.ranked, one.eligible[:, chains]) for one in release.evaluations.present]
        return "viewer", release.part_keys[part], release.theme.fingerprint, list(self.table.columns), facts, methods

    def _of_part(self, part: str, chains: Integers) -> Iterator[Output]:
        """Nothing in them tells of methods that lack the part, so a method that joins later changes no old file."""
        start, table = f"{part}/", self.table.take(chains)
        coded = {str(name): self._coded(str(name), column) for name, column in table.items()}
        texts = {name: texts for name, (_, texts) in coded.items() if texts or name == "chain"}
        codes = {name: coded[name][0] for name in texts}
        yield _script(f"{start}list", partial(packed, facts=texts, arrays=codes))
        for report in self.release.reports:
            for measure, name in score_lists(report).items():
                yield _script(start + name, partial(self._scores, report, measure, chains))
        for number, (first, last) in enumerate(self.bounds(chains)):
            chosen = ChainRange(self.chains, chains[first:last])
            rows = {name: column[first:last] for name, column in codes.items()}
            yield _script(f"{start}{number}", partial(self._block, chosen, rows, texts))

    def _scores(self, report: Report, measure: str, chains: Integers, name: str) -> Iterator[bytes]:
        evaluation, arrays = report.evaluation, dict[str, NDArray[Any]]()
        for number, method in zip(evaluation.ranked, evaluation.names(evaluation.ranked), strict=True):
            if evaluation.predicted[number, chains].any():
                arrays[f"scores/{method}"] = whole(evaluation.scores.values[measure][number, chains])
                arrays[f"counted/{method}"] = evaluation.eligible[number, chains].astype(np.uint8)
        return packed(name, len(chains), arrays)

    def _block(self, chains: ChainRange, codes: _Arrays, texts: dict[str, list[str]], name: str) -> Iterator[bytes]:
        arrays = {"sequence": chains.values_in(self.chains.sequence), "sequence/lengths": chains.lengths}
        names = list(self.release.snapshot.methods)
        for report in self.release.reports:
            evaluation, start = report.evaluation, f"{report.category.name}/"
            for number in evaluation.entered:
                if (predicted := evaluation.predicted[number, chains.span]).any():
                    blind = evaluation.blind[number, chains.span]
                    scores = [evaluation.scores.values[one][number, chains.span] for one in report.view_measures]
                    arrays[f"{start}scores/{names[number]}"] = whole(np.array(scores))
                    arrays[f"{start}predicted/{names[number]}"] = predicted.astype(np.uint8) + blind  # so 2 if blind
            for track, values, lengths in report.view_tracks(chains):
                if len(values):
                    key = start + _with_method_name(track, names)
                    arrays |= {key: values, f"{key}/lengths": lengths}
        facts = {key: [texts[key][code] if code >= 0 else "" for code in codes[key].tolist()] for key in texts}
        entries = [pdb_entry(chain) for chain in facts["chain"]]
        return packed(name, {"columns": facts, "entries": entries}, arrays)


def _cells(column: "pd.Series[Any]") -> "pd.Series[Any]":
    may_be_blank = column.dtype == object and column.name not in ("chain", "homologue")
    return column.replace("", None) if may_be_blank else column


def _script(name: str, content: Callable[[str], Iterator[bytes]]) -> Output:
    return Output(f"chains/{name}.js", partial(content, name))


def _with_method_name(track: str, names: Sequence[str]) -> str:
    """A method's number changes when another joins, so a track that ends in one is stored under its name."""
    found = re.fullmatch(r"(\D+)(\d+)", track)
    return f"{found[1]}/{names[int(found[2])]}" if found and int(found[2]) < len(names) else track
