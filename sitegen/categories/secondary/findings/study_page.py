"""A page for each study: the tables and figures of Przybylski & Rost 2002."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from sitegen.categories.secondary.findings.figures import GAIN, by_family_size, gain_against_size
from sitegen.categories.secondary.findings.studies import StudyResults
from sitegen.figures.methods import chain_against_chain, dots
from sitegen.figures.theme import text
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Html, Page, Pair, Table, Text, needs
from sitegen.site.html_tables import columns_of
from sitegen.site.markup import description_html
from sitegen.site.outputs import file_names
from sitegen.site.report import Report

_PAPER = "Przybylski & Rost 2002"
_MOST_SCATTERS = 6


def pages(report: Report) -> Iterator[Page]:
    for name, file in file_names(report.settings.studies).items():
        study = report.settings.studies[name]
        page = _StudyPage(report, StudyResults(report.evaluation, study), f"studies/{file}")
        blocks = [Html(description_html(study.description)), *page.blocks()]
        title = study.title or name
        yield Page(f"studies/{file}.html", title, blocks, page.lead(), menu=("Studies", title))


class _StudyPage:
    def __init__(self, report: Report, results: StudyResults, folder: str) -> None:
        self.report, self.results, self.folder = report, results, folder
        self.possible = bool(len(results.chains) and results.variants)

    def lead(self) -> str:
        if not self.possible:
            return ""
        gains, label = self.results.gains, self.report.label
        return (
            f"On {self.report.chains(len(self.results.chains))}, the baseline, {label(self.results.study.baseline)}, "
            f"gets {words.number(gains['q3'][0])}% of residues right. Its variants change that by "
            f"{words.span(gains['q3_gain'][1:].tolist(), '+.1f')} points."
        )

    def blocks(self) -> Iterator[Block]:
        csv = self.report.data(self.folder, "A study's gains over its baseline, which comes first.", self.results.gains)
        if not self.possible:
            yield needs("a variant, and ranked chains that the baseline and all variants predicted")
            return
        yield Heading("Gains over the baseline", "gains")
        yield from self._gains(csv)
        yield Heading("The total gain, split", "split")
        yield from self._split()
        yield Heading("Chain by chain", "chains")
        yield from self._chain_by_chain()
        yield Heading("Family size", "families")
        yield from self._families() if self.results.sizes else [needs("the column family_size in a variant's table")]

    def _gains(self, csv: str) -> Iterator[Block]:
        results = self.results
        gains, factors = results.gains[1:], results.varied_factors
        settings = [
            {key: words.factor(results.factors[name].get(key, words.UNDEFINED)) for key in factors}
            for name in results.variants
        ]
        columns = dict(columns_of(gains))
        headings = {f"{number}:factor": key.replace("_", " ") for number, key in enumerate(factors)}
        for column, key in zip(headings, factors, strict=True):
            columns[column] = [setting[key] for setting in settings]
        spelled = {}
        for gain in ("q3_gain", "q2_gain"):
            marks = zip(columns[gain], columns[f"{gain}_significant"], strict=True)
            spelled[gain] = [words.number(value, "+.2f") + ("*" if marked else "\u2007") for value, marked in marks]

        def table(measure: str, caption: str, further: Sequence[str]) -> Table:
            show = ["method", measure, f"{measure}_se", f"{measure}_gain", f"{measure}_gain_interval", *further]
            first = next(iter(headings), None)
            return Table(caption, columns, show, csv, grouped_by=first, headings=headings, spelled=spelled, whole=True)

        caption = (
            "Each variant's gain in Q3 over the baseline, in percentage points. The standard error is the paper's "
            "Equation 2; the interval is of the paired gain per chain, and * marks one that excludes zero."
        )
        yield table("q3", caption, list(headings))
        if 2 <= len(factors) <= 3:
            yield self._cross_table(spelled["q3_gain"], settings, csv)
        styles = [self.report.styles[name] for name in results.variants]
        figure = dots(styles, gains["q3_gain"], gains["q3_gain_low"], gains["q3_gain_high"], GAIN)
        yield self.report.plot(f"{self.folder}/gains", "The gains in Q3, with their 95% intervals.", figure, csv)
        if gains["q2_gain"].notna().any():
            chains = words.counted(gains["q2_chains"].max(), "chain")
            yield table("q2", f"The gains in accessibility, Q2, on the {chains} that have it from all.", [])
        else:
            missing = "Gains in Q2 need accessibility: of the chains, and from baseline and variants at one threshold."
            yield Text(missing, look="needs")

    def _cross_table(self, cells: Sequence[str], settings: list[dict[str, str]], csv: str) -> Table:
        """The variants' gains, with the factor that has most values down, and the others across."""
        down = max(settings[0], key=lambda key: len({setting[key] for setting in settings}))
        grid: dict[str, dict[str, list[int]]] = {}  # the variants in each cell, by column and row
        for variant, setting in enumerate(settings):
            across = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in setting.items() if key != down)
            grid.setdefault(across, {}).setdefault(setting[down], []).append(variant)
        rows = list(dict.fromkeys(setting[down] for setting in settings))
        gains = self.results.gains["q3_gain"].tolist()[1:]
        columns: dict[str, Sequence[object]] = {"0:factor": rows}
        spelled = {}
        for number, column in enumerate(grid.values()):
            name, variants = f"{number}:q3_gain", [column.get(row, []) for row in rows]
            columns[name] = [max((gains[at] for at in some), default=math.nan) for some in variants]
            spelled[name] = [", ".join(cells[at] for at in some) or words.UNDEFINED for some in variants]
        headings = dict(zip(columns, [down.replace("_", " "), *grid], strict=True))
        caption = "The same gains in Q3, laid out by factor. A dash was not run."
        return Table(caption, columns, list(columns), csv, headings=headings, spelled=spelled)

    def _split(self) -> Iterator[Block]:
        split = self.results.split
        studies = self.report.settings.studies
        stated = [name for name, study in studies.items() if study.split]
        if split is None and stated:
            link = studies[stated[0]].title or stated[0], f"studies/{file_names(studies)[stated[0]]}.html#split"
            yield Text("This release splits the total gain in the study", link)
            return
        if split is None:
            yield needs(
                "variants that change the alignment details, the database and the iterations in turn, or the study's "
                "key split"
            )
            return
        *steps, total = split.to_dict("records")
        q3 = self.results.gains.set_index("method")["q3"]
        here = (
            f"Q3 goes from {words.number(q3[total['before']])}% to {words.number(q3[total['after']])}%, a change of "
            f"{words.number(total['q3_gain'], '+.1f')} points"
        )
        limits = f" (95% interval {words.interval(total['q3_gain_low'], total['q3_gain_high'])}). "
        if pd.isna(total["q3_gain_low"]):
            here += ". There are too few chains for an interval, or for shares."
        elif pd.notna(total["share"]):
            shares = [f"{words.number(step['share'], '.0f')}% from {step['step'].lower()}" for step in steps]
            here += f"{limits}Of that, {words.listed(shares)}."
        else:
            here += f"{limits}That cannot be told from zero, so it is not split into shares."
        paper = (
            "PHD rose from 72% to 75%. More than 60% of the gain came from the larger database, about 20% from "
            "alignment details and about 20% from iterating."
        )
        yield Finding("The split", paper, here, _PAPER)
        caption = (
            "The total gain, split along one path: each step changes one thing. Another order would give other shares."
        )
        show = "step before after q3_gain q3_gain_interval share share_interval"
        yield self.report.table(f"{self.folder}/split", caption, split, show)

    def _chain_by_chain(self) -> Iterator[Block]:
        results, report = self.results, self.report
        if results.neighbours.empty:
            yield needs("at least two variants")
            return
        caption = (
            "Each variant against the earlier one that is nearest in its settings. “Better of two” is what choosing "
            "the better for each chain would add to the higher mean; no method could, without knowing the structure."
        )
        show = "method opponent difference difference_interval p_holm wins losses better_of_two"
        yield report.table(f"{self.folder}/pairs", caption, results.neighbours, show)
        chains = [report.snapshot.chains.ids[chain] for chain in results.chains]
        gains = pd.DataFrame({name: results.gain[name] for name in results.variants}, pd.Index(chains, name="chain"))
        long = gains.rename_axis(columns="method").stack().rename("q3_gain").reset_index()  # type: ignore[call-overload]
        csv = report.data(f"{self.folder}/chains", "A study's gain on each chain.", long)
        plots: list[Block] = []
        for number, pair in enumerate(results.neighbours[:_MOST_SCATTERS].to_dict("records")):
            one, other = report.label(pair["method"]), report.label(pair["opponent"])
            titles = f"Gain: {text(other, 38)}", f"Gain: {text(one, 38)}"
            caption = (
                f"Gains in Q3 on each chain. Above the diagonal ({words.counted(pair['wins'], 'chain')}), {one} is "
                f"better; below it ({pair['losses']:,}), {other}."
            )
            figure = chain_against_chain(chains, gains[pair["opponent"]], gains[pair["method"]], titles)
            plots.append(report.plot(f"{self.folder}/pair-{number + 1}", caption, figure, csv))
        yield Pair(plots)

    def _families(self) -> Iterator[Block]:
        results, report = self.results, self.report
        reference = report.label(str(results.reference))
        for own, name, whose in ((True, "own", "its own family"), (False, "reference", f"the family from {reference}")):
            means, fits = results.gain_by_size(own=own), results.logarithmic_fits(own=own)
            caption = (
                f"Each variant's gain against the size of {whose}. Points are means over a range of sizes, with 95% "
                "intervals where a range has ten chains; lines are logarithmic fits to the chains."
            )
            figure = gain_against_size(means, fits, report.styles)
            yield report.plot(f"{self.folder}/gain_by_{name}_size", caption, figure, means)
            if len(fits):
                caption = (
                    f"The fits by the size of {whose}. The slope is the gain for each tenfold growth. The intercept "
                    "only places the line: it is no measured gain."
                )
                show = "method chains intercept slope slope_interval"
                yield report.table(f"{self.folder}/fit_by_{name}_size", caption, fits, show)
        sizes = results.size_distribution()
        order = list(sizes["group"].unique())
        figure = by_family_size(sizes, report.styles, "chain_percent", order, "Chains (%)")
        caption = (
            "The distribution of family sizes. The further right a line peaks, the more relatives that variant finds."
        )
        yield report.plot(f"{self.folder}/family_sizes", caption, figure, sizes)
