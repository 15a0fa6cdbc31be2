"""The sentences that say who leads and how sure that is, for the pages, `score` and `table` alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sitegen.ranking.bootstrap import ALPHA, FEWEST_FOR_INTERVAL
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.paired import TIE
from sitegen.ranking.rankings import WHY_UNRANKED, Ranking, RankRule
from sitegen.site import words
from sitegen.site.cross_checks import CrossCheck, targets_in

_MOST_NAMED = 5


class Verdict(NamedTuple):
    lead: str
    detail: str = ""  # how the rule works
    caveats: Sequence[str] = ()  # these must stand wherever the lead does

    @property
    def sentence(self) -> str:
        return " ".join([self.lead, *self.caveats])


def headline_verdict(evaluation: Evaluation) -> Verdict:
    return who_leads(evaluation, evaluation.headline) if evaluation.headline else _no_subset(evaluation)


def who_leads(evaluation: Evaluation, ranking: Ranking) -> Verdict:
    """For a ranking of the evaluation, of one of its other selections, or of one of its weeks."""
    evaluation, labels = evaluation.of(ranking), evaluation.evaluations.labels
    targets, measure = targets_in(evaluation, ranking), ranking.measure
    ranks = dict(zip(ranking.names, ranking.ranks.tolist(), strict=True))
    leaders = {name: mean for name, mean in ranking.best_first if ranks[name] == 1}
    if len(leaders) == 2:
        leaders = {name: leaders[name] for name in sorted(leaders, key=lambda name: labels[name].casefold())}
        spelled = " and ".join(dict.fromkeys(words.number(mean, measure.form) for mean in leaders.values()))
    else:
        spelled = words.span(list(leaders.values()), measure.form)
    result = evaluation.category.achievement.format(words.with_unit(spelled, measure))
    who = words.listed([labels[name] for name in leaders], 3)
    # The last week's ranking is the headline. Earlier weeks have no other rankings to be checked against.
    same = next((one for one in evaluation.rankings if one.subset == ranking.subset), None)
    others = list(_outside_the_headline(evaluation)) if same and same is evaluation.headline else []
    if len(ranks) == 1:
        return Verdict(f"{who} gets {result} on {targets}.", "There is no other method to compare it with.", others)
    if not ranking.is_ranked:
        return Verdict(_too_few(evaluation, ranking), rank_rule(evaluation, ranking), others)
    if len(leaders) == len(ranks):
        lead = f"No method leads significantly: {who} get {result} on {targets}."
    elif len(leaders) == 1:
        lead = f"{who} leads with {result} on {targets}. {_how_significant(evaluation, ranking, checked=bool(same))}"
    else:
        lead = f"{who} share the lead, with {result} on {targets}. No significant gap sets one of them apart."
        if ranking.beats[np.ix_(ranking.ranks == 1, ranking.ranks > 1)].all():
            lead += f" {words.all_of(len(leaders)).capitalize()} are ahead of the rest."
    caveats = list(left_out_by(evaluation, ranking, list(leaders)))
    if same and (doubts := CrossCheck(evaluation, same).disagreements()):
        caveats += doubts
        others = [f"And {one.removeprefix('But ')}" if one.startswith("But ") else one for one in others]
    return Verdict(lead, _explanation(evaluation, ranking, len(leaders)), caveats + others)


def condition_of(ranking: Ranking) -> str:
    """Such as: buried below 25%. Empty for a measure that has no condition."""
    condition, unit = ranking.measure.condition, ranking.measure.unit
    return f"{condition.replace('_', ' ')} {ranking.summary[condition][0]:g}{unit}" if condition else ""


def rank_rule(evaluation: Evaluation, ranking: Ranking) -> str:
    """How to read a table's ranks, or why it has none."""
    measure = ranking.measure
    if not ranking.is_ranked:
        reason = WHY_UNRANKED.replace("chains", evaluation.category.targets)
        return " ".join([reason, *copies_as_one(ranking)])
    if evaluation.category.rank_rule == "paired":
        rule = f"A rank is 1 plus the number of methods that are better in {measure.plain} by the paired test."
    else:
        delta = words.number(ranking.delta, measure.gap_form)
        rule = f"A new rank starts at each gap in {measure.plain} wider than ΔQ\u00a0=\u00a0{delta}."
    return " ".join([rule, *_further_rules(evaluation.of(ranking), ranking)])


