"""What a request is answered with."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Final

from earmuff_worker.monitoring.tally import Tally

JSON: Final = "application/json"


@dataclass(frozen=True)
class Answer:
    status: HTTPStatus
    body: bytes
    tally: Tally = field(default_factory=Tally)
    content_type: str = JSON


@dataclass(frozen=True)
class Refusal:
    """Each API words it in its own way."""

    status: HTTPStatus
    cause: str
    message: str


NO_TOKEN: Final = Refusal(HTTPStatus.UNAUTHORIZED, "unauthorized", "send the token as Authorization: Bearer")
WRONG_TOKEN: Final = Refusal(HTTPStatus.UNAUTHORIZED, "unauthorized", "the token is wrong")
