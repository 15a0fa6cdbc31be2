"""A page for each week, and the trends over them."""

from collections.abc import Iterator

import numpy as np

from sitegen.common.arrays import Integers
from sitegen.figures.methods import accuracy_over_time, counts_over_time, ranks_over_time
from sitegen.ranking.rankings import Ranking
from sitegen.ranking.subsets import FEWEST_CHAINS
from sitegen.site import words
from sitegen.site.blocks import Block, Heading, Page, Table, Text, needs
from sitegen.site.html_tables import BLIND_MARK, columns_of
from sitegen.site.pages.rankings import ranked_table
from sitegen.site.report import Report
from sitegen.site.verdicts import who_leads

_MOST_CHAINS = 500  # on a week's page; the chain list has them all
_NO_SCORE = "no score"


def pages(report: Report) -> Iterator[Page]:
    weeks, path, targets = report.weeks, f"{report.folder}weeks.html", report.targets
    if not weeks.ends:
        yield Page(path, "Over time", [needs(f"the {targets}' release dates, in the column released of chains.tsv")])
        return
    report.data("weeks/means", f"Each ranked method in each week, on that week's ranked {targets}.", weeks.means)
    last = words.long_date(weeks.ends[-1])
    lead = f"{targets.capitalize()} arrived in {words.counted(len(weeks.ends), 'week')}, up to {last}."
    yield Page(path, "Over time", list(_trends(report)), lead)
    writer = _WeekPages(report)
    for number, chains in enumerate(weeks.calendar.grouped(report.evaluation.about)):
        yield writer.page(number, chains)


def _trends(report: Report) -> Iterator[Block]:
    weeks, styles, measure = report.weeks, report.styles, report.category.headline
    table, targets = weeks.cumulative_table, report.targets
    rankings = report.data("weeks/cumulative", "The headline ranking at the end of each week.", table)
    counts = report.data("weeks/counts", f"The {targets} of each week, and the totals so far.", weeks.counts)
    if undated := int((weeks.calendar.of_chain[report.evaluation.about] < 0).sum()):
        count = words.counted(undated, report.target)
        yield Text(f"This leaves out {count} with no release date, or with one after the snapshot's.")
    yield Heading("Accuracy", "accuracy")
    if table.empty:
        yield needs(f"a common subset of {targets} that have release dates")
    else:
        caption = (
            f"Mean {measure.plain} on all {targets} released so far, in the headline subset of each week. Bands reach "
            f"one standard error to each side, and narrow as {targets} come in."
        )
        yield report.plot("accuracy-over-time", caption, accuracy_over_time(table, styles, "week", measure), rankings)
    yield Heading("Ranks", "ranks")
    if table["rank"].isna().all():
        yield needs(f"a common subset of at least {FEWEST_CHAINS} {targets} that have release dates")
    else:
        caption = (
            f"Each method's rank, from the first week with {FEWEST_CHAINS} common {targets}. Lines that run together "
            "share a rank."
        )
        yield report.plot("ranks-over-time", caption, ranks_over_time(table, styles, "week"), rankings)
    yield Heading(targets.capitalize(), "chains")
    labels = {"all_chains": f"All {targets}", "ranked_chains": "Ranked", "headline_chains": "In the headline subset"}
    caption = f"The number of {targets} so far. Those {report.category.ranks.others} are not ranked."
    yield report.plot("chains-over-time", caption, counts_over_time(weeks.counts, "week", labels, targets), counts)
    show = [name for name in weeks.counts.columns if name != "novel_chains" or weeks.counts[name].any()]
    yield Table(f"Every week with new {targets}, newest first.", columns_of(weeks.counts[::-1]), show, counts)


