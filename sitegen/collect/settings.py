"""A collection's settings file. It names commands, so it stays outside the snapshot."""

import datetime
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import httpx
from msgspec import Meta, field

from sitegen.categories import INPUT_FORMATS, categories, default_category, reader_of
from sitegen.collect import clock
from sitegen.collect.alignment.settings import Variant, variants_of
from sitegen.common import limits
from sitegen.common.cache import Cache
from sitegen.common.errors import InputError, Problem, quoted, refuse
from sitegen.common.messages import Notify, ignore
from sitegen.importing.options import Choices, Options
from sitegen.importing.readers import Reader
from sitegen.ranking.category import Category
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.snapshot.layout import check_method_name
from sitegen.snapshot.settings import Checker, Method, Section, Study, WebAddress, read_toml
from sitegen.structures.dssp import Dssp

Seconds = Annotated[float, Meta(gt=0, le=1e7)]
NonEmpty = Annotated[str, Meta(pattern=r"^[^\x00]+$")]
Argument = Annotated[str, Meta(pattern=r"^[^\x00]*$")]


def is_web_address(text: str) -> bool:
    try:
        url = httpx.URL(text)
        return url.scheme in ("http", "https") and bool(url.host.encode("idna")) and 0 <= (url.port or 0) < 65536
    except (httpx.InvalidURL, ValueError):
        return False


class Predictor(Method, frozen=True, kw_only=True):
    """A method with the way to run it. Only the keys of `Method` reach the snapshot."""

    command: tuple[Argument, ...] = ()
    batch: Annotated[int, Meta(ge=1, le=10_000)] = 1
    alignment: dict[str, Any] | None = None  # the keys of `Variant`, each with a value or a list
    server: WebAddress = ""
    token_variable: str = ""
    requests_per_minute: Annotated[float, Meta(ge=0.01)] = 60
    parallel: Annotated[int, Meta(ge=1, le=100)] = 1
    retries: Annotated[int, Meta(ge=0, le=20)] = 3
    timeout: Seconds = 600
    search_timeout: Seconds = 3600
    format: str | None = None
    states: str = ""
    chains: Literal["all", "novel"] | None = None
    fill_earlier: bool = True
    trained_until: datetime.date | None = None
    training: NonEmpty | None = None  # a FASTA file

    @property
    def predicts(self) -> Category:
        return categories()[self.category] if self.category else default_category()

    def reader(self, *, only_scoring: bool = False) -> Reader[Any]:
        """With `only_scoring`, it drops what cannot be scored."""
        options = Options(
            role="predicted",
            format=self.format,
            choices=Choices(state_order=self.states),
            buried_below=self.buried_below,
            only_scoring=only_scoring,
            replace=True,
        )
        reader = reader_of(self.predicts.name)
        assert reader
        return reader(options)

    @property
    def needs_structures(self) -> bool:
        return self.reader().kind.needs_structures

    @property
    def wanted_novelty(self) -> bool | None:
        """Whether it is asked about novel chains or about the others; None for all."""
        if self.chains is None and self.needs_structures:
            return self.predicts.ranks.novel
        return True if self.chains == "novel" else None

    def about(self, variant: Variant | None, suffix: str) -> Method:
        """`suffix` is what the variant adds to the method's name; it tells labels apart where they name no factor."""
        public = {key: getattr(self, key) for key in Method.__struct_fields__}
        if variant:
            label = variant.describe(self.label)
            public["label"] = f"{label} ({suffix})" if label and suffix and label == self.label else label
            public["description"] = variant.describe(self.description)
            public["factors"] = {**variant.factors, **self.factors}
        return Method(**public)


class Novelty(Section, frozen=True, kw_only=True):
    distance: Annotated[float, Meta(ge=-100, le=100)] = 0
    evalue: Annotated[float, Meta(gt=0, le=1000)] = 0.001
    own_entries: Literal["ignore", "count"] | None = None


class CollectionSettings(Section, frozen=True, kw_only=True):
    snapshots: NonEmpty = "snapshots"
    structures: NonEmpty | None = None
    prerelease: NonEmpty | None = None
    known: NonEmpty | bool | None = None  # false says that there is none on purpose
    cache: NonEmpty = ".sitegen-cache"
    since: datetime.date | None = None
    exclude: tuple[str, ...] = ()
    worst_resolution: Annotated[float, Meta(gt=0)] = 4
    dssp: Dssp = "embedded"
    mix_dssp: bool = False
    novelty: Novelty = field(default_factory=Novelty)
    methods: Mapping[str, Predictor] = field(default_factory=dict)
    # These go to the snapshot, in place of what the one before says.
    title: str | None = None
    description: str | None = None
    authors: tuple[str, ...] | None = None
    license: str | None = None
    base_url: WebAddress | None = None
    studies: Mapping[str, Study] | None = None

    @property
    def for_snapshot(self) -> dict[str, Any]:
        keys = ("title", "description", "authors", "license", "base_url", "studies")
        return {key: value for key in keys if (value := getattr(self, key)) is not None}


