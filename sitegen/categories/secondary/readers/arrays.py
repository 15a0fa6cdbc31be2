"""JSON and NumPy's .npz, whose lists and arrays are read as the cells of a table. Nothing is unpickled."""

import io
import json
import math
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.categories.secondary.readers import values
from sitegen.categories.secondary.readers.columns import Columns
from sitegen.categories.secondary.readers.headings import BESIDE_A_MODEL, KNOWN, may_name_states, says_predicted
from sitegen.categories.secondary.readers.table import order_for, records_in
from sitegen.categories.secondary.readers.tracks import Tracks
from sitegen.common import limits
from sitegen.common.arrays import NUMPY_DAMAGE, read_npy_header
from sitegen.common.files import check_packing
from sitegen.common.tables import column_name
from sitegen.importing.inputs import ANY_EXPANSION, FILE_SIZE
from sitegen.importing.text_file import TextFile

_EXPANSION = 1_000  # padding packs far better than text
_MOST_STATES = 16  # eight, with a tokeniser's labels for padding and the like
_LENGTHS = ("lengths", "length", "lens", "len")

_ArraysByName = dict[str, NDArray[Any]]


def read_json(source: TextFile) -> Iterator[Tracks]:
    """JSON and JSON Lines with an object for each chain, as TAPE and FLIP write them, or with states by chain id."""
    found = list(_json_rows(source))
    lines, rows = [line for line, _ in found], [row for _, row in found]
    names = dict.fromkeys(name for row in rows for name in row)
    if len(names) > limits.COLUMNS or len(names) * len(rows) > len(source.text):
        raise source.fault(None, "its objects do not have the same fields.", "Write one object for each chain.")
    return _records(source, {name: [row.get(name) for row in rows] for name in names}, lines)


