"""Which words of the suspect passages swayed the models, and toward which harm."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmuff.arrays import Bools, Floats, Ints, any_by_owner
from earmuff.cascade.scores import Scores
from earmuff.policy.decisions import Decisions
from earmuff.reading.pieces import FUNCTION_WORD, HIDDEN, NEUTRAL, OPENS_WORD
from earmuff.reading.reading import Reading
from earmuff.result import LABEL, StageName

# Chosen on the dev part of the toxic spans.
_LEAST_WEIGHT = 0.5
# What is explicit only in context needs that context: a song's phrase takes in this many words each side.
_CONTEXT_WORDS = {"song": 2, "tweet": 0}
# For a phrase that would say nothing alone, such as "never" or "kill".
_WORDS_AROUND_A_THIN_PHRASE = 3
# One word may well be a whole insult or a whole oath, but not a whole threat.
_SAID_IN_A_WORD = (None, "insult", "profanity")


@dataclass(frozen=True, slots=True)
class WeighedWords:
    # For each word: its first row, its passage, and its weight from 0 to 1.
    rows: Ints
    passages: Ints
    weights: Floats
    # It swayed the models; it is part of a phrase, perhaps only as context.
    heavy: Bools
    in_phrase: Bools
    # For each passage: its text, the harm that it does (or None), that score, and the stage that weighed it.
    texts: Ints
    categories: NDArray[Any]
    scores: Floats
    sources: list[StageName]


def weigh_words(reading: Reading, scores: Scores, decisions: Decisions) -> WeighedWords:
    pieces, suspects = reading.pieces, scores.suspects
    passages = suspects.passages
    firsts = np.flatnonzero(pieces.marked(OPENS_WORD, passages.rows))
    rows, owners = passages.rows[firsts], passages.owners[firsts]
    categories, passage_scores, counts = _harms_of_passages(reading, scores, decisions)

    usable = ~pieces.marked(NEUTRAL, rows) & counts[owners]
    weights = np.where(usable, np.maximum.reduceat(suspects.weights, firsts), -1)
    heaviest = np.zeros(len(passages))
    np.maximum.at(heaviest, owners, weights)
    # A passage's heaviest word always counts, however light, so that each flagged record has a trigger.
    heavy = weights >= np.minimum(heaviest, _LEAST_WEIGHT)[owners]

    if scores.harms:
        telling = ~pieces.marked(FUNCTION_WORD | HIDDEN, rows)
        needs_context = np.array([name not in _SAID_IN_A_WORD for name in categories], bool)[owners]
        in_phrase = _telling_phrases(heavy, usable, telling, needs_context, owners, len(passages))
    else:
        # With no harm to name, a phrase would only repeat the lexicon's hits, so it leaves them out.
        usable &= ~pieces.is_hit(rows)
        in_phrase = widened(heavy & usable, owners, _CONTEXT_WORDS[reading.kind]) & usable
    return WeighedWords(
        rows=rows,
        passages=owners,
        weights=weights,
        heavy=heavy,
        in_phrase=in_phrase,
        texts=passages.texts,
        categories=categories,
        scores=passage_scores,
        sources=suspects.sources,
    )


def _harms_of_passages(
    reading: Reading, scores: Scores, decisions: Decisions
) -> tuple[NDArray[Any], Floats, Bools]:
    """Each suspect passage's worst harm, that harm's score, and whether the passage is to be explained."""
    by_name, records = scores.suspects.scores, reading.record_of_text[scores.suspects.passages.texts]
    categories, worst = np.full(len(records), None), np.zeros(len(records))
    for name, least in decisions.harms_count_from.items():
        worse = (by_name[name] >= least) & (by_name[name] > worst) & (name != "profanity")
        categories[worse], worst[worse] = name, by_name[name][worse]
    harmful = worst > 0
    by_label = (decisions.flagged | decisions.review)[records] & (scores.decided_by[records] != "lexicon")
    if "profanity" in decisions.harms_count_from:
        categories[~harmful & (by_name["profanity"] >= decisions.harms_count_from["profanity"])] = "profanity"
    return categories, np.where(harmful, worst, by_name[LABEL]), harmful | by_label


def _telling_phrases(
    heavy: Bools, usable: Bools, telling: Bools, needs_context: Bools, owners: Ints, count: int
) -> Bools:
    """The heavy words, as phrases that a reader can understand: each holds a word that carries meaning."""
    chosen = heavy | (needs_context & usable & _between(heavy, owners))
    meaningful = _in_run_with(chosen, telling, owners)
    alone = chosen & needs_context & ~_in_run_with(chosen, chosen & _follows(chosen, owners), owners)
    thin = (alone & meaningful) | (chosen & ~any_by_owner(owners, meaningful, count)[owners])
    chosen = (meaningful | widened(thin, owners, _WORDS_AROUND_A_THIN_PHRASE)) & usable
    meaningful = _in_run_with(chosen, telling & heavy, owners)
    # "You will never be" has no telling word at all, and is then its own best report.
    return np.where(any_by_owner(owners, meaningful, count)[owners], meaningful, chosen)


def widened(chosen: Bools, owners: Ints, words: int) -> Bools:
    """The chosen words, and so many more on each side within the same passage.

    >>> widened(np.array([False, False, True, False]), owners=np.array([0, 0, 0, 1]), words=1)
    array([False,  True,  True, False])
    """
    for _ in range(words):
        chosen = chosen | _follows(chosen, owners) | _precedes(chosen, owners)
    return chosen


def _follows(chosen: Bools, owners: Ints) -> Bools:
    """Whether the word before, in the same passage, is chosen."""
    follows = np.zeros(len(chosen), bool)
    follows[1:] = chosen[:-1] & (owners[1:] == owners[:-1])
    return follows


def _precedes(chosen: Bools, owners: Ints) -> Bools:
    return _follows(chosen[::-1], owners[::-1])[::-1]


def _between(chosen: Bools, owners: Ints) -> Bools:
    """The words in a gap of one or two between chosen words.

    >>> _between(np.array([True, False, False, True, False]), owners=np.zeros(5, int))
    array([False,  True,  True, False, False])
    """
    after, before = _follows(chosen, owners), _precedes(chosen, owners)
    return ~chosen & ((after & (before | _precedes(before, owners))) | (before & _follows(after, owners)))


def _in_run_with(chosen: Bools, wanted: Bools, owners: Ints) -> Bools:
    """The chosen words whose unbroken run of chosen words holds a wanted one.

    >>> chosen, wanted = np.array([[1, 1, 0, 1], [0, 1, 0, 0]], bool)
    >>> _in_run_with(chosen, wanted, owners=np.zeros(4, int))
    array([ True,  True, False, False])
    """
    runs = np.cumsum(chosen & ~_follows(chosen, owners), dtype=np.int64)
    return chosen & any_by_owner(runs, chosen & wanted, len(chosen) + 1)[runs]