def _further_rules(evaluation: Evaluation, ranking: Ranking) -> Iterator[str]:
    """What else decides whether one method beats another."""
    if evaluation.entries.has_runs(ranking.subset.methods):
        yield "A lead counts only if it passes the paired test, which allows for the spread of the runs."
    yield from penalty(evaluation, ranking, evaluation.category.rank_rule)
    yield from copies_as_one(ranking)


def penalty(evaluation: Evaluation, ranking: Ranking, rule: RankRule) -> Iterator[str]:
    """The rule on targets that were left out, if it bears on one of the ranking's methods."""
    who, penalised = "method", ranking.summary["missing"] > 0
    if rule == "gaps":
        who, penalised = "partial method", penalised & evaluation.partial[list(ranking.subset.methods)]
    if evaluation.entries.penalises_left_out and penalised.any():
        lacked = f"each {evaluation.category.target} that the method lacks"
        yield f"A {who}'s lead counts only if it still holds with the worst score on {lacked}."


def copies_as_one(ranking: Ranking) -> Iterator[str]:
    if ranking.observations < ranking.size:
        yield f"Ranks, tests and intervals count copies once, so {ranking.size:,} count as {ranking.observations:,}."


def _too_few(evaluation: Evaluation, ranking: Ranking) -> str:
    if not evaluation.selection.is_named:
        common = words.counted(ranking.size, evaluation.noun)
        return f"{len(ranking.names)} methods have only {common} in common, too few to say which leads."
    targets = targets_in(evaluation, ranking).removeprefix("the ")
    distinct = f" ({ranking.observations:,} if copies count once)" if ranking.observations < ranking.size else ""
    return f"The {targets}{distinct} {'is' if ranking.size == 1 else 'are'} too few to say which method leads."


def _how_significant(evaluation: Evaluation, ranking: Ranking, *, checked: bool) -> str:
    """The lead of a single method."""
    leader = int(ranking.ranks.argmin())
    rivals = [row for row in range(len(ranking.names)) if row != leader]
    if evaluation.category.rank_rule == "paired":
        close = [evaluation.evaluations.labels[ranking.names[row]] for row in rivals if not ranking.beats[leader, row]]
        return f"The lead is significant, except over {words.listed(close)}." if close else "The lead is significant."
    if not checked:
        return "The lead is significant by EVA's rule."
    methods = ranking.subset.methods
    if evaluation.head_to_head.beats()[methods[leader], [methods[row] for row in rivals]].all():
        return "The lead is significant."
    return "The lead is significant by EVA's rule, but not by the paired test."


def left_out_by(evaluation: Evaluation, ranking: Ranking, leaders: Sequence[str]) -> Iterator[str]:
    """What these methods of a ranking left out, if anything."""
    missing = dict(zip(ranking.names, ranking.summary["missing"].tolist(), strict=True))
    labels, noun = evaluation.evaluations.labels, evaluation.category.target
    verb = "lacks a blind prediction for" if evaluation.selection.is_blind else "left out"
    lacking = sorted((name for name in leaders if missing[name]), key=lambda name: -missing[name])
    named = lacking if len(lacking) <= _MOST_NAMED else lacking[: _MOST_NAMED - 1]
    yield from (f"{labels[name]} {verb} {words.counted(missing[name], noun)}." for name in named)
    if rest := lacking[len(named) :]:
        yield f"Each of {len(rest):,} others {verb} at most {words.counted(missing[rest[0]], noun)}."


