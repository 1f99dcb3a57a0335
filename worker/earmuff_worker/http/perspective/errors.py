"""Errors as Google words them. Clients tell them apart by `errorType`, and some by the message."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff_worker.http.answers import NO_TOKEN, WRONG_TOKEN, Answer, Refusal

_TYPE: Final = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_STATUSES: Final = {
    HTTPStatus.FORBIDDEN: "PERMISSION_DENIED",
    HTTPStatus.NOT_FOUND: "NOT_FOUND",
    HTTPStatus.REQUEST_TIMEOUT: "DEADLINE_EXCEEDED",
    HTTPStatus.TOO_MANY_REQUESTS: "RESOURCE_EXHAUSTED",
    HTTPStatus.INTERNAL_SERVER_ERROR: "INTERNAL",
    HTTPStatus.SERVICE_UNAVAILABLE: "UNAVAILABLE",
}
_ERROR_TYPES: Final = {
    "empty": "COMMENT_EMPTY",
    "too_long": "COMMENT_TOO_LONG",
    "no_attributes": "NO_REQUESTED_ATTRIBUTES",
}


def worded(refusal: Refusal) -> Answer:
    if refusal == NO_TOKEN:
        return _error(HTTPStatus.FORBIDDEN, "The request has no API key: send the token as ?key=")
    if refusal == WRONG_TOKEN:
        detail = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
        return _error(HTTPStatus.BAD_REQUEST, "API key not valid. Please pass a valid API key.", detail)
    return _error(refusal.status, refusal.message)


def unscored(error: RecordError) -> Answer:
    if error.cause == "scorer_error":
        return _error(HTTPStatus.INTERNAL_SERVER_ERROR, error.message)
    detail = {"@type": _TYPE, "errorType": _ERROR_TYPES.get(error.cause, "INVALID_REQUEST")}
    return _error(HTTPStatus.BAD_REQUEST, error.message, detail)


def unsupported_languages(attribute: str, languages: Sequence[str], *, requested: bool) -> Answer:
    detail = {
        "@type": _TYPE,
        "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        "languageNotSupportedByAttributeError": {
            "requestedLanguages" if requested else "detectedLanguages": languages,
            "attribute": attribute,
        },
    }
    message = f"Attribute {attribute} does not support request languages: {', '.join(languages)}"
    return _error(HTTPStatus.BAD_REQUEST, message, detail)


def _error(status: HTTPStatus, message: str, *details: dict[str, Any]) -> Answer:
    error = {"code": status.value, "message": message, "status": _STATUSES.get(status, "INVALID_ARGUMENT")}
    return Answer(status, msgspec.json.encode({"error": error | ({"details": details} if details else {})}))
