"""From a row or event to a record. Kafka, HTTP, files, tables and the library all come through here."""

from typing import Any, Final

from msgspec.structs import replace

from earmuff.errors import RecordError
from earmuff.records.platforms.pages import Page
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin

# None is a skip: an event that holds no post, such as a like or a heartbeat.
Decoded = Record | Deletion | RecordError | None

# Every post of a page may quote the same long text, so a small message can hold much to score.
MAX_PAGE_CHARACTERS: Final = 1_000_000


def decode_row(
    row: Any, shape: Shape, kind: Kind | None, fallback_id: str, origin: Origin | None = None
) -> Decoded:
    """Never raises: what is wrong with a row is returned, so that it affects no other."""
    if isinstance(row, RecordError):
        return row
    try:
        return shape.read(row, kind, fallback_id, origin)
    except Exception as error:
        return as_record_error(error)


def decode_record(row: Any, shape: Shape, kind: Kind | None, fallback_id: str) -> Record | RecordError:
    """For callers that answer row for row, where a delete or a skip has no result to give."""
    decoded = decode_row(row, shape, kind, fallback_id)
    if decoded is None or isinstance(decoded, Deletion):
        return RecordError("no_post", "the event holds no post")
    return decoded


def decode_page(page: Page, shape: Shape, kind: Kind, origin: Origin) -> list[Decoded]:
    """Each post that can be read, then the first error if there is one."""
    posts: list[Decoded] = []
    errors, characters = [], 0
    for index, event in enumerate(page.events):
        decoded = decode_row(event, shape, kind, "", origin)
        if isinstance(decoded, RecordError):
            errors.append(RecordError(decoded.cause, f"post {index + 1} of the page: {decoded}"))
            continue
        if isinstance(decoded, Record):
            characters += decoded.characters
            decoded = _with_true_paths(decoded, page, index)
        if characters > MAX_PAGE_CHARACTERS:
            return [RecordError("too_long", f"the page has over {MAX_PAGE_CHARACTERS:,} characters of text")]
        posts.append(decoded)
    return [*posts, *errors[:1]] or [None]


def _with_true_paths(record: Record, page: Page, index: int) -> Record:
    return replace(
        record,
        text_field=page.true_path(index, record.text_field),
        title_field=page.true_path(index, record.title_field) if record.title else record.title_field,
        attachments=tuple(
            replace(each, field=page.true_path(index, each.field)) for each in record.attachments
        ),
    )


def as_record_error(error: Exception) -> RecordError:
    """Even a failure that nobody foresaw is one record's, or it would stop its partition for good."""
    if isinstance(error, RecordError):
        # A traceback would keep the row alive for as long as the error.
        return error.with_traceback(None)
    if isinstance(error, RecursionError):
        return RecordError("too_deep", "the record is nested too deeply")
    # Not its message, which may quote the text.
    return RecordError("unreadable", f"reading raised {type(error).__name__}")