def _outside_the_headline(evaluation: Evaluation) -> Iterator[str]:
    """What a reader must know of the methods that the headline does not have."""
    headline, labels, is_blind = evaluation.headline, evaluation.evaluations.labels, evaluation.selection.is_blind
    assert headline
    for ranking in evaluation.leading[1:]:
        best = ranking.best_first[0][0]
        if best not in headline.names and set(headline.names) & set(ranking.names):
            fewer = f"predicted fewer {evaluation.category.targets}" + (" blind" if is_blind else "")
            yield f"But {labels[best]}, which {fewer}, has the best mean on {targets_in(evaluation, ranking)}."
            yield from left_out_by(evaluation, ranking, [best])
            break
    if len(set(map(condition_of, evaluation.leading))) > 1:
        yield f"This compares only the methods scored with {condition_of(headline)}; others are ranked separately."
    cohort = next(cohort for cohort in evaluation.cohorts if cohort[headline.subset.methods[0]])
    rivals = evaluation.names([method for method in evaluation.ranked if cohort[method]])
    outside = [labels[name] for name in rivals if name not in headline.names]
    if is_blind and outside:
        yield f"This leaves out {words.listed(outside, 8)}, which made too few blind predictions."


def _explanation(evaluation: Evaluation, ranking: Ranking, leaders: int) -> str:
    target, targets, labels = evaluation.category.target, evaluation.category.targets, evaluation.evaluations.labels
    further = list(_further_rules(evaluation, ranking))
    if evaluation.category.rank_rule == "paired":
        rule = (
            f"Scores differ far more between {targets} than between methods, so each pair of methods is compared "
            f"{target} by {target}. A method has rank 1 unless another beats it by more than chance would explain."
        )
        return " ".join([rule, *further])
    rule = (
        f"Scores vary from {target} to {target}, so a small gap may be chance. By EVA's rule, two methods get "
        "different ranks only if the gap is wider than the typical error of a mean, called ΔQ: here "
        f"{words.gap(ranking.delta, ranking.measure)}."
    )
    means = [mean for _, mean in ranking.best_first]
    if leaders < len(means):
        (last, its_mean), (follower, behind) = ranking.best_first[leaders - 1 : leaders + 1]
        who = labels[last] if leaders == 1 else f"The weakest of the leaders, {labels[last]},"
        rule += f" {who} is {words.gap(its_mean - behind, ranking.measure)} ahead of {labels[follower]}."
    elif np.abs(np.diff(means)).max() <= ranking.delta + TIE:
        rule += " No method is that far ahead of the next."
    return " ".join([rule, *further])


def second_opinion(evaluation: Evaluation, ranking: Ranking) -> str:
    """Where the paired test, on each pair's own common targets, disagrees with EVA's rule."""
    ranks, labels = dict(zip(ranking.names, ranking.ranks.tolist(), strict=True)), evaluation.evaluations.labels
    doubted, parted, target = [], [], evaluation.category.target
    for row in evaluation.pairs().dropna(subset="p_holm").to_dict("records"):
        if row["method"] in ranks and row["opponent"] in ranks:
            why = words.p_phrase(row["p_holm"])
            if row["p_holm"] < ALPHA and not row["winner"]:
                why = f"counting the {evaluation.category.targets} that were left out"
            pair = f"{labels[row['method']]} from {labels[row['opponent']]} ({why})"
            share_a_rank = ranks[row["method"]] == ranks[row["opponent"]]
            if not share_a_rank and not row["winner"]:
                doubted.append(pair)
            elif share_a_rank and row["winner"]:
                parted.append(pair)
    sentences = [f"A second check, the paired test, compares two methods {target} by {target}."]
    if doubted:
        sentences.append(f"Though their ranks differ, it cannot tell {words.listed(doubted, 3)}.")
    if parted:
        sentences.append(f"Though they share a rank, it can tell {words.listed(parted, 3)}.")
    return " ".join(sentences if doubted or parted else [*sentences, "It agrees with these ranks."])


