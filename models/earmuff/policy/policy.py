"""A user's house rules, from one TOML file."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec import Struct

from earmuff.cascade.scores import Stakes
from earmuff.errors import PolicyError
from earmuff.lexicon.entries import spelling_of
from earmuff.policy.rules import ALLOW, BLOCKED, REMOVE, REVIEW, SUPPORT, UNJUDGED, Rule, Share
from earmuff.result import ATTACKS, LABEL, Category, Kind, Result

_REVIEW_MARGIN = 0.1
_MENTION_OR_ADDRESS = re.compile(r"(?<!\S)@\w|https?://")
# A text is read without these, so a term that has them would match something wider than was meant.
_UNREAD_AT_AN_EDGE = re.compile(r"\A\s*[(\[{<]|[)\]}>]\s*\Z")


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    flag: Share = 0.5
    review: tuple[Share, Share] | None = None
    rules: tuple[Rule, ...] = ()

    def __post_init__(self) -> None:
        if self.review and self.review[0] > self.review[1]:
            raise ValueError("review must be [low, high], with the lower score first")

    @property
    def review_band(self) -> tuple[float, float]:
        margin = min(_REVIEW_MARGIN, self.flag / 2, (1 - self.flag) / 2)
        return self.review or (self.flag - margin, self.flag + margin)

    @property
    def span(self) -> tuple[float, float]:
        """Scores in here are near a decision of the user's, so no early stage may settle them."""
        low, high = self.review_band
        return min(low, self.flag), max(high, self.flag)


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    song: Thresholds = Thresholds()
    tweet: Thresholds = Thresholds()
    ignore_categories: list[Category] = []
    allow: list[str] = []
    block: list[str] = []
    mask: bool = False
    include_text: bool = True

    def __post_init__(self) -> None:
        if self.mask and not self.include_text:
            raise ValueError("mask = true adds a copy of the text, which include_text = false forbids")
        for term in self.allow + self.block:
            if _MENTION_OR_ADDRESS.search(term) or not any(map(str.isalnum, spelling_of(term))):
                raise ValueError(f"{term!r} is not a word or phrase; mentions and web addresses are not read")
        for term in filter(_UNREAD_AT_AN_EDGE.search, self.block):
            raise ValueError(f"brackets are not read, so {term!r} would block the bare words inside them")
        blocked = set(map(spelling_of, self.block))
        if both := [term for term in self.allow if spelling_of(term) in blocked]:
            raise ValueError(f"{both[0]!r} is both allowed and blocked")

    @classmethod
    def load(cls, path: Path) -> "Policy":
        try:
            return msgspec.toml.decode(path.read_text("utf-8-sig"), type=cls)
        except OSError as error:
            raise PolicyError(f"policy {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise PolicyError(f"policy {path}: a TOML file must be saved as UTF-8") from None
        except RecursionError:
            raise PolicyError(f"policy {path}: it is nested too deeply") from None
        except msgspec.DecodeError as error:
            names_category = "categories" in str(error) or "enum" in str(error)
            hint = f"; the categories are {', '.join(get_args(Category))}" if names_category else ""
            raise PolicyError(f"policy {path}: {error}{hint}") from None

    def thresholds(self, kind: Kind) -> Thresholds:
        return self.song if kind == "song" else self.tweet

    def rules(self, kind: Kind, harms: Collection[str]) -> tuple[Rule, ...]:
        """The rules in force for models that score these harms: the user's, or else the usual ones."""
        rules = self.thresholds(kind).rules
        for rule in rules:
            for name in sorted(rule.any.keys() - {*harms, LABEL, BLOCKED}):
                scored = ", ".join([LABEL, BLOCKED, *harms])
                raise PolicyError(f"a {kind} rule names {name}, but this bundle's {kind} scores are {scored}")
        return rules or (self._usual_post_rules(harms) if kind == "tweet" else ())

    def actions(self, kind: Kind, harms: Collection[str]) -> list[str]:
        """Every action that a record can get, the one that comes first in the rules first."""
        return [*(rule.action for rule in self.rules(kind, harms)), REVIEW, ALLOW, UNJUDGED]

    def stakes(self, kind: Kind, harms: Collection[str]) -> Stakes:
        thresholds: dict[str, list[float]] = {LABEL: list(self.thresholds(kind).span)}
        # An attack raises the label, so it matters whatever the rules name.
        thresholds |= {name: list(thresholds[LABEL]) for name in self.counted(ATTACKS) if name in harms}
        for rule in self.rules(kind, harms):
            for name, least in rule.any.items():
                thresholds.setdefault(name, []).append(least)
        return {name: (min(values), max(values)) for name, values in thresholds.items() if name != BLOCKED}

    def counted(self, harms: Collection[str]) -> list[str]:
        return [name for name in harms if name not in self.ignore_categories]

    @property
    def topics(self) -> list[str]:
        """Every topic that a rule names."""
        return list(dict.fromkeys(rule.topic for rule in self.song.rules + self.tweet.rules if rule.topic))

    def topic_for(self, result: Result) -> str | None:
        """The topic of the rule that gave the result its action, if that rule has one."""
        rules = [rule for rule in self.thresholds(result.kind).rules if rule.action == result.action]
        if not any(rule.topic for rule in rules):
            return None
        known: dict[str, Any] = {LABEL: result.score, BLOCKED: result.score == 1, **(result.harms or {})}
        scores: dict[str, Any] = {
            name: np.array(known.get(name), float) for rule in rules for name in rule.any
        }
        return next((rule.topic for rule in rules if rule.matches(scores)), None)

    def _usual_post_rules(self, harms: Collection[str]) -> tuple[Rule, ...]:
        sure, doubtful = self.tweet.flag, self.tweet.span[0]
        attacks = [name for name in self.counted(ATTACKS) if name in harms]
        crisis = [name for name in self.counted(["self_harm"]) if name in harms]
        # Models that lack a score for some attack cannot tell it from swearing, so a person must.
        doubts = attacks + crisis + ([] if set(ATTACKS).issubset(harms) else [LABEL])
        thresholds: dict[str, Any] = {
            SUPPORT: dict.fromkeys(crisis, sure),
            REMOVE: dict.fromkeys(attacks, sure) | {BLOCKED: 1},
            REVIEW: dict.fromkeys(doubts, doubtful),
        }
        return tuple(Rule(action=action, any=least) for action, least in thresholds.items() if least)
