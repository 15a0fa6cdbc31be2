"""A site on an SSH host. The user's own `ssh` connects, with its settings, keys and known hosts; we speak SFTP over it,
so the account needs no shell.
"""

import os
import shlex
import stat
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from posixpath import dirname
from typing import Any

import paramiko
from paramiko.sftp import CMD_CLOSE, CMD_HANDLE, CMD_NAME, CMD_OPENDIR, CMD_READDIR, CMD_STATUS

from sitegen.common.errors import SitegenError
from sitegen.common.files import SUMS_FILE
from sitegen.common.parallel import batched
from sitegen.release.hosts.base import STAGING, STATE, WritableSite, folders_of, not_arrived
from sitegen.site.outputs import CHUNK, Checked, Output

SSH_VARIABLE = "SITEGEN_SSH"
_FOLDERS_AT_ONCE = 50  # servers limit how many may be open


class _Pipes:
    """The `ssh` process, as the channel that paramiko expects."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.send, self.recv, self.close = process.stdin.write, process.stdout.read, process.stdin.close

    def get_name(self) -> str:
        return "ssh"

    def recv_ready(self) -> bool:
        return True  # paramiko then collects the answers to its writes, a hundred at a time


@contextmanager
def open_ssh(label: str, login: str, port: str | None, root: str) -> Iterator["Ssh"]:
    command = [*shlex.split(os.environ.get(SSH_VARIABLE) or "ssh"), "-o", "ServerAliveInterval=15"]
    command += [*(["-p", port] if port else []), "-s", "--", login, "sftp"]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    except OSError as error:
        raise SitegenError(f"{command[0]} cannot be run ({error.strerror}).\nInstall OpenSSH's client.") from None
    with process:
        try:
            try:
                client = paramiko.SFTPClient(_Pipes(process))  # type: ignore[arg-type]
            except (OSError, paramiko.SSHException, paramiko.SFTPError):
                raise SitegenError(f"{label} cannot be reached.\nCheck that `sftp {login}` logs in.") from None
            yield Ssh(label, client, root)
        except (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError) as error:
            raise SitegenError(
                f"{label}: the transfer failed ({str(error) or 'the connection broke'}).\n"
                "Check the connection, the permissions and the free space. Publishing again resumes."
            ) from None
        finally:
            process.terminate()


class _Answers(dict[int, tuple[int, paramiko.Message]]):
    """Where paramiko leaves the answers to requests that it does not wait for, by their numbers."""

    def _async_response(self, kind: int, message: paramiko.Message, number: int) -> None:
        self[number] = kind, message


def _ask_each(
    client: Any, command: int, about: Mapping[str, str | bytes], expected: int
) -> dict[str, paramiko.Message]:
    """Send a request for each item before awaiting any answer. Gives the answers that are of the expected kind."""
    answers = _Answers()
    numbers = {item: client._async_request(answers, command, argument) for item, argument in about.items()}
    while len(answers) < len(numbers):
        client._read_response()
    return {item: answers[number][1] for item, number in numbers.items() if answers[number][0] == expected}


def _times_in(client: Any, folders: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """When each file in these folders was written. One folder after another would cost four round trips each."""
    opened = _ask_each(client, CMD_OPENDIR, folders, CMD_HANDLE)
    handles = unfinished = {folder: message.get_binary() for folder, message in opened.items()}
    while pages := _ask_each(client, CMD_READDIR, unfinished, CMD_NAME):
        for folder, page in pages.items():
            for _ in range(page.get_int()):
                name, _long_name = page.get_binary().decode(errors="replace"), page.get_binary()
                attributes = paramiko.SFTPAttributes._from_msg(page)  # type: ignore[attr-defined]
                yield f"{folder}/{name}".lstrip("/"), attributes.st_mtime or 0
        unfinished = {folder: handles[folder] for folder in pages}
    _ask_each(client, CMD_CLOSE, handles, CMD_STATUS)


class Ssh(WritableSite):
    readers = 1

    def __init__(self, label: str, client: paramiko.SFTPClient, root: str) -> None:
        self.label, self._client, self._root = label, client, root or "."
        self._folders: set[str] = set()  # known to exist
        self._listed: set[str] = set()  # the folders whose files are in `_times`
        self._times: dict[str, int] = {}  # when each file was last written, in seconds
        self._read_back: set[str] = set()  # the lists of which some file was found sound only by reading it

    def _at(self, path: str) -> str:
        return f"{self._root.rstrip('/')}/{path}"

    def stream(self, path: str) -> Iterator[bytes]:
        with self._client.open(self._at(path), "rb") as file:
            file.prefetch()
            yield from iter(partial(file.read, CHUNK), b"")

    def names(self, folder: str = "") -> Collection[str]:
        return [entry.filename for entry in self._list(folder)]

    def _list(self, folder: str) -> list[paramiko.SFTPAttributes]:
        with suppress(FileNotFoundError):
            return self._client.listdir_attr(self._at(folder))
        return []

    def _walk(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Each path, and whether it is a folder's. A folder comes after what it holds."""
        for entry in self._list(folder):
            path, is_folder = f"{folder}/{entry.filename}".lstrip("/"), stat.S_ISDIR(entry.st_mode or 0)
            if is_folder and path not in (STATE, ".git"):
                yield from self._walk(path)
            yield path, is_folder

    def files(self, folder: str = "") -> list[str]:
        return [path for path, is_folder in self._walk(folder) if not is_folder]

    def damaged(self, files: Sequence[Output], listed_in: str) -> list[str]:
        """Reading a whole site back would take long, so a file that is older than its list is believed."""
        folders = {path.rpartition("/")[0] for path in (listed_in, *(file.path for file in files))} - self._listed
        self._listed |= folders
        for batch in batched(folders, _FOLDERS_AT_ONCE):
            self._times.update(_times_in(self._client, {folder: self._at(folder) for folder in batch}))
        listed = self._times.get(listed_in, 0)
        doubtful = [file for file in files if self._times.get(file.path, listed) >= listed]
        if any(file.path != listed_in for file in doubtful):
            self._read_back.add(listed_in)
        return super().damaged(doubtful, listed_in)

    def _make_folder(self, folder: str) -> None:
        if folder.strip("/") and folder not in self._folders:
            try:
                self._client.stat(folder)
            except FileNotFoundError:
                self._make_folder(dirname(folder))
                self._client.mkdir(folder)
            self._folders.add(folder)

    def stage(self, outputs: Iterable[Output], frozen: bool = False) -> None:
        left = set(self.files(STAGING))
        for output in outputs:
            path = f"{STAGING}/{output.path}"
            if path not in left or self.checksum(path) != output.sha256:
                self._make_folder(dirname(self._at(path)))
                with self._client.open(self._at(path), "wb") as file:
                    file.set_pipelined(True)
                    for chunk in Checked(output):
                        file.write(chunk)
                if self.checksum(path) != output.sha256:
                    raise not_arrived(self, output.path)

    def place(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._make_folder(dirname(self._at(path)))
            self._rename(self._at(f"{STAGING}/{path}"), self._at(path))

    def _rename(self, staged: str, target: str) -> None:
        """Plain SFTP cannot rename onto a file. Without OpenSSH's extension, the file is absent for a moment."""
        try:
            self._client.posix_rename(staged, target)
        except OSError:
            self._client.stat(staged)  # or there would be nothing to put in the target's place
            with suppress(FileNotFoundError):
                self._client.remove(target)
            self._client.rename(staged, target)

    def place_folder(self, start: str, paths: Collection[str]) -> None:
        self._read_back.add(start + SUMS_FILE)
        super().place_folder(start, paths)

    def remove(self, paths: Collection[str]) -> None:
        for path in paths:
            with suppress(FileNotFoundError):
                self._client.remove(self._at(path))
        for folder in folders_of(paths):
            with suppress(OSError):  # it still holds something
                self._client.rmdir(self._at(folder))
                self._folders.discard(self._at(folder))

    def finish(self) -> None:
        # Their files are sound now, so dating these lists as the site's own spares the next run from reading them.
        for path in self._read_back - {SUMS_FILE}:
            with suppress(OSError):
                now = self._client.stat(self._at(SUMS_FILE)).st_mtime or 0
                self._client.utime(self._at(path), (now, now))
        for path, is_folder in [*self._walk(STAGING), (STAGING, True), (STATE, True)]:
            with suppress(OSError):  # the last may hold the notes of a build on that host
                (self._client.rmdir if is_folder else self._client.remove)(self._at(path))
