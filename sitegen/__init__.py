"""Evaluate protein structure predictors as EVA did, and publish the results as a citable static site.

Each name is imported when it is first used, so `import sitegen` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sitegen.common.package import VERSION

__version__ = VERSION

_EXPORTS = {
    "common.errors": ("InputError", "Problem", "SitegenError"),
    "snapshot.model": ("Snapshot",),
    "importing.import_report": ("ImportReport",),
    "api.snapshots": ("check", "load"),
    "api.scores": ("Accumulator", "score"),
    "api.score_models": ("residue_lddt", "score_models"),
    "api.score_complex": ("ComplexScores", "score_complex"),
    "api.score_contacts": ("score_contacts",),
    "api.ranking": ("chain_scores", "compare", "rank"),
    "api.score_files": ("FileScores", "score_files"),
    "api.table": ("PaperTable", "table"),
    "api.figures": ("save_figures",),
    "api.new": ("new",),
    "api.add": ("add",),
    "api.collect": ("collect_prerelease", "collect_snapshot"),
    "api.build": ("build",),
    "api.serve": ("serve",),
    "api.freeze": ("cite", "deposit", "diff", "freeze", "record_doi"),
    "api.publish": ("mirror", "publish", "verify"),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from sitegen.api.add import add as add
    from sitegen.api.build import build as build
    from sitegen.api.collect import collect_prerelease as collect_prerelease
    from sitegen.api.collect import collect_snapshot as collect_snapshot
    from sitegen.api.figures import save_figures as save_figures
    from sitegen.api.freeze import cite as cite
    from sitegen.api.freeze import deposit as deposit
    from sitegen.api.freeze import diff as diff
    from sitegen.api.freeze import freeze as freeze
    from sitegen.api.freeze import record_doi as record_doi
    from sitegen.api.new import new as new
    from sitegen.api.publish import mirror as mirror
    from sitegen.api.publish import publish as publish
    from sitegen.api.publish import verify as verify
    from sitegen.api.ranking import chain_scores as chain_scores
    from sitegen.api.ranking import compare as compare
    from sitegen.api.ranking import rank as rank
    from sitegen.api.score_complex import ComplexScores as ComplexScores
    from sitegen.api.score_complex import score_complex as score_complex
    from sitegen.api.score_contacts import score_contacts as score_contacts
    from sitegen.api.score_files import FileScores as FileScores
    from sitegen.api.score_files import score_files as score_files
    from sitegen.api.score_models import residue_lddt as residue_lddt
    from sitegen.api.score_models import score_models as score_models
    from sitegen.api.scores import Accumulator as Accumulator
    from sitegen.api.scores import score as score
    from sitegen.api.serve import serve as serve
    from sitegen.api.snapshots import check as check
    from sitegen.api.snapshots import load as load
    from sitegen.api.table import table as table
    from sitegen.common.errors import InputError as InputError
    from sitegen.common.errors import Problem as Problem
    from sitegen.common.errors import SitegenError as SitegenError
    from sitegen.importing.import_report import ImportReport as ImportReport
    from sitegen.site.paper_table import PaperTable as PaperTable
    from sitegen.snapshot.model import Snapshot as Snapshot
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'sitegen' has no attribute {name!r}")
        return getattr(import_module(f"sitegen.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
