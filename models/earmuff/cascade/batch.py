"""Records of one kind on their way through the cascade, and all that is known of them so far."""

from collections.abc import Sequence

import numpy as np

from earmuff.arrays import Bools, Floats, Ints
from earmuff.languages.detection import declared_foreign, detected_foreign
from earmuff.reading.pieces import ENGLISH, NEUTRAL, OPENS_WORD, Passages
from earmuff.reading.reader import Reader
from earmuff.records.record import Record
from earmuff.result import Kind, Reason, StageName
from earmuff.text.characters import fold
from earmuff.text.lyrics import is_instrumental

# With this share of everyday English words a text is English, and the detector need not be asked.
_SURELY_ENGLISH = 0.35


class Batch:
    """The reading's first texts are the records' own, in order; the titles follow."""

    def __init__(self, records: Sequence[Record], kind: Kind, reader: Reader) -> None:
        self.records = records
        titled = [number for number, record in enumerate(records) if record.title]
        texts = [record.text for record in records] + [records[number].title for number in titled]
        self.reading = reader.read(texts, kind)
        self.record_of_text = np.append(np.arange(len(records)), np.array(titled, int))
        self.hit_records = self.record_of_text[self.reading.hit_texts]

        self.score = np.zeros(len(records))
        self.decided_by = np.full(len(records), "lexicon", object)
        self.reasons: dict[int, Reason] = {}
        # By member: its probability for each record, NaN where it was not asked.
        self.probabilities: dict[str, Floats] = {}
        # By row of the reading: what the last token head to see it said, NaN where none did.
        self.spans: Floats | None = None

        self._words = self.reading.count(OPENS_WORD)[: len(records)]
        self.foreign = self._find_foreign()
        self.readable = self._find_readable(kind)

    def __len__(self) -> int:
        return len(self.records)

    def passages(self, numbers: Ints) -> Passages:
        return self.reading.whole.take(numbers)

    def settle(self, numbers: Ints, scores: Floats, stage: StageName) -> None:
        self.score[numbers] = scores
        self.decided_by[numbers] = stage

    def _find_foreign(self) -> Bools:
        foreign = np.zeros(len(self), bool)
        english = self.reading.count(ENGLISH)[: len(self)]
        for number in np.flatnonzero(english < _SURELY_ENGLISH * self._words).tolist():
            foreign[number] = detected_foreign(self.records[number].text)
        foreign[[n for n, r in enumerate(self.records) if r.language and declared_foreign(r.language)]] = True
        return foreign

    def _find_readable(self, kind: Kind) -> Bools:
        """Which records the models can judge. Of the others, some have a reason; the rest are harmless."""
        pieces = self.reading.whole.lengths[: len(self)]
        # Naming a group is no offence, and a text of nothing else has no word that could be a trigger.
        readable = (pieces > self.reading.count(NEUTRAL)[: len(self)]) & ~self.foreign
        self.reasons = dict.fromkeys(np.flatnonzero(self.foreign).tolist(), "unsupported_language")
        for number in np.flatnonzero(self._words < 6).tolist():
            record = self.records[number]
            if kind == "song" and (
                is_instrumental(record.text) or (record.instrumental and not pieces[number])
            ):
                readable[number] = False
                self.reasons.pop(number, None)
            elif not self._words[number] and (kind == "song" or not "".join(map(fold, record.text)).strip()):
                self.reasons[number] = "empty"
        return readable
