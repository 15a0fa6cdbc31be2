"""The pages of contact prediction, beyond the shared ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from sitegen.categories.contacts import figures, measures
from sitegen.categories.contacts.category import ContactScores, contact_map, stored_best
from sitegen.categories.contacts.measures import CONTACT, LISTS, NAMES, TENTHS, ContactMap
from sitegen.categories.contacts.pairs import LEAST_SEPARATIONS, RANGES, Pairs, joined
from sitegen.common.arrays import Floats, Integers, ratio
from sitegen.ranking.chain_range import ChainRange
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Html, Page, Pair, Plot, Text, needs
from sitegen.site.markup import label_html
from sitegen.site.report import Report, ViewTrack

_HOW_TO_READ = (
    "Further right, a method must name more pairs, and so less certain ones. The upper dotted line is a perfect "
    "method, which falls too once a chain has no more contacts to find. The lower one is chance."
)
_LENGTH = 40
_RISE, _WIDTH = 3.4, 5.0  # Å along a strand, and between the two
_PREDICTED = [(3, 38), (6, 35), (2, 38), (5, 33), (7, 33), (1, 40), (2, 27), (8, 33), (4, 30), (4, 37)]


class ContactReport(Report):
    view = "contacts"
    view_bytes = 12

    @property
    def scores(self) -> ContactScores:
        assert isinstance(self.evaluation.scores, ContactScores)
        return self.evaluation.scores

    def front_blocks(self) -> Iterator[Block]:
        if self.evaluation.headline:
            yield Heading("How far down the list?", "lists")
            yield Text(
                "A method lists pairs of residues, surest first. The ranking looks only at the top of that list: L/5 "
                "pairs for a chain of L residues, among those that lie 24 or more apart in the sequence. See also",
                ("medium and short range", f"{self.folder}ranges.html"),
            )
            yield self._curve("long", f"Long-range precision against the length of the list. {_HOW_TO_READ}")

    def pages(self) -> Iterator[Page]:
        lead = "The farther apart two touching residues lie in the sequence, the more they say about the fold."
        blocks = self._ranges() if self.evaluation.headline else [needs("a prediction for at least one ranked chain")]
        title = "Long, medium and short range"
        yield Page(f"{self.folder}ranges.html", title, list(blocks), lead, menu=("Ranges", "Ranges and lists"))

    def _ranges(self) -> Iterator[Block]:
        curves, csv = self._curves
        fifths = curves[curves["list_length"] == LISTS["l5"] / 10]
        count = self.chains(len(self.evaluation.headline_chains))
        yield Heading("The three ranges side by side", "ranges")
        yield Text(
            "A method lists pairs of residues, surest first. Its precision is the share of its top pairs that do touch "
            "in the structure. A chain of L residues gets lists of up to L pairs, one for each range. See",
            ("a worked example", f"{self.folder}measures.html"),
        )
        caption = (
            f"Precision of the top L/5 pairs, on those of the ranking's {count} that have a contact in the range. "
            "Bars are one standard error either way. The ranges differ in how many contacts there are to find, so "
            "dotted lines mark chance and a perfect method in each."
        )
        yield self.plot("ranges", caption, figures.ranges(fifths, self.styles), csv)
        table = fifths.pivot(index="method", columns="range", values="precision")
        table = table.reindex(index=fifths["method"].unique(), columns=RANGES)
        yield self.table("ranges", "The same means, as numbers.", table.add_suffix("_l5").reset_index())
        yield Heading("Precision against the length of the list", "lists")
        yield Text(_HOW_TO_READ)
        yield self._curve("long", "Long range: residues 24 or more positions apart.")
        medium = self._curve("medium", "Medium range: 12 to 23 positions apart.")
        yield Pair([medium, self._curve("short", "Short range: 6 to 11 positions apart.")])

    def _curve(self, name: str, caption: str) -> Plot:
        curves, csv = self._curves
        figure = figures.against_length(curves[curves["range"] == name], self.styles)
        return self.plot(f"precision-{name}", caption, figure, csv)

    @cached_property
    def _curves(self) -> tuple[pd.DataFrame, str]:
        """With their CSV. For the headline's methods, from the highest mean to the lowest."""
        assert self.evaluation.headline
        numbers = [list(self.scores.methods).index(name) for name, _ in self.evaluation.headline.best_first]
        table = pd.concat(self._precisions(number, self.evaluation.headline_chains) for number in numbers)
        return table, self.data("precision", "Precision by range and length of list, on the headline subset.", table)

    def _precisions(self, method: int, chains: Integers) -> pd.DataFrame:
        """A row for each range and length of list, over those of the chains that have a contact in that range."""
        scores, runs, rows = self.scores, self.evaluation.evaluations.runs.get(method, [method]), []
        for index, name in enumerate(RANGES):
            own = chains[scores.contacts[index, chains] > 0]
            contacts, pairs = scores.contacts[index, own], scores.pairs[index, own]
            lengths = scores.list_lengths[:, own]
            precision = pd.DataFrame(np.mean([scores.precision[index, :, run][:, own] for run in runs], axis=0))
            possible = np.minimum(pairs, lengths)  # a short chain may have too few pairs to list
            columns = {
                "method": self.evaluation.methods[method].name,
                "range": name,
                "list_length": TENTHS / 10,
                "chains": len(own),
                "precision": precision.mean(axis=1),
                "precision_se": precision.sem(axis=1),
                "precision_perfect": ratio((100 * np.minimum(contacts, lengths) / lengths).sum(axis=1), len(own)),
                "precision_chance": ratio((100 * contacts / pairs * possible / lengths).sum(axis=1), len(own)),
            }
            rows.append(pd.DataFrame(columns))
        return pd.concat(rows, ignore_index=True)

    def method_blocks(self, method: int) -> Iterator[Block]:
        name, (curves, csv) = self.evaluation.methods[method].name, self._own_curves
        rows = curves[curves["method"] == name]
        yield Heading("By range and length of list", "lists")
        caption = (
            f"Precision in each range, on its own {words.counted(rows['chains'].max(), self.evaluation.noun)}. "
            "L is the chain's length. Further right, the method must name more pairs, and so less certain ones."
        )
        yield self.plot("precision", caption, figures.one_method(rows, self.styles[name]), csv)

    @cached_property
    def _own_curves(self) -> tuple[pd.DataFrame, str]:
        counted = self.evaluation.predicted & self.evaluation.rankable
        table = pd.concat(self._precisions(one, np.flatnonzero(counted[one])) for one in self.evaluation.entered)
        description = "For each method: precision by range and length of list, on its own ranked chains."
        return table, self.data("methods/precision", description, table)

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        return {"example": list(_worked_example(self))}

    def chain_columns(self) -> Mapping[str, Floats]:
        return {"long_contacts": np.where(self.scores.residues > 0, self.scores.contacts[0], np.nan)}

    def view_config(self) -> Mapping[str, object]:
        return {"ranges": RANGES, "leastSeparations": LEAST_SEPARATIONS}

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        tracks: dict[str, dict[int, NDArray[Any]]] = defaultdict(dict)
        for chain in chains.numbers:
            for name, values in self._chain_tracks(chain):
                tracks[name][chain] = values
        for name, by_chain in tracks.items():
            lengths = np.array([len(by_chain.get(chain, ())) for chain in chains.numbers])
            yield name, np.concatenate(list(by_chain.values())), lengths

    def _chain_tracks(self, chain: int) -> Iterator[tuple[str, NDArray[Any]]]:
        """A pair is one number: (i × length + j) × 2, plus 1 if it is a contact."""
        methods = np.flatnonzero(self.evaluation.predicted[:, chain]).tolist()
        if not methods or (truth := contact_map(self.snapshot.chains, chain)) is None:
            return

        def coded(blocks: Sequence[Pairs]) -> NDArray[Any]:
            i, j, _ = joined(blocks)
            return np.asarray((i.astype(np.int64) * len(truth.observed) + j) * 2 + (truth.distances(i, j) <= CONTACT))

        yield "observed", np.where(truth.observed, ord("1"), ord("0")).astype(np.uint8)
        yield "list_lengths", truth.list_lengths[[tenths - 1 for tenths in LISTS.values()]]
        every = measures.pairs_by_nearness(truth.distances, len(truth.observed))
        contacts = [one.take((-one.score <= CONTACT) & (one.j - one.i >= LEAST_SEPARATIONS[-1])) for one in every]
        yield "contacts", coded(contacts)
        for number in methods:
            yield f"pairs{number}", coded(stored_best(self.evaluation, number, chain, truth))