class _WeekPages:
    """Makes each week's page. Columns are made into lists once and sliced: there can be thousands of weeks."""

    def __init__(self, report: Report) -> None:
        self.report, self.evaluation, self.weeks = report, report.evaluation, report.weeks
        facts = self.evaluation.facts[["experiment", "resolution", "novel"]].dropna(axis="columns", how="all")
        self.facts = columns_of(facts.assign(length=report.snapshot.chains.sequence.lengths).reset_index())
        self.means, self.counts = columns_of(self.weeks.means), columns_of(self.weeks.counts)
        self.failures = [
            self.evaluation.methods[number].facts["failure"].dropna().to_dict() for number in self.evaluation.ranked
        ]
        scored = np.asarray(self.evaluation.scorable.predictions.any(axis=0))
        self.is_ranked, self.is_scored = self.evaluation.rankable & scored, scored

    def page(self, number: int, chains: Integers) -> Page:
        end, ends = self.weeks.ends[number], self.weeks.ends
        novel, known = self.counts["novel_chains"][number], self.counts["homologous_chains"][number]
        kinds = [
            (novel, "novel"),
            (known, "with a known homologue"),
            (len(chains) - novel - known, "not checked for homologues"),
        ]
        lead = words.counted(len(chains), f"new {self.report.target}")
        lead += f": {words.listed([f'{count:,} {kind}' for count, kind in kinds if count])}." if len(chains) else "."
        blocks = [*self._cumulative(number), *self._means(number), *self._new_chains(end, chains)]
        context = {
            "end": end,
            "previous": ends[number - 1] if number else None,
            "next": ends[number + 1] if end != ends[-1] else None,
        }
        path = f"{self.report.folder}weeks/{end}.html"
        return Page(path, f"Week to {words.long_date(end)}", blocks, lead, "week.html", context)

    def _new_chains(self, end: str, chains: Integers) -> Iterator[Block]:
        report = self.report
        if not len(chains):
            return
        yield Heading(f"The new {report.targets}", "chains")
        # In a series, each release would otherwise repeat the tables of all the weeks before.
        if len(report.release.layout.parts) == 1 or end == self.weeks.ends[-1]:
            yield self._scores(end, chains)
        link = f"Sort, filter or export this week's {report.targets}", f"{report.folder}chains.html#week={end}"
        yield Text("", link)

    def _scores(self, end: str, chains: Integers) -> Table:
        """The ranked targets come first, then the others that have a score."""
        report, evaluation, measure = self.report, self.evaluation, self.report.category.headline
        shown = chains[np.lexsort((~self.is_scored[chains], ~self.is_ranked[chains]))][:_MOST_CHAINS]
        numbers = shown.tolist()
        columns = {name: [cells[chain] for chain in numbers] for name, cells in self.facts.items()}
        headings, blind = {}, dict[str, list[int]]()
        for method, failures in zip(evaluation.ranked, self.failures, strict=True):
            name, scores = f"{method}:{measure.name}", evaluation.scores.values[measure.name][method, shown]
            cells = scores.tolist()
            for row in np.flatnonzero(np.isnan(scores)).tolist():
                absent = _NO_SCORE if evaluation.predicted[method, numbers[row]] else None
                cells[row] = failures.get(numbers[row], absent)
            blind[name] = np.flatnonzero(evaluation.blind[method, shown]).tolist()
            columns[name], headings[name] = cells, report.label(evaluation.scores.methods[method])
        caption = (
            f"The new {report.targets} of the week to {words.long_date(end)}, with each method's {measure.plain}. "
            f"A dash means no prediction, and “{_NO_SCORE}” that the structure has nothing to score one against."
        )
        if any(blind.values()):
            caption += f" {BLIND_MARK} marks a blind prediction."
        if len(shown) < len(chains):
            caption += f" These are the first {len(shown):,}."
        show, columns["group"] = list(columns), self.is_ranked[shown].tolist()
        return Table(caption, columns, show, report.csv("scores"), grouped_by="group", headings=headings, blind=blind)

    def _means(self, number: int) -> Iterator[Block]:
        report, methods = self.report, len(self.evaluation.ranked)
        columns = {name: cells[number * methods : (number + 1) * methods] for name, cells in self.means.items()}
        yield Heading("This week's means", "means")
        if any(columns["chains"]):
            caption = (
                f"Each method on the week's ranked {report.targets} that it {report.predicted}. This is no ranking."
            )
            yield Table(caption, columns, list(columns)[1:], report.csv("weeks/means"))
        else:
            yield Text(f"No ranked {report.target} was {report.predicted} this week, so the ranking stands as it did.")

    def _cumulative(self, number: int) -> Iterator[Block]:
        report, end, ranking = self.report, self.weeks.ends[number], self.weeks.cumulative[number]
        yield Heading("The ranking at the end of this week", "cumulative")
        if not ranking:
            yield Text(f"No two methods had {report.predicted} the same ranked {report.target} yet.")
            return
        yield Text(who_leads(report.evaluation, ranking).sentence)
        table = ranked_table(report, ranking, f", up to {words.long_date(end)}", self._moves(ranking, number))
        # Its LaTeX is only in the page: the PDB has 2,500 weeks, and hosts limit the number of files.
        yield table._replace(csv=report.csv("weeks/cumulative"), latex=None, whole=False)

    def _moves(self, ranking: Ranking, number: int) -> list[str]:
        """How each rank moved since the week before, if both weeks have ranks."""
        before, rows = self.weeks.cumulative[number - 1] if number else None, self.report.rows_of(ranking)
        if not before or not before.is_ranked or not ranking.is_ranked:
            return []
        earlier = dict(zip(before.names, before.ranks.tolist(), strict=True))
        return list(map(_move, map(earlier.get, rows["method"]), rows["rank"]))


def _move(before: int | None, now: int) -> str:
    if before is None:
        return "new"
    return "same" if before == now else f"{'up' if now < before else 'down'} from {before}"
