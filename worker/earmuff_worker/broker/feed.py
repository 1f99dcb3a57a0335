"""A file's rows, sent to the input topics as they are."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.files import Row
from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.broker.topic_writer import open_writer
from earmuff_worker.broker.topics import create_missing_topics
from earmuff_worker.settings.topics import Topics


def feed_rows(
    rows: Iterable[Row],
    shape: Shape,
    kind: Kind | None,
    options: dict[str, Any],
    topics: Topics,
    complain: Callable[[str], None],
) -> Counter[str]:
    """Counts the rows that were sent, skipped and unreadable. The key keeps one id's versions in order."""
    counts: Counter[str] = Counter()
    create_missing_topics(options, topics.inputs.values(), topics.partitions)
    with open_writer(options) as writer:
        for row in rows:
            try:
                if isinstance(row.fields, RecordError):
                    raise row.fields
                content = shape.read(row.fields, kind, fallback_id="")
            except RecordError as error:
                complain(row.describe(error))
                counts["unreadable"] += 1
                continue
            if content:
                value = msgspec.json.encode(row.fields, enc_hook=str)
                writer.send(topics.inputs[content.kind], content.id.encode() or None, value)
            counts["sent" if content else "skipped"] += 1
    return counts
