"""Square matrices: as text, which CCMpred writes, in .npy and .npz, and in AlphaFold 3's JSON. Nothing is unpickled."""

import io
import math
import re
import zipfile
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sitegen.categories.contacts.measures import LONGEST_CHAIN
from sitegen.categories.contacts.pairs import filled_side_up
from sitegen.categories.contacts.prediction import Prediction
from sitegen.categories.contacts.score_direction import MAY_BE_DISTANCES, holds_distances, may_hold_distances
from sitegen.categories.contacts.text_rows import Line, RawText, is_number
from sitegen.common.arrays import NUMPY_DAMAGE, read_npy_header
from sitegen.common.errors import InputError
from sitegen.common.files import check_packing
from sitegen.importing.inputs import stem_of

LEAST_SIZE = 7  # a smaller one has no pair that counts
NPY, NPZ = b"\x93NUMPY", b"PK\x03\x04"
MOST_BYTES = 4_000_000_000  # unpacked; a distogram of 5,000 residues fits
# trRosetta's first bin is for over 20 Å. The other 36 run from 2 Å in steps of 0.5, so twelve of them reach 8 Å.
_BINS, _CONTACT_BINS = 37, slice(1, 13)
# What AlphaFold 3 and its server add to a job's name:
_AROUND_JOB = re.compile(r"^fold_(?=.+_full_data_)|_full_data_[0-9]+$|(_seed-[0-9]+_sample-[0-9]+)?_confidences$")
_REMEDY = "Save one L × L matrix of scores with numpy.save, or trRosetta's L × L × 37 array as `dist` with numpy.savez."


def is_row(row: Line) -> bool:
    cells = row.cells()
    return len(cells) >= LEAST_SIZE and all(is_number(cell) or not cell for cell in cells[:50])


def _check_size(file: str, size: int) -> None:
    if size > LONGEST_CHAIN:
        cause = f"the matrix has {size:,} columns; the limit is {LONGEST_CHAIN:,}."
        raise InputError.at(file, None, cause, "Give a list of the best pairs instead.")


def read_text(text: RawText, first: Line) -> Prediction:
    """Rows and columns may be numbered, as pandas and spreadsheets do."""
    width = len(first.cells())
    _check_size(text.file, width - 1)
    blocks = text.blocks(first.start, len(text.content), first.separator, [float] * width)
    rows = (row for block in blocks for row in np.transpose(block.columns))
    table = np.fromiter(islice(rows, width + 1), (float, (width,)))
    if _counts_up(table[0, 1:]):
        table = table[1:]
    if _counts_up(table[:, 0]):
        table = table[:, 1:]
    height = len(table) if next(rows, None) is None else f"more than {len(table)}"
    if height != table.shape[1]:
        cause = f"the matrix has {height} rows and {table.shape[1]} columns, so it is not square."
        raise text.fault(None, cause, "Check that the file is whole. A list of pairs needs the header `i j score`.")
    return _from_array(text.file, table)


def _counts_up(values: NDArray[np.float64]) -> bool:
    return len(values) > 1 and bool(np.array_equal(values, values[0] + np.arange(len(values))))


def _from_array(file: str, matrix: NDArray[Any]) -> Prediction:
    _check_size(file, len(matrix))
    matrix = filled_side_up(matrix)
    if holds_distances(matrix):
        notes = [f"{file}: the matrix holds distances in Å, so the nearest pairs rank first."]
        scores = np.where(matrix > 0, np.negative(matrix, dtype=np.float64), np.nan)  # 0 or -1 says "not predicted"
        return Prediction(file, len(matrix), matrix=scores, notes=notes)
    if may_hold_distances(matrix):
        remedy = "Give distances whole and in Å, or negated. Scale scores to lie between 0 and 1."
        raise InputError.at(file, None, MAY_BE_DISTANCES, remedy)
    return Prediction(file, len(matrix), matrix=matrix)


def holds_square_array(content: bytes) -> bool:
    """An .npz is taken only if its first array is square, since other data are kept in such files too."""
    try:
        with _opened("", content) as stream:
            shape = _header(stream)[0]
    except (InputError, *NUMPY_DAMAGE):
        return False
    return len(shape) in (2, 3) and shape[1] in (shape[0], *shape[2:])


