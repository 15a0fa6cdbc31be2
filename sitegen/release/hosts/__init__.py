"""The places where a site can be: a folder, an SSH host, a bucket, a git branch, a web server."""

import re
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify
from sitegen.common.package import require_extra
from sitegen.release.hosts.base import WritableSite
from sitegen.release.hosts.folder import Folder
from sitegen.release.hosts.git import open_git

DEFAULT_BRANCH = "gh-pages"
_GIT = re.compile(r"(?:git\+(?P<named>[^#]+)|(?P<plain>[^#]+\.git)/?)(?:#(?P<branch>.+))?")
_S3 = re.compile(r"s3://(?P<bucket>[\w.-]+)(?P<prefix>/[^?]*)?")
_LOGIN = r"(?P<login>(?:[^\s/:@-][^\s/:]*@)?(?:\w[\w.-]+|\[[0-9a-fA-F:.]+\]))"
_SSH_URL = re.compile(rf"(?:ssh|sftp)://{_LOGIN}(?::(?P<port>\d+))?(?P<path>/.*)")
_SSH_SHORT = re.compile(rf"{_LOGIN}(?P<port>):(?!//)(?P<path>[^@]*(?:/.*)?)")
_FORMS = "a folder, [USER@]HOST:PATH, ssh://[USER@]HOST[:PORT]/PATH, s3://BUCKET/PREFIX or git+URL[#BRANCH]"


def label_of(target: str) -> str:
    """A target without the password, token or query that it may hold."""
    if "://" not in target:
        return re.sub(r"^[^/]*:[^/]*@", "", target)
    return re.sub(r"\?[^#]*", "", re.sub(r"://.*@", "://", target, flags=re.DOTALL))


def open_host(target: str | Path, notify: Notify, *, to_change: bool) -> AbstractContextManager[WritableSite]:
    """The host that a target names. A Path is always a folder."""
    if isinstance(target, str):
        label = label_of(target)
        if git := _GIT.fullmatch(target):
            return open_git(label, git["named"] or git["plain"], git["branch"] or DEFAULT_BRANCH)
        if s3 := _S3.fullmatch(target):
            require_extra("publish", f"Publishing to {label}", ["boto3"])
            from sitegen.release.hosts.s3 import open_s3

            return open_s3(label, s3["bucket"], s3["prefix"] or "", notify)
        if ssh := _SSH_URL.fullmatch(target) or _SSH_SHORT.fullmatch(target):
            require_extra("publish", f"Publishing to {label}", ["paramiko"])
            from sitegen.release.hosts.ssh import open_ssh

            path = re.sub(r"^/?~(/|$)", "", ssh["path"])  # SFTP starts in the home folder
            return open_ssh(label, re.sub(r"[][]", "", ssh["login"]), ssh["port"], path)
        if not target or "://" in target or label != target:
            raise SitegenError(f"{label!r} is no place to publish to.\nName {_FORMS}, with no password.")
    folder = Folder(Path(target), notify)
    if {"HEAD", "objects", "refs"} <= set(folder.names()):
        raise SitegenError(f"{target} is a git repository.\nName it as git+{target}#BRANCH.")
    return folder.locked() if to_change else nullcontext(folder)
