"""HTTP: metrics, probes and scoring."""

import hmac
from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus
from typing import Final

from aiohttp import hdrs, web
from prometheus_client.aiohttp import make_aiohttp_handler

from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind
from earmuff_worker.errors import SettingError
from earmuff_worker.http import moderations, score
from earmuff_worker.http.answers import NO_TOKEN, WRONG_TOKEN, Answer, Refusal
from earmuff_worker.http.backlog import BUSY, Backlog, Job
from earmuff_worker.http.perspective import analyze, batch, discovery, errors
from earmuff_worker.http.uploads import Uploads
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.settings.addresses import split_address
from earmuff_worker.settings.serving import Serving

STOP_SECONDS: Final = 5
HINTS: Final = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.METHOD_NOT_ALLOWED: {"Allow": "POST"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "1"},
}
WRONG_METHOD: Final = Refusal(HTTPStatus.METHOD_NOT_ALLOWED, "wrong_method", "use POST")
UNKNOWN_KIND: Final = Refusal(HTTPStatus.BAD_REQUEST, "unknown_kind", "kind must be song or tweet")
STARTING: Final = Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "starting", "the models are still loading")


class WebServer:
    def __init__(
        self,
        serving: Serving,
        shapes: Mapping[Kind, Shape],
        pool: ScoringPool,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._serving, self._shapes = serving, shapes
        self._pool, self._metrics, self._health = pool, metrics, health
        self._token = serving.http_token
        if self._token == "":
            raise SettingError("the HTTP token is empty")
        self._uploads, self._backlog = Uploads(), Backlog(pool, metrics, serving.http_max_requests)
        # A batch has its key in its body. Until that is read it may be anyone's, and must crowd out no other.
        self._batch_uploads = Uploads()
        app = web.Application()
        app.router.add_get("/metrics", make_aiohttp_handler(metrics.registry))
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_route(hdrs.METH_ANY, "/v1/score", self._score)
        app.router.add_route(hdrs.METH_ANY, "/v1/moderations", self._moderate)
        app.router.add_route(hdrs.METH_ANY, f"/{discovery.ANALYZE_PATH}", self._analyze)
        app.router.add_route(hdrs.METH_ANY, f"/{discovery.BATCH_PATH}", self._analyze_batch)
        app.router.add_get("/$discovery/rest", discovery.handle)
        # aiohttp's own unpacking answers some damaged bodies in plain text, and uncounted.
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=STOP_SECONDS, auto_decompress=False
        )

    async def start(self) -> str:
        """Returns the address, which port 0 leaves to the system."""
        host, port = split_address(self._serving.http)
        await self._runner.setup()
        site = web.TCPSite(self._runner, host, port)
        try:
            await site.start()
        except OSError as error:
            raise SettingError(f"cannot listen on {self._serving.http}: {error.strerror}") from None
        return site.name

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _healthz(self, _: web.Request) -> web.Response:
        return _probe(self._health.problem())

    async def _readyz(self, _: web.Request) -> web.Response:
        return _probe(self._health.problem() if self._health.working else "starting or stopping")

    async def _score(self, request: web.Request) -> web.Response:
        named = request.query.get("kind")
        kind = next((kind for kind in KINDS if kind == named), None)
        job = partial(score.answer, kind=kind, shape=self._shapes[kind] if kind else Shape.of())
        refusal = self._refuse(request, _bearer_token(request)) or (UNKNOWN_KIND if named != kind else None)
        return self._respond(refusal or await self._answer(request, job), score.worded)

    async def _moderate(self, request: web.Request) -> web.Response:
        refusal = self._refuse(request, _bearer_token(request))
        return self._respond(refusal or await self._answer(request, moderations.answer), moderations.worded)

    async def _analyze(self, request: web.Request) -> web.Response:
        refusal = self._refuse(request, _google_key(request))
        return self._respond(refusal or await self._answer(request, analyze.answer), errors.worded)

    async def _analyze_batch(self, request: web.Request) -> web.Response:
        body = await self._batch_uploads.read(request)
        if isinstance(body, Refusal):
            return self._respond(body, errors.worded)
        job = partial(batch.answer, content_type=request.headers.get(hdrs.CONTENT_TYPE, ""))
        refusal = self._refuse(request, _google_key(request) or batch.first_key(body))
        return self._respond(refusal or await self._run(request, job, body), errors.worded)

    def _refuse(self, request: web.Request, token: str) -> Refusal | None:
        if self._token and not hmac.compare_digest(token.encode(errors="replace"), self._token.encode()):
            return WRONG_TOKEN if token else NO_TOKEN
        if request.method != hdrs.METH_POST:
            return WRONG_METHOD
        if not self._pool.loaded:
            return STARTING
        return BUSY if self._backlog.full else None

    async def _answer(self, request: web.Request, job: Job) -> Answer | Refusal:
        body = await self._uploads.read(request)
        return body if isinstance(body, Refusal) else await self._run(request, job, body)

    async def _run(self, request: web.Request, job: Job, body: bytes) -> Answer | Refusal:
        return await self._backlog.answer(job, body, client_left=lambda: request.transport is None)

    def _respond(self, outcome: Answer | Refusal, worded: Callable[[Refusal], Answer]) -> web.Response:
        answer = worded(outcome) if isinstance(outcome, Refusal) else outcome
        self._metrics.http_requests.labels(answer.status.value).inc()
        headers = {"Content-Type": answer.content_type, **HINTS.get(answer.status, {})}
        return web.Response(body=answer.body, status=answer.status, headers=headers)


def _bearer_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    return token if scheme == "Bearer" else ""


def _google_key(request: web.Request) -> str:
    return request.query.get("key") or request.headers.get("X-Goog-Api-Key") or _bearer_token(request)


def _probe(problem: str | None) -> web.Response:
    status = HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK
    return web.Response(text=f"{problem or 'ok'}\n", status=status)
