"""Accuracy by kind of chain: resolution, experiment, novelty, length and family size."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sitegen.categories.secondary.findings import LOG_TICKS, Q3, grid
from sitegen.common.arrays import Floats, Integers
from sitegen.figures.methods import by_method, lines
from sitegen.figures.theme import ACCENT, Style, axis, chain_points, error_bars, figure
from sitegen.ranking import bootstrap
from sitegen.ranking.bootstrap import FEWEST_FOR_INTERVAL
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import t_test
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Text, needs
from sitegen.site.report import Report

_LENGTH_EDGES = (1, 61, 101, 201, 401)
_FAMILY_EDGES = (1, 2, 5, 10, 20, 50, 100, 200)
_LARGE_FAMILY = 100


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    yield Text(
        f"A chain's accuracy here is the mean Q3 of the {len(headline.names)} headline methods. Groups differ in more "
        "than one way, so a difference need not be a cause."
    )
    evaluation = report.evaluation
    q3 = evaluation.scores.values["q3"][evaluation.headline_methods]
    facts = evaluation.facts[["experiment", "resolution", "novel"]].reset_index()
    chains = facts.assign(residues=evaluation.scores.residues, q3_mean=q3.mean(axis=0)).dropna(subset="q3_mean")
    chains = chains[~evaluation.copies[chains.index]]  # or one protein would count many times in an interval
    csv = report.data("kinds", "The mean Q3 of the headline methods on each chain that all predicted.", chains)
    ranked = chains[chains.index.isin(evaluation.headline_chains)]
    yield Heading("Resolution", "resolution")
    yield from _resolution(report, ranked, csv)
    yield Heading("X-ray against NMR", "experiment")
    yield from _experiment(report, headline, ranked, q3)
    yield Heading("Novel chains against homologues", "novelty")
    yield from _novelty(report, headline, chains, q3)
    yield Heading("Length", "length")
    yield Text(correlation(np.log(ranked["residues"]), ranked["q3_mean"], "the logarithm of length"))
    yield _scatter(report, "length", ranked, "residues", axis("Observed residues", type="log", tickvals=LOG_TICKS), csv)
    groups = binned(ranked["residues"].to_numpy(), ranked["q3_mean"].to_numpy(), _LENGTH_EDGES)
    yield _group_table(report, "by_length", "Accuracy by the number of observed residues.", groups)
    yield Heading("Family size", "family_size")
    yield from _family_size(report, headline, q3)


def _resolution(report: Report, chains: pd.DataFrame, csv: str) -> Iterator[Block]:
    chains = chains.dropna(subset="resolution")
    if chains.empty:
        yield needs("the column resolution in chains.tsv")
        return
    groups = quartiles(chains["resolution"].to_numpy(), chains["q3_mean"].to_numpy())
    here = correlation(chains["resolution"], chains["q3_mean"], "resolution in Å")
    if len(groups) > 1:
        sharpest, *_, coarsest = groups.values()
        here += f" Against the coarsest group, the sharpest is predicted {difference(sharpest, coarsest)}."
    paper = (
        "No strong correlation, though the sharpest quarter of chains was predicted about four points better "
        "than the coarsest."
    )
    yield Finding("Resolution", paper, here)
    yield _scatter(report, "resolution", chains, "resolution", axis("Resolution (Å)"), csv)
    caption = "Accuracy by quartile of resolution, sharpest first. Chains of equal resolution stay together."
    yield _group_table(report, "by_resolution", caption, groups)


def _experiment(report: Report, headline: Ranking, chains: pd.DataFrame, q3: Floats) -> Iterator[Block]:
    kinds, means = chains["experiment"], chains["q3_mean"].to_numpy()
    groups = {kind: means[kinds == kind] for kind in sorted(kinds.value_counts(sort=False).nlargest(20).index)}
    if len(groups.get("X-ray", ())) and len(groups.get("NMR", ())):
        xray, nmr = (q3[:, chains.index[kinds == kind]] for kind in ("X-ray", "NMR"))
        table = pd.DataFrame({"method": headline.names, "q3_xray": xray.mean(axis=1), "q3_nmr": nmr.mean(axis=1)})
        table["xray_minus_nmr"] = table["q3_xray"] - table["q3_nmr"]
        gaps = bootstrap.replicate_means(list(xray)) - bootstrap.replicate_means(list(nmr), bootstrap.SEED + 1)
        limits = [bootstrap.percentile_interval(row, min(xray.shape[1], nmr.shape[1])) for row in gaps]
        table[["xray_minus_nmr_low", "xray_minus_nmr_high"]] = limits
        yield Finding(
            "X-ray against NMR",
            "X-ray structures were predicted about three points better than NMR structures.",
            f"On average, X-ray structures are predicted {difference(groups['X-ray'], groups['NMR'])}. Method by "
            f"method, X-ray minus NMR is {words.span(table['xray_minus_nmr'].tolist(), '+.1f')} points.",
        )
        caption = "Each method on X-ray and on NMR chains. The two kinds of chain are resampled apart for the interval."
        show = "method q3_xray q3_nmr xray_minus_nmr xray_minus_nmr_interval"
        yield report.table("by_experiment_and_method", caption, table, show)
    else:
        yield needs("both X-ray and NMR chains, in the column experiment of chains.tsv")
    if groups:
        yield _group_table(report, "by_experiment", "Accuracy by experiment.", groups)


def _novelty(report: Report, headline: Ranking, chains: pd.DataFrame, q3: Floats) -> Iterator[Block]:
    novel, known = (chains[chains["novel"].eq(flag).to_numpy(bool, na_value=False)] for flag in (True, False))
    if novel.empty or known.empty:
        yield needs("the column novel in chains.tsv, with both kinds of chain predicted by all headline methods")
        return
    groups = {"Novel": novel["q3_mean"].to_numpy(), "With a homologue": known["q3_mean"].to_numpy()}
    yield Finding(
        "Homologues",
        "Homologues of known structures were predicted a little better: by PSIPRED, near 80% against 76 to 77%.",
        f"Against novel chains, homologues are predicted {difference(groups['With a homologue'], groups['Novel'])}.",
    )
    yield _group_table(report, "by_novelty", "Accuracy on novel chains and on homologues.", groups)
    on_novel, on_known = q3[:, novel.index].mean(axis=1), q3[:, known.index].mean(axis=1)
    table = grid(method=headline.names).assign(q3_novel=on_novel, q3_homologous=on_known, q3_change=on_known - on_novel)
    yield report.table("by_novelty_and_method", "The same chains, for each method.", table)


def _family_size(report: Report, headline: Ranking, every_q3: Floats) -> Iterator[Block]:
    """Each method by the size of its own alignments."""
    q3 = dict(zip(headline.names, every_q3[:, report.evaluation.headline_chains], strict=True))
    sizes = family_sizes(report.evaluation, headline.names, report.evaluation.headline_chains)
    if not sizes:
        yield needs("the column family_size in the table of a method of the headline subset")
        return
    best = next(name for name, _ in headline.best_first if name in sizes)
    known, large = ~np.isnan(sizes[best]), sizes[best] > _LARGE_FAMILY
    share = words.percent(100 * large.sum() / known.sum())
    here = f"For {report.label(best)}, {share} of chains have over {_LARGE_FAMILY} sequences"
    if large.any():
        gain = q3[best][large].mean() - q3[best][known].mean()
        here += f"; its mean on those differs from that on all by {words.number(gain, '+.1f')} points"
    paper = "A fifth of the chains had over 100 homologues, and PROFphd was four points above its mean on those."
    yield Finding("Large families", paper, f"{here}.")
    table = by_family_size(sizes, q3, "q3")[["method", "group", "chains", "q3", "q3_se"]]
    data = lines(table, report.styles, "group", "q3")
    for trace, (_, own) in zip(data, by_method(table), strict=True):
        mean, error = own["q3"], own["q3_se"]
        trace["error_y"] = error_bars(mean, mean - error, mean + error, trace["line"]["color"]) | {"thickness": 1}
    caption = "Each method's accuracy by the size of its own alignments. Bars reach one standard error to each side."
    yield report.plot("by_family_size", caption, figure(data, family_axis(), axis(f"Mean {Q3}")), table)


def _scatter(report: Report, name: str, chains: pd.DataFrame, column: str, x: dict[str, object], csv: str) -> Block:
    points = chain_points(Style("Chains", ACCENT), chains["chain"], chains[column], chains["q3_mean"])
    drawn = figure([points], x, axis(f"Mean {Q3}"), showlegend=False)
    return report.plot(name, f"Accuracy against {name}. A point leads to its chain.", drawn, csv)


def _group_table(report: Report, name: str, caption: str, groups: Mapping[str, Floats]) -> Block:
    """The mean of each group that has chains, with its standard error and interval."""
    groups = {label: q3 for label, q3 in groups.items() if len(q3)}
    rows = [(label, len(q3), q3.mean(), standard_error(q3)) for label, q3 in groups.items()]
    table = pd.DataFrame(rows, columns=["group", "chains", "q3_mean", "q3_mean_se"])
    table[["q3_mean_low", "q3_mean_high"]] = bootstrap.mean_intervals(list(groups.values()))
    return report.table(name, caption, table, "group chains q3_mean q3_mean_se q3_mean_interval")


def difference(first: Floats, second: Floats) -> str:
    """One group's mean against another's in words, with Welch's 95% interval."""
    gap, sizes = float(first.mean() - second.mean()), np.array([len(first), len(second)])
    variances = np.square([standard_error(first), standard_error(second)])
    said = f"{words.number(abs(gap))} points {'worse' if gap < 0 else 'better'}"
    if sizes.min() < FEWEST_FOR_INTERVAL or not variances.any():
        return f"{said} (too few chains to test)"
    degrees = int(variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum())
    margin = bootstrap.t_critical(degrees) * math.sqrt(variances.sum())
    verdict = "significant" if abs(gap) > margin else "not significant"
    return f"{said} (95% interval {words.interval(gap - margin, gap + margin)}: {verdict})"


