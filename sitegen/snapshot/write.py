"""Writes an editor's changes: checked first, all or nothing, one writer at a time, and losing nothing of the user's."""

import datetime
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from sitegen.common import limits
from sitegen.common.errors import InputError, Problem, SitegenError
from sitegen.common.tables import column_name, open_table, read_table, split_table
from sitegen.snapshot.columns import PAIR_TABLE
from sitegen.snapshot.drafts import draft_problems, may_pass_for_a_copy
from sitegen.snapshot.edited import ByChain
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.journal import locked, remove_with, staged
from sitegen.snapshot.kinds import ChainFile
from sitegen.snapshot.layout import (
    CHAINS,
    FOLDERS,
    PREDICTIONS,
    STRUCTURES,
    TRAINING,
    Layout,
    as_part,
    chain_file_stem,
    chain_file_suffix,
    files_below,
    is_snapshot,
    part_of,
    read_layout,
)
from sitegen.snapshot.private_atoms import stage_atoms
from sitegen.snapshot.read import read_tables
from sitegen.snapshot.rewrite import CellsByLine, edited_contacts, edited_rows, rewrite_table, settings_text
from sitegen.snapshot.seal import current_checksums, is_frozen, refuse_frozen
from sitegen.snapshot.settings import SETTINGS_FILE, Method


@contextmanager
def editing(folder: Path, date: datetime.date) -> Iterator[Editor]:
    """The changes are written if the block ends without error. A missing snapshot is made for `date`."""
    if folder.is_file():
        raise SitegenError(f"{folder} is a file, not a snapshot's folder. Name the snapshot first, and then the files.")
    with _made_and_locked(folder):
        refuse_frozen(folder)
        if is_snapshot(folder):
            problems: list[Problem] = []
            editor = Editor(read_tables(folder, read_layout(folder, problems.append), (), problems=problems))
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
    if not folder.is_file():
        with _made_and_locked(folder):
            if is_empty(folder):
                _write(editor, folder, in_place=False)
                (folder / PREDICTIONS).mkdir(exist_ok=True)
                return
    raise SitegenError(f"{folder} already exists. Choose another folder.")


def is_empty(folder: Path) -> bool:
    return all(path.name.startswith(".") for path in folder.iterdir())


@contextmanager
def _made_and_locked(folder: Path) -> Iterator[None]:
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
    before, old = editor.before, editor.before.layout
    with staged(folder) as stage:
        writer = _Writer(editor, stage)
        if in_place and not writer.has_changes():
            return False
        declared = {name: Method() for name in editor.new_methods if may_pass_for_a_copy(name)}
        editor.describe({"format": editor.format_needed(), "methods": declared | dict(editor.settings.methods)})
        if editor.settings.format > before.settings.format and (problems := _names_in_the_way(editor, in_place)):
            raise InputError(problems)
        writer.write()
        writer.check(folder)
        for file, path in writer.paths.items():
            if path != stage / file and not (in_place and file in old.paths):
                (stage / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, stage / file)
            elif path == stage / file and in_place and file in old.paths:
                shutil.copymode(old.paths[file], path)
        outdated_atoms = stage_atoms(editor.private_atoms, editor.chains, folder, stage)
        if in_place:
            remove_with(stage, old.paths.keys() - writer.paths.keys() | outdated_atoms)
        elif old.paths and current_checksums(before.folder) != before.checksums:
            raise SitegenError(f"{before.folder} was changed while it was copied. Run the command again.")
    return True


