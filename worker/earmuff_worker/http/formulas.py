"""Another API's category, in terms of earmuff's scores."""

from collections.abc import Mapping
from typing import TypeVar

Value = TypeVar("Value", float, bool)
# Any of these groups, where a group needs all of its scores.
Formula = tuple[tuple[str, ...], ...]


def formula(text: str) -> Formula:
    """
    >>> formula("violence or insult and profanity")
    (('violence',), ('insult', 'profanity'))
    """
    return tuple(tuple(group.split(" and ")) for group in text.split(" or "))


def value_of(groups: Formula, values: Mapping[str, Value]) -> Value | None:
    """Of scores or of flags: "or" takes the higher and "and" the lower. None if one is missing.

    >>> scores = {"violence": 0.1, "insult": 0.9, "profanity": 0.6}
    >>> value_of(formula("violence or insult and profanity"), scores)
    0.6
    """
    try:
        return max([min(map(values.__getitem__, group)) for group in groups])
    except KeyError:
        return None
