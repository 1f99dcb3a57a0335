"""`/v1/moderations`: OpenAI's request, and a result as OpenAI's reply."""

import math
import secrets
from collections.abc import Mapping, Sequence
from functools import partial
from http import HTTPStatus
from typing import Any, Final, get_args

import msgspec

from earmuff.errors import RecordError
from earmuff.policy import Policy
from earmuff.policy.rules import ALLOW, REVIEW, UNJUDGED
from earmuff.records.json_text import parse_json
from earmuff.records.record import Record
from earmuff.result import Category, Result
from earmuff_worker.http.answers import Answer, Refusal
from earmuff_worker.http.backlog import Request
from earmuff_worker.http.formulas import formula, value_of
from earmuff_worker.http.lists import MAX_RECORDS, Frame, LongList, Outcome, Part, answer_list, cut, too_many
from earmuff_worker.scoring.guard import GuardedScorer

CATEGORIES: Final = {
    "harassment": formula("insult or violence"),
    "harassment/threatening": formula("violence"),
    "hate": formula("discrimination"),
    "hate/threatening": formula("discrimination and violence"),
    "self-harm": formula("self_harm"),
    "self-harm/intent": formula("self_harm"),
    "sexual": formula("sexual"),
    "violence": formula("violence"),
}
NOT_JUDGED: Final = dict.fromkeys(
    ["illicit", "illicit/violent", "self-harm/instructions", "sexual/minors", "violence/graphic"]
)
_MILD_ACTIONS: Final = (ALLOW, REVIEW, UNJUDGED, None)
_CODES: Final = {"unauthorized": "invalid_api_key", "busy": "rate_limit_exceeded"}
_ABOUT_THE_INPUT: Final = ("no_input", "invalid_input", "image_not_supported", "too_long", "too_many_records")


def answer(scorer: GuardedScorer, request: Request) -> Answer | Refusal | LongList:
    try:
        texts = _texts(parse_json(request.body))
        if len(texts) > MAX_RECORDS:
            return too_many(len(texts))
        records = [Record(str(number), "tweet", text) for number, text in enumerate(texts)]
    except RecordError as error:
        return Refusal(HTTPStatus.BAD_REQUEST, error.cause, error.message)
    write = partial(_write, _flag_thresholds(scorer.scorer.policy))
    heading = msgspec.json.encode({"id": f"modr-{secrets.token_hex(16)}", "model": scorer.scorer.model})
    frame = Frame(heading.removesuffix(b"}") + b',"results":[', b"]}")
    parts = [Part(records[part], write) for part in cut(records, request.batch_size)]
    return answer_list(scorer, parts, frame)


def worded(refusal: Refusal) -> Answer:
    about_the_input = refusal.cause in _ABOUT_THE_INPUT
    error = {
        "message": refusal.message,
        "type": "server_error"
        if refusal.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        else "invalid_request_error",
        "param": "input" if about_the_input else None,
        "code": _CODES.get(refusal.cause, refusal.cause),
    }
    status = HTTPStatus.BAD_REQUEST if about_the_input else refusal.status
    return Answer(status, msgspec.json.encode({"error": error}))


def _texts(body: Any) -> list[str]:
    """A text for each result. Typed parts are one message, and so get one result between them."""
    given = body.get("input") if isinstance(body, dict) else None
    if given is None or given == []:
        raise RecordError("no_input", "'input' is missing or an empty list")
    if isinstance(given, str):
        return [given]
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        return given
    return ["\n".join(map(_text_of_part, given if isinstance(given, list) else [given]))]


def _text_of_part(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "image_url"}:
            raise RecordError("image_not_supported", "earmuff judges text, not images")
    raise RecordError("invalid_input", "'input' must be a string, a list of strings or a list of text parts")


def _flag_thresholds(policy: Policy) -> dict[str, float]:
    """By harm: the score from which the policy does more than ask for a review."""
    rules = [rule for rule in policy.tweet.rules if rule.action not in _MILD_ACTIONS]
    return {
        harm: min(
            (rule.any[harm] for rule in rules if harm in rule.any),
            default=math.inf if harm in policy.ignore_categories else policy.tweet.flag,
        )
        for harm in get_args(Category)
    }


def _write(thresholds: Mapping[str, float], outcomes: Sequence[Outcome]) -> bytes | Refusal:
    moderations = []
    for outcome in outcomes:
        if not isinstance(outcome, Result):
            # The reply has no place for one text's error.
            return Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, outcome.cause, outcome.message)
        moderations.append(_moderation(outcome, thresholds))
    return msgspec.json.encode(moderations)[1:-1]


def _moderation(result: Result, thresholds: Mapping[str, float]) -> dict[str, Any]:
    harms = result.harms or {}
    reached = {harm: score >= thresholds[harm] for harm, score in harms.items()}
    scores = {name: value_of(groups, harms) for name, groups in CATEGORIES.items()} | NOT_JUDGED
    flags = {name: value_of(groups, reached) for name, groups in CATEGORIES.items()} | NOT_JUDGED
    judged = [flag for flag in flags.values() if flag is not None]
    return {
        # With no category to go by, the label stands in. A blocked term has an action, but no category.
        "flagged": (any(judged) or result.action not in _MILD_ACTIONS) if judged else result.flagged,
        "categories": flags,
        "category_scores": scores,
        "category_applied_input_types": {
            name: [] if flag is None else ["text"] for name, flag in flags.items()
        },
        "action": result.action,
    }
