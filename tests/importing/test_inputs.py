import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tracemalloc
import zipfile

import pytest

from sitegen.importing import inputs
from sitegen.importing.inputs import Files, contents_of
from specimens import write_files


def contents(path):
    found = (content for file in Files([path]).on_disk for content in contents_of(file))
    return {name.rpartition("/")[2]: one if isinstance(one, bytes) else str(one) for name, one in found}


@pytest.fixture
def folder(tmp_path):
    texts = {"a.ss2": "one" * 900, "deep/b.ss2": "two", ".DS_Store": "x", "__MACOSX/._a.ss2": "x"}
    folder = write_files(tmp_path / "files", texts)
    (folder / "c.ss2.gz").write_bytes(gzip.compress(b"three"))
    return folder


@pytest.mark.parametrize("kind", [None, "zip", "tar", "gztar", "bztar", "xztar"])
def test_folders_and_archives_give_the_same_files(folder, tmp_path, kind):
    path = tmp_path / shutil.make_archive(tmp_path / "packed", kind, folder) if kind else folder
    assert contents(path) == {"a.ss2": b"one" * 900, "b.ss2": b"two", "c.ss2.gz": b"three"}


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_a_truncated_archive_is_refused(folder, tmp_path, kind):
    path = tmp_path / shutil.make_archive(tmp_path / "packed", kind, folder)
    whole = path.read_bytes().rstrip(b"\0") if kind == "tar" else path.read_bytes()
    for size in range(512, len(whole), 512) if kind == "tar" else (len(whole) // 2, len(whole) - 4):
        path.write_bytes(whole[:size])
        assert "truncated or damaged" in contents(path)[path.name]


def test_a_folder_that_links_to_itself_ends(folder):
    (folder / "again").symlink_to(folder)
    assert len(Files([folder]).names) == 3


def test_members_cannot_leave_their_archive(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../up"), io.BytesIO())
        archive.addfile(tarfile.TarInfo(str(tmp_path / "absolute")), io.BytesIO())
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "a.tar"
        archive.addfile(link)
    found = contents(tmp_path / "a.tar")
    assert "points outside" in found["up"] and "points outside" in found["absolute"] and "is a link" in found["link"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar"]


def test_expansion_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "ANY_EXPANSION", 1_000_000)
    (tmp_path / "one.gz").write_bytes(gzip.compress(b"H" * 5_000_000))
    with zipfile.ZipFile(tmp_path / "many.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(10):
            archive.writestr(f"{number}.gz", gzip.compress(b"H" * 500_000))
    found = contents(tmp_path)
    assert "expands past its limit" in found["one.gz"] and "expands past its limit" in found["many.zip"]


def test_a_files_size_is_limited(tmp_path):
    with (tmp_path / "large").open("wb") as stream:
        stream.truncate(inputs.FILE_SIZE + 1)
    assert "more than the limit" in contents(tmp_path)["large"]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", inputs.zstd)])
def test_however_a_file_is_packed_it_has_the_same_id_and_content(suffix, module, tmp_path):
    packed = module.compress(b"HHHEEE" * 100)
    (tmp_path / f"p1.txt.{suffix}").write_bytes(packed)
    assert contents(tmp_path) == {f"p1.txt.{suffix}": b"HHHEEE" * 100}
    assert inputs.stem_of(f"a/p1.txt.{suffix}") == "p1"
    (tmp_path / f"p1.txt.{suffix}").write_bytes(packed[:-6])
    assert "truncated or damaged" in contents(tmp_path)[f"p1.txt.{suffix}"]


def test_a_small_packed_file_takes_little_memory(tmp_path):
    (tmp_path / "one.gz").write_bytes(gzip.compress(b"H" * 1000))
    tracemalloc.start()
    try:
        assert contents(tmp_path) == {"one.gz": b"H" * 1000}
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
