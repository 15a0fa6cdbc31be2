"""The menu, by its former name."""

from sitegen.site.blocks import MenuSection as MenuSection
from sitegen.site.report import Report


def sections(report: Report) -> list[MenuSection]:
    return report.menu
