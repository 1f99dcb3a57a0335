"""Google's batches: a multipart body in which each part is a whole HTTP request."""

import re
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from email.message import Message
from functools import partial
from http import HTTPStatus
from typing import Final
from urllib.parse import unquote_plus

from earmuff.errors import RecordError
from earmuff_worker.http.answers import Answer, Refusal
from earmuff_worker.http.backlog import Request
from earmuff_worker.http.lists import MAX_RECORDS, Frame, LongList, Outcome, Part, answer_list, cut, too_many
from earmuff_worker.http.perspective.analyze import item_of, languages_of, reply
from earmuff_worker.http.perspective.call import Call, read_call
from earmuff_worker.http.perspective.discovery import ANALYZE_PATH
from earmuff_worker.scoring.guard import GuardedScorer

_FIRST_HEADERS_BYTES: Final = 4096
_KEY: Final = re.compile(rb"[?&]key=([^&\s]+)")
_BLANK_LINE: Final = re.compile(rb"\r?\n\r?\n")
_FOLD: Final = re.compile(rb"\r?\n(?=[ \t])")
_CONTENT_ID: Final = re.compile(rb"^content-id: *<?([ -;=?-~]*)", re.IGNORECASE | re.MULTILINE)
_REQUEST_LINE: Final = re.compile(rb"POST \S*/%b[?\s]" % ANALYZE_PATH.encode())
_REPLY: Final = (
    b"--%b\r\nContent-Type: application/http\r\nContent-ID: <response-%b>\r\n\r\n"
    b"HTTP/1.1 %d %b\r\nContent-Type: application/json; charset=UTF-8\r\nContent-Length: %d\r\n\r\n%b\r\n"
)
NOT_A_BATCH: Final = Refusal(
    HTTPStatus.BAD_REQUEST,
    "invalid_body",
    "a batch must be a whole multipart/mixed body, of one call or more",
)


@dataclass(frozen=True, slots=True)
class BatchedCall:
    content_id: bytes
    call: Call | RecordError


def first_key(body: bytes) -> str:
    """Google's clients put the key in each call, and not on the batch."""
    found = _KEY.search(body[:_FIRST_HEADERS_BYTES])
    return unquote_plus(found[1].decode(errors="replace")) if found else ""


def answer(scorer: GuardedScorer, request: Request, *, content_type: str) -> Answer | Refusal | LongList:
    sections = _sections(request.body, content_type)
    if not sections:
        return NOT_A_BATCH
    if len(sections) > MAX_RECORDS:
        return too_many(len(sections))
    calls = [_read(section) for section in sections]
    items = [item_of(each.call) for each in calls]
    # A reply echoes some of its call, so the caller must not be able to foresee this.
    boundary = f"batch_{secrets.token_hex(16)}"
    frame = Frame(
        opening=b"",
        separator=b"",
        closing=f"--{boundary}--\r\n".encode(),
        content_type=f"multipart/mixed; boundary={boundary}",
    )
    write = partial(_write, boundary.encode(), languages_of(scorer))
    parts = [Part(items[part], partial(write, calls[part])) for part in cut(items, request.batch_size)]
    return answer_list(scorer, parts, frame)


def _sections(body: bytes, content_type: str) -> list[bytes]:
    """The `email` package would take longer to split a batch than the models take to score it."""
    headers = Message()
    headers["Content-Type"] = content_type
    boundary = headers.get_boundary("").encode(errors="replace")
    inside, closing, _ = (b"\n" + body).partition(b"\n--%b--" % boundary)
    return inside.split(b"\n--" + boundary)[1:] if boundary and closing else []


def _read(section: bytes) -> BatchedCall:
    headers, request_head, body = [*_BLANK_LINE.split(section, maxsplit=2), b"", b""][:3]
    found = _CONTENT_ID.search(_FOLD.sub(b"", headers))
    content_id = found[1] if found else b""
    if not _REQUEST_LINE.match(request_head):
        return BatchedCall(
            content_id, RecordError("wrong_method", f"A batch holds only POST /{ANALYZE_PATH}")
        )
    return BatchedCall(content_id, read_call(body))


def _write(
    boundary: bytes, languages: Collection[str], calls: Sequence[BatchedCall], outcomes: Sequence[Outcome]
) -> bytes:
    sections = []
    for each, outcome in zip(calls, outcomes, strict=True):
        answer = reply(each.call, outcome, languages)
        status, body = answer.status, answer.body
        sections.append(_REPLY % (boundary, each.content_id, status, status.phrase.encode(), len(body), body))
    return b"".join(sections)
