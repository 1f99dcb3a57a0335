"""The process: its HTTP port, its scoring processes and its logs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from earmuff_worker.settings.secrets import read_secret


@dataclass(frozen=True)
class Serving:
    http: Annotated[str, "HOST:PORT for /metrics, /healthz, /readyz and the scoring APIs."] = "127.0.0.1:8000"
    http_token_file: Annotated[
        Path | None, "Holds the bearer token that the scoring APIs ask for. Or set EARMUFF_HTTP_TOKEN."
    ] = None
    http_max_requests: Annotated[int, "Requests being scored at once; more get a 429."] = 64
    processes: Annotated[int | None, "Scoring processes. By default one a core, or one for a GPU."] = None
    stall_timeout: Annotated[int, "Seconds of waiting for one thing before exiting; unhealthy at half."] = 120
    log_format: Annotated[Literal["text", "json"], "How log lines are written."] = "text"
    verbose: Annotated[bool, "Also log what Faust and the Kafka client do."] = False

    @property
    def http_token(self) -> str | None:
        return read_secret(self.http_token_file, "EARMUFF_HTTP_TOKEN")
