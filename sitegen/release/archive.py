"""A release's raw archive, unpacked so that it can be built."""

import gzip
import shutil
import tarfile
import zlib
from pathlib import Path

from sitegen.common import limits
from sitegen.common.errors import InputError, quoted
from sitegen.common.files import is_safe_path
from sitegen.site.outputs import CHUNK

MOST_MEMBERS = 1_000_000  # each structure and model is a file
UNPACKED_SIZE = 20_000_000_000  # bytes
_REMEDY = "Download the release's raw archive again, or unpack it and name the snapshot's folder."


class _InPieces(gzip.GzipFile):
    """tarfile would read a header whole, whatever size it claims."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= CHUNK:
            raise tarfile.ReadError
        return super().read(size)


def unpack_snapshot(archive: Path, folder: Path) -> None:
    unpacked = 0
    try:
        with _InPieces(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            for count, member in enumerate(tar, 1):
                unpacked += member.size
                room = min(UNPACKED_SIZE, unpacked - member.size + shutil.disk_usage(folder).free)
                if count > MOST_MEMBERS or member.size > limits.FILE_SIZE or unpacked > room:
                    raise InputError.at(archive, None, "it unpacks to more than a snapshot may hold.", _REMEDY)
                name = member.name.removeprefix("./")
                if member.isdir() or (name.rpartition("/")[2].startswith(".") and member.isfile()):
                    continue
                if not member.isfile() or not is_safe_path(name):
                    raise InputError.at(archive, None, f"{quoted(name)} is not a plain file inside it.", _REMEDY)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).touch(exist_ok=False)
                tar.makefile(member, folder / name)
            if stream.read(CHUNK) and stream.read(1):  # only at its end does gzip check what it gave
                raise tarfile.ReadError
    except (tarfile.TarError, EOFError, zlib.error, OSError, ValueError, RecursionError):
        raise InputError.at(archive, None, "it cannot be unpacked as a snapshot's .tar.gz.", _REMEDY) from None
