"""All the files of one release."""

import tarfile
from collections.abc import Iterable, Iterator
from functools import partial

from sitegen.common.files import format_sums, sha256_of
from sitegen.site import words
from sitegen.site.blocks import Page
from sitegen.site.chain_data import ChainData
from sitegen.site.entry import ENTRY_FILE, as_json, entry_of
from sitegen.site.outputs import Checked, Output, gzipped, read_chunks
from sitegen.site.pages import chains, cite, compare, download, front, methods, reference, weeks
from sitegen.site.release import DISTRIBUTION, Release
from sitegen.site.report import Report
from sitegen.site.store import RAW, STORED_FILE, Layout
from sitegen.snapshot.model import Snapshot
from sitegen.snapshot.seal import SEAL_FILES
from sitegen.snapshot.settings import SETTINGS_FILE


def raw_outputs(snapshot: Snapshot, layout: Layout) -> Iterator[Output]:
    """The snapshot's own files, byte for byte and as one archive."""
    seal = {file: sha256_of(snapshot.folder / file) for file in SEAL_FILES if snapshot.seal}
    outputs = {
        file: Output(f"{RAW}/{file}", partial(read_chunks, snapshot.folder / file), checksum)
        for file, checksum in {**snapshot.checksums, **seal}.items()
    }
    if layout.archive:
        yield Output(layout.archive, lambda: gzipped(_tar(snapshot, outputs)))
    for file, output in outputs.items():
        yield output if file in (SETTINGS_FILE, *SEAL_FILES) else layout.shared(output)


def _tar(snapshot: Snapshot, outputs: dict[str, Output]) -> Iterator[bytes]:
    for file, output in outputs.items():
        member = tarfile.TarInfo(f"{snapshot.name}/{file}")  # with no owner, and 1970 for a time
        member.size = (snapshot.folder / file).stat().st_size
        yield member.tobuf(encoding="utf-8")
        yield from Checked(output)
        yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(tarfile.RECORDSIZE)


def render_release(release: Release) -> Iterator[Output]:
    """All but the raw data. Large files come first, so that other threads can write them while the pages are made."""
    yield from release.layout.assets(release.theme.assets())
    chain_data = ChainData(release)
    download.publish_main_tables(release, chain_data)
    yield from release.take_outputs()
    yield from chain_data.outputs()
    for report in release.reports:
        for module in (front, compare, weeks, methods):
            yield from _rendered(report, module.pages(report))
        yield from _rendered(report, report.own_pages)
        yield from _rendered(report, [reference.measures(report), chains.listing(report, chain_data)])
    shared = [*front.overview(release), reference.evaluation(release), chains.viewer(release, chain_data)]
    # The download page comes last, since it lists the files of all the others.
    yield from _rendered(release.main, [*shared, *cite.pages(release), download.page(release)])
    yield from release.take_outputs()
    if release.layout.stored:
        yield Output(STORED_FILE, format_sums(release.layout.stored.items()))
    # sitegen itself is only named: it may have come from a wheel or a git URL.
    versions = release.edition.versions
    pins = (f"{'# ' if name == DISTRIBUTION else ''}{name}=={version}\n" for name, version in versions.items())
    yield Output("requirements.txt", "".join(pins).encode())
    yield Output(ENTRY_FILE, as_json(entry_of(release)))


def _rendered(report: Report, pages: Iterable[Page]) -> Iterator[Output]:
    release = report.release
    shared = {"release": release, "report": report, "tables": report.tables, "words": words}
    for page in pages:
        dataset = cite.dataset_json(release) if page.path in ("index.html", "cite.html") else ""
        own = {"page": page, "root": page.root, "dataset": dataset, **page.context}
        yield Output(page.path, release.theme.render(page.template, **shared, **own))
