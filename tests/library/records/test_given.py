import numpy
import pyarrow
import pytest

from earmuff.errors import RecordError
from earmuff.records.given import as_records
from earmuff.records.record import Record


def test_strings_mappings_and_records_may_be_mixed():
    own = Record("x", "song", "la")
    assert as_records(iter(["hi", {"text": "ho"}, own]), None) == [
        Record("1", "tweet", "hi"),
        Record("2", "tweet", "ho"),
        own,
    ]


@pytest.mark.parametrize(("bad", "cause"), [(7, "wrong_type"), ("a" * 100_001, "too_long")], ids=range(2))
def test_a_bad_record_is_named_by_its_number(bad, cause):
    with pytest.raises(RecordError, match=r"^record 2: ") as refusal:
        as_records(["hi", bad], None)
    assert refusal.value.cause == cause


def test_a_failure_that_nobody_foresaw_is_that_records_and_quotes_no_text():
    class Broken(dict):
        def __iter__(self):
            raise ValueError("secret")

        keys = __iter__

    with pytest.raises(RecordError, match=r"^record 1: reading raised ValueError$"):
        as_records([Broken()], None)


def test_a_table_is_pointed_to_score_table():
    with pytest.raises(TypeError, match="score_table"):
        as_records(pyarrow.table({"text": ["hi"]}), None)


def test_rows_taken_from_a_data_frame_may_hold_numpys_types_and_nan():
    rows = [
        {"id": numpy.int64(7), "text": numpy.str_("hi")},
        {"id": numpy.nan, "lyrics": numpy.nan, "title": numpy.nan},
    ]
    assert as_records(rows, None) == [Record("7", "tweet", "hi"), Record("2", "song", "", "lyrics")]
