"""`snapshot.toml`: what a snapshot says of itself, its methods and its studies."""

import datetime
import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from sitegen.common import limits
from sitegen.common.cells import day_comes_first, parse_date
from sitegen.common.errors import InputError, Problem, quoted
from sitegen.common.tables import OnProblem

FORMATS = (1, 2, 3)  # each only adds to the one before
SETTINGS_FILE = "snapshot.toml"

Factor = str | int | float | bool
Prose = Annotated[str, Meta(max_length=limits.DESCRIPTION_LENGTH)]
WebAddress = Annotated[str, Meta(pattern=r"^(https?://\S+)?$")]


class Section(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Unknown keys are refused, since a misspelt `ranked` would silently change the ranks."""


class Method(Section, frozen=True, kw_only=True):
    label: str = ""
    description: Prose = ""
    url: str = ""
    citation: str = ""
    version: str | int | float = ""
    ranked: bool = True
    buried_below: Annotated[float, Meta(gt=0, lt=100)] | None = None
    factors: Mapping[str, Factor] = field(default_factory=dict)
    runs_of: str = ""  # the method of which this is one run, such as a training seed
    confidence: Literal["plddt", "angstrom"] | None = None  # what its models' B-factor column holds
    category: str = ""  # the one that it was added for, where several could rank its predictions
    notices: tuple[Prose, ...] = ()  # terms of use that came with its predictions, and go with every copy of them


class NamedSet(Section, frozen=True, kw_only=True):
    title: str = ""
    description: Prose = ""
    citation: str = ""


class NoveltyRecord(Section, frozen=True, kw_only=True):
    """How `collect` decided which chains are novel."""

    distance: float
    evalue: float
    known: str = ""  # the name of the file of older sequences
    known_sha256: str = ""
    own_entries: str = ""


class Split(Section, frozen=True, kw_only=True):
    """The variants along which a study's total gain is split; each changes one thing in the one before."""

    start: str
    details: str | None = None
    database: str | None = None
    iteration: str | None = None


class Study(Section, frozen=True, kw_only=True):
    baseline: str
    methods: Annotated[tuple[str, ...], Meta(min_length=1)]
    title: str = ""
    description: Prose = ""
    reference: str | None = None  # the variant whose family sizes label the chains
    split: Split | None = None


class Settings(Section, frozen=True, kw_only=True):
    format: int
    date: datetime.date
    title: str = ""
    description: Prose = ""
    authors: tuple[str, ...] = ()
    license: str = ""
    base_url: WebAddress = ""
    category: Literal["sec"] = "sec"  # has no effect: a category appears where there are predictions for it
    assigned_by: str = ""
    revision: Annotated[int, Meta(ge=1)] = 1
    reason: str = ""
    left_out: tuple[str, ...] = ()  # chains that a correction removed, and that are not to be collected again
    novelty: NoveltyRecord | None = None
    methods: Mapping[str, Method] = field(default_factory=dict)
    studies: Mapping[str, Study] = field(default_factory=dict)
    sets: Mapping[str, NamedSet] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The release's folder in a site."""
        return self.date.isoformat().replace("-", "_") + (f"_r{self.revision}" if self.revision > 1 else "")

    @property
    def missing_credits(self) -> list[str]:
        """The keys that a citation needs, and that are empty."""
        values = {"title": self.title, "authors": "".join(self.authors), "license": self.license}
        return [key for key, value in values.items() if not value.strip()]


def read_toml(path: Path, file: str) -> tuple[dict[str, Any], str]:
    """A settings file's values and its text."""
    try:
        if path.stat().st_size > limits.SETTINGS_SIZE:
            cause = f"it is larger than the limit of {limits.SETTINGS_SIZE:,} bytes."
            raise InputError.at(file, None, cause, "Shorten its descriptions.")
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text), text
    except OSError as error:
        raise InputError.at(file, None, f"it cannot be read ({error.strerror}).", "Check the path.") from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        cause = f"this is not valid TOML ({error})."
        remedy = 'Save it as UTF-8, with text in quotes (title = "...") and dates as 2001-02-22.'
        raise InputError.at(file, int(line[1]) if line else None, cause, remedy) from None


