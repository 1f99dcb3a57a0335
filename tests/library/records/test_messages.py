import json

import pytest

from earmuff.formats.messages import decode_message
from earmuff.records.fields import find
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from earmuff.result import Origin
from tests.library.records import events

ORIGIN = Origin("posts", 2, 40)


def decode(value=None, key=None, shape="plain", **fields):
    raw = value if value is None or isinstance(value, bytes) else json.dumps(value).encode()
    return decode_message(key, raw, [], Shape.of(shape, **fields), "tweet", ORIGIN)


def test_a_record_without_an_id_is_named_after_its_place():
    (record,) = decode({"text": "hi"})
    assert (record.id, record.origin) == ("posts:2:40", ORIGIN)


@pytest.mark.parametrize(
    "key",
    [
        b"42",
        b'"42"',
        b'{"id": 42}',
        b'{"schema": {}, "payload": {"id": 42}}',
        b'\0\0\0\0\x01{"id": 42}',
        b"Struct{id=42}",
        b"Struct{shop=a,b,id=42}",
        b'{"schema": {"type": "int32"}, "payload": 42}',
        b'{"schema": {}, "payload": "42"}',
        b"\1" + bytes(16) + b'{"id": 42}',
        rb'{"id": "{\"$numberLong\" : \"42\"}"}',
        rb'{"id": "\"42\""}',
    ],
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


TAGGED = {"id": "2", "text": "b", "attachments": {"media_keys": ["k"], "poll": {"options": [{"label": "c"}]}}}


@pytest.mark.parametrize(
    ("shape", "page"),
    [
        (
            "x-v2",
            {
                "data": [{"id": "1", "text": "a"}, TAGGED],
                "includes": {"media": [{"media_key": "k", "alt_text": "d"}]},
            },
        ),
        (
            "x-v1",
            {"statuses": [{"id": 1, "text": "a"}, {"id": 2, "text": "b", "quoted_status": {"text": "c"}}]},
        ),
        ("mastodon", [{"id": "1", "content": "a"}, {"id": "2", "content": "b", "spoiler_text": "c"}]),
    ],
)
def test_the_paths_of_a_pages_posts_are_true_of_the_message(shape, page):
    first, second = decode(page, shape=shape)
    assert (first.id, second.id) == ("1", "2")
    assert second.attachments
    for field, text in [(second.text_field, "b"), *((each.field, each.text) for each in second.attachments)]:
        assert find({"page": page}, (f"page.{field}",))[1] == text


def test_an_empty_page_is_skipped():
    assert decode({"data": [], "meta": {}}, shape="x-v2") == [None]


def test_a_page_whose_posts_all_quote_one_long_text_is_refused():
    post = {"id": "1", "text": "a", "referenced_tweets": [{"type": "quoted", "id": "9"}]}
    page = {"data": [post] * 100, "includes": {"tweets": [{"id": "9", "text": "a" * 90_000}]}}
    assert [error.cause for error in decode(page, shape="x-v2")] == ["too_long"]


@pytest.mark.parametrize(
    ("in_document", "in_key", "expected"),
    [
        ({"$oid": "596e"}, '{"$oid" : "596e"}', "596e"),
        ({"$numberLong": "1004"}, "1004", "1004"),
        ("north", '"north"', "north"),
        ({"$binary": "a2E=", "$type": "00"}, '{"$binary" : "a2E=", "$type" : "00"}', "a2E="),
    ],
)
def test_a_mongodb_document_is_deleted_under_the_id_that_it_was_scored_under(in_document, in_key, expected):
    key = json.dumps(events.with_schema({"id": in_key})).encode()
    document = json.dumps({"_id": in_document, "isrc": "X", "text": "hi"})
    (record,) = decode(events.change("c", after=document), key, "debezium")
    assert (record.id, record.text, record.text_field) == (expected, "hi", "after.text")
    for delete in (events.change("d"), None):
        assert decode(delete, key, "debezium") == [Deletion(expected, "tweet")]


def test_a_mongodb_update_without_its_document_says_what_to_set():
    (error,) = decode(events.change("u") | {"updateDescription": {}}, shape="debezium")
    assert "capture.mode" in error.message


@pytest.mark.parametrize("key", [b'{"id": 7}', b"Struct{id=7}", b"7", None])
@pytest.mark.parametrize("isrc", [None, ""])
def test_a_delete_that_lacks_the_named_id_says_what_to_set(key, isrc):
    (error,) = decode(events.change("d", before={"id": 7, "isrc": isrc}), key, "debezium", id="isrc")
    assert error.cause == "no_id"
    assert "REPLICA IDENTITY FULL" in error.message


def test_a_delete_that_lacks_the_named_id_takes_it_from_the_key():
    delete = events.change("d", before={"id": 7, "isrc": None})
    assert decode(delete, b'{"isrc": "X"}', "debezium", id="isrc") == [Deletion("X", "tweet")]


def test_json_needs_no_registry_wherever_its_schemas_id_is():
    guid, value = b"\1" + bytes(range(16)), b'{"text": "hi"}'
    assert decode(guid + value)[0].text == "hi"
    assert (
        decode_message(None, value, [("__value_schema_id", guid)], Shape(), "tweet", ORIGIN)[0].text == "hi"
    )


def test_avro_without_a_registry_names_the_option():
    guid, value = b"\1" + bytes(range(16)), b"\x04hi"
    in_header = decode_message(None, value, [("__value_schema_id", guid)], Shape(), "tweet", ORIGIN)
    for error in (*decode(guid + value), *in_header):
        assert error.cause == "binary_format"
        assert "--schema-registry" in error.message
