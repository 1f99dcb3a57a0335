"""Step 1, read: each record's words, their offsets, the lexicon's hits, and whether models can judge it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools, Ints, any_by_owner
from earmuff.languages.english import ENGLISH_CODE
from earmuff.languages.identification import Identifier, Identity
from earmuff.languages.prose import FOREIGN_LETTER
from earmuff.reading.foreign_lines import texts_with_a_foreign_line
from earmuff.reading.passages import Passages
from earmuff.reading.pieces import ENGLISH, FOREIGN, NEUTRAL, OPENS_WORD, RARE, Pieces
from earmuff.reading.words import AnyTokeniser
from earmuff.records.record import Record
from earmuff.result import Kind, Reason
from earmuff.text.characters import fold
from earmuff.text.lyrics import is_instrumental

# With this share of everyday English words a text is English, and the detector need not be asked.
_SURELY_ENGLISH = 0.35
# Another language has at least this share of words that the English vocabulary lacks.
_RARE_IN_OTHER_LANGUAGES = 0.25
_MOST_WORDS_IN_A_NOTE = 5
# Neither is read, and either may be abuse.
_ONLY_MENTIONS_AND_LINKS = re.compile(r"(?:\s*+(?:@\w++|https?://\S++))++\s*+")


@dataclass(frozen=True, slots=True)
class Reading:
    """Records of one kind. Text `i` is record `i`'s own; the titles follow, and then the attachments."""

    kind: Kind
    language: str
    records: Sequence[Record]
    pieces: Pieces
    # For each text: its record, and whether it is in another language than this reading's.
    record_of_text: Ints
    foreign: Bools
    # By text, but for those that are plainly English. By record: its own text's language.
    identities: dict[int, Identity]
    languages: list[str | None]
    identifier: Identifier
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

    def partly_foreign(self, among: Bools) -> Bools:
        """Which of these records are songs with a line that the models cannot judge. Looking is slow."""
        if self.kind != "song":
            return np.zeros(len(self), bool)
        wanted = among[self.record_of_text] & ~self.foreign
        return any_by_owner(
            self.record_of_text, texts_with_a_foreign_line(self.pieces, self.identifier, wanted), len(self)
        )

    def field_of(self, text: int) -> str:
        return self.records[text].text_field if text < len(self) else self.other_fields[text - len(self)]


def read(
    records: Sequence[Record],
    kind: Kind,
    tokeniser: AnyTokeniser,
    with_hidden: bool,
    identifier: Identifier,
    language: str = ENGLISH_CODE,
) -> Reading:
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
    doubtful = (
        _may_be_foreign(records, kind, pieces, words, record_of_text) if language == ENGLISH_CODE else True
    )
    identities = {
        text: identifier.identify(pieces.texts[text], records[record_of_text[text]].language)
        for text in np.flatnonzero(doubtful & ~is_title).tolist()
    }
    foreign = np.zeros(len(record_of_text), bool)
    foreign[[text for text, identity in identities.items() if language not in identity.judged_in]] = True
    # A title is too short to tell its language from.
    foreign[is_title] = foreign[record_of_text[is_title]]
    # Naming a group is no offence, and a text of nothing else has no word that could be a trigger.
    readable = (whole.lengths > pieces.count(NEUTRAL)) & ~foreign & ~is_title

    languages: list[str | None] = [
        ENGLISH_CODE if count else None for count in words[: len(records)].tolist()
    ]
    reasons: dict[int, Reason] = {}
    for text, identity in identities.items():
        if text < len(records):
            languages[text] = identity.language
            if foreign[text] or not (identity.understood or kind == "song"):
                reasons[text] = "unsupported_language"
    for number in np.flatnonzero(words[: len(records)] <= _MOST_WORDS_IN_A_NOTE).tolist():
        record = records[number]
        if kind == "song" and _is_instrumental(record, has_pieces=bool(whole.lengths[number])):
            readable[number] = False
            reasons.pop(number, None)
        elif _is_empty(record, has_words=bool(words[number]), readable=bool(readable[number])):
            reasons[number] = "empty"
    # A post is judged by what it shows, if it has no text of its own or another reading has that text.
    for number in record_of_text[len(records) :][readable[len(records) :]].tolist():
        if number in reasons and (reasons[number] == "empty" or identities[number].understood):
            del reasons[number]

    return Reading(
        kind=kind,
        language=language,
        records=records,
        pieces=pieces,
        record_of_text=record_of_text,
        foreign=foreign,
        identities=identities,
        languages=languages,
        identifier=identifier,
        other_fields=[field for _, field, _ in others],
        titles=range(len(records), len(records) + len(titles)),
        passages=whole.take(np.flatnonzero(readable)),
        reasons=reasons,
        seconds=time.perf_counter() - began,
    )


def _is_instrumental(song: Record, has_pieces: bool) -> bool:
    return is_instrumental(song.text) or (song.instrumental and not has_pieces)


def _is_empty(record: Record, has_words: bool, readable: bool) -> bool:
    """A post of only marks, such as "?!", is not empty: it was read, and is harmless."""
    if not has_words and (record.kind == "song" or not "".join(map(fold, record.text)).strip()):
        return True
    return not readable and bool(_ONLY_MENTIONS_AND_LINKS.fullmatch(record.text))


def _may_be_foreign(
    records: Sequence[Record], kind: Kind, pieces: Pieces, words: Ints, record_of_text: Ints
) -> Bools:
    """The texts that are not plainly English throughout. A song's lines are looked at one by one later."""
    doubtful: Bools = pieces.count(ENGLISH) < _SURELY_ENGLISH * words
    doubtful &= pieces.count(RARE | FOREIGN) >= _RARE_IN_OTHER_LANGUAGES * words
    declared_other = [
        n for n, r in enumerate(records) if r.language and not r.language.startswith(ENGLISH_CODE)
    ]
    if declared_other:
        doubtful |= np.isin(record_of_text, declared_other)
    if kind == "tweet":
        doubtful |= pieces.count(FOREIGN) > 0
        doubtful[
            [n for n, text in enumerate(pieces.texts) if not text.isascii() and FOREIGN_LETTER.search(text)]
        ] = True
    return doubtful
