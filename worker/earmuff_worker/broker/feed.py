"""A file's rows, sent to the input topics as they are."""

from collections import Counter
from collections.abc import Callable, Iterable

from earmuff.errors import RecordError
from earmuff.formats.files import Row
from earmuff.formats.messages import encode_row
from earmuff.records.decoding import decode_row
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.broker.cluster import Cluster
from earmuff_worker.broker.topic_writer import open_writer
from earmuff_worker.broker.topics import create_missing_topics
from earmuff_worker.settings.topics import Partitioner, Topics


def feed_rows(
    rows: Iterable[Row],
    shape: Shape,
    kind: Kind | None,
    cluster: Cluster,
    topics: Topics,
    complain: Callable[[str], None],
    partitioner: Partitioner = "murmur2",
) -> Counter[str]:
    """Counts the rows that were sent, skipped and unreadable. The key keeps one id's versions in order."""
    counts: Counter[str] = Counter()
    create_missing_topics(cluster, topics.inputs.values(), topics.partitions)
    with open_writer(cluster, partitioner) as writer:
        for row in rows:
            content = decode_row(row.fields, shape, kind, fallback_id="")
            encoded = content if isinstance(content, RecordError) else encode_row(row.fields)
            if isinstance(encoded, RecordError):
                complain(row.describe(encoded))
                counts["unreadable"] += 1
                continue
            if isinstance(content, Record | Deletion):
                writer.send(topics.inputs[content.kind], content.id.encode() or None, encoded)
            counts["sent" if content else "skipped"] += 1
    return counts
