"""A study (Przybylski & Rost 2002): variants of one predictor against a baseline, on the chains common to them all."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import LOG_TICKS, grid
from sitegen.categories.secondary.findings.kinds import binned, by_family_size, family_axis, family_sizes
from sitegen.common.arrays import Floats, ratio
from sitegen.figures import theme
from sitegen.figures.methods import by_method, chain_against_chain, dots, lines
from sitegen.figures.theme import numbers, series, text
from sitegen.ranking.bootstrap import FEWEST_FOR_INTERVAL, percentile_interval, replicate_means
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import paired_tests
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Html, Page, Pair, Table, Text, needs
from sitegen.site.html_tables import columns_of
from sitegen.site.markup import description_html
from sitegen.site.outputs import file_names
from sitegen.site.report import Report
from sitegen.snapshot.settings import Factor, Split, Study

_STEPS = {"details": "Alignment details", "database": "Database", "iteration": "Iteration"}
_OF_ITERATING = {"iterations", "h", "mask"}  # the last two have no effect on a single search
_MOST_SCATTERS = 6
_GAIN = "Gain in Q<sub>3</sub> (points)"


class StudyResults:
    """The numbers of one study. The baseline is the first of its `names`."""

    def __init__(self, evaluation: Evaluation, study: Study) -> None:
        self.evaluation, self.study = evaluation, study
        self.variants = [name for name in dict.fromkeys(study.methods) if name != study.baseline]
        self.names = [study.baseline, *self.variants]
        self.numbers = [evaluation.scores.methods.index(name) for name in self.names]
        self.chains = np.flatnonzero(evaluation.scores.covered[self.numbers].all(axis=0) & evaluation.rankable)
        self.factors = {name: evaluation.snapshot.methods[name].about.factors for name in self.names}
        self.q3 = evaluation.scores.values["q3"][self.numbers][:, self.chains]
        self.gain = dict(zip(self.names, self.q3 - self.q3[0], strict=True))
        self.sizes = family_sizes(evaluation, self.variants, self.chains)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Each method's Q3 and Q2 with its gain over the baseline, which comes first."""
        q2 = self.evaluation.scores.values["q2"][self.numbers][:, self.chains]
        thresholds = self.evaluation.scores.conditions["buried_below"][self.numbers]
        q2[thresholds != thresholds[0]] = np.nan  # only those at the baseline's threshold compare with it
        given = ~np.isnan(q2).all(axis=1)
        q2[:, np.isnan(q2[given]).any(axis=0)] = np.nan  # and only on their common chains
        columns: dict[str, Any] = {"method": self.names, "chains": len(self.chains), "q3_gain": None, "q2_gain": None}
        for name, values in (("q3", self.q3), ("q2", q2)):
            tests = paired_tests(values, [(row, 0) for row in range(len(values))])
            tests.loc[0, ["difference_low", "difference_high"]] = np.nan  # the baseline's gain is 0 by definition
            by_chain = pd.DataFrame(values.T)
            columns[name], columns[f"{name}_se"] = by_chain.mean(), by_chain.sem()
            for suffix in ("", "_se", "_low", "_high"):
                columns[f"{name}_gain{suffix}"] = tests[f"difference{suffix}"].to_numpy()
            low, high = columns[f"{name}_gain_low"], columns[f"{name}_gain_high"]
            columns[f"{name}_gain_significant"] = pd.arrays.BooleanArray((low > 0) | (high < 0), np.isnan(low))
        columns["q2_chains"] = (~np.isnan(q2)).sum(axis=1)
        columns["median_family_size"] = pd.DataFrame(self.sizes, columns=self.names, dtype=float).median().to_numpy()
        return pd.DataFrame(columns)

    def neighbours(self) -> pd.DataFrame:
        """Each variant against the earlier one nearest in its factors, and the better of the two for each chain."""
        pairs = []
        for row in range(2, len(self.names)):
            distances = [len(_changed(self.factors[self.names[row]], self.factors[name])) for name in self.names[1:row]]
            pairs.append((row, 1 + int(np.argmin(distances))))
        means = self.q3.mean(axis=1)
        better = [self.q3[list(pair)].max(axis=0).mean() - means[list(pair)].max() for pair in pairs]
        names = pd.DataFrame(np.array(self.names)[pairs], columns=["method", "opponent"])
        tests = paired_tests(self.q3, pairs).drop(columns="chains_needed")
        return pd.concat([names, tests], axis=1).assign(better_of_two=better)

    def logarithmic_fits(self, sizes: Mapping[str, Floats]) -> pd.DataFrame:
        """Least squares over chains: gain = intercept + slope × log10(family size)."""
        rows = []
        for name, own in sizes.items():
            x, y = np.log10(own[own >= 1]), self.gain[name][own >= 1]
            if len(x) >= FEWEST_FOR_INTERVAL and np.ptp(x):
                slope, intercept = np.polyfit(x, y, 1)
                mean_x, mean_y, mean_xx, mean_xy = replicate_means([x, y, x * x, x * y])
                variance = mean_xx - mean_x**2
                slopes = ratio(mean_xy - mean_x * mean_y, np.where(variance > 1e-5, variance, 0))
                rows.append((name, len(x), intercept, slope, *percentile_interval(slopes, len(x))))
        return pd.DataFrame(rows, columns=["method", "chains", "intercept", "slope", "slope_low", "slope_high"])

    def split(self) -> pd.DataFrame | None:
        """The total gain from the path's start to its end, step by step; None if no path is stated or evident."""
        path = self.study.split
        # Beside a stated path, a guessed one would only offer a second answer to pick from.
        if not any(study.split for study in self.evaluation.snapshot.settings.studies.values()):
            path = path or _evident_split({name: self.factors[name] for name in self.variants})
        steps = {label: name for key, label in _STEPS.items() if (name := getattr(path, key, None))}
        if not path or not steps:
            return None
        visited = [path.start, *steps.values()]
        moves = [*zip(steps, visited[:-1], visited[1:], strict=True), ("Total", path.start, visited[-1])]
        samples = [self.gain[after] - self.gain[before] for _, before, after in moves]
        replicates, means, chains = replicate_means(samples), np.mean(samples, axis=1), len(self.chains)
        table = pd.DataFrame(moves, columns=["step", "before", "after"]).assign(q3_gain=means)
        table[["q3_gain_low", "q3_gain_high"]] = limits = [percentile_interval(row, chains) for row in replicates]
        # A share of a total that may be zero has no bounds, and no meaning.
        is_firm = limits[-1][0] > 0 or limits[-1][1] < 0
        table["share"] = ratio(100 * means, means[-1] if is_firm else 0)
        shares = ratio(100 * replicates, replicates[-1] if is_firm else 0)
        shares[-1] = np.nan  # the total is 100 by definition
        table[["share_low", "share_high"]] = [percentile_interval(row, chains) for row in shares]
        return table


