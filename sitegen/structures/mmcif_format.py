"""mmCIF and ModelCIF files.

The atoms come from gemmi's columns, not from its structure, which needs columns that many programs leave out, and
merges residues that share a number.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from gemmi import cif
from numpy.typing import NDArray

from sitegen.common.arrays import Floats, Integers
from sitegen.common.limits import FARTHEST
from sitegen.common.sequences import ONE_LETTER
from sitegen.structures.residues import THREE_LETTERS
from sitegen.structures.sites import LABEL, MOST_ATOMS, EntryHeader, Parsed, Sites, UnreadableError, changes, groups
from sitegen.structures.statements import earliest, experiment_of, licence_notices
from sitegen.structures.symmetry import assemblies_in_mmcif

_RESOLUTIONS = ("_refine.ls_d_res_high", "_em_3d_reconstruction.resolution", "_reflns.d_resolution_high")
_OPENING_COMMENTS = re.compile(rb"(?:\s|#[^\n]*\n)*+")
_LONGEST_CHROMOPHORE = 4  # residues


def parse_mmcif(content: bytes) -> Parsed:
    document = cif.read_string(content)
    block = next((block for block in document if block.find_values("_atom_site.Cartn_x")), document[0])
    sites, models = _sites(block)
    header = _header(content, block, sites)
    if not len(models) and header.experiment != "integrative":  # which may have spheres instead
        raise UnreadableError("it has no atoms")
    return header, _by_model(sites, models)


def first_model_of(block: cif.Block) -> Sites:
    return next(_by_model(*_sites(block)))


def _rows(block: cif.Block, category: str, tags: str) -> list[tuple[str, ...]]:
    """A tag after ? may be missing. Such cells are empty, as are nulls."""
    table = block.find(f"{category}.", tags.split())
    blank = [""] * len(table)
    columns = (map(cif.as_string, table.column(at)) if table.has_column(at) else blank for at in range(table.width()))
    return list(zip(*columns, strict=True))


def _notices(content: bytes, block: cif.Block) -> list[str]:
    """AlphaFold gives its terms in comments above the data, and in a table."""
    comments = _OPENING_COMMENTS.match(content)
    notices = licence_notices([comments[0].decode(errors="replace").replace("# ", " ")] if comments else [])
    for details, kind, url in _rows(block, "_pdbx_data_usage", "details ?type ?url"):
        text = details if url in details else f"{details} {url}"
        notices += licence_notices([text]) or licence_notices([f"{kind.title()}: {text}"])
    return notices


def _experiment(block: cif.Block) -> str:
    methodologies = map(cif.as_string, block.find_values("_struct.pdbx_structure_determination_methodology"))
    if block.find_values("_ihm_model_list.model_id") or "integrative" in map(str.lower, methodologies):
        return "integrative"
    if block.find_values("_ma_model_list.ordinal_id"):
        return "model"
    return experiment_of(";".join(map(cif.as_string, block.find_values("_exptl.method"))))


def _header(content: bytes, block: cif.Block, sites: Sites) -> EntryHeader:
    # A map or restraints may have been released before the coordinates.
    revisions = _rows(block, "_pdbx_audit_revision_history", "revision_date ?data_content_type")
    dates = [date for date, content in revisions if content.lower() in ("structure model", "")]
    stated = ([value for value in map(cif.as_number, block.find_values(tag)) if value > 0] for tag in _RESOLUTIONS)
    modified = _rows(block, "_pdbx_struct_mod_residue", "parent_comp_id ?label_comp_id ?auth_comp_id")
    successions = _rows(block, "_pdbx_database_PDB_obs_spr", "id replace_pdb_id")
    superseded = " ".join(ids for kind, ids in successions if kind.upper() == "SPRSDE")
    return EntryHeader(
        sequences=_sequences(block, sites),
        sequences_by="segment",
        parents={name or authors_name: parent for parent, name, authors_name in modified},
        released=earliest([*dates, *map(cif.as_string, block.find_values("_database_PDB_rev.date"))]),
        experiment=_experiment(block),
        resolution=min(next(filter(None, stated), [0.0])),
        supersedes=superseded.lower().replace(",", " ").split(),
        notices=_notices(content, block),
        assemblies=lambda: assemblies_in_mmcif(block),
    )


def _sequences(block: cif.Block, sites: Sites) -> dict[str, list[str]]:
    """By label_asym_id. Of the alternatives at one position, the first counts."""
    sequences: dict[str, list[str]] = {}
    for entity, position, name in _rows(block, "_entity_poly_seq", "entity_id num mon_id"):
        if position == str(len(sequences.setdefault(entity, [])) + 1):
            sequences[entity].append(name)
    for entity, letters in _rows(block, "_entity_poly", "entity_id pdbx_seq_one_letter_code_can"):
        sequences[entity] = _with_chromophores(sequences.get(entity, []), "".join(letters.split()))
    firsts = np.flatnonzero(changes(sites.owners))[changes(sites.labels["segment"])]
    of_atoms = (_texts(block, "S32", tag, rows=firsts).astype(str) for tag in ("label_asym_id", "label_entity_id"))
    entities = [*zip(*of_atoms, strict=True), *_rows(block, "_struct_asym", "id entity_id")]
    return {str(segment): sequences.get(entity, []) for segment, entity in entities}


def _with_chromophores(names: list[str], letters: str) -> list[str]:
    """A chromophore such as CRO is one name, but three of the entry's letters. Here it becomes those residues."""
    if len(letters) <= len(names):
        return names
    for fused in dict.fromkeys(name for name in names if name not in ONE_LETTER):
        extra, remainder = divmod(len(letters) - len(names), names.count(fused))
        if not remainder and extra < _LONGEST_CHROMOPHORE:
            spread = [name for name in names for _ in range(1 + extra if name == fused else 1)]
            pairs = list(zip(spread, letters, strict=True))
            if all(ONE_LETTER.get(name, letter) == letter for name, letter in pairs):
                return [THREE_LETTERS.get(letter, "UNK") if name == fused else name for name, letter in pairs]
    return names


