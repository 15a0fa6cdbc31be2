"""Starting a snapshot: empty, or as an unfrozen copy of another."""

import datetime
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from sitegen.common.cells import as_date, as_names
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.messages import Notify, ignore
from sitegen.snapshot.drafts import late_chains
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.layout import release_named
from sitegen.snapshot.seal import read_sealed
from sitegen.snapshot.settings import SETTINGS_FILE, Settings
from sitegen.snapshot.write import save_new


def new(
    snapshot: str | PathLike[str],
    source: str | PathLike[str] | None = None,
    *,
    date: datetime.date | str | None = None,
    title: str | None = None,
    authors: Sequence[str] | None = None,
    license: str | None = None,
    description: str | None = None,
    base_url: str | None = None,
    reason: str = "",
    without: str | Sequence[str] = (),
    notify: Notify = ignore,
) -> Path:
    """Make an empty snapshot, or an unfrozen copy of `source`, and return its folder.

    The date is `date`, or the one in a folder name such as 2001_03_01, or the source's, or today. A name such as
    2001_02_22_r2, with a `reason`, makes a correction of the source. Any other copy credits the source in its
    description and loses its authors and address, so that it is not cited as the original. The chains `without`
    are left out, with their predictions, and `collect` does not add them again.
    """
    folder, left_out = Path(snapshot), list(dict.fromkeys(as_names(without)))
    day = as_date(date) if date else None
    named, revision = release_named(folder)
    if day and named and day != named:
        raise SitegenError(f"{folder} is named for another day than {day}. Change the name or the date.")
    if (revision > 1) != bool(reason.strip()) or (revision > 1 and source is None):
        raise SitegenError("A correction needs a folder named like 2001_02_22_r2, the release --from, and a --reason.")
    original = None if source is None else read_sealed(Path(source))
    day = day or named or (original.settings.date if original else datetime.date.today())
    editor = Editor(original) if original else Editor.empty(day)
    editor.describe({"description": description or editor.settings.description})
    if original:
        editor.describe(_keys_of_copy(editor.settings, day, revision, reason))
    given = {"title": title, "authors": tuple(as_names(authors)), "license": license, "base_url": base_url}
    editor.describe({key: value for key, value in given.items() if value})

    notes = _leave_out(editor, left_out) if left_out else []
    chains = editor.before.chains
    if late := [chains.ids[number] for number in late_chains(chains, day) if chains.ids[number] not in left_out]:
        editor.remove_chains(late)
        notes.append(f"Chains that were released after {day} ({len(late):,}) are left out.")
    if strays := editor.before.layout.strays:
        notes.append(f"Files that are no part of the snapshot ({len(strays):,}), such as {strays[0]!r}, are left out.")
    if original and revision == 1 and (unset := [key for key in ("title", "authors") if not given[key]]):
        notes.append(f"The copy is a release of your own: set its {' and '.join(unset)} in {SETTINGS_FILE}.")
    save_new(editor, folder)
    for note in notes:
        notify(note)
    return folder


def _leave_out(editor: Editor, chains: list[str]) -> list[str]:
    """Returns what the user should know of it."""
    known = editor.before.chains
    for chain in chains:
        if chain not in known.numbers:
            near = [other for other in known.ids if f"{other}_".casefold().startswith(f"{chain}_".casefold())]
            remedy = f"Did you mean {' or '.join(near[:5])}?" if near else "Give --from, and an id from its chains."
            raise SitegenError(f"There is no chain {quoted(chain)} to leave out.\n{remedy}")
    copies = [name for name, row in editor.chains.items() if row["copy_of"] in chains and name not in chains]
    editor.remove_chains(chains)
    editor.describe({"left_out": sorted({*editor.settings.left_out, *chains})})
    return [f"Copies of it remain, and one is ranked in its place: {', '.join(copies)}."] if copies else []


def _keys_of_copy(old: Settings, date: datetime.date, revision: int, reason: str) -> dict[str, object]:
    """The settings in which a copy differs. Unless it is a correction, its description credits the original."""
    if revision > 1:
        if date != old.date or revision <= old.revision:
            successor = f"{old.date:%Y_%m_%d}_r{old.revision + 1}"
            raise SitegenError(f"A correction of {old.name} keeps its date and raises its revision: {successor}.")
        if revision > old.revision + 1:
            raise SitegenError(
                f"Made from {old.name}, revision {revision} would undo the corrections in between.\n"
                f"Make it --from {old.date:%Y_%m_%d}_r{revision - 1}."
            )
        return {"revision": revision, "reason": reason}
    credit = f"Derived from the release {old.name}" + (f' of "{old.title}"' if old.title else "")
    credit += f" by {', '.join(old.authors)}." if old.authors else "."
    changes: dict[str, object] = {"revision": 1, "reason": "", "authors": (), "base_url": ""}
    changes |= {"date": date, "description": f"{old.description.rstrip()}\n\n{credit}".lstrip()}
    if date == old.date:
        changes["title"] = f"Copy of {old.title or old.name}"
    return changes