def _changed(first: Mapping[str, Factor], second: Mapping[str, Factor]) -> set[str]:
    return {key for key in {*first, *second} if first.get(key) != second.get(key)}


def _evident_split(factors: Mapping[str, Mapping[str, Factor]]) -> Split | None:
    """From the first variant, each step goes to the first one listed that changes only that step's factors."""
    start = current = next(iter(factors))
    path = {}
    for step in _STEPS:
        for name in factors:
            keys = _changed(factors[current], factors[name])
            fits = {
                "details": bool(keys) and not keys & {"database", "iterations"},
                "database": keys == {"database"},
                "iteration": "iterations" in keys and keys <= _OF_ITERATING,
            }
            if fits[step]:
                path[step] = current = name
                break
    return Split(start=start, **path) if len(path) > 1 else None


def pages(report: Report) -> Iterator[Page]:
    for name, file in file_names(report.settings.studies).items():
        study, folder = report.settings.studies[name], f"studies/{file}"
        results, title, lead = StudyResults(report.evaluation, study), study.title or name, ""
        csv = report.data(folder, "A study's gains over its baseline, which comes first.", results.gains)
        blocks: list[Block] = [Html(description_html(study.description))]
        if len(results.chains) and results.variants:
            lead = (
                f"On {report.chains(len(results.chains))}, the baseline, {report.label(study.baseline)}, gets "
                f"{words.number(results.gains['q3'][0])}% of residues right. Its variants change that by "
                f"{words.span(results.gains['q3_gain'][1:].tolist(), '+.1f')} points."
            )
            blocks += [Heading("Gains over the baseline", "gains"), *_gains(report, results, folder, csv)]
            blocks += [Heading("The total gain, split", "split"), *_split(report, results, folder)]
            blocks += [Heading("Chain by chain", "chains"), *_chain_by_chain(report, results, folder)]
            blocks += [Heading("Family size", "families"), *_families(report, results, folder)]
        else:
            blocks.append(needs("a variant, and ranked chains that the baseline and all variants predicted"))
        yield Page(f"{folder}.html", title, blocks, lead, menu=("Studies", title))