def correlation(x: ArrayLike, q3: ArrayLike, what: str) -> str:
    """Pearson's r and its p-value, in a sentence."""
    chains = np.size(x)
    if chains < FEWEST_FOR_INTERVAL or np.ptp(x) < 1e-9 or np.ptp(q3) < 1e-9:
        return f"A correlation with {what} needs {FEWEST_FOR_INTERVAL} chains that differ in it."
    r = float(np.corrcoef(np.asarray([x, q3], float))[0, 1])
    p = float(t_test(r, math.sqrt(max(1 - r * r, 0) / (chains - 2)), chains - 2))
    return f"The correlation with {what} is {words.number(r, '+.2f')} over {chains:,} chains ({words.p_phrase(p)})."


def quartiles(resolution: Floats, q3: Floats) -> dict[str, Floats]:
    """Q3 in four groups by resolution. Chains of equal resolution stay together, so their sizes may differ."""
    quarter = np.percentile(resolution, [25, 50, 75]).searchsorted(resolution)
    groups = (quarter == number for number in np.unique(quarter))
    return {f"{resolution[group].min():.2f}–{resolution[group].max():.2f} Å": q3[group] for group in groups}


def binned(sizes: Floats, values: NDArray[Any], edges: Sequence[int] = _FAMILY_EDGES) -> dict[str, NDArray[Any]]:
    """The values, in groups by ranges of whole sizes that start at `edges`."""
    closed = {
        f"{low}–{high - 1}" if high > low + 1 else str(low): values[(sizes >= low) & (sizes < high)]
        for low, high in pairwise(edges)
    }
    return closed | {f"{edges[-1]} or more": values[sizes >= edges[-1]]}