class _Writer:
    """Puts the files that change into the stage. `paths` has every file of the result, wherever it lies."""

    def __init__(self, editor: Editor, stage: Path) -> None:
        self.editor, self.stage, self.old = editor, stage, editor.before.layout
        self.paths = {self._renamed(file): path for file, path in self.old.paths.items()}
        self.changed: set[str] = set()  # tables and folders, by name
        wanted = {
            CHAINS,
            *(f"{PREDICTIONS}/{name}" for name in editor.new_methods),
            *(t.name for t in editor.trainings.values()),
        }
        self.tables = [
            one for one in editor.tables if one.is_changed or (one.name in wanted and not self.old.files_of(one.name))
        ]
        placed = [(kind, values) for (kind, _), values in editor.placed.items() if values.is_changed]
        self.pair_tables = [values for kind, values in placed if not kind.in_files]
        self.coordinates = [values for kind, values in placed if kind.in_files]
        if editor.structures.is_changed:
            self.coordinates.append(editor.structures)
        self.dropped = [f"{TRAINING}/{name}" for name in self.old.names_in(TRAINING) if name not in editor.trainings]

    def has_changes(self) -> bool:
        described = self._settings() != self.old.paths[SETTINGS_FILE].read_bytes()
        atoms = self.editor.private_atoms.changes
        return bool(described or self.tables or self.pair_tables or self.coordinates or self.dropped or atoms)

    def write(self) -> None:
        editor = self.editor
        if SETTINGS_FILE not in self.old.paths or self._settings() != self.old.paths[SETTINGS_FILE].read_bytes():
            self._staged(SETTINGS_FILE).write_bytes(self._settings())
        for table in self.tables:
            required = table.schema.required(editor.settings.format)
            self._write_table(table.name, required, table.files_to_change(), table.added, partial(edited_rows, table))
        for pairs in self.pair_tables:
            files = [file for file in self.old.files_of(pairs.name) if self._holds_any(file, pairs.outdated)]
            self._write_table(
                pairs.name, PAIR_TABLE.always_required, files, sorted(pairs.changes), partial(edited_contacts, pairs)
            )
        for coordinates in self.coordinates:
            self._write_coordinates(coordinates)
        for name in self.dropped:
            for file in self.old.files_of(name):
                del self.paths[self._renamed(file)]

    def check(self, folder: Path) -> None:
        """Refuse whatever a draft may not hold. What it held before is left to `check`, or nothing could mend it."""
        editor, before, methods = self.editor, self.editor.before, self._methods_to_check()
        same_chains = None if self.changed & {CHAINS, STRUCTURES} else before.chains
        unchanged = {file for file, path in self.paths.items() if not path.is_relative_to(self.stage)}
        problems = draft_problems(read_tables(folder, Layout(self.paths), methods, same_chains), unchanged)
        if problems and self.old.paths:
            stored = read_tables(before.folder, self.old, methods - editor.new_methods, before.chains)
            known = {problem.cause for problem in draft_problems(stored)}
            problems = [problem for problem in problems if problem.cause not in known]
        if problems:
            raise InputError(problems)

    def _methods_to_check(self) -> set[str]:
        """Those that changed, with their other runs; all, if chains went or have other sequences."""
        chains, about, old = self.editor.chains, self.editor.settings.methods, self.editor.before.settings.methods
        methods = set(self.editor.predictions)
        if chains.removed or any("sequence" in chains.changes.get(chain, ()) for chain in chains.stored_rows):
            return methods
        changed = {name.partition("/")[2] for name in self.changed} | {
            name for name in about if about[name] != old.get(name)
        }
        wholes = {about[name].runs_of for name in changed if name in about} - {""}
        return methods & (changed | {name for name in about if about[name].runs_of in wholes})

    def _settings(self) -> bytes:
        return settings_text(self.old.paths.get(SETTINGS_FILE), self.editor.before.settings, self.editor.settings)

    def _renamed(self, file: str) -> str:
        """A whole table becomes the first part, as it is."""
        return as_part(file, str(self.editor.before.settings.date)) if self.editor.in_parts else file

    def _staged(self, file: str) -> Path:
        path = self.paths[file] = self.stage / file
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _holds_any(self, file: str, chains: set[str]) -> bool:
        batches = (
            read_table(self.old.paths[file], file, ("chain",), lambda problem: None, limits.PAIRS) if chains else ()
        )
        return any(not chains.isdisjoint(map(str.strip, rows.columns["chain"])) for rows in batches)

    def _write_table(
        self,
        name: str,
        required: Sequence[str],
        files: Collection[str],
        added: Sequence[str],
        edit: Callable[[Sequence[str], list[str], CellsByLine], CellsByLine],
    ) -> None:
        """Rewrite the `files`, and put the `added` chains' rows at the end of the table or of the newest part."""
        present = [self._renamed(file) for file in self.old.files_of(name)]
        part = str(self.editor.settings.date) if self.editor.in_parts or any(map(part_of, present)) else ""
        last = next(
            (file for file in present if part_of(file) == part), f"{name}/{part}.tsv" if part else f"{name}.tsv"
        )
        for file in {*map(self._renamed, files), *([last] if added or not present else [])}:
            source = self.paths.get(file)
            rewrite_table(source, self._staged(file), required, partial(edit, added if file == last else ()))
        self.changed.add(name)

    def _write_coordinates(self, coordinates: ByChain[ChainFile]) -> None:
        files = self.old.chain_files(coordinates.name)
        for chain in coordinates.outdated:
            del self.paths[files.pop(chain)]
        taken = {file.rpartition("/")[2].rsplit(".", 2)[0].casefold() for file in files.values()}
        for chain, content in sorted(coordinates.changes.items(), key=lambda change: change[0]):
            taken.add((stem := chain_file_stem(chain, taken)).casefold())
            suffix = chain_file_suffix(content.name)
            self._staged(f"{coordinates.name}/{stem}{suffix}").write_bytes(content.read_bytes())
        self.changed.add(coordinates.name)


def _names_in_the_way(editor: Editor, in_place: bool) -> list[Problem]:
    """The names that a later format adds are the user's own until then, and must not change their meaning unasked."""
    layout, folder, problems = editor.before.layout, editor.before.folder, []
    old, new = editor.before.settings.format, editor.settings.format
    for table in editor.tables:
        for file in layout.files_of(table.name):
            with open_table(layout.paths[file], file) as text:
                names = map(column_name, split_table(text, file, table.schema.required(old))[0].headings)
            for name in sorted(set(names) & table.schema.in_format(new).keys() - table.schema.in_format(old).keys()):
                cause = f"this change needs format {new}, which gives your own column {name} a meaning."
                problems.append(Problem(file, None, cause, f"Rename it, or set format = {new} if it has that meaning."))
    if in_place:
        for name in (name for name in FOLDERS[new] if name not in FOLDERS[old]):
            own = [name] if (folder / name).is_file() else [*files_below(folder, name)]
            if own:
                cause = f"this change needs format {new}, under which all that is in {name}/ is read and published."
                problems.append(Problem(own[0], None, cause, "Move your own files out of it, or rename the folder."))
    if in_place and old == 1:
        for file in filter(part_of, layout.strays):
            cause = f"this change needs format {new}, under which this file is read as a part of a table."
            problems.append(Problem(file, None, cause, "Move it out, or rename it."))
    return problems
