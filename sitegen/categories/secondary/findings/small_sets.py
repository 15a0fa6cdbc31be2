"""The paper's Figure 1: what a test on a few chains would have concluded, and what cherry-picking gains."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sitegen.categories.secondary.findings import Q3, grid
from sitegen.categories.secondary.scoring import details, headline_means
from sitegen.common.arrays import Floats, Integers
from sitegen.figures.methods import lines
from sitegen.figures.theme import axis, figure
from sitegen.ranking.bootstrap import SEED
from sitegen.ranking.rankings import Ranking, eva_ranks, significant_difference
from sitegen.site import words
from sitegen.site.blocks import Block, Finding, Heading, Pair, needs
from sitegen.site.report import Report

COMMON, DIFFERING = 11, 29  # CAFASP2's numbers
SERIES, SERIES_LENGTH = 11, 200
DRAWS = SERIES * SERIES_LENGTH
SETTLED_WITHIN = 1.0  # points of Q3
SUBMITTED = (DIFFERING, 20, 11, 5, 1)  # chains of a draw, by a method that picks
_DRAWS_SHOWN = 50
_QUOTED = 5  # the number of chains submitted that the finding quotes


def draw_chains(generator: np.random.Generator, population: int, size: int, draws: int) -> Integers:
    """(draw, size), without replacement. Floyd's algorithm, whose cost does not grow with the population."""
    chosen = np.empty((size, draws), np.int32)
    for step, limit in enumerate(range(population - size, population)):
        candidate = generator.integers(0, limit + 1, draws, np.int32)
        chosen[step] = np.where((chosen[:step] == candidate).any(axis=0), limit, candidate)
    return chosen.T.astype(np.int64)


def drawn_means(q3: Floats) -> dict[str, Floats]:
    """From (method, chain), the means as (draw, method) in each design: the same chains for all, or differing."""
    generator, population = np.random.default_rng(SEED), q3.shape[1]
    common = q3[:, draw_chains(generator, population, COMMON, DRAWS)].mean(axis=2).T
    differing = np.column_stack([row[draw_chains(generator, population, DIFFERING, DRAWS)].mean(axis=1) for row in q3])
    return {f"{COMMON} common": common, f"{DIFFERING} differing": differing}


def compare_designs(means: dict[str, Floats], truth: Floats) -> pd.DataFrame:
    """How far each design's draws stray from the methods' true means."""
    rows = []
    for design, values in means.items():
        # Methods that rise and fall together keep their order: what upsets it is the spread of their differences.
        relative = values - values.mean(axis=1, keepdims=True)
        gap_sd = np.sqrt(2 * relative.var(axis=0, ddof=1).sum() / (len(truth) - 1))
        is_upset = (eva_ranks(values, 0)[:, truth >= truth.max() - 1e-9] > 1).all(axis=1)
        astray = (abs(running_means(values) - truth) > SETTLED_WITHIN).any(axis=2)
        settled = int(np.median((astray * np.arange(1, SERIES_LENGTH + 1)).max(axis=1))) + 1  # after the last astray
        draws = settled if settled <= SERIES_LENGTH else None
        rows.append((design, values.std(axis=0, ddof=1).mean(), gap_sd, 100 * is_upset.mean(), draws))
    table = pd.DataFrame(rows, columns=["design", "draw_sd", "gap_sd", "upset_percent", "draws_to_settle"])
    return table.astype({"draws_to_settle": "Int64"})


def running_means(values: Floats) -> Floats:
    """The mean of the draws so far, as (series, draw, method)."""
    totals: Floats = values.reshape(SERIES, SERIES_LENGTH, -1).cumsum(axis=1)
    return totals / np.arange(1, SERIES_LENGTH + 1)[:, None]


