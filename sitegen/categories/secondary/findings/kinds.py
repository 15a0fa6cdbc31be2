"""Accuracy by kind of chain: resolution, experiment, novelty, length and family size."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import figures
from sitegen.common.arrays import Flags, Floats
from sitegen.ranking.bootstrap import (
    FEWEST_FOR_INTERVAL,
    SEED,
    mean_intervals,
    percentile_interval,
    replicate_means,
    t_critical,
)
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import t_test
from sitegen.ranking.rankings import Ranking
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Text, needs
from sitegen.site.report import Report

_OF_GROUPS = "group chains q3_mean q3_mean_se q3_mean_interval"
LENGTH_EDGES = (1, 61, 101, 201, 401)
LARGE_FAMILY = 100
FAMILY_EDGES = (1, 2, 5, 10, 20, 50, 100, 200)


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    yield Text(
        f"A chain's accuracy here is the mean Q3 of the {len(headline.names)} headline methods. Groups differ in more "
        "than one way, so a difference need not be a cause."
    )
    evaluation = report.evaluation
    q3 = evaluation.scores.values["q3"][evaluation.headline_methods].mean(axis=0)
    facts = evaluation.facts[["experiment", "resolution", "novel"]].reset_index()
    chains = facts.assign(residues=evaluation.scores.residues, q3_mean=q3).dropna(subset="q3_mean")
    chains = chains[~evaluation.copies[chains.index]]  # or one protein would count many times in an interval
    csv = report.data("kinds", "The mean Q3 of the headline methods on each chain that all predicted.", chains)
    ranked = chains[chains.index.isin(evaluation.headline_chains)]
    yield Heading("Resolution", "resolution")
    yield from _resolution(report, ranked, csv)
    yield Heading("X-ray against NMR", "experiment")
    yield from _experiment(report, ranked)
    yield Heading("Novel chains against homologues", "novelty")
    yield from _novelty(report, chains)
    yield Heading("Length", "length")
    yield from _length(report, ranked, csv)
    yield Heading("Family size", "family_size")
    yield from _family_size(report, headline)


def _resolution(report: Report, chains: pd.DataFrame, csv: str) -> Iterator[Block]:
    groups = quartiles(chains["resolution"].to_numpy())
    if not groups:
        yield needs("the column resolution in chains.tsv")
        return
    means = group_means(chains["q3_mean"].to_numpy(), groups)
    here = _correlation(chains, chains["resolution"], "resolution in Å")
    if len(groups) > 1:
        sharpest, *_, coarsest = groups
        here += f" Against the coarsest group, the sharpest is predicted {_difference(means, sharpest, coarsest)}."
    paper = (
        "No strong correlation, though the sharpest quarter of chains was predicted about four points better "
        "than the coarsest."
    )
    yield Finding("Resolution", paper, here)
    figure = figures.accuracy_against(chains, "resolution", "Resolution (Å)")
    yield report.plot("resolution", "Accuracy against resolution. A point leads to its chain.", figure, csv)
    caption = "Accuracy by quartile of resolution, sharpest first. Chains of equal resolution stay together."
    yield report.table("by_resolution", caption, means, _OF_GROUPS)


def _experiment(report: Report, chains: pd.DataFrame) -> Iterator[Block]:
    kinds = chains["experiment"]
    groups = {kind: (kinds == kind).to_numpy() for kind in sorted(kinds.value_counts(sort=False).nlargest(20).index)}
    means = group_means(chains["q3_mean"].to_numpy(), groups)
    if difference := _difference(means, "X-ray", "NMR"):
        by_method = _experiment_by_method(report.evaluation)
        yield Finding(
            "X-ray against NMR",
            "X-ray structures were predicted about three points better than NMR structures.",
            f"On average, X-ray structures are predicted {difference}. Method by method, X-ray minus NMR is "
            f"{words.span(by_method['xray_minus_nmr'].tolist(), '+.1f')} points.",
        )
        caption = "Each method on X-ray and on NMR chains. The two kinds of chain are resampled apart for the interval."
        show = "method q3_xray q3_nmr xray_minus_nmr xray_minus_nmr_interval"
        yield report.table("by_experiment_and_method", caption, by_method, show)
    else:
        yield needs("both X-ray and NMR chains, in the column experiment of chains.tsv")
    if groups:
        yield report.table("by_experiment", "Accuracy by experiment.", means, _OF_GROUPS)


def _experiment_by_method(evaluation: Evaluation) -> pd.DataFrame:
    q3 = evaluation.on_headline(evaluation.scores.values["q3"])
    experiment = evaluation.facts["experiment"].to_numpy()[evaluation.headline_chains]
    xray, nmr = q3[:, experiment == "X-ray"], q3[:, experiment == "NMR"]
    replicates = replicate_means(list(xray)) - replicate_means(list(nmr), SEED + 1)
    low, high = np.array([percentile_interval(row, min(xray.shape[1], nmr.shape[1])) for row in replicates]).T
    names = evaluation.names(evaluation.headline_methods)
    table = pd.DataFrame({"method": names, "q3_xray": xray.mean(axis=1), "q3_nmr": nmr.mean(axis=1)})
    gap = table["q3_xray"] - table["q3_nmr"]
    return table.assign(xray_minus_nmr=gap, xray_minus_nmr_low=low, xray_minus_nmr_high=high)


def _novelty(report: Report, chains: pd.DataFrame) -> Iterator[Block]:
    is_novel, has_homologue = (chains["novel"].eq(flag).to_numpy(bool, na_value=False) for flag in (True, False))
    if not (is_novel.any() and has_homologue.any()):
        yield needs("the column novel in chains.tsv, with both kinds of chain predicted by all headline methods")
        return
    means = group_means(chains["q3_mean"].to_numpy(), {"Novel": is_novel, "With a homologue": has_homologue})
    yield Finding(
        "Homologues",
        "Homologues of known structures were predicted a little better: by PSIPRED, near 80% against 76 to 77%.",
        f"Against novel chains, homologues are predicted {_difference(means, 'With a homologue', 'Novel')}.",
    )
    yield report.table("by_novelty", "Accuracy on novel chains and on homologues.", means, _OF_GROUPS)
    methods = report.evaluation.headline_methods
    q3 = report.evaluation.scores.values["q3"][methods][:, chains.index]
    new, known = q3[:, is_novel].mean(axis=1), q3[:, has_homologue].mean(axis=1)
    table = {
        "method": report.evaluation.names(methods),
        "q3_novel": new,
        "q3_homologous": known,
        "q3_change": known - new,
    }
    yield report.table("by_novelty_and_method", "The same chains, for each method.", pd.DataFrame(table))


def _length(report: Report, chains: pd.DataFrame, csv: str) -> Iterator[Block]:
    yield Text(_correlation(chains, chains["residues"].map(np.log), "the logarithm of length"))
    figure = figures.accuracy_against(chains, "residues", "Observed residues", logarithmic=True)
    yield report.plot("length", "Accuracy against length. A point leads to its chain.", figure, csv)
    means = group_means(chains["q3_mean"].to_numpy(), binned(chains["residues"].to_numpy(), LENGTH_EDGES))
    yield report.table("by_length", "Accuracy by the number of observed residues.", means, _OF_GROUPS)


def _family_size(report: Report, headline: Ranking) -> Iterator[Block]:
    """Each method by the size of its own alignments."""
    evaluation = report.evaluation
    names, chains = evaluation.names(evaluation.headline_methods), evaluation.headline_chains
    q3 = dict(zip(names, evaluation.on_headline(evaluation.scores.values["q3"]), strict=True))
    sizes = {name: family_sizes(evaluation, name)[chains] for name in names}
    rows = [
        (name, label, group.sum(), q3[name][group].mean(), standard_error(q3[name][group]))
        for name in names
        for label, group in binned(sizes[name], FAMILY_EDGES).items()
        if group.any()
    ]
    if not rows:
        yield needs("the column family_size in the table of a method of the headline subset")
        return
    best = next(name for name, _ in headline.best_first if (sizes[name] >= 1).any())
    known, large = ~np.isnan(sizes[best]), sizes[best] > LARGE_FAMILY
    share = words.percent(100 * large.sum() / known.sum())
    here = f"For {report.label(best)}, {share} of chains have over {LARGE_FAMILY} sequences"
    if large.any():
        gain = q3[best][large].mean() - q3[best][known].mean()
        here += f"; its mean on those differs from that on all by {words.number(gain, '+.1f')} points"
    paper = "A fifth of the chains had over 100 homologues, and PROFphd was four points above its mean on those."
    yield Finding("Large families", paper, f"{here}.")
    table = pd.DataFrame(rows, columns=["method", "group", "chains", "q3", "q3_se"])
    order = list(binned(sizes[best], FAMILY_EDGES))
    figure = figures.by_family_size(table, report.styles, "q3", order, f"Mean {figures.Q3}")
    caption = "Each method's accuracy by the size of its own alignments. Bars reach one standard error to each side."
    yield report.plot("by_family_size", caption, figure, table)


def _difference(means: pd.DataFrame, first: str, second: str) -> str | None:
    if not (found := contrast(means, first, second)):
        return None
    difference, margin = found
    size = f"{words.number(abs(difference))} points {'worse' if difference < 0 else 'better'}"
    if margin is None:
        return f"{size} (too few chains to test)"
    limits = words.interval(difference - margin, difference + margin)
    return f"{size} (95% interval {limits}: {'significant' if abs(difference) > margin else 'not significant'})"


def _correlation(chains: pd.DataFrame, values: "pd.Series[float]", what: str) -> str:
    found = correlation(np.asarray(values, float), chains["q3_mean"].to_numpy())
    if not found:
        return f"A correlation with {what} needs {FEWEST_FOR_INTERVAL} chains that differ in it."
    count, r, p = found
    return f"The correlation with {what} is {words.number(r, '+.2f')} over {count:,} chains ({words.p_phrase(p)})."


def correlation(x: Floats, y: Floats) -> tuple[int, float, float] | None:
    """The chains where both are known, Pearson's r and its p-value; None if they are too few, or do not vary."""
    known = ~(np.isnan(x) | np.isnan(y))
    x, y = x[known], y[known]
    if len(x) < FEWEST_FOR_INTERVAL or np.ptp(x) < 1e-9 or np.ptp(y) < 1e-9:
        return None
    x, y = x - x.mean(), y - y.mean()
    r = float((x * y).sum() / math.sqrt((x * x).sum() * (y * y).sum()))
    error = math.sqrt(max(1 - r * r, 0) / (len(x) - 2))
    return len(x), r, float(t_test(r, error, len(x) - 2))