def read_settings(folder: Path, report: OnProblem) -> Settings | None:
    """The settings without their faulty keys, which go to `report`; None if a required key is among them."""
    values, text = read_toml(folder / SETTINGS_FILE, SETTINGS_FILE)
    checker = Checker(text.splitlines(), report)
    if values.get("format", 1) not in FORMATS:
        cause = f"format {quoted(str(values['format']))} is unknown; this sitegen reads formats 1 to {FORMATS[-1]}."
        raise InputError.at(SETTINGS_FILE, checker.line_of("format"), cause, "Upgrade sitegen, or correct the format.")
    for key, kind in (("methods", Method), ("studies", Study), ("sets", NamedSet)):
        if isinstance(values.get(key), dict):
            sections = {name: checker.convert(table, kind, f"{key}.{name}") for name, table in values[key].items()}
            values[key] = {name: section for name, section in sections.items() if section is not None}
    settings = checker.convert(values, Settings, "")
    if settings and settings.revision > 1 and not settings.reason.strip():
        checker.fault("revision", "", "a revision needs a reason.", 'Add reason = "what was corrected".')
    return settings


def study_problems(settings: Settings, methods: set[str]) -> Iterator[Problem]:
    for name, study in settings.studies.items():
        members = {study.baseline, *study.methods}
        for method in sorted(members - methods):
            cause = f"study {quoted(name)} names the method {quoted(method)}, which has no predictions."
            yield Problem(SETTINGS_FILE, None, cause, "Add its table to predictions/, or correct the name.")
        steps = msgspec.structs.astuple(study.split) if study.split else ()
        for method in sorted({step for step in (*steps, study.reference) if step} - members):
            cause = f"study {quoted(name)} refers to {quoted(method)}, which is not among its methods."
            yield Problem(SETTINGS_FILE, None, cause, "Add it to the study's methods.")


AnySection = TypeVar("AnySection", bound=Section)


class Checker:
    """Converts one key at a time, because msgspec alone stops at the first fault."""

    def __init__(self, lines: list[str], report: OnProblem) -> None:
        self.lines = lines
        self.report = report

    def line_of(self, key: str, section: str = "") -> int | None:
        current = ""
        for number, line in enumerate(self.lines, 1):
            if line.lstrip().startswith("["):
                current = line.partition("]")[0].strip("[ \t").replace('"', "")
            elif current == section and line.partition("=")[0].strip(" \t\"'") == key:
                return number
        return None

    def fault(self, key: str, section: str, cause: str, remedy: str) -> None:
        place = f"in [{section}], " if section else ""
        self.report(Problem(SETTINGS_FILE, self.line_of(key, section), place + cause, remedy))

    def convert(self, table: object, kind: type[AnySection], section: str) -> AnySection | None:
        if not isinstance(table, dict):
            self.fault("", "", f"{quoted(section)} is not a table.", f"Write it as [{section}], with keys below.")
            return None
        fields = {spec.name: spec for spec in msgspec.structs.fields(kind)}
        good = {}
        for key, value in table.items():
            if key not in fields:
                close = difflib.get_close_matches(key.lower(), fields, 1)
                remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(fields)}."
                self.fault(key, section, f"the key {quoted(key)} is unknown.", remedy)
                continue
            try:
                good[key] = msgspec.convert(self._respelled(key, section, value, fields[key].type), fields[key].type)
            except msgspec.ValidationError as error:
                self.fault(key, section, f"{key} cannot be {quoted(str(value))}.", f"{error}.")
        required = [key for key, spec in fields.items() if spec.required]
        for key in required:
            if key not in table:
                self.fault(key, section, f"the key {key} is missing.", f"Add it; {' and '.join(required)} are needed.")
        return kind(**good) if all(key in good for key in required) else None

    def _respelled(self, key: str, section: str, value: object, wanted: object) -> object:
        """One name may stand for a list of names, and a date may be spelled in any clear way."""
        if isinstance(value, str) and wanted in (tuple[str, ...], tuple[str, ...] | None):
            return [value]
        if isinstance(value, str | datetime.datetime) and wanted in (datetime.date, datetime.date | None):
            try:
                return parse_date(str(value), day_comes_first([str(value)]))
            except ValueError as error:
                self.fault(key, section, f"the date {quoted(str(value))} cannot be read.", str(error))
                return datetime.date.min  # so that the other keys are still checked
        return value
