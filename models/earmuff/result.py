"""What earmuff says about a record: the same on the topic, the command line and HTTP."""

from typing import Any, Final, Literal

import msgspec

Kind = Literal["song", "tweet"]
Label = Literal["explicit", "not_explicit", "offensive", "not_offensive", "unknown"]
Category = Literal["profanity", "sexual", "violence", "substances", "discrimination", "insult", "self_harm"]
Target = Literal["untargeted", "individual", "group", "other"]
Reason = Literal["empty", "unsupported_language"]
StageName = Literal["lexicon", "linear", "tds", "bert"]

SCHEMA: Final = 1
KINDS: Final[tuple[Kind, ...]] = ("song", "tweet")
# The name of the score behind `label`. Every other score is a harm, and has its category's name.
LABEL: Final = "label"
# The harms that make a post offensive although it has no swear word.
ATTACKS: Final[tuple[Category, ...]] = ("insult", "violence", "discrimination", "sexual")


class Origin(msgspec.Struct, frozen=True, gc=False):
    """Where in Kafka a record was read."""

    topic: str
    partition: int
    offset: int


class Trigger(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A span that counted against the record. `start` and `end` count code points in `field`."""

    text: str
    term: str
    field: str
    start: int
    end: int
    line: int
    category: Category | None
    source: StageName
    weight: float
    time: float | None = None


class Result(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A label and its trigger report. Fields with a default are written only where they apply."""

    schema: int
    id: str
    kind: Kind
    label: Label
    flagged: bool | None
    score: float | None
    review: bool
    reason: Reason | None
    decided_by: StageName | None
    scores: dict[str, float]
    categories: list[Category]
    triggers: list[Trigger]
    model: str
    origin: Origin | None
    # Empty only in a result that was stored before there was such a field.
    language: str | None = ""
    action: str | None = None
    harms: dict[str, float] | None = {}
    target: Target | None = None
    disagrees: bool | None = None
    triggers_truncated: bool = False
    masked: dict[str, str] | None = None
    extra: dict[str, Any] | None = None

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain

    def with_triggers_capped(self, most: int) -> "Result":
        """Keep the `most` heaviest triggers, in their order, and say that others were left out."""
        if len(self.triggers) <= most:
            return self
        heaviest = sorted(range(len(self.triggers)), key=lambda i: -self.triggers[i].weight)[:most]
        kept = [self.triggers[i] for i in sorted(heaviest)]
        return msgspec.structs.replace(self, triggers=kept, triggers_truncated=True)
