"""`comments:analyze`: a result as Perspective's reply."""

from collections.abc import Collection
from dataclasses import replace
from http import HTTPStatus
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.policy.rules import UNJUDGED
from earmuff.result import LABEL, Result
from earmuff_worker.http.answers import Answer
from earmuff_worker.http.backlog import Request
from earmuff_worker.http.formulas import value_of
from earmuff_worker.http.lists import Item, Outcome
from earmuff_worker.http.perspective import errors
from earmuff_worker.http.perspective.attributes import ATTRIBUTES
from earmuff_worker.http.perspective.call import Call, read_call
from earmuff_worker.http.perspective.spans import Span, Utf16, spans_of
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

UNDETERMINED: Final = "und"


def answer(scorer: GuardedScorer, request: Request) -> Answer:
    call, tally = read_call(request.body), Tally()
    (outcome,) = scorer.score([item_of(call)], tally)
    return replace(reply(call, outcome, languages_of(scorer)), tally=tally)


def item_of(call: Call | RecordError) -> Item:
    return call.record if isinstance(call, Call) else call


def languages_of(scorer: GuardedScorer) -> Collection[str]:
    return scorer.scorer.languages


def reply(call: Call | RecordError, outcome: Outcome, supported: Collection[str]) -> Answer:
    if isinstance(call, RecordError):
        return errors.unscored(call)
    if isinstance(outcome, RecordError):
        return errors.unscored(outcome)
    detected = [outcome.language or (UNDETERMINED if outcome.action == UNJUDGED else "en")]
    unsupported = [tag for tag in call.languages if _primary_language(tag) not in supported]
    known = {} if unsupported or outcome.score is None else {LABEL: outcome.score, **(outcome.harms or {})}

    attribute_scores, units = {}, Utf16(call.comment.text)
    for name, parameters in call.requested_attributes.items():
        score = value_of(ATTRIBUTES[name], known) if name in ATTRIBUTES else None
        if score is None and not call.drop_unsupported_attributes:
            if known and outcome.action != UNJUDGED:
                return errors.unscored(RecordError("not_scored", f"The models in use do not score {name}"))
            return errors.unsupported_languages(name, unsupported or detected, requested=bool(unsupported))
        if score is not None and score >= parameters.score_threshold:
            spans = [
                {
                    "begin": units.offset(span.start),
                    "end": units.offset(span.end),
                    "score": _score(span.score),
                }
                for span in _spans(call, outcome, name, score)
                if span.score >= parameters.score_threshold
            ]
            attribute_scores[name] = {"spanScores": spans, "summaryScore": _score(score)}
    fields = {
        "attributeScores": attribute_scores,
        "languages": call.languages or detected,
        "detectedLanguages": detected,
        "clientToken": call.client_token,
    }
    # Protobuf's JSON leaves out what is empty, and clients with a threshold go by that.
    return Answer(
        HTTPStatus.OK, msgspec.json.encode({name: value for name, value in fields.items() if value})
    )


def _spans(call: Call, result: Result, attribute: str, score: float) -> list[Span]:
    spans = spans_of(result.triggers, ATTRIBUTES[attribute], score) if call.span_annotations else []
    return spans or [Span(0, len(call.comment.text), score)]


def _score(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _primary_language(tag: str) -> str:
    return tag.lower().replace("_", "-").partition("-")[0]
