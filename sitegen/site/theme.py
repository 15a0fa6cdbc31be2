"""Templates, assets and content pages: the user's own files first, then those that ship with sitegen."""

import hashlib
import importlib.util
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, partial
from pathlib import Path
from types import SimpleNamespace

import jinja2

from sitegen.common import package
from sitegen.common.cache import Cache, key_of
from sitegen.common.errors import InputError, SitegenError, quoted
from sitegen.site.outputs import Output, read_chunks

GLOSSARY = "columns.toml"
CLOSING_TEXT = "paper.md"  # a user's words for the end of the front pages
PLOTLY = "assets/plotly.min.js"
_SHOWN_AS = re.compile(r"text|prose|code|html|flag|count|p|method|chain|week|set|file|\+?(gap|,?(\.\d+)?[efg%])")

Columns = dict[str, tuple[str, str, str]]  # by name: heading, how it is shown, meaning


@cache
def _shipped_files(name: str) -> Mapping[str, Path]:
    in_wheel = package.FOLDER / name
    return _files_in(in_wheel if in_wheel.is_dir() else package.FOLDER.parent / name)


def _files_in(folder: Path | None) -> dict[str, Path]:
    """A folder's files by their paths within it, without the hidden ones."""
    if not folder:
        return {}
    if not folder.is_dir():
        raise SitegenError(f"{folder}: there is no such folder.\nName a folder with the files to override.")
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: found[name] for name in sorted(found) if "/." not in f"/{name}"}


def _read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError.at(path, None, "this is not UTF-8 text.", "Save it as UTF-8.") from None


def _columns_in(files: Mapping[str, Path]) -> Columns:
    columns = {}
    for path in (path for path in files.values() if path.name == GLOSSARY):
        remedy = 'Write each line as  name = ["Heading", ".1f", "What it means."], like the original.'
        try:
            entries = tomllib.loads(_read_text(path))
        except tomllib.TOMLDecodeError as error:
            raise InputError.at(path, None, f"this is not valid TOML ({error}).", remedy) from None
        for name, entry in entries.items():
            if not isinstance(entry, list) or [type(part) for part in entry] != [str, str, str]:
                raise InputError.at(path, None, f"{name} is not a list of three texts.", remedy)
            if not _SHOWN_AS.fullmatch(entry[1]):
                raise InputError.at(path, None, f"{name} cannot be shown as {quoted(entry[1])}.", remedy)
            columns[name] = entry[0], entry[1], entry[2]
    return columns


def _unused(what: str, name: str, known: list[str]) -> str:
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
    return f"{what} is ignored: no page uses that name.{hint}"


class _Undefined(jinja2.StrictUndefined):
    """A template may test for a value that is not there. Any other use of it is an error."""

    __bool__ = jinja2.Undefined.__bool__  # type: ignore[assignment]


@dataclass(frozen=True)
class Theme:
    title: str | None = None
    templates: Path | None = None
    content: Path | None = None

    @cached_property
    def _templates(self) -> dict[str, Path]:
        return {**_shipped_files("templates"), **_files_in(self.templates)}

    @cached_property
    def _content(self) -> dict[str, Path]:
        return {**_shipped_files("content"), **_files_in(self.content)}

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
        # Compiling takes 50 ms, a tenth of a small build. Jinja can keep its code in anything with `get` and `set`.
        kept = Cache()
        store = SimpleNamespace(
            get=lambda name: kept.get(key_of(name)), set=lambda name, code: kept.put(key_of(name), code)
        )
        return jinja2.Environment(
            loader=jinja2.FunctionLoader(
                lambda name: _read_text(self._templates[name]) if name in self._templates else None
            ),
            bytecode_cache=jinja2.MemcachedBytecodeCache(store, prefix=jinja2.__version__),
            autoescape=True,
            undefined=_Undefined,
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

    @cached_property
    def columns(self) -> Columns:
        """Those that ship with sitegen."""
        return _columns_in(_shipped_files("content"))

    @cached_property
    def own_columns(self) -> Columns:
        """The user's, who need give only those that they change."""
        return _columns_in(_files_in(self.content))

    def warnings(self, measures: Sequence[str]) -> Iterator[str]:
        """A sentence for each of the user's files and columns that no page would use."""
        texts = [*_shipped_files("content"), CLOSING_TEXT]
        for name, path in _files_in(self.content).items():
            if name not in texts and path.name != GLOSSARY:
                yield _unused(str(path), name, texts)
        templates, own = list(_shipped_files("templates")), _files_in(self.templates)
        sources = "".join(_read_text(path) for name, path in own.items() if name in templates and ".html" in name)
        for name, path in own.items():
            if name not in templates and not name.startswith("assets/") and name not in sources:
                yield _unused(str(path), name, templates)
        for name in self.own_columns:
            columns = [*self.columns, *measures]
            if name not in columns and name.rpartition("_")[0] not in columns:
                yield _unused(f"{GLOSSARY}: {name}", name, columns)

    def text(self, name: str) -> str:
        """A content page; empty if there is none."""
        return _read_text(self._content[name]) if name in self._content else ""

    def assets(self) -> Iterator[Output]:
        for name, path in self._templates.items():
            if name.startswith("assets/") and name != PLOTLY:
                yield Output(name, path.read_bytes())
        plotly = importlib.util.find_spec("plotly")  # found, not imported: that would take longer than a small build
        assert plotly and plotly.origin
        bundle = self._templates.get(PLOTLY, Path(plotly.origin).parent / "package_data" / "plotly.min.js")
        yield Output(PLOTLY, partial(read_chunks, bundle))
