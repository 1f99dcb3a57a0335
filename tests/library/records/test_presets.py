import pytest

from earmuff.errors import RecordError
from earmuff.records.fields import find
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from tests.library.records import events


@pytest.mark.parametrize("preset", events.POSTS)
def test_a_post_gives_its_own_id_and_its_whole_text(preset):
    for event, post_id, path in events.POSTS[preset]:
        record = Shape.of(preset).read(event, None, "fallback")
        assert (record.id, record.text_field) == (post_id, path)
        assert record.text == find(event, (path,))[1] == events.WHOLE
        assert record.kind == ("song" if preset == "debezium" else "tweet")


@pytest.mark.parametrize("preset", events.DELETES)
def test_a_delete_names_the_post(preset):
    for event, post_id in events.DELETES[preset]:
        assert Shape.of(preset).read(event, "tweet", "fallback") == Deletion(post_id, "tweet")


@pytest.mark.parametrize("preset", events.OTHERS)
def test_an_event_without_a_post_is_skipped(preset):
    for event in events.OTHERS[preset]:
        assert Shape.of(preset).read(event, None, "fallback") is None


@pytest.mark.parametrize("preset", events.POSTS)
def test_another_sources_event_is_refused_and_not_skipped(preset):
    with pytest.raises(RecordError):
        Shape.of(preset).read({"status": {"content": "hello"}}, None, "fallback")


@pytest.mark.parametrize(("declared", "read"), [(["ja", "en-US"], "en-US"), (["ja"], "ja"), ([], None)])
def test_a_post_partly_in_english_counts_as_english(declared, read):
    event = events.jetstream("create", "3ka", record={"text": "hi", "langs": declared})
    assert Shape.of("bluesky").read(event, None, "1").language == read


def test_named_fields_lie_within_the_row_and_copies_may_lie_outside_it():
    shape = Shape.of("debezium", id="pk", text="body", copy=["album", "source.table"])
    record = shape.read(events.change("c", after={"pk": 9, "body": "la", "album": "Hum"}), "song", "1")
    assert (record.id, record.text_field) == (shape.id_of_key({"pk": 9}), "after.body")
    assert record.extra == {"album": "Hum", "source.table": "songs"}


def test_a_changed_row_without_an_id_is_refused_since_no_delete_could_name_it():
    with pytest.raises(RecordError, match="--id-field"):
        Shape.of("debezium").read(events.change("c", after={"pk": 9, "lyrics": "la"}), "song", "1")