def duel(evaluation: Evaluation, pair: Mapping[Any, Any]) -> str:
    """A row of the head-to-head table, in words."""
    category, labels = evaluation.category, evaluation.evaluations.labels
    method, opponent, measure = labels[pair["method"]], labels[pair["opponent"]], category.headline
    if not pair["chains"]:
        blind = " blind" if evaluation.selection.is_blind else ""
        return f"There is no ranked {category.target} that both {method} and {opponent} predicted{blind}."
    is_behind = measure.sign * pair["difference"] < 0
    gap = f"{words.gap(pair['difference'], measure)} {'behind' if is_behind else 'ahead of'}"
    if abs(pair["difference"]) < TIE:
        gap = "level with"
    opening = f"On their {words.counted(pair['chains'], f'common {category.target}')}, {method} is {gap} {opponent}"
    if pair["chains"] < FEWEST_FOR_INTERVAL:
        return f"{opening}. That is too few {category.targets} for a test."
    limits = words.interval(pair["difference_low"], pair["difference_high"], f"+{measure.gap_form}")
    outcome = "finds this significant" if pair["p_holm"] < ALPHA else "does not find this significant"
    p_value = words.p_phrase(pair["p_holm"])
    text = f"{opening} (95% interval {limits}). The paired test {outcome} ({p_value}, corrected)."
    if pair["p_holm"] < ALPHA and not pair["winner"]:
        ahead, missing = (opponent, pair["opponent_missing"]) if is_behind else (method, pair["missing"])
        lacked = words.counted(missing, category.target)
        text += f" But that is not a win: it does not hold if {ahead} gets the worst score on the {lacked} it lacks."
    return text


def why_absent(evaluation: Evaluation) -> list[str]:
    """Sentences that say why some of a category's methods are in none of a selection's leading tables."""
    selection, target, labels = evaluation.selection, evaluation.category.target, evaluation.evaluations.labels
    placed = {method for ranking in evaluation.leading for method in ranking.subset.methods}
    # A method whose runs have no target in common has no prediction, and so is not among the ranked.
    with_runs = [method for method, runs in evaluation.runs.items() if evaluation.predicted[runs].any()]
    absent = {*evaluation.ranked, *(method for method in with_runs if evaluation.methods[method].about.ranked)} - placed
    sentences, by_reason = [], defaultdict(list)
    for method in sorted(absent):
        label = labels[evaluation.methods[method].name]
        if method in with_runs and not evaluation.predicted[method].any():
            by_reason[f"had no {target} that every run predicted"].append(label)
        elif selection.is_named:
            if lacking := (evaluation.rankable & ~evaluation.scorable.predictions[method]).sum():
                whole = f"{words.counted(evaluation.rankable.sum(), target)} of {selection.title}"
                sentences.append(f"{label} lacks {lacking:,} of the {whole}, so it is not ranked there.")
        elif evaluation.eligible[method].any():
            by_reason[f"had no {target} in common with {'the ranked methods' if placed else 'another'}"].append(label)
        elif selection.is_blind:
            by_reason["made no blind prediction that counts"].append(label)
        else:
            by_reason[f"predicted no {target} that counts for ranks"].append(label)
    for reason, names in by_reason.items():
        not_ranked = "is not ranked: it" if len(names) == 1 else "are not ranked: they"
        sentences.append(f"{words.listed(names, 8)} {not_ranked} {reason}.")
    return sentences


def _no_subset(evaluation: Evaluation) -> Verdict:
    category, scored = evaluation.category, evaluation.scorable.predictions
    target, targets = category.target, category.targets
    if not len(evaluation.snapshot.chains):
        return Verdict(f"There are no {targets} yet.", "Add observed structures, then each method's predictions.")
    if not evaluation.predicted.any():
        detail = f"The ranking appears once a method has predicted some {targets}."
        return Verdict("There are no predictions yet.", detail)
    if not scored.any():
        detail = f"The {targets} lack the observations to score them against."
        return Verdict("No prediction can be scored yet.", detail)
    if not evaluation.ranked and (reasons := why_absent(evaluation)):
        return Verdict("No method can be ranked yet.", " ".join(reasons))
    if not scored[evaluation.ranked].any():
        return Verdict("No method is entered for the ranking.", "Every method with predictions has ranked = false.")
    if not evaluation.eligible.any():
        detail = f"The ranked methods predicted only {targets} {category.ranks.others}, or copies, which never count."
        if evaluation.rankable.any():
            return Verdict(f"No {target} that counts for the ranking has been predicted yet.", detail)
        return Verdict(f"There is no {category.ranks.adjective} {target} to rank the methods on.", detail)
    detail = f"A fair comparison needs the same {targets} for every method."
    return Verdict(f"No two methods have a ranked {target} in common, so none can be said to lead.", detail)
