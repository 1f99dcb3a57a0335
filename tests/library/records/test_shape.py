import pickle
import subprocess
import sys

import pytest

from earmuff.errors import InputError, RecordError
from earmuff.records.record import Record
from earmuff.records.shape import PRESETS, Shape

PLAIN = Shape.of()


def test_a_lyrics_field_means_a_song_unless_the_kind_is_given():
    song = {"id": 7, "lyrics": "la &amp; la", "title": 1999, "lang": "en-GB"}
    assert PLAIN.read(song, None, "1") == Record(
        id="7", kind="song", text="la &amp; la", text_field="lyrics", title="1999", language="en-GB"
    )
    assert PLAIN.read({"text": "hi", "title": "ignored"}, None, "1") == Record("1", "tweet", "hi")
    assert PLAIN.read({"text": "hi"}, "song", "1").kind == "song"


@pytest.mark.parametrize(
    ("given", "expected"), [(2**64 - 1, "18446744073709551615"), (0, "0"), (7.0, "7"), (None, "f"), ("", "f")]
)
def test_an_id_keeps_every_digit(given, expected):
    assert PLAIN.read({"id": given, "text": "hi"}, None, "f").id == expected


@pytest.mark.parametrize("song", [{"lyrics": None}, {"title": "Hum"}, {"instrumental": True}, {"id": 3}])
def test_a_song_without_lyrics_has_an_empty_text(song):
    assert PLAIN.read(song, "song", "1").text == ""


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (True, [True, 1, 1.0, "1", "Y", " yes ", "TRUE", "WAHR", "Explicit"]),
        (False, [False, 0, "N", "false", "NotExplicit", "not_explicit", "ExplicitContentEdited", "Clean"]),
        (None, [None, "", "Unknown", "NoAdviceAvailable", "N/A"]),
    ],
)
def test_the_declared_flag_is_read_however_it_is_spelled(expected, spellings):
    for spelling in spellings:
        assert PLAIN.read({"lyrics": "la", "explicit": spelling}, None, "1").declared_explicit is expected


def test_named_paths_are_followed_and_fields_are_copied():
    shape = Shape.of(id="k.0", text="song.words", title="song.name", language="l", copy=["song.by", "absent"])
    record = shape.read({"k": [5], "l": "de", "song": {"words": "la", "name": "Hum", "by": None}}, None, "1")
    assert record == Record(
        id="5",
        kind="song",
        text="la",
        text_field="song.words",
        title="Hum",
        title_field="song.name",
        language="de",
        extra={"song.by": None},
    )


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("value", "kind", "cause"),
    [
        (["secret"], None, "wrong_type"),
        ({"text": ["secret"]}, None, "wrong_type"),
        ({"text": "secret", "id": True}, None, "wrong_type"),
        ({"text": "secret", "id": 1.2345678901234568e18}, None, "wrong_type"),
        ({"lyrics": "la", "title": ["secret"]}, None, "wrong_type"),
        ({"lyrics": "la", "explicit": "secret"}, None, "wrong_type"),
        ({"id": 1, "body": "secret"}, "tweet", "no_text"),
        ({"id": 1, "body": "secret"}, "song", "no_text"),
        ({"text": "secret" * 20_000}, None, "too_long"),
        ({"text": "hi", "id": "secret" * 200}, None, "too_long"),
        ({"text": "secret", "lang": nested(1010)}, None, "too_deep"),
        ({"lyrics": "secret", "explicit": nested(1010)}, None, "too_deep"),
        ({"text": "secret", "tags": nested(900)}, None, "too_deep"),
    ],
    ids=range(13),
)
def test_a_refusal_names_the_cause_and_none_of_the_text(value, kind, cause):
    with pytest.raises(RecordError) as refusal:
        Shape.of(copy=["tags"]).read(value, kind, "1")
    assert refusal.value.cause == cause
    assert "secret" not in str(refusal.value)


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match="bluesky"):
        Shape.of("myspace")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_shape_can_be_sent_to_another_process(preset):
    assert pickle.loads(pickle.dumps(Shape.of(preset, copy=["a"]))) == Shape.of(preset, copy=["a"])


def test_the_readers_load_no_file_library_until_it_is_needed():
    code = "import sys, earmuff.formats.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pyarrow", "python_calamine", "chardet", "torch"} & set(loaded.split())
