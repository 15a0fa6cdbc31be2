"""The worked example of the measures page: a made-up hairpin, scored by the code that scores real chains."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from sitegen.categories.contacts.measures import CONTACT, NAMES, ContactMap, distances_between
from sitegen.categories.contacts.pairs import Pairs, best_by_range
from sitegen.site.blocks import Block, Html
from sitegen.site.markup import label_html
from sitegen.site.report import Report

_LENGTH = 40
_RISE, _WIDTH = 3.4, 5.0  # Å along a strand, and between the two
_PREDICTED = [(3, 38), (6, 35), (2, 38), (5, 33), (7, 33), (1, 40), (2, 27), (8, 33), (4, 30), (4, 37)]


def worked_example(report: Report) -> Iterator[Block]:
    along = np.arange(_LENGTH // 2) * _RISE
    points = np.stack([np.r_[along, along[::-1]], np.repeat([0, _WIDTH], len(along)), np.zeros(_LENGTH)], axis=1)
    truth = ContactMap(np.ones(_LENGTH, bool), distances_between(points))
    i, j = np.array(_PREDICTED).T - 1
    scores = np.linspace(0.95, 0.5, len(i))
    value = dict(zip(NAMES, truth.score(best_by_range(Pairs(i, j, scores), truth.observed))[0], strict=True))
    apart = truth.distances(i, j)
    fifth, half = _LENGTH // 5, _LENGTH // 2
    table = pd.DataFrame(
        {
            "i": i + 1,
            "j": j + 1,
            "pair_score": scores,
            "in_top_l5": np.arange(len(i)) < fifth,
            "distance": apart,
            "in_contact": apart <= CONTACT,
        }
    )
    caption = f"The {len(i)} long-range pairs that a made-up method lists, surest first."
    yield report.table("example", caption, table, grouped_by="in_top_l5")
    right, all_right = table["in_contact"][:fifth].sum(), table["in_contact"].sum()
    contacts, pairs = truth.contacts[0], truth.pairs[0]
    chance = 100 * contacts / pairs
    yield _step(
        "Long L/5",
        f"L is {_LENGTH}, so the top {fifth} pairs count. {right} of them are contacts, "
        f"and {right} of {fifth} is {value['long_l5']:.1f}%.",
    )
    yield _step(
        "Long L/2 and Long L",
        f"These ask for {half} and {_LENGTH} pairs. The method lists only {len(i)}, with "
        f"{all_right} contacts, and the places that it left empty count as wrong. So it gets {all_right} of {half}, "
        f"or {value['long_l2']:.1f}%, and {all_right} of {_LENGTH}, or {value['long_l']:.1f}%. "
        "Medium and short range work in the same way, each with its own list.",
    )
    yield _step(
        "Contacts found",
        f"The hairpin has {contacts} long-range contacts. The top {fifth} pairs hold {right} of them, "
        f"or {value['long_cov']:.1f}%.",
    )
    yield _step(
        "Times chance",
        f"{contacts} of the hairpin's {pairs} long-range pairs are contacts, so a random pick is right "
        f"{chance:.1f}% of the time. {value['long_l5']:.1f}% is {value['long_imp']:.1f} times that.",
    )
    bins = np.ceil(apart[:fifth] / 4).astype(int)
    terms = " + ".join(f"{100 * count / fifth:g}/{b}" for b, count in enumerate(np.bincount(bins)) if count)
    top = 100 * (1 / bins).mean()
    yield _step(
        "X_d",
        f"A pair that is 4 to 8 Å apart is in the second bin, one 8 to 12 Å apart in the third, and so on. Each "
        f"bin's percent of the top {fifth} pairs is divided by the bin's number: {terms} = {top:.1f}. For all {pairs} "
        f"long-range pairs, that sum is {top - value['long_xd']:.1f}. "
        f"The score is the difference, {value['long_xd']:.1f}.",
    )


def _step(measure: str, working: str) -> Html:
    return Html(Markup("<p><b>{}.</b> {}</p>").format(label_html(measure), working))
