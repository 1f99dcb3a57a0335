"""Reads one call of `comments:analyze`, as leniently as Google's servers do."""

import re
from typing import Any, Final

import msgspec
from msgspec import Struct

from earmuff.errors import RecordError
from earmuff.records.json_text import parse_json
from earmuff.records.record import MAX_TEXT_CHARACTERS, Record
from earmuff_worker.http.perspective.attributes import ATTRIBUTES

_STRING_OR_WORD: Final = re.compile(rb'"(?:[^"\\]|\\.)*+"?|(\w++)(\s*+:)?', re.DOTALL)
_CAMEL_CASE: Final = {
    "requested_attributes": "requestedAttributes",
    "span_annotations": "spanAnnotations",
    "client_token": "clientToken",
    "drop_unsupported_attributes": "dropUnsupportedAttributes",
    "score_type": "scoreType",
    "score_threshold": "scoreThreshold",
}


class Comment(Struct, frozen=True):
    text: str = ""
    type: str = "PLAIN_TEXT"


class Parameters(Struct, frozen=True, rename="camel"):
    score_type: str = "PROBABILITY"
    score_threshold: float = 0.0


class Call(Struct, frozen=True, rename="camel"):
    """Nothing is stored and no context is read, so the fields about those are passed over."""

    comment: Comment = Comment()
    requested_attributes: dict[str, Parameters] = {}
    languages: list[str] = []
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False
    client_token: str = ""

    @property
    def record(self) -> Record:
        return Record("", "tweet", self.comment.text, language=self.languages[0] if self.languages else None)


def read_call(body: bytes) -> Call | RecordError:
    try:
        call = _as_call(_parsed(body))
        _check(call)
    except RecordError as error:
        return error.with_traceback(None)
    return call


def _parsed(body: bytes) -> Any:
    """The curl command of Perspective's own first page has no quotes round its keys."""
    try:
        return parse_json(body)
    except RecordError as error:
        if error.cause != "invalid_json":
            raise
    return parse_json(_STRING_OR_WORD.sub(lambda found: b'"%b":' % found[1] if found[2] else found[0], body))


def _as_call(value: Any) -> Call:
    if not isinstance(value, dict):
        raise RecordError("wrong_type", "The request must be a JSON object")
    fields = _plain(value)
    if isinstance(comment := fields.get("comment"), dict):
        fields["comment"] = _plain(comment)
    if isinstance(attributes := fields.get("requestedAttributes"), dict):
        fields["requestedAttributes"] = {
            name: _plain(given) if isinstance(given, dict) else given or {}
            for name, given in attributes.items()
        }
    if isinstance(language := fields.get("languages"), str):
        fields["languages"] = [language] if language else []
    try:
        return msgspec.convert(fields, Call, strict=False)
    except msgspec.ValidationError as error:
        raise RecordError("wrong_type", f"Invalid value: {error}") from None


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    """In Protobuf's JSON a field has two spellings, and null means that it is not set."""
    return {_CAMEL_CASE.get(name, name): value for name, value in fields.items() if value is not None}


def _check(call: Call) -> None:
    """The messages are Perspective's, since clients match them."""
    if not call.comment.text.strip():
        raise RecordError("empty", "Comment must be non-empty.")
    if len(call.comment.text) > MAX_TEXT_CHARACTERS:
        limit = f"The limit is {MAX_TEXT_CHARACTERS:,} characters."
        raise RecordError("too_long", f"Comment text too long. {limit}")
    if call.comment.type not in ("PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise RecordError("text_type", "Currently, only 'PLAIN_TEXT' comments are supported")
    if not call.requested_attributes:
        raise RecordError("no_attributes", "Missing requested_attributes")
    for name, parameters in call.requested_attributes.items():
        if name not in ATTRIBUTES and not call.drop_unsupported_attributes:
            raise RecordError("unknown_attribute", f"Unknown requested attribute: {name}")
        if parameters.score_type not in ("PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            message = f"Requested score type {parameters.score_type} is not supported by attribute {name}"
            raise RecordError("score_type", message)
