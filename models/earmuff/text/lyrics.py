"""Lyric markup: section tags, LRC time stamps and the notes that mean an instrumental."""

import re

from earmuff.result import Kind

_SECTION = (
    r"(?:(?:pre|post|repeat|spoken|final|\d\w{0,2})[- ]?)?"
    r"(?:verse|chorus|hook|bridge|intro|outro|refrain|interlude|instrumental|break(?:down)?|drop|skit"
    r"|part|produced by|(?:\w{1,12} )?solo)"
    r"(?:[ \d]{0,4}| (?:x ?\d|\dx|[ivx]{1,4}|one|two|break|bridge|intro|outro|interlude|\(.{1,20}\)))"
    r"(?:\s?[:\-–][^\]\n]{0,200})?"
)
_LRC_HEADER = r"(?:ar|al|ti|au|by|lr|re|ve|id|la|tool|length|offset|#):[^\]\n]{0,200}"
_CLOCK = r"\d{1,3}:\d\d(?:[.:]\d{1,3})?"

# What follows an opening bracket when it is markup. Anything else in brackets may be sung, so it is read.
MARKUP_AFTER_BRACKET = rf"(?<=\[)(?i:{_CLOCK}|{_LRC_HEADER}|{_SECTION})\]|(?<=<){_CLOCK}>"

_STAMP = re.compile(rf"\[{_CLOCK}\]")
_LINE_STAMP = re.compile(rf"[\s\ufeff]{{0,8}}\[({_CLOCK})\]")
_WORD_STAMP = re.compile(rf"<({_CLOCK})>")
_OFFSET = re.compile(r"\[offset:\s*([+-]?\d{1,7})\s*\]", re.IGNORECASE)
_INSTRUMENTAL = re.compile(r"\W{0,9}(?:this (?:song|track) is an )?instrumental\W{0,9}", re.IGNORECASE)
_STAMPS_AND_HEADERS = re.compile(rf"\[(?:{_CLOCK}|{_LRC_HEADER})\]", re.IGNORECASE)
_LONGEST_INSTRUMENTAL_NOTE = 400


def is_instrumental(lyrics: str) -> bool:
    return len(lyrics) <= _LONGEST_INSTRUMENTAL_NOTE and bool(
        _INSTRUMENTAL.fullmatch(_STAMPS_AND_HEADERS.sub("", lyrics).strip())
    )


class Lines:
    """Finds the line, and in LRC the time, of ascending positions in one text."""

    __slots__ = ("_break", "_lead", "_line", "_line_start", "_position", "_text", "_timed")

    def __init__(self, text: str, kind: Kind) -> None:
        self._text = text
        self._break = "\n" if "\n" in text else "\r"
        self._line, self._line_start, self._position = 1, 0, 0
        self._timed = kind == "song" and _STAMP.search(text) is not None
        offset = _OFFSET.search(text) if self._timed else None
        # A positive offset makes every line come sooner.
        self._lead = int(offset[1]) / 1000 if offset else 0.0

    def locate(self, position: int) -> tuple[int, float | None]:
        if breaks := self._text.count(self._break, self._position, position):
            self._line += breaks
            self._line_start = self._text.rfind(self._break, self._position, position) + 1
        self._position = position
        return self._line, self._time() if self._timed else None

    def _time(self) -> float | None:
        """When the word is first sung: by its own stamp if it has one, else by its line's."""
        line = _LINE_STAMP.match(self._text, self._line_start)
        if not line:
            return None
        own = _WORD_STAMP.findall(self._text, max(self._line_start, self._position - 200), self._position)
        minutes, seconds = (own[-1] if own else line[1]).split(":", 1)
        return round(max(0.0, int(minutes) * 60 + float(seconds.replace(":", ".")) - self._lead), 3)
