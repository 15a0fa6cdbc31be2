"""A collection's methods, checked and ready to run."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sitegen.collect.alignment.protocol import Protocol, alignment_problems, prepare_protocol
from sitegen.collect.settings import Collection, Predictor
from sitegen.common.cache import fingerprint
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.files import sha256_of
from sitegen.snapshot.settings import Method

_SCRIPTS = (".py", ".pl", ".sh", ".r", ".rb", ".jl", ".js", ".jar")


@dataclass(frozen=True)
class Runnable:
    """One of the snapshot's methods: a predictor, with one variant of its alignment if it has any."""

    name: str
    predictor: Predictor
    folder: Path  # in which its command runs
    about: Method
    protocol: Protocol | None
    key: str  # changes with whatever is known to change its answers

    def takes(self, chain: Mapping[str, str]) -> bool:
        """Whether it is asked about the chain in this row. One whose novelty is unknown is of either kind."""
        wanted = self.predictor.wanted_novelty
        return wanted is None or chain.get("novel", "") in ("", str(wanted).lower())


def prepare_methods(collection: Collection, *, on_this_machine: bool = True) -> list[Runnable]:
    """Raises one error that names every missing program, database and token. Formats the databases."""
    if problems := list(_problems(collection, on_this_machine)):
        raise SitegenError("\n".join(problems))
    methods = []
    for group, predictor in collection.settings.methods.items():
        files = [collection.folder / word for word in predictor.command[1:] if word.lower().endswith(_SCRIPTS)]
        if predictor.command and (program := _executable(predictor, collection.folder)):
            files.append(Path(program))
        programs = [sha256_of(file) for file in files if os.access(file, os.R_OK) and file.is_file()]
        how = (predictor.command, programs, predictor.server, predictor.version, predictor.format)
        reading = [setting for setting in (predictor.category, predictor.states) if setting]
        for name, variant in collection.variants[group].items():
            protocol = prepare_protocol(variant, collection.cache / "alignments") if variant else None
            key = fingerprint(how, protocol.key if protocol else None, *reading)
            about = predictor.about(variant, name.removeprefix(group).removeprefix("-"))
            methods.append(Runnable(name, predictor, collection.folder, about, protocol, key))
    return methods


def _problems(collection: Collection, on_this_machine: bool) -> Iterator[str]:
    for name, predictor in collection.settings.methods.items():
        if predictor.command and on_this_machine and not _executable(predictor, collection.folder):
            program = quoted(predictor.command[0], 200)
            yield f"[methods.{name}]: the program {program} is missing or not executable. Install it, or give its path."
        token = os.environ.get(predictor.token_variable, "").strip()
        if predictor.token_variable and not (token and token.isascii() and token.isprintable()):
            yield f"[methods.{name}]: the environment variable that token_variable names holds no token. Set it."
        if predictor.training and not collection.path(predictor.training).is_file():
            yield f"[methods.{name}]: training names no file. Give its training sequences as FASTA."
    yield from alignment_problems([one for grid in collection.variants.values() for one in grid.values() if one])


def _executable(predictor: Predictor, folder: Path) -> str | None:
    program = predictor.command[0]
    return shutil.which(folder / program if os.sep in program else program)
