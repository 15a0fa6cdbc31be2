"""What comes to a release after its freezing: a deposit at Zenodo, a DOI, and corrections."""

import re
import zipfile
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sitegen.common.errors import InputError, SitegenError, quoted
from sitegen.common.files import scratch_folder, write_whole
from sitegen.release.hosts.folder import Folder
from sitegen.release.release_files import ReleaseFiles, decoded
from sitegen.site.citation import DOI, FORMATS
from sitegen.site.entry import as_json
from sitegen.site.outputs import Checked
from sitegen.site.pages.cite import ZENODO_FILE
from sitegen.snapshot.seal import is_frozen
from sitegen.snapshot.settings import Settings, read_settings

DOI_FILE = "doi.json"  # beside the seal; no checksum covers it
_BESIDE_THE_RELEASE = {".zenodo.json": ZENODO_FILE, FORMATS["cff"].file: FORMATS["cff"].file}


class _Record(Struct):
    doi: Annotated[str, Meta(pattern=rf"^{DOI}\Z")]
    digest: str  # so that a copy with other data does not inherit the DOI


def read_doi(snapshot: Path, digest: str) -> str:
    path = snapshot / DOI_FILE
    if not path.exists():
        return ""
    if not (record := decoded(path.read_bytes(), _Record)):
        raise InputError.at(path, None, "it cannot be read.", "Record the DOI with `sitegen cite --doi`.")
    return record.doi if record.digest == digest else ""


def write_doi(snapshot: Path, digest: str, written: str) -> None:
    found = re.fullmatch(rf"(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)?({DOI})", written.strip(), re.IGNORECASE)
    if not found:
        raise SitegenError(f"{quoted(written)} is not a DOI.\nWrite it as 10.PREFIX/SUFFIX, or as its doi.org address.")
    write_whole(snapshot / DOI_FILE, as_json(_Record(found[1], digest)))


def sound_settings(snapshot: Path) -> Settings | None:
    """None if they are faulty, which is left to whoever reads the snapshot."""
    with suppress(SitegenError, OSError):
        return read_settings(snapshot, lambda problem: None)
    return None


def revisions_beside(snapshot: Path, settings: Settings) -> list[Settings]:
    """The frozen corrections of this snapshot's date that lie in the same folder. `new` names them for that date."""
    beside = {folder: sound_settings(folder) for folder in snapshot.resolve().parent.glob("*r[0-9]*")}
    return [other for folder, other in beside.items() if other and other.date == settings.date and is_frozen(folder)]


def write_deposit(release: Path, name: str, archive: Path) -> str:
    """Write a release as a ZIP archive, and beside it the request for Zenodo's API. Gives what to enter in its form.

    Only the files that the release lists go in, each checked. The archive has no date, so its bytes are fixed.
    """
    request = archive.with_suffix(".zenodo.json")
    if taken := next(filter(Path.exists, (archive, request)), None):
        raise SitegenError(f"{taken} already exists.\nRemove it, or choose another name.")
    files = ReleaseFiles(Folder(release))
    outputs = {output.path: output for output in files.standalone()}
    members = _BESIDE_THE_RELEASE | {f"{name}/{path}": path for path in sorted(outputs)}
    metadata = msgspec.json.decode(files.read(ZENODO_FILE))
    with scratch_folder(archive) as scratch:
        with zipfile.ZipFile(scratch / archive.name, "w") as zipped:
            for member, path in members.items():
                about = zipfile.ZipInfo(member)
                about.compress_type = zipfile.ZIP_STORED if path.endswith(".gz") else zipfile.ZIP_DEFLATED
                about.create_system, about.external_attr = 3, 0o100644 << 16  # an ordinary Unix file
                with zipped.open(about, "w") as stream:  # no file is large enough to need ZIP64
                    stream.writelines(Checked(outputs[path]))
        (scratch / archive.name).rename(archive)
    write_whole(request, as_json({"metadata": metadata}))
    opening = f"Zenodo reads no metadata from an archive. Send {request} to its API, or enter these in its form:"
    return "\n  ".join([opening, *(f"{field}: {text}" for field, text in _form(metadata).items())])


def _form(metadata: dict[str, Any]) -> dict[str, str]:
    return {
        "Resource type": "Dataset",
        "Title": metadata["title"],
        "Publication date": metadata["publication_date"],
        "Creators": "; ".join(creator["name"] for creator in metadata["creators"]),
        "Description": unescape(" ".join(re.sub(r"<[^>]*>", " ", metadata["description"]).split())),
        "License": metadata["license"].upper().replace("NOTSPECIFIED", "choose one, or the form chooses for you"),
        "Version": metadata["version"],
    }
