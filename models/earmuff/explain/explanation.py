"""Step 4, explain: each record's triggers and mask, from what the models have already seen."""

from collections import defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from earmuff.cascade.scores import Scores
from earmuff.explain.hits import hit_triggers, hits_to_report
from earmuff.explain.phrases import phrase_triggers
from earmuff.explain.words import weigh_words
from earmuff.lexicon.evidence import Evidence
from earmuff.policy import Policy
from earmuff.policy.decisions import Decisions
from earmuff.reading.reading import Reading
from earmuff.records.record import Record
from earmuff.result import Trigger


@dataclass(frozen=True, slots=True)
class Explanation:
    """By record. Triggers are in the order of the title, the text and the attachments."""

    triggers: dict[int, list[Trigger]]
    masks: dict[int, dict[str, str]]


def explain(
    reading: Reading, evidence: Evidence, scores: Scores, decisions: Decisions, policy: Policy
) -> Explanation:
    words = weigh_words(reading, scores, decisions)
    by_text = hit_triggers(reading, evidence, hits_to_report(reading, evidence, scores, decisions, words))
    for text, phrases in phrase_triggers(reading, words).items():
        by_text[text] = _merged(by_text[text], phrases) if text in by_text else phrases

    triggers: dict[int, list[Trigger]] = defaultdict(list)
    record_of_text = reading.record_of_text.tolist()
    for text in sorted(by_text, key=lambda text: (text not in reading.titles, text)):
        triggers[record_of_text[text]] += by_text[text]
    masks = {
        n: _masked(record, triggers.get(n, []))
        for n, record in enumerate(reading.records if policy.mask else ())
    }
    if not policy.include_text:
        triggers = {
            n: [replace(trigger, text="", term="") for trigger in found] for n, found in triggers.items()
        }
    return Explanation(triggers=dict(triggers), masks=masks)


def _merged(hits: list[Trigger], phrases: list[Trigger]) -> list[Trigger]:
    """In order of their starts, without a phrase that is one hit and has no other harm to name."""
    said = {(hit.start, hit.end, category) for hit in hits for category in (hit.category, "profanity", None)}
    new = [phrase for phrase in phrases if (phrase.start, phrase.end, phrase.category) not in said]
    return sorted(hits + new, key=lambda trigger: trigger.start)


def _masked(record: Record, triggers: list[Trigger]) -> dict[str, str]:
    """Each field with its triggers starred out, character for character, so that the offsets still hold."""
    fields = {record.text_field: record.text} | ({record.title_field: record.title} if record.title else {})
    fields |= {attachment.field: attachment.text for attachment in record.attachments}
    characters = {field: list(text) for field, text in fields.items()}
    for trigger in triggers:
        characters[trigger.field][trigger.start : trigger.end] = [
            c if c.isspace() else "*" for c in trigger.text
        ]
    return {field: "".join(masked) for field, masked in characters.items()}
