"""Lines of text, with a limit on how much one may hold."""

from collections.abc import Iterator
from typing import Final, TextIO

_SKIPPED_AT_ONCE: Final = 1 << 20
_LINE_ENDS: Final = ("\n", "\r")


def bounded_lines(text: TextIO, limit: int, start: str = "") -> Iterator[str | None]:
    """None stands for a line over `limit`, which is never held whole. `start` was read already."""
    line = start if start.endswith(_LINE_ENDS) else start + text.readline(limit + 1)
    while line:
        if len(line) > limit:
            while line and not line.endswith(_LINE_ENDS):
                line = text.readline(_SKIPPED_AT_ONCE)
            yield None
        else:
            yield line
        line = text.readline(limit + 1)