def cherry_picking(q3: Floats, reliability: Floats, methods: Sequence[str]) -> pd.DataFrame:
    """How often a method comes first if, of each draw, it alone submits only the chains that it is surest of."""
    draws = draw_chains(np.random.default_rng(SEED), q3.shape[1], DIFFERING, DRAWS)
    honest = q3[:, draws].mean(axis=2)
    rows = []
    for number in np.flatnonzero(~np.isnan(reliability).any(axis=1)).tolist():
        surest_first = np.argsort(-reliability[number], kind="stable")
        places = np.sort(surest_first.argsort().take(draws), axis=1)
        totals = q3[number][surest_first].take(places).cumsum(axis=1)
        best_other = np.delete(honest, number, axis=0).max(axis=0)
        for submitted in SUBMITTED:
            means = totals[:, submitted - 1] / submitted
            rows.append((methods[number], submitted, means.mean(), 100 * (means >= best_other - 1e-9).mean()))
    return pd.DataFrame(rows, columns=["method", "submitted", "q3", "first_percent"])


def blocks(report: Report, headline: Ranking) -> Iterator[Block]:
    yield from report.content("small-sets.md")
    if headline.size <= DIFFERING or len(headline.names) < 2:
        yield needs(f"two methods with more than {DIFFERING} ranked chains in common")
        return
    q3 = report.evaluation.on_headline(report.evaluation.scores.values["q3"])
    means = drawn_means(q3)
    designs = compare_designs(means, q3.mean(axis=1))
    yield from _spread(report, headline, means, designs)
    yield Heading("How many draws until the mean settles?", "settling")
    yield from _settling(report, headline, means, designs)
    yield Heading("Cherry-picking", "cherry-picking")
    yield from _cherry_picking(report, headline, q3)


def _draw_plots(report: Report, headline: Ranking, name: str, values: dict[str, Floats], caption: str) -> Pair:
    """A figure for each design, on one scale. `values` holds Q3 as (draw, method)."""
    q3 = np.array(list(values.values()))
    table = grid(design=values, draw=range(1, q3.shape[1] + 1), method=headline.names).assign(q3=q3.ravel())
    csv = report.data(name, words.first_sentence(caption.format("each design")), table)
    y = axis(f"Mean {Q3}", range=[float(q3.min()) - 1, float(q3.max()) + 1])
    plots = []
    for design in values:
        data = lines(table[table["design"] == design], report.styles, "draw", "q3", "lines")
        drawn = figure(data, axis("Draw"), y, height=340)
        plots.append(report.plot(f"{name}-{design.split()[0]}", caption.format(f"{design} chains"), drawn, csv))
    return Pair(plots)


def _spread(report: Report, headline: Ranking, means: dict[str, Floats], designs: pd.DataFrame) -> Iterator[Block]:
    values, methods = np.hstack(list(means.values())), len(headline.names)  # a column for each design and method
    margins = [significant_difference(headline.sigma, size) for size in (COMMON, DIFFERING)]
    places = np.hstack([eva_ranks(own, 0) for own in means.values()])
    ranks = np.hstack([eva_ranks(own, margin) for own, margin in zip(means.values(), margins, strict=True)])
    spread = grid(design=means, method=headline.names).assign(
        q3=np.tile(headline.summary["q3"], len(means)),
        draw_low=values.min(axis=0),
        draw_high=values.max(axis=0),
        draw_sd=values.std(axis=0, ddof=1),
        best_place=places.min(axis=0),
        worst_place=places.max(axis=0),
        best_rank=ranks.min(axis=0),
        worst_rank=ranks.max(axis=0),
        first_percent=100 * (places == 1).mean(axis=0),
    )
    common, differing = designs.to_dict("records")
    winners = spread[spread["best_place"] == 1].groupby("design").size()
    extremes = spread[(spread["best_place"] == 1) & (spread["worst_place"] == methods)]["method"].nunique()
    yield Finding(
        "Ranks from few chains",
        "Most methods came first in one draw and last in another.",
        f"Of {methods} methods, {winners[common['design']]} come first in some draw of {COMMON} common chains, and "
        f"{winners[differing['design']]} in some draw of {DIFFERING} differing ones. "
        f"{extremes or 'No method'} {'come' if extremes > 1 else 'comes'} both first and last.",
    )
    steadier = "common" if common["gap_sd"] < differing["gap_sd"] else "differing"
    verdict = f"So {steadier} chains compare methods more steadily."
    if math.isclose(common["gap_sd"], differing["gap_sd"], rel_tol=0.1):
        verdict = f"So {COMMON} common chains are worth about as much as {DIFFERING} differing ones."
    if headline.size < 3 * DIFFERING:
        verdict = f"Draws of {DIFFERING} from only {headline.size} chains overlap too much to tell which is steadier."
    yield Finding(
        "Common against differing chains",
        f"{COMMON} common chains gave steadier results than {DIFFERING} that differed between the methods.",
        f"The gap between two methods varies by {words.number(common['gap_sd'])} points (SD) on {COMMON} common "
        f"chains and by {words.number(differing['gap_sd'])} on {DIFFERING} differing ones. {verdict} "
        f"A single method's mean varies by {words.number(common['draw_sd'])} and "
        f"{words.number(differing['draw_sd'])}.",
    )
    shown = {design: own[:_DRAWS_SHOWN] for design, own in means.items()}
    caption = f"Each method's mean in the first {_DRAWS_SHOWN} draws of {{}}. Where lines cross, the order changes."
    yield _draw_plots(report, headline, "small_sets_draws", shown, caption)
    caption = (
        f"Each method's spread over {DRAWS:,} draws. A place orders the means as they fall; a rank follows EVA's rule, "
        "with ΔQ for the size of the draw."
    )
    yield report.table("small_sets_spread", caption, spread, grouped_by="design")


