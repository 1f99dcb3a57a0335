"""X and many lyric sites escape their text as HTML. A reader should see `&`, not `&amp;`."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from html.entities import html5
from typing import Final

from msgspec.structs import replace

from earmuff.result import Trigger

# Only with its semicolon, or the `&copy=1` of a link would change. Some sources escape twice.
_ENTITY: Final = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")


def decoded(text: str) -> str:
    return _ENTITY.sub(_character, text)


def moved_to_decoded(triggers: Sequence[Trigger], text: str) -> list[Trigger]:
    """The triggers of `text`, with their offsets in `decoded(text)`.

    In "you &amp; darn", "darn" starts at 10. In "you & darn" it starts at 6.
    """
    ends, shortened_by = [0], [0]
    for entity in _ENTITY.finditer(text):
        ends.append(entity.end())
        shortened_by.append(shortened_by[-1] + len(entity[0]) - len(_character(entity)))

    def moved(offset: int) -> int:
        return offset - shortened_by[bisect_right(ends, offset) - 1]

    return [replace(trigger, start=moved(trigger.start), end=moved(trigger.end)) for trigger in triggers]


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name.startswith("#") else html5.get(name, f"&{name}")