def by_family_size(sizes: Mapping[str, Floats], values: Mapping[str, Floats], name: str) -> pd.DataFrame:
    """The mean of each method's values, under this name, in each range of its family sizes that has chains."""
    rows, samples = [], []
    for method, own in sizes.items():
        for label, chains in binned(own, np.arange(len(own))).items():
            if len(chains):
                sample, typical = values[method][chains], np.exp(np.log(own[chains]).mean())
                rows.append((method, label, len(chains), typical, sample.mean(), standard_error(sample)))
                samples.append(sample)
    table = pd.DataFrame(rows, columns=["method", "group", "chains", "typical_size", name, f"{name}_se"])
    table[[f"{name}_low", f"{name}_high"]] = bootstrap.mean_intervals(samples)
    return table


def family_axis() -> dict[str, object]:
    ranges = list(binned(np.empty(0), np.empty(0)))
    return axis("Sequences in the family", type="category", categoryorder="array", categoryarray=ranges)


def standard_error(sample: Floats) -> float:
    return float(sample.std(ddof=1)) / math.sqrt(len(sample)) if len(sample) > 1 else math.nan


def family_sizes(evaluation: Evaluation, methods: Sequence[str], chains: Integers) -> dict[str, Floats]:
    """For each method that gives any: the number of sequences in its alignment of each chain, or NaN."""
    sizes = {name: evaluation.snapshot.methods[name].facts["family_size"].reindex(chains) for name in methods}
    return {name: own.to_numpy(float) for name, own in sizes.items() if own.max() >= 1}
