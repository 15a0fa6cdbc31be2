"""Starting a snapshot: empty, or as an unfrozen copy of another."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sitegen.common.errors import SitegenError, quoted
from sitegen.snapshot.drafts import late_chains
from sitegen.snapshot.editor import Editor
from sitegen.snapshot.layout import release_in
from sitegen.snapshot.seal import read_sealed
from sitegen.snapshot.settings import SETTINGS_FILE, Settings
from sitegen.snapshot.write import save_new


def release_named(folder: Path) -> tuple[datetime.date | None, int]:
    """The date and revision in a folder's name; no date if it is another kind of name."""
    with suppress(ValueError):
        return release_in(folder.resolve().name)
    raise SitegenError(f"{folder} is named for a day that does not exist. Write it as YYYY_MM_DD.")


def start_snapshot(
    folder: Path,
    source: Path | None,
    date: datetime.date | None,
    reason: str,
    given: Mapping[str, object],
    without: Sequence[str] = (),
) -> list[str]:
    """`given` holds keys of snapshot.toml. Returns what the user should know of the result."""
    named, revision = release_named(folder)
    if date and named and date != named:
        raise SitegenError(f"{folder} is named for another day than {date}. Change the name or the date.")
    if (revision > 1) != bool(reason.strip()) or (revision > 1 and not source):
        raise SitegenError("A correction needs a folder named like 2001_02_22_r2, the release --from, and a --reason.")
    original = read_sealed(source) if source else None
    date = date or named or (original.settings.date if original else datetime.date.today())
    editor = Editor(original) if original else Editor.empty(date)
    if original:
        description = str(given.get("description", original.settings.description))
        departures = _departures(original.settings, date, revision, reason, description)
        given = {key: value for key, value in given.items() if key != "description"}
        editor.describe(departures)
    editor.describe(given)
    chains = editor.before.chains
    notes = _leave_out(editor, list(dict.fromkeys(without))) if without else []
    if late := [chains.ids[number] for number in late_chains(chains, date) if chains.ids[number] not in without]:
        editor.remove_chains(late)
        notes.append(f"Chains that were released after {date} ({len(late):,}) are left out.")
    if original and (strays := original.layout.strays):
        notes.append(f"Files that are no part of the snapshot ({len(strays):,}), such as {strays[0]!r}, are left out.")
    save_new(editor, folder)
    unset = [key for key in ("title", "authors") if key not in given] if original and revision == 1 else []
    if unset:
        notes.append(f"The copy is a release of your own: set its {' and '.join(unset)} in {SETTINGS_FILE}.")
    return notes


def _leave_out(editor: Editor, chains: list[str]) -> list[str]:
    known = editor.before.chains
    for chain in chains:
        if chain not in known.numbers:
            near = [other for other in known.ids if f"{other}_".casefold().startswith(f"{chain}_".casefold())]
            remedy = f"Did you mean {' or '.join(near[:5])}?" if near else "Give --from, and an id from its chains."
            raise SitegenError(f"There is no chain {quoted(chain)} to leave out.\n{remedy}")
    editor.remove_chains(chains)
    editor.describe({"left_out": sorted({*editor.settings.left_out, *chains})})
    originals = known.facts["copy_of"][known.copies].items() if known.copies.any() else ()
    copies = [str(copy) for copy, original in originals if original in chains and copy not in chains]
    return [f"Copies of it remain, and one is ranked in its place: {', '.join(copies)}."] if copies else []


def _departures(old: Settings, date: datetime.date, revision: int, reason: str, description: str) -> dict[str, object]:
    """The keys that set a copy apart. Whatever its `description`, it credits the original."""
    if revision > 1:
        if date != old.date or revision <= old.revision:
            successor = f"{old.date:%Y_%m_%d}_r{old.revision + 1}"
            raise SitegenError(f"A correction of {old.name} keeps its date and raises its revision: {successor}.")
        if revision > old.revision + 1:
            raise SitegenError(
                f"Made from {old.name}, revision {revision} would undo the corrections in between.\n"
                f"Make it --from {old.date:%Y_%m_%d}_r{revision - 1}."
            )
        return {"revision": revision, "reason": reason, "description": description}
    credit = f"Derived from the release {old.name}" + (f' of "{old.title}"' if old.title else "")
    credit += f" by {', '.join(old.authors)}." if old.authors else "."
    changes: dict[str, object] = {"revision": 1, "reason": "", "authors": (), "base_url": ""}
    changes |= {"date": date, "description": f"{description.rstrip()}\n\n{credit}".lstrip()}
    if date == old.date:
        changes["title"] = f"Copy of {old.title or old.name}"
    return changes
