"""Keeps users' text from running as a formula in a spreadsheet, and gets the text back."""

import re
from typing import Final

# A spreadsheet set to another separator starts cells after semicolons, tabs and line breaks, quoted or not.
# The report's script uses this pattern too, so it must mean the same in JavaScript.
FORMULA_START: Final = r"""(?:^|(?<=[;\t\r\n]))(?='*[ "]*[=+\-@＝＋－＠])|^(?='*[\t\r\n])"""
_UNGUARDED: Final = re.compile(FORMULA_START)
_GUARD: Final = re.compile(f"(?:{FORMULA_START})'")


def guarded(text: str) -> str:
    """
    >>> guarded("@ann look; =1+1")
    "'@ann look;' =1+1"
    """
    return _UNGUARDED.sub("'", text)


def unguarded(cell: str) -> str:
    """
    >>> unguarded("'@ann look;' =1+1")
    '@ann look; =1+1'
    """
    return _GUARD.sub("", cell)
