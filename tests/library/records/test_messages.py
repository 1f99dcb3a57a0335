import json

import pytest

from earmuff.formats.messages import decode_message
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from earmuff.result import Origin

ORIGIN = Origin("posts", 2, 40)


def decode(value=None, key=None, shape="plain", **fields):
    raw = value if value is None or isinstance(value, bytes) else json.dumps(value).encode()
    return decode_message(key, raw, [], Shape.of(shape, **fields), "tweet", ORIGIN)


def test_a_record_without_an_id_is_named_after_its_place():
    (record,) = decode({"text": "hi"})
    assert (record.id, record.origin) == ("posts:2:40", ORIGIN)


@pytest.mark.parametrize(
    "key",
    [b"42", b'"42"', b'{"id": 42}', b'{"schema": {}, "payload": {"id": 42}}', b'\0\0\0\0\x01{"id": 42}'],
)
def test_a_tombstones_key_gives_the_rows_id(key):
    assert decode(key=key) == [Deletion("42", "tweet")]


@pytest.mark.parametrize(
    ("key", "cause"), [(b'""', "no_id"), (b'{"pk": 1}', "no_id"), (b"\xff", "invalid_utf8")]
)
def test_a_key_that_holds_no_id_is_refused(key, cause):
    assert [error.cause for error in decode(key=key)] == [cause]


def test_a_message_with_neither_key_nor_value_is_skipped():
    assert decode() == [None]


def test_a_page_gives_each_good_post_and_one_error_for_the_rest():
    posts = [{"id": "1", "text": "a"}, {"id": "2", "text": 2}, 3, {"id": "4", "text": "d"}]
    first, last, error = decode({"data": posts, "meta": {}}, shape="x-v2")
    assert (first.id, last.id, error.cause) == ("1", "4", "wrong_type")
