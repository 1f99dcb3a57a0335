"""Step 1, read: each record's words, their offsets, the lexicon's hits, and whether models can judge it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools, Ints, any_by_owner
from earmuff.languages.detection import declared_foreign, detected_foreign
from earmuff.reading.passages import Passages
from earmuff.reading.pieces import ENGLISH, NEUTRAL, OPENS_WORD, Pieces
from earmuff.reading.tokeniser import Tokeniser
from earmuff.records.record import Record
from earmuff.result import Kind, Reason
from earmuff.text.characters import fold
from earmuff.text.lyrics import is_instrumental

# With this share of everyday English words a text is English, and the detector need not be asked.
_SURELY_ENGLISH = 0.35
_MOST_WORDS_IN_A_NOTE = 5
# Neither is read, and either may be abuse.
_ONLY_MENTIONS_AND_LINKS = re.compile(r"(?:\s*+(?:@\w++|https?://\S++))++\s*+")


@dataclass(frozen=True, slots=True)
class Reading:
    """Records of one kind. Text `i` is record `i`'s own; the titles follow, and then the attachments."""

    kind: Kind
    records: Sequence[Record]
    pieces: Pieces
    # For each text: its record, and whether it is in a language that the models do not know.
    record_of_text: Ints
    foreign: Bools
    # The field of each text that is not a record's own.
    other_fields: Sequence[str]
    titles: range
    # The texts that the models can judge, whole.
    passages: Passages
    # By record: why its own text cannot be judged.
    reasons: dict[int, Reason]
    # How long the reading took.
    seconds: float

    def __len__(self) -> int:
        return len(self.records)

    @property
    def hit_records(self) -> Ints:
        return self.record_of_text[self.pieces.hits.texts]

    def records_with(self, chosen_hits: Bools) -> Bools:
        return any_by_owner(self.hit_records, chosen_hits, len(self))

    def field_of(self, text: int) -> str:
        return self.records[text].text_field if text < len(self) else self.other_fields[text - len(self)]


def read(records: Sequence[Record], kind: Kind, tokeniser: Tokeniser, with_hidden: bool) -> Reading:
    """Without `with_hidden`, the models are not shown the words that the policy allows."""
    began = time.perf_counter()
    titles = [(number, r.title_field, r.title) for number, r in enumerate(records) if r.title]
    attachments = [(number, a.field, a.text) for number, r in enumerate(records) for a in r.attachments]
    others = titles + attachments
    pieces = tokeniser.tokenise([record.text for record in records] + [text for *_, text in others], kind)
    record_of_text = np.append(np.arange(len(records)), np.array([number for number, *_ in others], int))
    is_title = np.zeros(len(record_of_text), bool)
    is_title[len(records) : len(records) + len(titles)] = True

    words, whole = pieces.count(OPENS_WORD), Passages.whole(pieces, with_hidden)
    foreign = _find_foreign(records, pieces, words, is_title)
    # A title is too short to tell its language from.
    foreign[is_title] = foreign[record_of_text[is_title]]
    # Naming a group is no offence, and a text of nothing else has no word that could be a trigger.
    readable = (whole.lengths > pieces.count(NEUTRAL)) & ~foreign & ~is_title

    reasons: dict[int, Reason] = dict.fromkeys(
        np.flatnonzero(foreign[: len(records)]).tolist(), "unsupported_language"
    )
    for number in np.flatnonzero(words[: len(records)] <= _MOST_WORDS_IN_A_NOTE).tolist():
        record = records[number]
        if kind == "song" and (
            is_instrumental(record.text) or (record.instrumental and not whole.lengths[number])
        ):
            readable[number] = False
            reasons.pop(number, None)
        elif (not words[number] and (kind == "song" or not "".join(map(fold, record.text)).strip())) or (
            not readable[number] and _ONLY_MENTIONS_AND_LINKS.fullmatch(record.text)
        ):
            reasons[number] = "empty"
    # A post with no text of its own is judged by what it shows.
    for number in record_of_text[len(records) :][readable[len(records) :]].tolist():
        if reasons.get(number) == "empty":
            del reasons[number]

    return Reading(
        kind=kind,
        records=records,
        pieces=pieces,
        record_of_text=record_of_text,
        foreign=foreign,
        other_fields=[field for _, field, _ in others],
        titles=range(len(records), len(records) + len(titles)),
        passages=whole.take(np.flatnonzero(readable)),
        reasons=reasons,
        seconds=time.perf_counter() - began,
    )


def _find_foreign(records: Sequence[Record], pieces: Pieces, words: Ints, is_title: Bools) -> Bools:
    foreign = np.zeros(len(pieces.texts), bool)
    for text in np.flatnonzero((pieces.count(ENGLISH) < _SURELY_ENGLISH * words) & ~is_title).tolist():
        foreign[text] = detected_foreign(pieces.texts[text])
    foreign[
        [n for n, record in enumerate(records) if record.language and declared_foreign(record.language)]
    ] = True
    return foreign
