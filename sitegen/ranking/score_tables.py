# BRIDGE
from sitegen.categories import categories
from sitegen.ranking.evaluation import Category


def category_of(measure: str) -> Category | None:
    """The one that has it as its headline, or else the first that has it at all."""
    having = [category for category in categories().values() if measure in category.by_name]
    return min(having, key=lambda category: category.headline.name != measure, default=None)
