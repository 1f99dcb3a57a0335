"""Bodies on their way in. One that stalls takes up memory for a while, but nobody's place."""

import asyncio
import zlib
from http import HTTPStatus
from typing import Final

from aiohttp import hdrs, web

from earmuff_worker.http.answers import Refusal

MAX_BODY_BYTES: Final = 4 << 20
MAX_HELD_BYTES: Final = 32 * MAX_BODY_BYTES
UPLOAD_SECONDS: Final = 30
GZIP_OR_ZLIB: Final = 32 + zlib.MAX_WBITS

TOO_LARGE: Final = Refusal(
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "body_too_large",
    f"the body is over the limit of {MAX_BODY_BYTES:,} bytes",
)
TOO_SLOW: Final = Refusal(HTTPStatus.REQUEST_TIMEOUT, "slow_body", "the body took too long to arrive")
CROWDED_OUT: Final = Refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy", "too many bodies are arriving at once")
UNREADABLE: Final = Refusal(
    HTTPStatus.BAD_REQUEST, "invalid_body", "the body is damaged, or does not match its Content-Encoding"
)
UNKNOWN_ENCODING: Final = Refusal(
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "unknown_encoding", "Content-Encoding must be gzip or deflate"
)


class Uploads:
    def __init__(self) -> None:
        # Oldest first.
        self._bytes_by_deadline: dict[asyncio.Timeout, int] = {}
        self._held_bytes = 0

    async def read(self, request: web.Request) -> bytes | Refusal:
        body, deadline = bytearray(), asyncio.timeout(UPLOAD_SECONDS)
        try:
            async with deadline:
                self._bytes_by_deadline[deadline] = 0
                async for chunk in request.content.iter_any():
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        return TOO_LARGE
                    self._hold(deadline, len(chunk))
            return _unpacked(bytes(body), request.headers.get(hdrs.CONTENT_ENCODING, "").lower())
        except TimeoutError:
            return TOO_SLOW if deadline in self._bytes_by_deadline else CROWDED_OUT
        except web.RequestPayloadError:
            return UNREADABLE
        finally:
            self._release(deadline)

    def _hold(self, deadline: asyncio.Timeout, more_bytes: int) -> None:
        """Makes room by ending the oldest uploads, which are the likeliest to have stalled."""
        if deadline not in self._bytes_by_deadline:
            return
        self._bytes_by_deadline[deadline] += more_bytes
        self._held_bytes += more_bytes
        while self._held_bytes > MAX_HELD_BYTES:
            oldest = next(iter(self._bytes_by_deadline))
            self._release(oldest)
            if not oldest.expired():
                oldest.reschedule(0)

    def _release(self, deadline: asyncio.Timeout) -> None:
        self._held_bytes -= self._bytes_by_deadline.pop(deadline, 0)


def _unpacked(body: bytes, encoding: str) -> bytes | Refusal:
    if encoding in ("br", "zstd"):
        return UNKNOWN_ENCODING
    # Many clients put a character set in this header, and mean no compression.
    if encoding not in ("gzip", "deflate"):
        return body
    stream = zlib.decompressobj(GZIP_OR_ZLIB)
    try:
        unpacked = stream.decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error:
        return UNREADABLE
    if len(unpacked) > MAX_BODY_BYTES:
        return TOO_LARGE
    return unpacked if stream.eof and not stream.unused_data else UNREADABLE
