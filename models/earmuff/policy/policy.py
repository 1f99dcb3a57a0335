"""A user's house rules, from one TOML file."""

import re
from pathlib import Path
from typing import Annotated, get_args

import msgspec
from msgspec import Meta, Struct

from earmuff.errors import PolicyError
from earmuff.lexicon.entries import spelling_of
from earmuff.result import Category, Kind

Share = Annotated[float, Meta(ge=0, le=1)]
_REVIEW_MARGIN = 0.1
_MENTION_OR_ADDRESS = re.compile(r"(?<!\S)@\w|https?://")


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    flag: Share = 0.5
    review: tuple[Share, Share] | None = None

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
        except msgspec.DecodeError as error:
            hint = (
                f"; the categories are {', '.join(get_args(Category))}" if "categories" in str(error) else ""
            )
            raise PolicyError(f"policy {path}: {error}{hint}") from None

    def thresholds(self, kind: Kind) -> Thresholds:
        return self.song if kind == "song" else self.tweet
