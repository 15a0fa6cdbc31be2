"""Picks the few sequences that are worth aligning with a query, by similar words and gapless extension.

As in BLAST, but with one spaced word of four residues in place of two words of three, for far fewer chance hits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scoring_matrices.lib import ScoringMatrix

from sitegen.common.arrays import Codes
from sitegen.common.compiling import compiled

WORD_SCORE = 15
FLANKED_SCORE = 23  # of a word with eight residues on each side, at the first look
GAPLESS_SCORE = 47  # one stretch of this score earns an alignment
WEAK_SCORE, JOINT_SCORE, NEARBY = 28, 64, 20  # so do two weaker ones, on diagonals this near
LARGE_SEARCH = 84  # the least score that counts among 10,000 chains; below it, weaker seeds are followed
REACH = 24  # residues on each side of a word, for the second look

BLOSUM62 = ScoringMatrix.from_name("BLOSUM62")
_END = BLOSUM62.alphabet.index("*")
_LETTERS = len(BLOSUM62.alphabet)
_CODES = bytes.maketrans(BLOSUM62.alphabet.encode(), bytes(range(_LETTERS)))
SCORES = np.array(BLOSUM62, np.int8)
SCORES[_END, :] = SCORES[:, _END] = -100  # no extension runs on into the next sequence
_SUMS = np.maximum(SCORES[:, None, :, None].astype(int) + SCORES[None, :, None, :], -100).astype(np.int8)
_FLANK_SCORES = _SUMS.reshape(_LETTERS**2, _LETTERS**2)  # of two letters against two letters
_PAIR_SCORES = _SUMS[:20, :20, :20, :20].reshape(400, 400)
_SIMILAR_PAIRS = np.argsort(-_PAIR_SCORES, axis=1, kind="stable").astype(np.int16)
_CONTEXT = (-8, -6, -4, -2, 11, 9, 7, 5, 2)  # where the pairs around a word begin: inwards from each side, and its gap
_WORTH_ALIGNING = 127

Places = NDArray[np.int32]
PairCodes = NDArray[np.uint16]  # each stands for two residues


def encode(sequence: str) -> Codes:
    """Rows of `SCORES`, which must have every letter of the sequence. The twenty amino acids come first."""
    return np.frombuffer(sequence.encode().translate(_CODES), np.uint8)


class Words(NamedTuple):
    """The words of some sequences, sorted, each with its surroundings, so that a scan reads memory in order."""

    pairs: PairCodes  # for each residue, one number for it and the next; an end mark parts the sequences
    owners: Places  # for each residue, the number of its sequence
    words: Places  # for each residue, the number of the word that starts there, or -1
    starts: Places  # for each possible word, its first row in the next two
    places: Places
    contexts: PairCodes


def words_of(sequences: Sequence[str]) -> Words:
    """A word is five residues without the third, if those four are amino acids."""
    residues = encode("*" * REACH + "*".join(sequences) + "*" * REACH)
    pairs = residues[:-1].astype(np.uint16) * _LETTERS + residues[1:]
    owners = np.cumsum(residues == _END, dtype=np.int32) - REACH
    a, b, c, d = residues[:-4], residues[1:-3], residues[3:-1], residues[4:]
    words = np.where((a < 20) & (b < 20) & (c < 20) & (d < 20), ((a * np.int32(20) + b) * 20 + c) * 20 + d, -1)
    starts = np.cumsum(np.bincount(words[words >= 0] + 1, minlength=20**4 + 1), dtype=np.int32)
    return Words(pairs, owners, words, starts, *_sort_words(words, starts.copy(), pairs))


def candidates(queries: Sequence[str], least_scores: Sequence[float], targets: Words) -> NDArray[np.bool_]:
    """By query and target, whether the two are worth aligning."""
    allowances = (np.maximum(LARGE_SEARCH - np.array(least_scores), 0) // 2).astype(np.int64)
    best = np.zeros((len(queries), targets.owners[-REACH]), np.int8)
    _scan(words_of(queries), targets, allowances, best)
    return np.equal(best, _WORTH_ALIGNING)


@compiled()
def _sort_words(words: Places, next_rows: Places, pairs: PairCodes) -> tuple[Places, PairCodes]:
    places, contexts = np.empty(next_rows[-1], np.int32), np.empty((next_rows[-1], len(_CONTEXT)), np.uint16)
    for at, word in enumerate(words):
        if word >= 0:
            places[next_rows[word]] = at
            next_rows[word] += 1
    for row, at in enumerate(places):
        for column, offset in enumerate(_CONTEXT):
            contexts[row, column] = pairs[at + offset]
    return places, contexts


@compiled()
def _scan(queries: Words, targets: Words, allowances: NDArray[np.int64], best: NDArray[np.int8]) -> None:
    """Fills `best` with the score of each pair's best gapless stretch, or with _WORTH_ALIGNING."""
    diagonals = np.zeros(best.shape, np.int32)
    seeds = np.empty(len(targets.places) + 1, np.int32)
    extended, owners = np.empty_like(seeds), np.empty_like(seeds)
    for number, at in enumerate(queries.places):
        query = queries.owners[at]
        allowance, word, context = allowances[query], queries.words[at], queries.contexts[number]
        count = _find_seeds(word, context, allowance, targets, seeds)
        count = _extend_seeds(queries.pairs, at, targets.pairs, seeds[:count], extended, WEAK_SCORE - allowance // 2)
        for seed in range(count):  # apart from the branches below, so that these reads from memory overlap
            owners[seed] = targets.owners[seeds[seed]]
        for seed in range(count):
            place, score, target = seeds[seed], extended[seed], owners[seed]
            earlier, gap = best[query, target], abs(place - at - diagonals[query, target])
            joint = score + earlier - gap // 3 if 0 < gap <= NEARBY else score
            if score >= GAPLESS_SCORE - allowance or joint >= JOINT_SCORE - allowance:
                best[query, target] = _WORTH_ALIGNING
            elif score > earlier:
                best[query, target], diagonals[query, target] = score, place - at


@compiled(leaf=True)
def _find_seeds(word: int, context: PairCodes, allowance: int, targets: Words, seeds: Places) -> int:
    """Puts into `seeds` the places of the words that are like this one, with flanks to match. Returns their number."""
    starts, places, contexts = targets.starts, targets.places, targets.contexts
    head, tail = divmod(word, 400)
    needed = min(WORD_SCORE - allowance // 4, _PAIR_SCORES[head, head] + _PAIR_SCORES[tail, tail])
    count = 0
    for first_rank in range(400):
        first = _SIMILAR_PAIRS[head, first_rank]
        if _PAIR_SCORES[head, first] + _PAIR_SCORES[tail, tail] < needed:
            break
        for second_rank in range(400):
            second = _SIMILAR_PAIRS[tail, second_rank]
            score = _PAIR_SCORES[head, first] + _PAIR_SCORES[tail, second]
            if score < needed:
                break
            twice_counted = SCORES[tail // 20, second // 20]  # the pair at the gap holds the word's third residue
            lacking = FLANKED_SCORE - allowance - score + twice_counted
            similar = first * 400 + second
            for row in range(np.uint64(starts[similar]), np.uint64(starts[similar + 1])):
                left = right = 0
                for step in range(4):
                    left = max(left + _FLANK_SCORES[context[step], contexts[row, step]], 0)
                    right = max(right + _FLANK_SCORES[context[step + 4], contexts[row, step + 4]], 0)
                seeds[np.uint64(count)] = places[row]
                if left + right + _FLANK_SCORES[context[8], contexts[row, 8]] >= lacking:
                    count += 1
    return count


@compiled(leaf=True)
def _extend_seeds(ours: PairCodes, at: int, theirs: PairCodes, seeds: Places, extended: Places, least: int) -> int:
    """Keeps the seeds whose best gapless stretch scores `least`, their scores in `extended`. Returns how many."""
    for seed, place in enumerate(seeds):  # only to fetch their surroundings all at once, which halves the time
        extended[seed] = theirs[np.uint64(place - REACH)] + theirs[np.uint64(place + REACH + 2)]
    kept = 0
    for place in seeds:
        left = right = 0
        for step in range(REACH, 0, -2):  # inwards; unsigned, for no check for negative indices
            left = max(left + _FLANK_SCORES[ours[np.uint64(at - step)], theirs[np.uint64(place - step)]], 0)
            right = max(right + _FLANK_SCORES[ours[np.uint64(at + 2 + step)], theirs[np.uint64(place + 2 + step)]], 0)
        score = left + _FLANK_SCORES[ours[at], theirs[place]] + _FLANK_SCORES[ours[at + 2], theirs[place + 2]] + right
        seeds[kept], extended[kept] = place, score
        if score >= least:
            kept += 1
    return kept
