"""What an opener finds in an event, and the ways of looking that the platforms share."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from earmuff.errors import RecordError
from earmuff.records.fields import Fields, find
from earmuff.records.json_text import parse_json
from earmuff.records.record import Attachment


class Content(NamedTuple):
    """`fields` lie at the path `prefix` in the event.

    `id` is set where the platform fixes it, and `default_id` where an id field may be named instead.
    """

    fields: Fields
    prefix: str = ""
    id: Any = None
    default_id: Any = None
    deleted: bool = False
    attachments: tuple[Attachment, ...] = ()


def object_at(event: Fields, path: str) -> Fields:
    """Some sources send an object as a string of JSON."""
    _, value = find(event, (path,))
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = parse_json(value.encode(errors="surrogatepass"))
    if not isinstance(value, dict):
        raise RecordError("wrong_type", f"'{path}' must be one JSON object")
    return value


def values_at(value: Any, pattern: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that a dotted pattern matches, with its path. A star stands for every place in a list.

    >>> list(values_at({"images": [{"alt": "a"}, {}, {"alt": "c"}]}, "images.*.alt", "embed."))
    [('embed.images.0.alt', 'a'), ('embed.images.2.alt', 'c')]
    """
    step, _, rest = pattern.partition(".")
    children: Iterable[tuple[object, Any]]
    if step == "*":
        children = enumerate(value) if isinstance(value, list) else ()
    else:
        children = [(step, value[step])] if isinstance(value, dict) and step in value else ()
    for name, child in children:
        if rest:
            yield from values_at(child, rest, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", child


def texts_at(fields: Fields, patterns: Iterable[str], prefix: str) -> tuple[Attachment, ...]:
    """What is blank or no string is passed over, so that an odd embed does not cost the post its label."""
    return tuple(
        Attachment(path, text)
        for pattern in patterns
        if fields.get(pattern.partition(".")[0])
        for path, text in values_at(fields, pattern, prefix)
        if isinstance(text, str) and text.strip()
    )