def read_array(file: str, content: bytes) -> Prediction:
    try:
        with _opened(file, content) as stream:
            shape, order, dtype = _header(stream)
            _check(file, shape, dtype)
            if content.startswith(NPY):
                values = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
            else:  # a byte more, since a zip checks its checksum only at its end
                values = np.frombuffer(stream.read(math.prod(shape) * dtype.itemsize + 1), dtype)
            values = values.reshape(shape, order=order)
    except NUMPY_DAMAGE as error:
        raise InputError.at(file, None, f"it is truncated or damaged ({str(error)[:200]}).", "Save it again.") from None
    return _from_array(file, values if values.ndim == 2 else _contact_probabilities(file, values))


def _opened(file: str, content: bytes) -> IO[bytes]:
    if content.startswith(NPY):
        return io.BytesIO(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    names = archive.namelist()
    if len(names) != 1 and "dist.npy" not in names:
        raise InputError.at(file, None, f"it holds {len(names)} arrays, and none is called dist.", _REMEDY)
    member = archive.getinfo("dist.npy" if "dist.npy" in names else names[0])
    check_packing(member)
    return archive.open(member)


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], Any, np.dtype[Any]]:
    """The shape, without axes of length 1 such as a batch's; the order in memory; the type."""
    shape, is_fortran, dtype = read_npy_header(stream)
    return tuple(length for length in shape if length != 1), "F" if is_fortran else "C", dtype


def _check(file: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "fiub":
        held = "Python objects, which are never unpickled" if dtype.hasobject else f"values of the type {dtype}"
        raise InputError.at(file, None, f"it holds {held}, and not real numbers.", _REMEDY)
    if len(shape) < 2 or shape[0] != shape[1] or shape[0] < 2 or shape[2:] not in ((), (_BINS,)):
        raise InputError.at(file, None, f"its array has the shape {shape}.", _REMEDY)
    _check_size(file, shape[0])
    if math.prod(shape) * dtype.itemsize > MOST_BYTES:
        raise InputError.at(file, None, f"it holds more than the limit of {MOST_BYTES:,} bytes.", _REMEDY)


def _contact_probabilities(file: str, distogram: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        sums = distogram.sum(axis=2, dtype=np.float64)
    if distogram.min() < 0 or not ((np.abs(sums - 1) < 0.05) | (sums == 0)).all():
        raise InputError.at(file, None, "the bins of a pair do not add up to 1.", "Give probabilities, not logits.")
    totals = distogram.sum(axis=(0, 1), dtype=np.float64)
    if totals[-1] > max(totals[0], 3 * totals[-2]):
        cause = "its last bin, not its first, seems to be for distant pairs, so its bins are not trRosetta's."
        raise InputError.at(file, None, cause, "Sum the bins below 8 Å, and save that matrix with numpy.save.")
    return np.asarray(distogram[:, :, _CONTACT_BINS].sum(axis=2, dtype=np.float64))


class _Confidences(msgspec.Struct):
    contact_probs: list[list[float | None]]
    token_chain_ids: list[str]
    token_res_ids: list[int]


def is_confidences(content: bytes) -> bool:
    return content[:100].lstrip().startswith(b"{") and b'"contact_probs"' in content


def read_confidences(file: str, content: bytes) -> list[Prediction]:
    """One for each chain of AlphaFold 3's. A modified residue has a token for each atom, and gets their highest."""
    try:
        stated = msgspec.json.decode(content, type=_Confidences)
        matrix = np.array(stated.contact_probs, np.float64)
        chains, residues = np.array(stated.token_chain_ids), np.array(stated.token_res_ids, np.int64)
        if not matrix.shape == (len(chains), len(chains)) == (len(residues), len(residues)):
            raise ValueError("contact_probs needs a row and a column for each token")
    except (ValueError, OverflowError, RecursionError) as error:
        cause = f"it cannot be read as AlphaFold 3's confidences ({str(error)[:200]})."
        raise InputError.at(file, None, cause, "Give the file as the program wrote it.") from None
    job, polymers = _AROUND_JOB.sub("", stem_of(file)), []
    for name in dict.fromkeys(stated.token_chain_ids):
        tokens = np.flatnonzero(chains == name)
        starts = np.flatnonzero(np.diff(residues[tokens], prepend=0))
        if len(starts) >= LEAST_SIZE:  # the others are ligands
            own = np.fmax.reduceat(np.fmax.reduceat(matrix[np.ix_(tokens, tokens)], starts), starts, axis=1)
            polymers.append(replace(_from_array(file, own), id=job, chain=name))
    if not polymers:
        raise InputError.at(file, None, f"it has no chain of {LEAST_SIZE} residues.", "Leave the file out.")
    return polymers
