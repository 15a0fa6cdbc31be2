"""Writes an editor's changes: checked first, all or nothing, one writer at a time, and losing nothing of the user's."""

import datetime
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.tables import column_name, open_table, split_table
from sitegen.snapshot.drafts import draft_problems, may_pass_for_a_copy, refuse_new_problems
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import PRIVATE_ATOMS, REMOVED, locked, staged
from sitegen.snapshot.layout import FOLDERS, PREDICTIONS, Layout, files_below, is_snapshot, part_of, read_layout
from sitegen.snapshot.read import read_tables
from sitegen.snapshot.rewrite import stage_changes
from sitegen.snapshot.seal import current_checksums, is_frozen
from sitegen.snapshot.settings import SETTINGS_FILE, Method


@contextmanager
def editing(folder: Path, date: datetime.date) -> Iterator[Editor]:
    """The changes are written if the block ends without error. A missing snapshot is made for `date`."""
    with _made_and_locked(folder):
        if is_frozen(folder):
            remedy = f"Make a copy with `sitegen new COPY --from {folder}`."
            raise SitegenError(f"{folder} is frozen, so it cannot be changed.\n{remedy}")
        if is_snapshot(folder):
            editor = Editor(read_tables(folder, read_layout(folder), ()))
        elif is_empty(folder):
            editor = Editor.empty(date)
        else:
            raise SitegenError(f"{folder} holds other files but no {SETTINGS_FILE}. Name a snapshot or a new folder.")
        yield editor
        _write(editor, folder, in_place=is_snapshot(folder))


def save(editor: Editor) -> bool:
    """Change the draft that the editor was made from. Returns whether there was anything to change."""
    folder = editor.before.folder
    with locked(folder):
        if is_frozen(folder) or current_checksums(folder) != editor.before.checksums:
            raise SitegenError(f"{folder} was changed or frozen meanwhile. Run the command again.")
        return _write(editor, folder, in_place=True)


def save_new(editor: Editor, folder: Path) -> None:
    """Write the result as another snapshot, which is not frozen."""
    with _made_and_locked(folder):
        if not is_empty(folder):
            raise SitegenError(f"{folder} already exists. Choose another folder.")
        _write(editor, folder, in_place=False)
        (folder / PREDICTIONS).mkdir(exist_ok=True)


def is_empty(folder: Path) -> bool:
    return all(path.name.startswith(".") for path in folder.iterdir())


@contextmanager
def _made_and_locked(folder: Path) -> Iterator[None]:
    """The folders that this makes go again if the block fails."""
    if folder.is_file():
        raise SitegenError(f"{folder} already exists, and is a file, not a snapshot's folder. Name the snapshot first.")
    while True:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        identity = folder.stat().st_ino
        with locked(folder):
            if not folder.exists() or folder.stat().st_ino != identity:
                continue  # the writer before us made the folder, failed and removed it
            try:
                yield
            except BaseException:
                with suppress(OSError):
                    for path in made:
                        path.rmdir()
                raise
            return


def _write(editor: Editor, folder: Path, *, in_place: bool) -> bool:
    before = editor.before
    if in_place and not (editor.to_write or editor.private_atoms.changes) and editor.settings == before.settings:
        return False
    declared = {name: Method() for name in editor.new_methods if may_pass_for_a_copy(name)}
    editor.describe({"format": editor.format_needed(), "methods": declared | dict(editor.settings.methods)})
    if editor.settings.format > before.settings.format and (problems := list(_names_in_the_way(editor, in_place))):
        raise InputError(problems)
    present = before.layout.paths if in_place else {}
    with staged(folder) as stage:
        result = stage_changes(editor, stage)
        _check(editor, folder, result)
        for file, path in result.paths.items():
            if path != stage / file and file not in present:
                (stage / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, stage / file)
            elif path == stage / file and file in present:
                shutil.copymode(present[file], path)
        removed = present.keys() - result.paths.keys() | _stage_private_atoms(editor, folder, stage)
        (stage / REMOVED).write_bytes("\n".join(removed).encode())
        if not in_place and before.layout.paths and current_checksums(before.folder) != before.checksums:
            raise SitegenError(f"{before.folder} was changed while it was copied. Run the command again.")
    return True


def _check(editor: Editor, folder: Path, result: Layout) -> None:
    """Reads back what changed, and raises InputError for what a draft may not hold."""
    before, methods = editor.before, _methods_to_check(editor)

    def known_problems() -> Iterator[Problem]:
        if before.layout.paths:
            stored = read_tables(before.folder, before.layout, methods - editor.new_methods, before.chains)
            yield from draft_problems(stored)

    same_chains = None if editor.chains.is_changed or editor.structures.is_changed else before.chains
    refuse_new_problems(draft_problems(read_tables(folder, result, methods, same_chains)), known_problems)


def _methods_to_check(editor: Editor) -> set[str]:
    """Those that changed, with their other runs; all, if chains went or have other sequences."""
    chains, about, methods = editor.chains, editor.settings.methods, set(editor.predictions)
    if chains.removed or any("sequence" in chains.changes[chain] for chain in chains.outdated):
        return methods
    changed = {values.name.partition("/")[2] for values in editor.to_write}
    changed |= {name for name in about if about[name] != editor.before.settings.methods.get(name)}
    with_runs = {about[name].runs_of for name in changed if name in about} - {""}
    return methods & (changed | {name for name in about if about[name].runs_of in with_runs})


def _stage_private_atoms(editor: Editor, folder: Path, stage: Path) -> set[str]:
    """Stages the files that `folder` lacks, and returns those of its files that belong to no chain any more."""
    present = {f"{PRIVATE_ATOMS}/{file.name}" for file in (folder / PRIVATE_ATOMS).glob("*.gz")}
    wanted, ignore_file = editor.private_atom_files(), f"{PRIVATE_ATOMS}/.gitignore"
    if new := [file for file in wanted if file not in present or not isinstance(wanted[file], Path)]:
        (stage / PRIVATE_ATOMS).mkdir()
        (stage / ignore_file).write_bytes(b"*\n")  # first, so that git passes over what a killed command leaves
        for file in new:
            (stage / file).write_bytes(wanted[file].read_bytes())
    return present - wanted.keys() if wanted or not present else present | {ignore_file}


def _names_in_the_way(editor: Editor, in_place: bool) -> Iterator[Problem]:
    """The names that a later format adds are the user's own until then, and must not change their meaning unasked."""
    layout, folder = editor.before.layout, editor.before.folder
    old, new = editor.before.settings.format, editor.settings.format
    for table in editor.tables:
        for file in layout.files_of(table.name):
            with open_table(layout.paths[file], file) as text:
                names = map(column_name, split_table(text, file, table.schema.required(old))[0].headings)
            for name in sorted(set(names) & table.schema.in_format(new).keys() - table.schema.in_format(old).keys()):
                cause = f"this change needs format {new}, which gives your own column {name} a meaning."
                yield Problem(file, None, cause, f"Rename it, or set format = {new} if it has that meaning.")
    for name in (name for name in FOLDERS[new] if in_place and name not in FOLDERS[old]):
        if own := [name] if (folder / name).is_file() else [*files_below(folder, name)]:
            cause = f"this change needs format {new}, under which all that is in {name}/ is read and published."
            yield Problem(own[0], None, cause, "Move your own files out of it, or rename the folder.")
    for file in filter(part_of, layout.strays if in_place else ()):
        cause = f"this change needs format {new}, under which this file is read as a part of a table."
        yield Problem(file, None, cause, "Move it out, or rename it.")