def _json_rows(source: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each chain's object, with the line at which its document starts."""
    is_by_line = "".join(source.head[:1]).rstrip().endswith("}") and "".join(source.head[1:2]).lstrip().startswith("{")
    for line, text in source.lines() if is_by_line else [(1, source.text)]:
        try:
            document = json.loads(text.rstrip() or "[]", object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            cause = f"it is truncated, or not JSON ({str(error).partition(': line')[0][:100]})."
            raise source.fault(line + getattr(error, "lineno", 1) - 1, cause) from None
        if isinstance(document, dict) and not any(_is_heading(source, key) for key in document):
            document = _by_id(source, document)
        for row in document if isinstance(document, list) else [document]:
            if not isinstance(row, dict):
                raise source.fault(line, "it has no object for each chain.", 'Write [{"id": ..., "states": ...}].')
            yield line, row


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return fields


def read_npz(source: TextFile, content: bytes) -> Iterator[Tracks]:
    """An array for each chain under its id, arrays with a row for each chain, or one of NetSurfP's test sets."""
    arrays = _arrays(source, content)
    if "pdbids" in arrays and "data" in arrays:
        fields = _netsurfp_set(source, arrays["pdbids"], arrays["data"])
    elif any(_is_heading(source, key) for key in arrays):
        fields = _by_row(source, {column_name(key): array for key, array in arrays.items()})
    elif any(key.startswith("arr_") for key in arrays):
        raise source.fault(None, "its arrays have no names.", "Save them as np.savez(file, ids=..., logits=...).")
    else:
        fields = {"id": list(arrays), "states": [row["states"] for row in _by_id(source, arrays)]}
    return _records(source, fields, [None] * len(next(iter(fields.values()))))


def _by_id(source: TextFile, chains: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An object for each chain. Other data are kept under names too, and no order of states would make them read."""
    for name, item in chains.items():
        with suppress(ValueError):  # rows of uneven length are refused later
            array = np.asarray(item)
            if array.dtype.kind in "biuf" and (BESIDE_A_MODEL.fullmatch(name.lower()) or not _may_be_states(array)):
                cause = f"it holds other data: {name[:100]} has the shape {array.shape}, and is not a chain's states."
                raise source.fault(None, cause, "Leave it out, or save each chain's states or logits under its id.")
    return [{"id": name} | (item if isinstance(item, dict) else {"states": item}) for name, item in chains.items()]


def _may_be_states(numbers: NDArray[Any]) -> bool:
    """Small whole numbers, or a score for each residue and each of a few states."""
    if numbers.ndim == 1:
        return bool(((numbers == np.floor(numbers)) & (numbers < _MOST_STATES)).all())
    return numbers.ndim == 2 and min(numbers.shape) <= _MOST_STATES


def _netsurfp_set(source: TextFile, ids: NDArray[Any], data: NDArray[Any]) -> dict[str, list[Any]]:
    """The columns of the same set's CSV, from an array of (chain, position, feature)."""
    if data.shape[2:] != (68,) or ids.shape != data.shape[:1] or data.dtype.kind in "US":
        cause = f"its pdbids and data have the shapes {ids.shape} and {data.shape}, not NetSurfP's N and N × L × 68."
        raise source.fault(None, cause, "Give the test set as it was published.")
    chains = [chain[chain[:, 50] == 1] for chain in data]
    fields: dict[str, list[Any]] = {
        "input": [_from_one_hot(chain[:, :20], "ACDEFGHIKLMNPQRSTVWY", "X") for chain in chains],
        "dssp3": [_from_one_hot(chain[:, 57:65], "HHHEELLL", "?") for chain in chains],
        "dssp8": [_from_one_hot(chain[:, 57:65], "GHIBESTL", "?") for chain in chains],
        "disorder": [chain[:, 51] == 1 for chain in chains],
        "cb513_mask": [chain[:, 52] == 1 for chain in chains],
    }
    # Several domains of one chain may share its id. The rows are then known by their order, as in the CSV.
    return fields | {"id": list(ids)} if len(set(ids.tolist())) == len(ids) else fields


def _from_one_hot(rows: NDArray[Any], letters: str, unknown: str) -> str:
    return "".join(np.where(rows.max(axis=1) > 0, np.array(list(letters))[rows.argmax(axis=1)], unknown))


def _is_heading(source: TextFile, key: str) -> bool:
    """Whether a key names a column of states or one that the user named, and so no chain."""
    return may_name_states(column_name(key)) or column_name(key) in map(column_name, source.options.columns.values())


def _arrays(source: TextFile, content: bytes) -> _ArraysByName:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            limit = min(max(ANY_EXPANSION, _EXPANSION * len(content)), FILE_SIZE)
            if sum(member.file_size for member in members) > limit or len(members) > limits.CHAINS:
                raise source.fault(None, f"it expands past its limit of {limit:,} bytes.", "Save only the states.")
            return {member.filename.removesuffix(".npy"): _array(source, archive, member) for member in members}
    except NUMPY_DAMAGE as error:
        cause = f"it is damaged, or not NumPy's .npz ({str(error)[:100]})."
        raise source.fault(None, cause, "Save it again.") from None


def _array(source: TextFile, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    check_packing(member)
    with archive.open(member) as stream:
        shape, _, dtype = read_npy_header(stream)
        if dtype.hasobject:
            cause = f"{member.filename} holds pickled objects, and reading those could run code."
            raise source.fault(None, cause, "Save one array for each chain under its id, or pad them to one length.")
        if not 0 < math.prod(shape) * max(dtype.itemsize, 1) <= member.file_size or dtype.kind not in "biufUS":
            raise ValueError(f"{member.filename} is empty, or not a whole array of numbers or text")
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def _by_row(source: TextFile, arrays: _ArraysByName) -> dict[str, list[Any]]:
    """Each chain's part of every array, without its padding."""
    states = [name for name in arrays if _is_heading(source, name)]
    arrays = {name: np.atleast_1d(array) for name, array in arrays.items() if array.ndim or name in states}
    chains = len(max((arrays[name] for name in states), key=np.ndim))
    for name, array in arrays.items():
        if len(array) != chains:
            cause = f"its array {name} has {len(array):,} rows, but the states have {chains:,}."
            raise source.fault(None, cause, "Give every array one row for each chain.")
        if array.ndim == 3 and array.shape[1] == len(source.options.choices.state_order) != array.shape[2]:
            arrays[name] = array.transpose(0, 2, 1)  # so that the residues come before the states
    fields: dict[str, list[Any]] = {name: list(array) for name, array in arrays.items()}
    padded = [name for name, array in arrays.items() if array.ndim > 1]
    if padded_states := [name for name in padded if name in states and name not in KNOWN["id"]]:
        lengths = _lengths(source, arrays, min(padded_states, key=says_predicted))  # observed labels mark their padding
        fields |= {name: [row[:end] for row, end in zip(arrays[name], lengths, strict=True)] for name in padded}
    return fields


def _lengths(source: TextFile, arrays: _ArraysByName, name: str) -> list[int]:
    """The chains' lengths as stated; else their sequences'; else up to the padding of the array of this name."""
    width, filled = arrays[name].shape[1], _filled_lengths(arrays[name])
    if stated := next((name for name in _LENGTHS if name in arrays), None):
        lengths = arrays[stated]
        if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or not ((lengths > 0) & (lengths <= width)).all():
            raise source.fault(None, f"its {stated} are not whole numbers from 1 to {width}.", "Give one a chain.")
        return list(map(int, lengths))
    texts = next((arrays[name] for name in KNOWN["sequence"] if name in arrays and arrays[name].ndim == 1), None)
    if texts is None:
        return filled
    residues = [len("".join(text.split())) for text in texts.astype(str).tolist()]
    if max(residues) != width and any(length > count for length, count in zip(filled, residues, strict=True)):
        cause = f"its {name} has {width} positions, but the longest sequence has {max(residues)} residues."
        raise source.fault(None, cause, "Remove any start token, and add the array `lengths` to cut the rest.")
    return residues


def _filled_lengths(array: NDArray[Any]) -> list[int]:
    """Padding is a negative label, or scores that are all alike."""
    if array.dtype.kind in "US":
        filled = np.char.str_len(array) > 0
    elif array.ndim == 2:
        filled = array >= 0
    else:
        filled = (array != array[:, :, :1]).any(axis=2) & ~np.isnan(array).all(axis=2)
    return [len(np.trim_zeros(row.reshape(len(row), -1).any(axis=1), "b")) for row in filled]


def _records(source: TextFile, fields: Mapping[str, Sequence[Any]], lines: Sequence[int | None]) -> Iterator[Tracks]:
    """Scores for each state become states and their reliability. Other tables of numbers are passed over."""
    if not lines or len(lines) > limits.CHAINS or len(fields) > limits.COLUMNS:
        raise source.fault(None, f"it must hold 1 to {limits.CHAINS:,} chains, with up to {limits.COLUMNS:,} fields.")
    cells: dict[str, Sequence[str]] = {}
    reliability: Sequence[str] = ()
    for heading, items in fields.items():
        name = column_name(heading)
        if not any(map(_is_nested, items)):
            cells[name] = [_cell(item) for item in items]
        elif _is_heading(source, name) or name.endswith(("logits", "scores", "probs", "output")):
            pairs = [_from_scores(source, name, item, line) for item, line in zip(items, lines, strict=True)]
            cells[name], digits = zip(*pairs, strict=True)
            if says_predicted(name) or not any(map(says_predicted, map(column_name, fields))):
                reliability = digits if not reliability else ()  # of two arrays of scores, neither gives it
        elif source.options.role != "observed" and not re.search("coord|xyz|tertiary|pssm|embed", name):
            # It may hold the prediction. Stand-in states keep a column such as `label` from being taken for that.
            cells[name] = ["L" * max(len(item), len(item[0])) if _is_nested(item) else "" for item in items]
    if reliability and cells.keys().isdisjoint(KNOWN["reliability"]):
        cells["reliability"] = reliability
    return records_in(Columns(source, lines, cells), may_be_by_residue=False)


def _is_nested(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim > 1
    return isinstance(item, list) and bool(item) and isinstance(item[0], list)


def _cell(item: Any) -> str:
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if isinstance(item, list):
        if item and all(isinstance(one, str) and len(one) == 1 for one in item):
            return "".join(item)
        return f"[{' '.join(map(str, item))}]" if len(item) == 1 else " ".join(map(str, item))
    return "" if item is None or isinstance(item, dict) else str(item)


def _from_scores(source: TextFile, name: str, item: Any, line: int | None) -> tuple[str, str]:
    """A chain's likeliest states, and their reliability."""
    try:
        scores: NDArray[np.float64] = np.asarray(item, np.float64)
    except (ValueError, TypeError, OverflowError):
        scores = np.empty(0)
    if scores.ndim != 2 or not scores.size or not _may_be_states(scores) or not np.isfinite(scores).all():
        cause = f"its {name} does not hold a finite score for each residue and state."
        raise source.fault(line, cause, "Give each chain's states, or its scores as (residues, states).")
    order = order_for(source, f"its {name} has a score for each state, and does not name them.")
    if len(order) not in scores.shape:
        cause = f"its {name} has {min(scores.shape)} scores for each residue, but --states names {len(order)}."
        raise source.fault(line, cause, f"Give --states {min(scores.shape)} letters, in the order of the scores.")
    by_state = scores.T if scores.shape[1] == len(order) else scores
    return values.from_outputs(by_state[[letter != "?" for letter in order]].clip(-1e9, 1e9), order.replace("?", ""))
