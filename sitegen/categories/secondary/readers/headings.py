"""Which column of a user's table holds what."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from sitegen.categories.secondary.readers.columns import Columns
from sitegen.categories.secondary.readers.values import labels_in, share_of_states, unlisted
from sitegen.common.cells import MISSING, day_comes_first, parse_date
from sitegen.common.errors import quoted
from sitegen.common.tables import column_name
from sitegen.importing.records import Role
from sitegen.snapshot.drafts import NOVELTY_HEADING

# The headings for what a column may hold, in order of preference
KNOWN = {
    "id": ("pdb_id", "pdbid", "pdb", "id", "name", "protein", "protein_id", "target", "entry", "identifier", "ids"),
    "letter": ("chain", "chain_id", "chain_code"),
    "sequence": ("sequence", "seq", "aa", "input", "amino_acid", "residue", "resname", "primary", "sequences", "seqs"),
    "observed": ("dssp", "dssp8", "dssp3", "observed", "obs", "osec", "ohel", "true", "actual", "y_true", "targets"),
    "predicted": ("predicted", "prediction", "pred", "psec", "phel", "logits", "probabilities", "probs"),
    "either": (
        *("states", "state", "states8", "ss8", "sst8", "q8", "ss", "ss3", "sst3", "q3"),
        *("secondary_structure", "secstr", "structure", "expected", "label", "labels"),
    ),
    "reliability": ("reliability", "ri_sec", "ri_s", "ri", "confidence", "conf"),
    "accessibility": ("accessibility", "rsa", "asa"),
    "position": ("position", "pos", "n", "no", "resnum", "residue_number", "#"),
    "method": ("method", "predictor"),
    "split": ("set", "split"),
}
_OF_STATES = ("observed", "predicted", "either")
_SAYS_PREDICTED = re.compile(r"(^|_)pred(s|icted|ictions?)?[38]?(_|$)")
BESIDE_A_MODEL = re.compile(r"(\w+_)?(p?lddts?|pae|aligned_error|contact_probs)")  # what 3D predictors also write
_NAMES_A_MODEL = re.compile(r"output|model|guess|pred|hat|result")
_OUTPUTS = {"H": ("h", "helix"), "E": ("e", "strand", "sheet"), "L": ("c", "l", "coil", "loop")}
_OUTPUT_SPELLINGS = ("p_{}", "p{}", "p({})", "prob_{}", "{}")
_NOT_BURIAL = re.compile("[HCLhcl]")  # burial, in B and E, is spelt in states' letters too
_ROWS_TO_TELL = 200
_FACTS = (  # columns of a snapshot
    *("released", "experiment", "resolution", "novel", "homologue", "hssp_distance", "identity", "sets"),
    *("family_size", "predicted", "blind"),
)

_Pair = tuple[str, str]  # a column of states and, if that has three, the column of its eight


@dataclass(frozen=True)
class Layout:
    """The names of the columns behind one kind of record; empty for those that the table lacks."""

    role: Role | None  # None where the heading may mean either
    is_observed: bool  # by its heading, or else by what the file was given as
    states: str
    eight_states: str  # beside `states`, which then has three
    id: str
    letter: str
    sequence: str
    position: str
    split: str
    others: list[str]  # the columns whose meaning no heading gives
    method: str
    reliability: str
    accessibility: str
    outputs: dict[str, str]  # by state, the column of its probability

    @property
    def of_states(self) -> list[str]:
        return [name for name in (self.states, self.eight_states) if name]


def may_name_states(name: str) -> bool:
    return any(name in KNOWN[role] for role in _OF_STATES) or says_predicted(name)


def says_predicted(name: str) -> bool:
    return name in KNOWN["predicted"] or bool(_SAYS_PREDICTED.search(name) and not BESIDE_A_MODEL.fullmatch(name))


def choose_columns(table: Columns) -> Iterator[Layout]:
    """One layout for the observed states and one for the predicted, or one for states that may be either."""
    options = table.source.options
    options.headings_met.update(table.cells)
    named = {role: column_name(heading) for role, heading in options.columns.items()}
    if options.role in named and named[options.role] not in table:
        cause = f"it has no column called {quoted(options.columns[options.role])}."
        raise table.source.fault(None, cause, f"Name one of: {', '.join(table.cells)[:300]}.")
    free = [name for name in table.cells if name not in named.values() and not _holds_dates(table, name)]
    column = _by_heading(table, named, free)
    outputs = {
        state: table.first_of(*(spelling.format(word) for spelling in _OUTPUT_SPELLINGS for word in words))
        for state, words in _OUTPUTS.items()
    }
    taken = {*outputs.values(), *(name for role, name in column.items() if role not in _OF_STATES)}
    free = [name for name in free if name not in taken]
    pairs = _columns_of_states(table, column, named, free)
    if not pairs and column["accessibility"] and set(free) <= {*_FACTS, "failure"}:
        pairs = {"predicted": ("", "")}  # accessibility alone
    others = [name for name in free if name not in _FACTS and not any(name in pair for pair in pairs.values())]
    if len(pairs) == 2 and "accessibility" not in named:
        column["accessibility"] = ""  # it may be the observed or the predicted one
    names = {role: name for role, name in column.items() if role not in _OF_STATES}
    for role, (three, eight) in pairs.items():
        if options.role and options.role in pairs and role != options.role:
            continue
        is_observed = (role or options.role) == "observed"
        layout = Layout(role, is_observed, three, eight, others=others, outputs=outputs, **names)
        if is_observed:
            area = layout.accessibility if layout.accessibility != "rsa" and len(pairs) == 1 else ""
            layout = replace(layout, method="", reliability="", outputs={}, accessibility=area)
        yield layout


def _by_heading(table: Columns, named: Mapping[str, str], free: list[str]) -> dict[str, str]:
    """For each key of KNOWN, the column that the user named, or else the first of the `free` ones that it lists."""
    if "residue" in free and table.cells["residue"][0].strip().isdecimal():
        free = [name for name in free if name != "residue"]  # its number, not its letter
    column = {
        role: table.first_of(named.get(role, ""), *(name for name in names if name in free))
        for role, names in KNOWN.items()
    }
    letter = column["letter"]
    if letter and not (column["id"] and all(len(cell.strip()) <= 4 for cell in table.cells[letter])):
        column["id"], column["letter"] = table.first_of(named.get("id", ""), letter), ""  # it holds whole ids
    if column["accessibility"] == "rsa" and "asa" in free and column["sequence"] and "accessibility" not in named:
        column["accessibility"] = "asa"  # an area means the same to every program
    return column


def _columns_of_states(
    table: Columns, column: Mapping[str, str], named: Mapping[str, str], free: list[str]
) -> dict[Role | None, _Pair]:
    """The observed and the predicted columns; under None, those whose heading may mean either."""
    observed, predicted, either = (column[role] for role in _OF_STATES)
    if not (anchor := observed or predicted or either or next(filter(says_predicted, free), "")):
        return {}
    candidates = [name for name in free if _may_hold_states(table, name, anchor)]
    predicted = predicted or next(filter(says_predicted, candidates), "")
    if observed and not predicted and either in ("states", "state"):
        if table.source.stem == "chains":  # a snapshot's table, where they are the source's own three
            return {"observed": (either, observed)}
        predicted = either
    chosen: dict[Role | None, str] = {None: either}
    if observed or predicted:
        chosen = {"observed": observed or ("" if either in named.values() else either), "predicted": predicted}
    pairs = {
        role: (name, "") if name in named.values() else _three_and_eight(name, free)
        for role, name in chosen.items()
        if name
    }
    rivals = [name for name in candidates if not any(name in pair for pair in pairs.values())]
    if observed:  # of several headings that all say "observed", the first in KNOWN is meant
        rivals = [name for name in rivals if name not in KNOWN["observed"]]
    for role, (name, _) in pairs.items():
        if name not in named.values() and (role is None or table.source.options.role in (role, None)):
            _refuse_rivals(table, role, name, rivals)
    return pairs


def _refuse_rivals(table: Columns, role: Role | None, name: str, rivals: list[str]) -> None:
    """Where a heading does not say whose states it holds, a guess may score the observation against itself."""
    for rival in rivals:
        is_vague = name in KNOWN["either"] and not _family(rival) == _family(name) == "ss"
        if is_vague or (role == "predicted" and says_predicted(rival)):
            cause = f"both {name} and {rival} may hold states, and their headings do not say which to take."
            raise table.source.fault(None, cause, "Name it with --observed-column or --predicted-column.")


def _family(name: str) -> str:
    """The heading without its number of states: the same for ss3 and q8, and for pred3 and pred8."""
    return re.sub(r"^(sst|q)$", "ss", re.sub("_?[38](?![0-9])", "", name))


def _three_and_eight(name: str, free: list[str]) -> _Pair:
    """A column of states and its counterpart in the other number of states, as ss3 and ss8."""
    kin = [other for other in (name, *free) if _family(other) == _family(name)]
    plain = next((other for other in kin if "3" not in other and "8" not in other), "")
    three, eight = (next((other for other in kin if digit in other), "") for digit in "38")
    if plain == "dssp":
        eight = plain
    else:
        three = three or plain
    return (three, eight) if three else (eight, "")


def _may_hold_states(table: Columns, name: str, anchor: str) -> bool:
    """Whether a column looks like states, given that `anchor` holds some. It errs toward yes: a doubt is refused."""
    rows = zip(table.cells[name], table.cells[anchor], strict=True)
    filled = ((cell, other) for cell, other in rows if cell.strip().lower() not in MISSING)
    sample = list(islice(filled, _ROWS_TO_TELL))
    if not sample:
        return bool(_NAMES_A_MODEL.search(name))
    if all(len(other.strip()) < 2 for _, other in sample):  # a row for each residue
        sample = [(" ".join(cell.strip() for cell, _ in sample), "?" * len(sample))]
    return any(_looks_like_states(name, cell, other) for cell, other in sample)


def _looks_like_states(name: str, cell: str, states: str) -> bool:
    residues = len(labels_in(states) or unlisted(states).replace(" ", ""))
    is_output = name in ("output", "outputs", "model", "model_output", "scores", "y_hat")
    if is_output and len(cell) >= residues and len(set(unlisted(cell).split())) > 1:
        return True  # scores or words, which are a prediction all the same
    if labels := labels_in(cell):
        is_mask = set(labels) <= {0, 1} and not _NAMES_A_MODEL.search(name)
        is_numbering = len(set(labels)) == len(labels)
        return len(labels) == residues and max(labels) < 8 and not is_mask and not is_numbering
    text = unlisted(cell).replace("NoSeq", "").replace(" ", "")
    return 2 * len(text) >= residues and share_of_states(text) >= 0.8 and bool(_NOT_BURIAL.search(text))


def _holds_dates(table: Columns, name: str) -> bool:
    """In a snapshot's own tables, `predicted` is the day of the prediction."""
    if name != "predicted" or "predicted" not in table or not table.first_of("states", "states8", "accessibility"):
        return False
    filled = [cell.strip() for cell in table.cells[name] if cell.strip().lower() not in MISSING]
    for cell in filled[:_ROWS_TO_TELL]:
        with suppress(ValueError):
            return bool(parse_date(cell, True))
    return not filled and "chain" in table


def facts_of(table: Columns) -> Iterator[dict[str, str]]:
    """For each row, the cells that a snapshot has columns for, with dates as YYYY-MM-DD."""
    names = [name for name in _FACTS if name in table and (name != "predicted" or _holds_dates(table, name))]
    if "novel" not in table:  # so that it is not passed over under another heading
        names += [name for name in table.cells if NOVELTY_HEADING.search(name) and name not in names]
    if table.source.stem != "chains":  # these headings may mean anything elsewhere
        names = [name for name in names if name not in ("identity", "sets")]
    dates = {name: day_comes_first(table.cells[name]) for name in names if name in ("released", "predicted")}
    for row in range(len(table.lines)):
        facts = {name: cell for name in names if (cell := table.cells[name][row].strip()).lower() not in MISSING}
        for name in dates.keys() & facts.keys():
            try:
                facts[name] = parse_date(facts[name], dates[name]).isoformat()
            except ValueError as error:
                cause = f"the column {name} has {quoted(facts[name])}."
                raise table.source.fault(table.lines[row], cause, str(error)) from None
        yield facts
