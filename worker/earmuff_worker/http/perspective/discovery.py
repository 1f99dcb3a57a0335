"""The document from which Google's clients build their methods, and learn where to send them."""

from typing import Any, Final

from aiohttp import web

ANALYZE_PATH: Final = "v1alpha1/comments:analyze"
BATCH_PATH: Final = "batch"

_STRING: Final = {"type": "string"}
_STRINGS: Final = {"type": "array", "items": _STRING}
_BOOLEAN: Final = {"type": "boolean"}
_OBJECT: Final = {"type": "object", "additionalProperties": {"type": "any"}}
_FIELDS: Final = {
    "AnalyzeCommentRequest": {
        "comment": _OBJECT,
        "requestedAttributes": _OBJECT,
        "languages": _STRINGS,
        "spanAnnotations": _BOOLEAN,
        "dropUnsupportedAttributes": _BOOLEAN,
        "clientToken": _STRING,
    },
    "AnalyzeCommentResponse": {
        "attributeScores": _OBJECT,
        "languages": _STRINGS,
        "detectedLanguages": _STRINGS,
        "clientToken": _STRING,
    },
}
_ANALYZE: Final = {
    "id": "commentanalyzer.comments.analyze",
    "description": "Scores a comment with earmuff's models.",
    "httpMethod": "POST",
    "path": ANALYZE_PATH,
    "parameters": {},
    "parameterOrder": [],
    "request": {"$ref": "AnalyzeCommentRequest"},
    "response": {"$ref": "AnalyzeCommentResponse"},
}


async def handle(request: web.Request) -> web.Response:
    # It is made from the request's own headers, so no cache may hand it to another client.
    return web.json_response(_document(_root_url(request)), headers={"Cache-Control": "no-store"})


def _root_url(request: web.Request) -> str:
    """The address that the client used. Behind TLS, our own would have it send its key in the clear."""

    def forwarded(name: str, otherwise: str) -> str:
        return request.headers.get(f"X-Forwarded-{name}", otherwise).partition(",")[0].strip()

    scheme, host = forwarded("Proto", request.scheme), forwarded("Host", request.host)
    return f"{scheme}://{host}{forwarded('Prefix', '').rstrip('/')}/"


def _document(root_url: str) -> dict[str, Any]:
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "earmuff, in the manner of the Perspective API",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "basePath": "",
        "batchPath": BATCH_PATH,
        "parameters": {
            name: {**kind, "location": "query"}
            for name, kind in {
                "key": _STRING,
                "alt": _STRING,
                "quotaUser": _STRING,
                "prettyPrint": _BOOLEAN,
            }.items()
        },
        "schemas": {
            name: {"id": name, "type": "object", "properties": each} for name, each in _FIELDS.items()
        },
        "resources": {"comments": {"methods": {"analyze": _ANALYZE}}},
    }