def _gains(report: Report, results: StudyResults, folder: str, csv: str) -> Iterator[Block]:
    gains, every = results.gains[1:], [results.factors[name] for name in results.variants]
    keys = dict.fromkeys(key for own in every for key in own)
    factors = [key for key in keys if len({own.get(key) for own in every}) > 1]  # those that vary
    settings = [{key: words.factor(own.get(key, words.UNDEFINED)) for key in factors} for own in every]
    columns, headings, spelled = dict(columns_of(gains)), {}, {}
    for number, key in enumerate(factors):
        headings[f"{number}:factor"] = key.replace("_", " ")
        columns[f"{number}:factor"] = [setting[key] for setting in settings]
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
        yield _cross_table(columns["q3_gain"], spelled["q3_gain"], settings, csv)
    styles = [report.styles[name] for name in results.variants]
    figure = dots(styles, gains["q3_gain"], gains["q3_gain_low"], gains["q3_gain_high"], _GAIN)
    yield report.plot(f"{folder}/gains", "The gains in Q3, with their 95% intervals.", figure, csv)
    if gains["q2_gain"].notna().any():
        chains = words.counted(gains["q2_chains"].max(), "chain")
        yield table("q2", f"The gains in accessibility, Q2, on the {chains} that have it from all.", [])
    else:
        missing = "Gains in Q2 need accessibility: of the chains, and from baseline and variants at one threshold."
        yield Text(missing, look="needs")


def _cross_table(gains: Sequence[float], cells: Sequence[str], settings: list[dict[str, str]], csv: str) -> Table:
    """The variants' gains, with the factor that has most values down, and the others across."""
    down = max(settings[0], key=lambda key: len({setting[key] for setting in settings}))
    layout: dict[str, dict[str, list[int]]] = {}  # the variants in each cell, by column and row
    for variant, setting in enumerate(settings):
        across = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in setting.items() if key != down)
        layout.setdefault(across, {}).setdefault(setting[down], []).append(variant)
    rows = list(dict.fromkeys(setting[down] for setting in settings))
    columns: dict[str, Sequence[object]] = {"0:factor": rows}
    spelled = {}
    for number, column in enumerate(layout.values()):
        name, variants = f"{number}:q3_gain", [column.get(row, []) for row in rows]
        columns[name] = [max((gains[at] for at in some), default=math.nan) for some in variants]
        spelled[name] = [", ".join(cells[at] for at in some) or words.UNDEFINED for some in variants]
    headings = dict(zip(columns, [down.replace("_", " "), *layout], strict=True))
    caption = "The same gains in Q3, laid out by factor. A dash was not run."
    return Table(caption, columns, list(columns), csv, headings=headings, spelled=spelled)


def _split(report: Report, results: StudyResults, folder: str) -> Iterator[Block]:
    split, studies = results.split(), report.settings.studies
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
    q3 = results.gains.set_index("method")["q3"]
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
    yield Finding("The split", paper, here, "Przybylski & Rost 2002")
    caption = (
        "The total gain, split along one path: each step changes one thing. Another order would give other shares."
    )
    show = "step before after q3_gain q3_gain_interval share share_interval"
    yield report.table(f"{folder}/split", caption, split, show)


