"""Where the pages of a category of models join the shared ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from sitegen.categories.models import accuracy_page, confidence_page, example, viewer
from sitegen.categories.models.category import Models
from sitegen.categories.models.caveats import about_lddt
from sitegen.categories.models.scores import ModelScores
from sitegen.ranking.chain_range import ChainRange
from sitegen.site.blocks import Block, Page, Text
from sitegen.site.navigation import MenuSection
from sitegen.site.report import Report, ViewTrack
from sitegen.snapshot.model import Predictions


class ModelReport(Report):
    view = "models"
    view_bytes = 16

    @property
    def scores(self) -> ModelScores:
        return cast(ModelScores, self.evaluation.scores)

    def front_notes(self) -> Iterator[Block]:
        return _notice(self.category.caveats(self.evaluation))

    def front_blocks(self) -> Iterator[Block]:
        yield from self.content("about.md")
        yield Text(
            "The share of right folds, and what accuracy depends on:", ("accuracy", f"{self.folder}accuracy.html")
        )

    def pages(self) -> Iterator[Page]:
        yield accuracy_page.page(self)
        yield confidence_page.page(self)

    def sections(self) -> Iterator[MenuSection]:
        tabs = {f"{self.folder}accuracy.html": "Accuracy", f"{self.folder}confidence.html": "Confidence"}
        yield MenuSection("Analysis", tabs)

    def method_blocks(self, method: int) -> Iterator[Block]:
        yield from _notice(about_lddt(self.evaluation, [method]))
        yield from accuracy_page.of_method(self, method)
        yield from confidence_page.of_method(self, method)

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        slots = {"atoms": list(self.front_notes()), "example": list(example.blocks(self))}
        return {
            "principles": list(self.release.content("models/principles.md", slots)),
            "conventions": list(self.release.content("models/conventions.md")),
        }

    def view_config(self) -> Mapping[str, object]:
        measure = self.category.by_name[cast(Models, self.category).residue_measure]
        return {"residueMeasure": "Cα lDDT" if measure.name == "lddt_ca" else "lDDT", "errorBands": viewer.ERROR_BANDS}

    def view_method(self, method: Predictions) -> Mapping[str, object]:
        return {"confidence": method.about.confidence}

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        measure = cast(Models, self.category).residue_measure
        return viewer.tracks(self.scores, self.evaluation.entered, measure, chains)


def _notice(sentences: Sequence[str]) -> Iterator[Block]:
    if sentences:
        yield Text(" ".join(sentences), look="notice")