def _texts(block: cif.Block, dtype: str, *tags: str, rows: Integers | None = None) -> NDArray[np.bytes_]:
    """The first of these columns that says anything, without quotes. Nulls are empty."""
    for tag in tags:
        if column := block.find_values(f"_atom_site.{tag}"):
            values = np.array(list(column) if rows is None else [column[row] for row in rows.tolist()], dtype)
            is_null = (values == b".") | (values == b"?")
            if not is_null.all():
                values[is_null] = b""
                return np.strings.strip(values, b"'\" ")
    return np.zeros(len(block.find_values("_atom_site.Cartn_x") if rows is None else rows), dtype)


def _numbers(block: cif.Block, tag: str) -> Floats:
    """NaN for what is no number."""
    values = list(block.find_values(f"_atom_site.{tag}"))
    with suppress(ValueError):
        return np.array(values, np.float64)
    return np.array([cif.as_number(value) for value in values])


def _integers(texts: NDArray[np.bytes_]) -> NDArray[np.int64]:
    is_integer = np.strings.isdigit(np.strings.lstrip(texts, b"-"))
    return np.where(is_integer, texts, b"0").astype(np.int64)


def _sites(block: cif.Block) -> tuple[Sites, NDArray[Any]]:
    """The atoms of all models, and each atom's model."""
    count = len(block.find_values("_atom_site.Cartn_x"))
    if count > MOST_ATOMS:
        raise UnreadableError(f"it has more than the limit of {MOST_ATOMS:,} atoms")
    axes = [_numbers(block, f"Cartn_{axis}") for axis in "xyz"]
    if any(len(axis) != count for axis in axes):
        raise UnreadableError("_atom_site lacks Cartn_y or Cartn_z")
    xyz = np.column_stack(axes)
    if not (sound := np.abs(xyz) < FARTHEST).all():
        raise UnreadableError(f"an atom has no valid position, in row {sound.all(axis=1).argmin() + 1} of _atom_site")
    if (at_origin := ~xyz.any(axis=1)).any() and len(occupancies := _numbers(block, "occupancy")):
        xyz[at_origin & (occupancies == 0)] = np.nan
    columns = {
        "name": _texts(block, "S8", "label_comp_id", "auth_comp_id"),
        "chain": _texts(block, "S32", "auth_asym_id", "label_asym_id"),
        "segment": _texts(block, "S32", "label_asym_id"),
        "insertion": _texts(block, "S4", "pdbx_PDB_ins_code"),
        "number": _texts(block, "S12", "auth_seq_id", "label_seq_id"),
        "position": _texts(block, "S12", "label_seq_id"),
    }
    models = _texts(block, "S8", "pdbx_PDB_model_num")
    starts = changes(*columns.values(), models)
    labels = np.zeros(np.count_nonzero(starts), LABEL)
    for field, column in columns.items():
        labels[field] = _integers(column[starts]) if field in ("number", "position") else column[starts]
    labels["hetero"] = _texts(block, "S8", "group_PDB", rows=np.flatnonzero(starts)) == b"HETATM"
    names = _texts(block, "S8", "label_atom_id", "auth_atom_id").astype("S4")
    altlocs = _texts(block, "S4", "label_alt_id").astype("S1")
    b_factors = _numbers(block, "B_iso_or_equiv")
    if len(b_factors) != count:
        b_factors = np.zeros(count)
    b_factors = np.where(np.abs(b_factors) < FARTHEST, b_factors, np.nan)
    return Sites(labels, np.cumsum(starts) - 1, names, altlocs, xyz, b_factors.astype(np.float32)), models


def _by_model(sites: Sites, models: NDArray[Any]) -> Iterator[Sites]:
    for rows in groups(models) or [np.arange(0)]:
        starts = changes(sites.owners[rows])
        labels = sites.labels.take(sites.owners[rows][starts])
        atoms = sites.names[rows], sites.altlocs[rows], sites.xyz.take(rows, axis=0), sites.b_factors[rows]
        yield Sites(labels, np.cumsum(starts) - 1, *atoms)
