"""Reads each record in every language that it may be in."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from earmuff.languages.english import ENGLISH_CODE
from earmuff.languages.identification import Identifier, Identity
from earmuff.languages.prose import FOREIGN_LETTER
from earmuff.reading.reading import Reading
from earmuff.records.record import Record

# Takes records, the language to read them in, and what identifies their texts.
Read = Callable[[Sequence[Record], str, Identifier], Reading]


class Route(NamedTuple):
    reading: Reading
    # For each record of the reading, its number among all; None if it proved to have nothing in the language.
    numbers: Sequence[int | None]


def read_by_language(records: Sequence[Record], identifier: Identifier, read: Read) -> Iterator[Route]:
    """English comes first, since reading a text as English is the quickest way to see that it is."""
    identifier = identifier.remembering()
    by_language: dict[str, set[int]] = defaultdict(set)

    def send_on(number: int, identity: Identity) -> None:
        for language in identity.judged_in - {ENGLISH_CODE}:
            by_language[language].add(number)

    elsewhere = set()
    for number in [n for n, record in enumerate(records) if not record.text.isascii()]:
        record = records[number]
        if not record.attachments and FOREIGN_LETTER.search(record.text):
            identity = identifier.identify(record.text, record.language)
            if _is_beyond_english(identity):
                elsewhere.add(number)
                send_on(number, identity)

    numbers = [n for n in range(len(records)) if n not in elsewhere] if elsewhere else range(len(records))
    if numbers:
        reading = read([records[n] for n in numbers] if elsewhere else records, ENGLISH_CODE, identifier)
        kept: list[int | None] = list(numbers)
        for text, identity in reading.identities.items():
            send_on(numbers[reading.record_of_text[text]], identity)
            if text < len(reading) and _is_beyond_english(identity) and not reading.records[text].attachments:
                kept[text] = None
        yield Route(reading, kept)
    for language, chosen in sorted(by_language.items()):
        numbers = sorted(chosen)
        yield Route(read([records[n] for n in numbers], language, identifier), numbers)


def _is_beyond_english(identity: Identity) -> bool:
    """What no language understands stays with English, whose lexicon still finds strong and blocked words."""
    return identity.understood and ENGLISH_CODE not in identity.judged_in