def _worked_example(report: Report) -> Iterator[Block]:
    """For the measures page: a made-up hairpin, scored by the code that scores real chains."""
    along = np.arange(_LENGTH // 2) * _RISE
    points = np.stack([np.r_[along, along[::-1]], np.repeat([0, _WIDTH], len(along)), np.zeros(_LENGTH)], axis=1)
    truth = ContactMap(np.ones(_LENGTH, bool), measures.distances_between(points))
    i, j = np.array(_PREDICTED).T - 1
    scores = np.linspace(0.95, 0.5, len(i))
    value = dict(zip(NAMES, truth.score([Pairs(i, j, scores), joined([]), joined([])])[0], strict=True))
    apart = truth.distances(i, j)
    fifth, half = _LENGTH // 5, _LENGTH // 2
    table = pd.DataFrame({"i": i + 1, "j": j + 1, "pair_score": scores})
    table = table.assign(in_top_l5=table.index < fifth, distance=apart, in_contact=apart <= CONTACT)
    caption = f"The {len(i)} long-range pairs that a made-up method lists, surest first."
    yield report.table("example", caption, table, grouped_by="in_top_l5")
    right, all_right = table["in_contact"][:fifth].sum(), table["in_contact"].sum()
    contacts, pairs = truth.contacts[0], truth.pairs[0]
    chance = 100 * contacts / pairs
    bins = np.ceil(apart[:fifth] / 4).astype(int)
    terms = " + ".join(f"{100 * count / fifth:g}/{b}" for b, count in enumerate(np.bincount(bins)) if count)
    top = 100 * (1 / bins).mean()
    steps = {
        "Long L/5": f"L is {_LENGTH}, so the top {fifth} pairs count. {right} of them are contacts, "
        f"and {right} of {fifth} is {value['long_l5']:.1f}%.",
        "Long L/2 and Long L": f"These ask for {half} and {_LENGTH} pairs. The method lists only {len(i)}, with "
        f"{all_right} contacts, and the places that it left empty count as wrong. So it gets {all_right} of {half}, "
        f"or {value['long_l2']:.1f}%, and {all_right} of {_LENGTH}, or {value['long_l']:.1f}%. "
        "Medium and short range work in the same way, each with its own list.",
        "Contacts found": f"The hairpin has {contacts} long-range contacts. The top {fifth} pairs hold {right} of "
        f"them, or {value['long_cov']:.1f}%.",
        "Times chance": f"{contacts} of the hairpin's {pairs} long-range pairs are contacts, so a random pick is right "
        f"{chance:.1f}% of the time. {value['long_l5']:.1f}% is {value['long_imp']:.1f} times that.",
        "X_d": "A pair that is 4 to 8 Å apart is in the second bin, one 8 to 12 Å apart in the third, and so on. Each "
        f"bin's percent of the top {fifth} pairs is divided by the bin's number: {terms} = {top:.1f}. For all {pairs} "
        f"long-range pairs, that sum is {top - value['long_xd']:.1f}. "
        f"The score is the difference, {value['long_xd']:.1f}.",
    }
    for measure, working in steps.items():
        yield Html(Markup("<p><b>{}.</b> {}</p>").format(label_html(measure), working))
