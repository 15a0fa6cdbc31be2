"""Run in a mount namespace of its own: builds and publishes onto a small file system, with ever more room on it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from release.making import git, visible
from sitegen.api.build import build
from sitegen.api.publish import publish, verify
from sitegen.common.errors import SitegenError

KILOBYTES_FREE = (0, 60, 300, 600, 10_000)


def failures(disk, work, look, made):
    """How often adding the second week fails. Each time, the site must verify."""
    work("first")
    for count, room in enumerate(KILOBYTES_FREE):
        with (disk / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - 1024 * room)
        try:
            work("both")
        except SitegenError:
            assert verify(look()).faults == []
        else:
            assert visible(look()) == visible(made / "both")
            return count
        finally:
            (disk / "filler").unlink()
    raise AssertionError("it never succeeded")


def main(made, light, scratch):
    disk = scratch / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=30m", "small", disk], check=True)
    os.environ["SITEGEN_SSH"] = "sh -c 'exec /usr/lib/openssh/sftp-server'"  # sshd itself cannot run in here
    git("init", "--bare", "--initial-branch=gh-pages", disk / "pages.git")

    def clone():
        shutil.rmtree(scratch / "clone", ignore_errors=True)
        git("clone", disk / "pages.git", scratch / "clone")
        return scratch / "clone"

    def built(site):
        build(*sorted((made / "snapshots").iterdir())[: 1 + (site == "both")], site=disk / "site", templates=light)

    kinds = {
        "build": (built, lambda: disk / "site"),
        "folder": (lambda site: publish(made / site, disk / "folder"), lambda: disk / "folder"),
        "ssh": (lambda site: publish(made / site, f"archive:{disk}/ssh"), lambda: disk / "ssh"),
        "git": (lambda site: publish(made / site, f"{disk}/pages.git"), clone),
    }
    print(json.dumps({kind: failures(disk, work, look, made) for kind, (work, look) in kinds.items()}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