def _chain_by_chain(report: Report, results: StudyResults, folder: str) -> Iterator[Block]:
    if len(results.variants) < 2:
        yield needs("at least two variants")
        return
    caption = (
        "Each variant against the earlier one that is nearest in its settings. “Better of two” is what choosing "
        "the better for each chain would add to the higher mean; no method could, without knowing the structure."
    )
    pairs = results.neighbours()
    show = "method opponent difference difference_interval p_holm wins losses better_of_two"
    yield report.table(f"{folder}/pairs", caption, pairs, show)
    chains = [report.snapshot.chains.ids[chain] for chain in results.chains]
    long = grid(chain=chains, method=results.variants).assign(q3_gain=(results.q3[1:] - results.q3[0]).T.ravel())
    csv = report.data(f"{folder}/chains", "A study's gain on each chain.", long)
    plots: list[Block] = []
    for number, pair in enumerate(pairs[:_MOST_SCATTERS].to_dict("records")):
        one, other = report.label(pair["method"]), report.label(pair["opponent"])
        titles = f"Gain: {text(other, 38)}", f"Gain: {text(one, 38)}"
        caption = (
            f"Gains in Q3 on each chain. Above the diagonal ({words.counted(pair['wins'], 'chain')}), {one} is "
            f"better; below it ({pair['losses']:,}), {other}."
        )
        figure = chain_against_chain(chains, results.gain[pair["opponent"]], results.gain[pair["method"]], titles)
        plots.append(report.plot(f"{folder}/pair-{number + 1}", caption, figure, csv))
    yield Pair(plots)


def _families(report: Report, results: StudyResults, folder: str) -> Iterator[Block]:
    if not results.sizes:
        yield needs("the column family_size in a variant's table")
        return
    reference = next(name for name in (results.study.reference, *results.sizes) if name and name in results.sizes)
    for name, whose in (("own", "its own family"), ("reference", f"the family from {report.label(reference)}")):
        sizes = results.sizes if name == "own" else dict.fromkeys(results.variants, results.sizes[reference])
        means = by_family_size(sizes, results.gain, "q3_gain").drop(columns="q3_gain_se")
        fits = results.logarithmic_fits(sizes)
        caption = (
            f"Each variant's gain against the size of {whose}. Points are means over a range of sizes, with 95% "
            "intervals where a range has ten chains; lines are logarithmic fits to the chains."
        )
        yield report.plot(f"{folder}/gain_by_{name}_size", caption, _gain_figure(means, fits, report.styles), means)
        if len(fits):
            caption = (
                f"The fits by the size of {whose}. The slope is the gain for each tenfold growth. The intercept "
                "only places the line: it is no measured gain."
            )
            show = "method chains intercept slope slope_interval"
            yield report.table(f"{folder}/fit_by_{name}_size", caption, fits, show)
    rows = [
        (name, label, len(group), 100 * len(group) / (own >= 1).sum())
        for name, own in results.sizes.items()
        for label, group in binned(own, own).items()
    ]
    table = pd.DataFrame(rows, columns=["method", "group", "chains", "chain_percent"])
    drawn = theme.figure(lines(table, report.styles, "group", "chain_percent"), family_axis(), theme.axis("Chains (%)"))
    caption = "The distribution of family sizes. The further right a line peaks, the more relatives that variant finds."
    yield report.plot(f"{folder}/family_sizes", caption, drawn, table)


def _gain_figure(means: pd.DataFrame, fits: pd.DataFrame, styles: theme.Styles) -> theme.Figure:
    data, fitted_by_method = [], dict(by_method(fits))
    for name, rows in by_method(means):
        style, gains, sizes = styles[name], rows["q3_gain"], rows["typical_size"]
        bars = theme.error_bars(gains, rows["q3_gain_low"], rows["q3_gain_high"], style.colour) | {"thickness": 1}
        hover = text(style.label) + "<br>families of %{text}: %{y:+.1f}<extra></extra>"
        groups = rows["group"].tolist()
        data.append(series(style, numbers(sizes), gains, "markers", error_y=bars, text=groups, hovertemplate=hover))
        if fit := fitted_by_method.get(name):
            ends = sizes[[0, -1]]
            fitted = fit["intercept"] + fit["slope"] * np.log10(ends)
            data.append(series(style, numbers(ends), fitted, showlegend=False, hoverinfo="skip", hovertemplate=""))
    x = theme.axis("Sequences in the family", type="log", tickvals=LOG_TICKS)
    return theme.figure(data, x, theme.axis(_GAIN), shapes=[theme.level(0)], height=420)
