"""The embedded search for homologues: Smith-Waterman with BLOSUM62 and gaps of 11 + 1 a residue, as in blastp."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyopal
from scoring_matrices.lib import ScoringMatrix

from sitegen.common.arrays import Floats
from sitegen.homology.seeds import BLOSUM62, SCORES, Words, candidates, encode, words_of

# Karlin-Altschul parameters of this scoring system, and of the correction for sequence ends (Altschul et al. 2001).
LAMBDA, K, ALPHA, BETA = 0.267, 0.041, 1.9, -30
CALIBRATION = 3  # points by which theory asks too much: with it, about one shuffled chain in 1,000 reaches E = 0.001
GAP_OPEN, GAP_EXTEND = 12, 1  # the first residue of a gap, and each further one
ADJUSTED_CALIBRATION = 2  # further points, so that adjusted scores reach E = 0.001 no later than blastp's
BIAS_MARGIN = 3  # times the charge for composition: on few kinds of residue, gaps pay even with adjusted scores
NEAR_MISS = 10  # points that a pair can gain from scores that are adjusted to its composition
NEARLY_WHOLE = 0.75  # of the score of the shorter sequence against itself
TENTHS = 10

# Likeness of composition alone is no homology.
GAPLESS_LAMBDA = 0.3176
ENTROPY = 0.44  # nats for each aligned pair, as in blastp
PSEUDOCOUNTS = 20
# Points for each aligned pair that likeness of composition gives away. Homologues have a little of it, which is let
# pass. Much of it also makes gaps pay, so beyond STRONG_EXCESS it is charged at a higher rate.
USUAL_EXCESS, STRONG_EXCESS, SURCHARGE = 0.09, 0.4, 1.5

_ODDS = np.exp(GAPLESS_LAMBDA * SCORES[:20, :20])
# Residues in a thousand (Robinson & Robinson 1991), in the order of the matrix.
_BACKGROUND = np.array([78, 51, 45, 54, 19, 43, 63, 74, 22, 51, 90, 57, 22, 39, 52, 71, 58, 13, 32, 64])

# What cloning adds to unrelated proteins. A shared tag of twenty residues would pass both the E-value and the curve.
_TAGS = re.compile(
    r"^.{0,25}?H{6,}(?:.{0,25}(?:LVPRGSH?M?|ENLYFQ[GS]?|LEVLFQGP|DDDDK|IEGR))?"
    r"|(?:(?:ENLYFQ|LEVLFQ|LVPRGS).{0,20}|KLAAALE|LE)?H{6,}.{0,10}$"
    r"|H{6,}|(?:SSG)?LVPRGSH?M?|(?:SSGVDLGT)?ENLYFQ[GS]?|LEVLFQGP|MASMTGGQQMGR?G?S?|MKTIIALSYIFCLVFA"
    r"|DYKDHDGDYKDHDI|DYKDDDDK?|(?:SA)?WSHPQFEK|EQKLISEEDL|YPYDVPDYA|GKPIPNPLLGLDST|GLNDIFEAQKIEWHE"
    r"|KETAAAKFERQHMDS(?!STSAA)|(?:G{2,4}S){3,}"
)
_NOT_SCORED = re.compile(f"[^{BLOSUM62.alphabet.rstrip('*')}]")
_ALIGNER = pyopal.Aligner(BLOSUM62, gap_open=GAP_OPEN, gap_extend=GAP_EXTEND)


class Query(NamedTuple):
    sequence: str
    least_score: float
    before: int  # only the targets with a lower index count


class Targets:
    """Some of them, from the index `start` on. They are indexed by the first task that needs it, where it runs."""

    def __init__(self, sequences: Sequence[str], start: int = 0) -> None:
        self.sequences, self.start = sequences, start

    @cached_property
    def index(self) -> tuple[Words, pyopal.Database]:
        texts = list(map(scorable, self.sequences))
        return words_of(texts), pyopal.Database(texts)


class Alignment(NamedTuple):
    distance: float  # points above the HSSP curve
    identity: float  # percent of the aligned pairs


def least_score(length: int, residues: int, sequences: int, evalue: float) -> float:
    """The score that a query of this length reaches `evalue` times by chance, in a database of this size."""
    space, end = float(length * max(residues, 1)), 0.0
    for _ in range(5):
        end = max(0.0, ALPHA / LAMBDA * math.log(K * space) + BETA)
        space = max(length - end, length / 4) * max(residues - sequences * end, residues / 4, 1)
    return math.log(K * space / evalue) / LAMBDA - CALIBRATION


def search(queries: Sequence[Query], targets: Targets) -> list[dict[int, float]]:
    """For each query, the plain scores of the targets that come near its least score, by their index."""
    (words, database), texts = targets.index, [without_tags(query.sequence) for query in queries]
    worth_aligning = candidates(texts, [query.least_score for query in queries], words)
    found: list[dict[int, float]] = []
    for query, text, flags in zip(queries, texts, worth_aligning, strict=True):
        chosen = np.flatnonzero(flags[: query.before - targets.start]).tolist()
        results = _ALIGNER.align(text, database.extract(chosen)) if chosen else []
        scores = ((targets.start + target, result.score) for target, result in zip(chosen, results, strict=True))
        found.append({target: score for target, score in scores if score >= query.least_score - NEAR_MISS})
    return found


def significant_alignment(query: str, target: str, plain_score: float, least: float) -> Alignment | None:
    """The best local alignment, or None where chance or composition explains its score.

    Where that of BLOSUM62 is not above the curve, one with adjusted scores, as blastp makes it, gets its turn.
    """
    query, target, found = without_tags(query), scorable(target), []
    ours, theirs = _shares(query), _shares(target)
    charge = _charge(ours, theirs)
    if plain_score >= least:
        is_copy = plain_score >= NEARLY_WHOLE * min(_own_score(query), _own_score(target))
        found += _alignments(query, target, SCORES - np.float64(0 if is_copy else charge), least)
    if not any(alignment.distance > 0 for alignment in found):
        needed = least - ADJUSTED_CALIBRATION + BIAS_MARGIN * charge
        found += _alignments(query, target, _adjusted_scores(ours, theirs), needed)
    return max(found, key=lambda alignment: alignment.distance, default=None)


def _own_score(sequence: str) -> int:
    return int(np.maximum(SCORES.diagonal()[encode(sequence)], 0).sum())


def _alignments(query: str, target: str, scores: Floats, least: float) -> list[Alignment]:
    """The best local alignment, if it scores `least`."""
    tenths = np.clip(np.round(TENTHS * scores), -127, 127)  # they must fit in a byte
    matrix = ScoringMatrix(tenths.tolist(), BLOSUM62.alphabet)
    aligner = pyopal.Aligner(matrix, gap_open=TENTHS * GAP_OPEN, gap_extend=TENTHS * GAP_EXTEND)
    database = pyopal.Database([target])
    if aligner.align(query, database)[0].score < TENTHS * least:
        return []
    (result,) = aligner.align(query, database, mode="full")
    # A step is a match (M), a mismatch (X), or a gap in the query (I) or in the target (D).
    steps = zip(result.alignment.replace("I", ""), query[result.query_start :], strict=False)
    pairs = [step for step, residue in steps if step != "D" and residue != "X"]
    identity = 100 * pairs.count("M") / max(len(pairs), 1)
    return [Alignment(hssp_distance(identity, len(pairs)), identity)]


def scorable(sequence: str) -> str:
    """With X for the letters that the matrices lack."""
    return _NOT_SCORED.sub("X", sequence)


def without_tags(sequence: str) -> str:
    return _TAGS.sub(lambda tag: "X" * len(tag[0]), scorable(sequence))


def _shares(sequence: str) -> Floats:
    counts = np.bincount(encode(sequence), minlength=20)[:20] + PSEUDOCOUNTS * _BACKGROUND / _BACKGROUND.sum()
    return np.asarray(counts / counts.sum())


def _charge(ours: Floats, theirs: Floats) -> float:
    """The points that each aligned pair must lose because the target is rich in the query's residues.

    The usual statistics hold where exp(lambda * score) averages one over chance pairs (Karlin & Altschul 1990).
    """
    excess = math.log(ours @ _ODDS @ theirs) / GAPLESS_LAMBDA
    return max(excess - USUAL_EXCESS + SURCHARGE * max(excess - STRONG_EXCESS, 0), 0)


def _adjusted_scores(ours: Floats, theirs: Floats) -> Floats:
    """BLOSUM62 as it would be for proteins of these two compositions (Yu & Altschul 2005).

    The nearest pair frequencies with the given sums and entropy are a power of its odds, scaled by row and column.
    """
    pairs = chance = np.outer(ours, theirs)
    power = step = 1.0
    for _ in range(4):
        pairs = pairs * _ODDS**step
        for _ in range(5):
            pairs *= (ours / pairs.sum(axis=1))[:, None]
            pairs *= theirs / pairs.sum(axis=0)
        log_odds = np.log(pairs / chance)
        step = power * (np.sqrt(ENTROPY / np.sum(pairs * log_odds)) - 1)  # the entropy goes with the power's square
        power += step
    scores = SCORES.astype(float)
    scores[:20, :20] = log_odds / GAPLESS_LAMBDA
    return scores


def hssp_distance(identity: float, aligned: int) -> float:
    """How many points a percent identity lies above the HSSP curve (Rost 1999). Gaps are not among the `aligned`."""
    if aligned <= 11:
        return identity - 100
    if aligned > 450:
        return identity - 19.5
    return identity - 480 * math.pow(aligned, -0.32 * (1 + math.exp(-aligned / 1000)))