class Collection:
    """The settings, the folders that they name, and the two ways to tell the user: `notify` and `log`."""

    def __init__(self, file: Path, settings: CollectionSettings, notify: Notify) -> None:
        self.file, self.settings, self.notify, self.folder = file, settings, notify, file.absolute().parent
        self.snapshots, self.cache = self.path(settings.snapshots), self.path(settings.cache)
        self.records = self.snapshots / "records"  # what cannot be made again, and does not go into a snapshot
        self.answer_cache = Cache(self.cache / "predictions", expires=False)
        self.log_file = self.cache / "collect.log"
        self.variants: dict[str, Mapping[str, Variant | None]] = {}  # for each of `methods`, the methods that it makes

    def path(self, setting: str) -> Path:
        return self.folder / os.path.expanduser(setting)  # noqa: PTH111 (Path raises for an unknown user)

    def log(self, message: str) -> None:
        """Programs' messages may hold paths and secrets, so only their owner can read the log."""
        self.cache.mkdir(parents=True, exist_ok=True)
        self.log_file.touch(0o600)
        with self.log_file.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{clock.now():%Y-%m-%d %H:%M:%S} " + message.strip().replace("\n", "\n    ") + "\n")


def read_collection(path: Path, notify: Notify = ignore) -> Collection:
    """Raises an InputError that holds every problem."""
    values, text = read_toml(path, str(path))
    problems: list[Problem] = []
    checker = Checker(text.splitlines(), lambda problem: problems.append(problem._replace(file=str(path))))
    if isinstance(values.get("methods"), dict):
        methods = {name: _predictor(name, table, checker) for name, table in values["methods"].items()}
        values["methods"] = {name: method for name, method in methods.items() if method}
    settings = checker.convert(values, CollectionSettings, "")
    if problems or not settings:
        raise InputError(problems)
    collection = Collection(path, settings, notify)
    checker.report = lambda problem: refuse(problem._replace(file=str(path)))
    for name, method in settings.methods.items():
        grid = variants_of(name, method.alignment, collection.folder, checker) if method.alignment else None
        collection.variants[name] = grid or {name: None}
    _check_names([name for names in collection.variants.values() for name in names], checker)
    return collection


def _predictor(name: str, table: object, checker: Checker) -> Predictor | None:
    section = f"methods.{name}"
    if isinstance(table, dict):
        if isinstance(table.get("command"), str):
            remedy = 'No shell is used, so list its words: command = ["reprof", "-i", "{fasta}", "-o", "{output}"].'
            checker.fault("command", section, "the command is one piece of text.", remedy)
            return None
        if bool(table.get("command")) == bool(table.get("server")):
            remedy = 'Give either command = ["program", "{fasta}"] or server = "https://..."; url is its home page.'
            checker.fault("", section, "it is unclear how to run the method.", remedy)
    method = checker.convert(table, Predictor, section)
    if method:
        takes_family = any("{profile}" in word or "{alignment}" in word for word in method.command)
        if takes_family != bool(method.alignment):
            remedy = f"Use {{profile}} or {{alignment}} in the command together with [{section}.alignment], or neither."
            checker.fault("command", section, "the command and the alignment settings do not match.", remedy)
        # Only the sequence of one chain is sent, so models of several chains cannot be collected.
        known = [name for name in categories() if (reader := reader_of(name)) and reader.kind is not ASSEMBLIES]
        if method.category and method.category not in known:
            cause = f"the category {quoted(method.category)} is unknown."
            if method.category in categories():
                cause = f"predictions for {method.category} cannot be collected."
            checker.fault("category", section, cause, f"Use one of: {', '.join(known)}.")
        elif method.format is not None and not method.needs_structures and method.format not in INPUT_FORMATS:
            cause = f"the format {quoted(method.format)} is unknown."
            checker.fault("format", section, cause, f"Use one of: {', '.join(INPUT_FORMATS)}.")
        if method.server and not is_web_address(method.server):
            checker.fault("server", section, "server is not a valid URL.", "Write it as https://host/path.")
        if method.batch > 1 and (method.server or takes_family or "{sequence}" in "".join(method.command)):
            checker.fault("batch", section, "only a command that reads FASTA can take batches.", "Remove batch.")
    return method


def _check_names(names: list[str], checker: Checker) -> None:
    if len(names) > limits.METHODS:
        cause = f"it makes {len(names):,} methods; the limit is {limits.METHODS}."
        checker.fault("", "", cause, "Move some to another collection.")
    folded = [name.casefold() for name in names]
    for number, name in enumerate(names):
        try:
            check_method_name(name)
        except InputError as error:
            checker.report(error.problems[0])
        if folded.index(name.casefold()) < number:
            checker.fault("", "", f"two methods are called {quoted(name)}, case apart.", "Rename one.")
