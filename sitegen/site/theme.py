"""Templates, assets and content pages: the user's own files first, then those that ship with sitegen."""

import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from sitegen.common import package
from sitegen.common.cache import Cache, key_of
from sitegen.common.errors import InputError, SitegenError
from sitegen.site.outputs import Output, read_chunks

GLOSSARY = "columns.toml"
PLOTLY = "assets/plotly.min.js"


def _shipped(name: str) -> Path:
    in_wheel = package.FOLDER / name
    return in_wheel if in_wheel.is_dir() else package.FOLDER.parent / name


def _files_in(*folders: Path | None) -> dict[str, Path]:
    found = {}
    for folder in filter(None, folders):
        if not folder.is_dir():
            raise SitegenError(f"{folder}: there is no such folder.\nName a folder with the files to override.")
        for path in folder.rglob("*"):
            if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError.at(path, None, "this is not UTF-8 text.", "Save it as UTF-8.") from None


class _CompiledTemplates(jinja2.BytecodeCache):
    """Compiling them takes a tenth of a small build."""

    def __init__(self) -> None:
        self.cache = Cache()

    def load_bytecode(self, bucket: Bucket) -> None:
        if kept := self.cache.get(self._key(bucket)):
            bucket.bytecode_from_string(kept["code"])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.cache.put(self._key(bucket), {"code": bucket.bytecode_to_string()})

    def _key(self, bucket: Bucket) -> str:
        return key_of(bucket.key, bucket.checksum, jinja2.__version__, sys.version)


@dataclass(frozen=True)
class Theme:
    title: str | None = None
    templates: Path | None = None
    content: Path | None = None

    @cached_property
    def _templates(self) -> dict[str, Path]:
        return _files_in(_shipped("templates"), self.templates)

    @cached_property
    def _content(self) -> dict[str, Path]:
        return _files_in(_shipped("content"), self.content)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the same snapshot would look different."""
        return self._digest(self._templates)

    @cached_property
    def pages_fingerprint(self) -> str:
        """The same without the assets, which are only copied."""
        return self._digest({name: path for name, path in self._templates.items() if not name.startswith("assets/")})

    def _digest(self, templates: dict[str, Path]) -> str:
        digest = hashlib.sha256(repr(self.title).encode())
        for name, path in (*templates.items(), *self._content.items()):
            digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
        return digest.hexdigest()

    @cached_property
    def _environment(self) -> jinja2.Environment:
        loader = jinja2.FunctionLoader(
            lambda name: _read_text(self._templates[name]) if name in self._templates else None
        )
        return jinja2.Environment(
            loader=loader,
            bytecode_cache=_CompiledTemplates(),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            optimized=False,  # folding constants takes longer than it saves
        )

    def render(self, template: str, **context: object) -> bytes:
        try:
            return self._environment.get_template(template).render(context).encode()
        except jinja2.TemplateError as error:
            name, line = getattr(error, "name", None) or template, getattr(error, "lineno", None)
            cause = f"the template cannot be rendered ({type(error).__name__}: {error})."
            raise InputError.at(self._templates.get(name, name), line, cause, "Compare it with the original.") from None

    def glossaries(self) -> Iterator[str]:
        """Ours, and then the user's own, which need hold only what they change."""
        for folder in filter(None, (_shipped("content"), self.content)):
            yield from map(_read_text, sorted(folder.rglob(GLOSSARY)))

    def has_text(self, name: str) -> bool:
        return name in self._content

    def text(self, name: str) -> str:
        return _read_text(self._content[name])

    def assets(self) -> Iterator[Output]:
        for name, path in self._templates.items():
            if name.startswith("assets/") and name != PLOTLY:
                yield Output(name, path.read_bytes())
        plotly = importlib.util.find_spec("plotly")  # found, not imported: that would take longer than a small build
        assert plotly and plotly.origin
        bundle = self._templates.get(PLOTLY, Path(plotly.origin).parent / "package_data" / "plotly.min.js")
        yield Output(PLOTLY, partial(read_chunks, bundle))
