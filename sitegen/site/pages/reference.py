"""The pages that explain: each category's measures, and how the evaluation works."""

from markupsafe import Markup

from sitegen.site.blocks import Block, Html, Page, Text
from sitegen.site.markup import formula, label_html
from sitegen.site.release import Release
from sitegen.site.report import Report


def measures(report: Report) -> Page:
    theme = report.release.theme
    listed = theme.render("definitions.html", measures=report.category.measures, formula=formula, label=label_html)
    definitions = [Html(Markup(listed.decode()))]
    blocks = list(report.content("measures.md", {"definitions": definitions, **report.measures_slots()}))
    lead = "What each column means, and how it is computed."
    return Page(f"{report.folder}measures.html", "Measures", blocks or definitions, lead)


def evaluation(release: Release) -> Page:
    assigned_by = release.settings.assigned_by or "a program that the snapshot does not name"
    slots: dict[str, list[Block]] = {
        "categories": [
            Text(f"{one.category.title}. {one.category.question}", ("Its measures", f"{one.folder}measures.html"))
            for one in release.reports
        ],
        "assigned_by": [Text(f"In this release, states were assigned by: {assigned_by}")],
    }
    lead = (
        "New structures come in, every method predicts them, and methods are ranked only as far as the numbers allow."
    )
    return Page("evaluation.html", "How the evaluation works", list(release.content("evaluation.md", slots)), lead)
