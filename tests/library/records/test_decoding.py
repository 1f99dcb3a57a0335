import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmuff.errors import RecordError
from earmuff.formats.json_value import decode_json

CONFLUENT_PREFIX = b"\0\0\0\0\x07"


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (rb'{"text": "cut \ud83d"}', "cut \ufffd"),
        (rb'{"text": "\ude00 cut \ud83dx"}', "\ufffd cut \ufffdx"),
        (b'{"text": "cut \xed\xa0\xbd"}', "cut \ufffd"),
        (rb'{"text": "\ud83d\ude00 \\ud83d \ud83d"}', "😀 \\ud83d \ufffd"),
        (b'\xef\xbb\xbf{"text": "marked"}', "marked"),
        (b'{"text": NaN}', None),
        (CONFLUENT_PREFIX + b'{"text": "framed"}', "framed"),
    ],
)
def test_what_real_producers_write_is_read(raw, text):
    assert decode_json(raw) == {"text": text}


def test_mending_a_text_keeps_every_digit_of_the_id():
    assert decode_json(rb'{"id": 18446744073709551615, "text": "\ud83d"}')["id"] == 2**64 - 1


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "invalid_json"),
        (b'{"text": "secret', "invalid_json"),
        (b'{"id": ' + b"9" * 5000 + b"}", "invalid_json"),
        (b'{"text": "secret \xff"}', "invalid_utf8"),
        (b"[" * 100_000 + b"]" * 100_000, "too_deep"),
        (CONFLUENT_PREFIX + b"\x02\x0csecret", "binary_format"),
        (CONFLUENT_PREFIX + b"42", "binary_format"),
        (b"Obj\x01\x04\x14avro.codec", "binary_format"),
    ],
    ids=range(8),
)
def test_a_refusal_names_the_cause_and_none_of_the_text(raw, cause):
    with pytest.raises(RecordError) as refusal:
        decode_json(raw)
    assert refusal.value.cause == cause
    assert "secret" not in str(refusal.value)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([r"\ud83d", r"\ude00", "\ud83d", "\ude00", r"\\", "é", "a"])))
def test_any_mix_of_surrogates_can_be_written_again(pieces):
    raw = f'"{"".join(pieces)}."'.encode(errors="surrogatepass")
    assert orjson.dumps(decode_json(raw)).endswith(b'."')
