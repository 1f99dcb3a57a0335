"""Log lines on standard error, as text or JSON."""

import logging
from datetime import UTC, datetime
from typing import Final

import orjson

REPEAT_SECONDS: Final = 10


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "message": super().format(record),
        }
        return orjson.dumps(line).decode()


class RepeatFilter(logging.Filter):
    """While a broker is away, its client repeats a few complaints many times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last_written: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or record.name.startswith("earmuff"):
            return True
        place = record.pathname, record.lineno
        if record.created - self._last_written.get(place, 0) < REPEAT_SECONDS:
            return False
        self._last_written[place] = record.created
        return True


def configure_logs(log_format: str, verbose: bool) -> None:
    """Nothing runs at DEBUG, where the Kafka clients write out the records that they carry."""
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(JsonFormatter() if log_format == "json" else text)
    handler.addFilter(RepeatFilter())
    logging.basicConfig(level=logging.INFO if verbose else logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("earmuff_worker").setLevel(logging.INFO)
    # It quotes the bytes of a malformed request.
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)
    if not verbose:
        # What stops these is reported once, as the worker's last line.
        for name in ("faust", "mode", "kafka"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
