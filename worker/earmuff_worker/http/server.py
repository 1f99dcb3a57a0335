"""HTTP: metrics, probes and scoring."""

import hmac
from collections.abc import Mapping
from http import HTTPStatus
from typing import Final

from aiohttp import hdrs, web
from prometheus_client.aiohttp import make_aiohttp_handler

from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind
from earmuff_worker.errors import SettingError
from earmuff_worker.http.answers import Answer, refusal
from earmuff_worker.http.backlog import BUSY, Backlog
from earmuff_worker.http.requests import Request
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
        app = web.Application()
        app.router.add_get("/metrics", make_aiohttp_handler(metrics.registry))
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_route(hdrs.METH_ANY, "/v1/score", self._score)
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
        answer = self._refuse(request) or await self._answer(request)
        self._metrics.http_requests.labels(answer.status.value).inc()
        return web.Response(
            body=answer.body,
            status=answer.status,
            content_type="application/json",
            headers=HINTS.get(answer.status),
        )

    def _refuse(self, request: web.Request) -> Answer | None:
        offered = request.headers.get(hdrs.AUTHORIZATION, "").encode(errors="replace")
        if self._token and not hmac.compare_digest(offered, f"Bearer {self._token}".encode()):
            return refusal(HTTPStatus.UNAUTHORIZED, "unauthorized", "send the token as Authorization: Bearer")
        if request.method != hdrs.METH_POST:
            return refusal(HTTPStatus.METHOD_NOT_ALLOWED, "wrong_method", "use POST")
        if request.query.get("kind") not in (None, *KINDS):
            return refusal(HTTPStatus.BAD_REQUEST, "unknown_kind", "kind must be song or tweet")
        if not self._pool.loaded:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "starting", "the models are still loading")
        return BUSY if self._backlog.full else None

    async def _answer(self, request: web.Request) -> Answer:
        body = await self._uploads.read(request)
        if isinstance(body, Answer):
            return body
        kind = next((kind for kind in KINDS if kind == request.query.get("kind")), None)
        shape = self._shapes[kind] if kind else Shape.of()
        work = Request(kind=kind, shape=shape, body=body, batch_size=self._pool.plan.batch_size)
        return await self._backlog.answer(work, client_left=lambda: request.transport is None)


def _probe(problem: str | None) -> web.Response:
    status = HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK
    return web.Response(text=f"{problem or 'ok'}\n", status=status)