def binned(values: Floats, edges: tuple[int, ...]) -> dict[str, Flags]:
    """Whole numbers in ranges that start at `edges`."""
    closed = {
        f"{low}–{high - 1}" if high > low + 1 else str(low): (values >= low) & (values < high)
        for low, high in pairwise(edges)
    }
    return closed | {f"{edges[-1]} or more": values >= edges[-1]}


def quartiles(resolution: Floats) -> dict[str, Flags]:
    """Four groups by resolution. Chains of equal resolution stay together, so their sizes may differ."""
    known = resolution[~np.isnan(resolution)]
    if not len(known):
        return {}
    quarter = np.where(np.isnan(resolution), -1, np.percentile(known, [25, 50, 75]).searchsorted(resolution))
    groups = [quarter == number for number in range(4) if (quarter == number).any()]
    return {f"{resolution[group].min():.2f}–{resolution[group].max():.2f} Å": group for group in groups}


def group_means(values: Floats, groups: Mapping[str, Flags]) -> pd.DataFrame:
    """The mean of each group that has chains, with its standard error and interval."""
    samples = {label: sample for label, group in groups.items() if len(sample := values[group & ~np.isnan(values)])}
    low, high = mean_intervals(list(samples.values())).T
    return pd.DataFrame(
        {
            "group": list(samples),
            "chains": np.array([len(sample) for sample in samples.values()], int),
            "q3_mean": [sample.mean() for sample in samples.values()],
            "q3_mean_se": [standard_error(sample) for sample in samples.values()],
            "q3_mean_low": low,
            "q3_mean_high": high,
        }
    )


def standard_error(sample: Floats) -> float:
    return float(sample.std(ddof=1)) / math.sqrt(len(sample)) if len(sample) > 1 else math.nan


def contrast(means: pd.DataFrame, first: str, second: str) -> tuple[float, float | None] | None:
    """One group's mean minus another's, and half of Welch's 95% interval for it; None without both groups."""
    rows = means.set_index("group").reindex([first, second])
    if rows["chains"].isna().any():
        return None
    chains, mean, error = rows[["chains", "q3_mean", "q3_mean_se"]].to_numpy().T
    difference, variance = float(mean[0] - mean[1]), float((error**2).sum())
    if chains.min() < FEWEST_FOR_INTERVAL or not variance:
        return difference, None
    degrees = int(variance**2 / (error**4 / (chains - 1)).sum())
    return difference, t_critical(degrees) * math.sqrt(variance)


def family_sizes(evaluation: Evaluation, method: str) -> Floats:
    """The number of sequences in the method's alignment of each chain; NaN where it is not given."""
    sizes = evaluation.snapshot.methods[method].facts["family_size"]
    return sizes.reindex(range(len(evaluation.snapshot.chains))).to_numpy(float)