def _settling(report: Report, headline: Ranking, means: dict[str, Floats], designs: pd.DataFrame) -> Iterator[Block]:
    common, differing = (
        f"{SERIES_LENGTH + 1} or later" if pd.isna(draws) else str(draws) for draws in designs["draws_to_settle"]
    )
    yield Finding(
        "Draws until the mean settles",
        f"About 30 draws of {COMMON} common chains, and more than 60 of {DIFFERING} differing ones, by a criterion "
        "that it does not state.",
        f"Every method's running mean stays within {SETTLED_WITHIN:g} point of its true mean from draw {common} on "
        f"with {COMMON} common chains, and from draw {differing} on with {DIFFERING} differing ones.",
    )
    running = {design: running_means(own)[0][: 2 * _DRAWS_SHOWN] for design, own in means.items()}
    caption = "The running mean over one series of draws of {}. It tends to the mean on the whole subset."
    yield _draw_plots(report, headline, "small_sets_running", running, caption)
    caption = f"The two designs compared. Draws to settle is the median of {SERIES} series of {SERIES_LENGTH}."
    yield report.table("small_sets_designs", caption, designs)


def _cherry_picking(report: Report, headline: Ranking, q3: Floats) -> Iterator[Block]:
    reliability = headline_means(report.evaluation, details(report.evaluation).mean_reliability)
    table = cherry_picking(q3, reliability, headline.names)
    if table.empty:
        yield needs("a method with a reliability for every chain of the headline subset")
        return
    honest, picky = (table[table["submitted"] == count].set_index("method") for count in (DIFFERING, _QUOTED))
    gains = picky[["q3", "first_percent"]] - honest[["q3", "first_percent"]]
    most = str(gains["first_percent"].idxmax())
    yield Finding(
        "Cherry-picking",
        "Every method with a reliability index could be made the winner of any draw, by submitting only its surest "
        "chains.",
        f"Submitting only its surest {_QUOTED} of {DIFFERING} chains moves a method's mean by "
        f"{words.span(gains['q3'].tolist(), '+.1f')} points. It does most for {report.label(most)}, which then wins "
        f"{words.percent(picky['first_percent'][most])} of draws, against "
        f"{words.percent(honest['first_percent'][most])} with all chains.",
    )
    caption = (
        f"How often a method comes first when it alone submits only the surest of {DIFFERING} drawn chains. It "
        "chooses by its mean reliability, without knowing the structures. This is why only common chains are ranked."
    )
    x = axis("Chains submitted", autorange="reversed", tickvals=list(SUBMITTED))
    data = lines(table, report.styles, "submitted", "first_percent")
    yield report.plot("cherry_picking", caption, figure(data, x, axis("Draws won (%)", range=[-3, 103])), table)
