"""The commands that have no peer, on the bundled snapshot and on a large one."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from benchmarks.site import snapshot
from benchmarks.timing import SITEGEN, heading, row, run
from sitegen.api.serve import preview_server
from support import BUNDLED


def cpu_and_memory(*arguments):
    before = os.times()
    _, megabytes = run(*SITEGEN, *arguments)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, megabytes


def timings(source, folder):
    copy, site = folder / "copy", folder / "site"
    draft = shutil.copytree(source, folder / "draft", ignore=shutil.ignore_patterns("seal.json", "SHA256SUMS"))
    table = min(source.glob("predictions/*"))
    steps = {
        "check": [source],
        "score": [source, f"again={table}"],
        "new": [copy, "--from", source],
        "add": [copy, "--method", "again", table],
        "diff": [source, copy],
        "freeze": [draft],
        "cite": [draft],
        "build": [draft, "-o", site],
        "verify": [site],
        "publish": [site, folder / "host"],
    }
    measured = {command: cpu_and_memory(command, *arguments) for command, arguments in steps.items()}
    with preview_server(site, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        measured["mirror"] = cpu_and_memory("mirror", f"http://127.0.0.1:{server.server_port}/", folder / "mirror")
        server.shutdown()
    return {command: f"{seconds:.1f} s, {megabytes:,.0f} MB" for command, (seconds, megabytes) in measured.items()}


def main():
    sources = {"Bundled": BUNDLED} | {f"{size:,} × 10": snapshot(size, 10, full=True) for size in (10_000, 100_000)}
    columns = []
    for source in sources.values():
        with tempfile.TemporaryDirectory() as folder:
            columns.append(timings(source, Path(folder)))
    heading("Command", *sources)
    for command in columns[0]:
        row(f"`{command}`", *(column[command] for column in columns))


if __name__ == "__main__":
    main()
