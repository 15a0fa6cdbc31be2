"""A site on a git branch, as GitHub Pages serves it. A publication is one commit, pushed without force.

Nothing is checked out, and of the files already there only those that are read are fetched.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from sitegen.common.errors import SitegenError
from sitegen.release.hosts.base import ListedSite, git_attributes, release_of
from sitegen.site.outputs import Checked, Output
from sitegen.site.store import is_in_store
from sitegen.site.words import listed

_OF_ANOTHER_REPOSITORY = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")  # set in hooks
_LOCAL_UPLOAD = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"


@contextmanager
def open_git(label: str, url: str, branch: str) -> Iterator["Branch"]:
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        yield Branch(label, url, branch, scratch)


class Branch(ListedSite):
    def __init__(self, label: str, url: str, branch: str, scratch: str) -> None:
        super().__init__(label, {})
        self._ref = f"refs/heads/{branch}"
        credentials = re.match(r"https?://(.+)@", url, re.IGNORECASE)
        self._secrets = [credentials[1], credentials[1].rpartition(":")[2]] if credentials else []
        self._environment = _environment(url, scratch)
        self._changes: dict[str, Output | None] = {}
        self._git("init", "--quiet", "--bare", "--template=")
        self._git("check-ref-format", self._ref)
        self._exists = f"\t{self._ref}\n".encode() in self._git("ls-remote", "origin", self._ref)
        if self._exists:
            self._git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "origin", f"{self._ref}:base")
            tree = self._git("ls-tree", "-r", "-z", "base").decode(errors="replace")
            self.listing = {path: blob for blob, path in re.findall(r" (\w+)\t([^\0]*)\0", tree)}

    def _git(self, *arguments: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> bytes:
        try:
            done = subprocess.run(["git", *arguments], stdin=stdin, capture_output=True, env=self._environment)
        except FileNotFoundError:
            raise SitegenError(f"Publishing to {self.label} needs git.\nInstall it.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            for secret in filter(None, self._secrets):
                said = said.replace(secret, "***")
            raise SitegenError(f"{self.label}: git {arguments[0]} failed, and the branch is as it was.\n{said}".strip())
        return done.stdout

    def stream(self, path: str) -> Iterator[bytes]:
        if path not in self.listing:
            raise FileNotFoundError(path)
        yield self._git("cat-file", "blob", self.listing[path])

    def hash_of(self, content: bytes) -> str:
        return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()

    def place(self, paths: Sequence[str]) -> None:
        self._changes |= {path: self.staged[path] for path in paths}

    def remove(self, paths: Collection[str]) -> None:
        self._changes |= dict.fromkeys(paths)

    def finish(self) -> None:
        super().finish()
        if not self._changes:
            return
        side_files = git_attributes(has_store=any(map(is_in_store, self._changes)))
        side_files[".nojekyll"] = b""  # Jekyll would drop names that start with _
        self._changes |= {path: Output(path, text) for path, text in side_files.items() if path not in self.listing}
        with TemporaryFile() as commit:
            commit.writelines(self._commit())
            commit.seek(0)
            self._git("fast-import", "--quiet", "--date-format=now", "--depth=0", stdin=commit)
        # Git names each file by its hash, and the host checks them all before it moves the branch.
        self._git("push", "--quiet", "--no-thin", "origin", f"refs/published:{self._ref}")

    def _commit(self) -> Iterator[bytes]:
        names = sorted(set(filter(None, map(release_of, self._changes))))
        message = f"Publish {listed(names) or 'the index pages'}\n"
        committer = "sitegen <>"
        with suppress(SitegenError):
            committer = self._git("var", "GIT_COMMITTER_IDENT").decode(errors="replace").rsplit(" ", 2)[0]
        yield f"commit refs/published\ncommitter {committer} now\ndata {len(message)}\n{message}".encode()
        if self._exists:
            yield b"from base\n"
        for path, output in self._changes.items():
            name = '"{}"'.format(path.replace('"', '\\"'))
            content = b"".join(Checked(output)) if output else b""
            yield (f"M 100644 inline {name}\ndata {len(content)}\n" if output else f"D {name}\n").encode()
            yield content


def _environment(url: str, scratch: str) -> dict[str, str]:
    """The URL may hold a token, so it goes into no file and no argument of ours."""
    settings = {"remote.origin.url": url, "gc.auto": "0", "maintenance.auto": "false"}
    if re.match(r"https?://[^/]*:[^/]*@", url, re.IGNORECASE):
        settings["credential.helper"] = ""  # or git would hand it to a helper to store
    if url.startswith("file://") or Path(url).exists():
        settings["remote.origin.uploadpack"] = _LOCAL_UPLOAD
    environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_DIR": scratch}
