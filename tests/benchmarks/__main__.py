"""Runs every benchmark, each in a process of its own."""

import subprocess
import sys

for topic in (
    "site",
    "training",
    "contacts",
    "models",
    "complexes",
    "growth",
    "browser",
    "imports",
    "publish",
    "year",
    "collect",
    "overlap",
    "grid",
    "commands",
):
    print(f"\n## {topic}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"], check=True)
