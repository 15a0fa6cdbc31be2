"""Sealing a snapshot's headline results, and telling whether this sitegen still computes them."""

from collections.abc import Iterator

from sitegen.common import package
from sitegen.common.csv_text import DECIMALS, rounded
from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.evaluations import Evaluations
from sitegen.site.words import listed
from sitegen.snapshot.journal import PRIVATE_ATOMS
from sitegen.snapshot.leaks import own_content
from sitegen.snapshot.model import Results, Seal, Snapshot
from sitegen.snapshot.seal import SEAL_FILES, digest_of
from sitegen.snapshot.settings import SETTINGS_FILE

_TOLERANCE = 1.1 * 10**-DECIMALS  # a value that lies on a half may be rounded either way
_SHOWN = 20


def before_sealing(snapshot: Snapshot, notify: Notify) -> bool:
    """Say what will be published beside the data, and what the citation lacks. True if it lacks nothing."""
    if own := list(own_content(snapshot)):
        notify("\n  ".join(["Beside the data, these will be published:", *own]))
    if notices := [f"{name}: {text}" for name, method in snapshot.methods.items() for text in method.about.notices]:
        notify("\n  ".join(["These notices came with predictions. Check that they allow you to publish:", *notices]))
    if (snapshot.folder / PRIVATE_ATOMS).is_dir():
        notify(f"The atoms in {PRIVATE_ATOMS}/ are not sealed or published. Delete them if you hand out this folder.")
    if missing := snapshot.settings.missing_credits:
        notify(
            f"{snapshot.folder / SETTINGS_FILE} lacks {listed(missing)}, so the citation will too, for good.\n"
            f"Fill them in first. Until it is published, deleting {listed(SEAL_FILES)} makes it a draft again."
        )
    return not missing


def _headline(evaluation: Evaluation) -> Results:
    columns = evaluation.headline.columns if evaluation.predicted.any() and evaluation.headline else {"method": []}
    return {
        method: {name: rounded(cells[row]) for name, cells in columns.items() if name not in ("set", "method")}
        for row, method in enumerate(columns["method"])
    }


def _every(evaluations: Evaluations) -> dict[str, Evaluation]:
    """Each category on each of its selections."""
    return {**evaluations, **{other.name: other for one in evaluations.present for other in one.others}}


def seal_of(evaluations: Evaluations) -> Seal:
    others = [one for one in _every(evaluations).values() if one is not evaluations.default]
    return Seal(
        digest=digest_of(evaluations.snapshot.checksums),
        sitegen=package.VERSION,
        rules=evaluations.rules,
        results=_headline(evaluations.default),
        categories={one.name: _headline(one) for one in others if one.predicted.any()},
    )


def _differences(sealed: Results, computed: Results) -> Iterator[str]:
    for method in sorted(sealed.keys() ^ computed.keys()):
        yield f"{method}: {'no longer' if method in sealed else 'now'} in the headline subset"
    for method, row in sealed.items():
        if method in computed:
            for name, before in row.items():  # a later sitegen may have more measures
                after = computed[method].get(name)
                if before != after and (before is None or after is None or abs(before - after) > _TOLERANCE):
                    yield f"{method}: {name} was {_spelled(before)}, now {_spelled(after)}"


def _spelled(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.{DECIMALS}f}".rstrip("0").rstrip(".")


def other_results(evaluations: Evaluations) -> str:
    """What differs from the snapshot's seal, in words; empty if nothing does, or for a draft."""
    if not (seal := evaluations.snapshot.seal):
        return ""
    found: list[str] = []
    every = _every(evaluations)
    for name, sealed in evaluations.sealed.items():
        computed = _headline(every[name]) if name in every else {}
        found += (f"{difference} ({name})" for difference in _differences(sealed, computed))
    if len(found) > _SHOWN:
        found[_SHOWN:] = [f"...and {len(found) - _SHOWN} more"]
    opening = f"sitegen {package.VERSION} computes other results than sitegen {seal.sitegen} froze:"
    return "\n  ".join([f"{evaluations.snapshot.folder}: {opening}", *found]) if found else ""


def refuse_other_results(evaluations: Evaluations) -> None:
    if (seal := evaluations.snapshot.seal) and (differences := other_results(evaluations)):
        raise SitegenError(
            f"{differences}\nThey can appear only as a new revision: copy the snapshot with `sitegen new COPY --from "
            f"SNAPSHOT`, raise `revision`, give a `reason`, and freeze it. Or build with sitegen {seal.sitegen}."
        )
