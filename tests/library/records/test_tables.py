import json

import duckdb
import msgspec
import numpy
import pandas
import polars
import pyarrow
import pytest

from earmuff import tables
from earmuff.errors import InputError
from earmuff.records.shape import Shape
from earmuff.result import Result

OVERLONG = "a" * 100_001
POSTS = {"id": [2**62 + 1, 2, 3, 4, 5], "text": ["you fucking idiot", None, OVERLONG, "good morning", "shit"]}
LIBRARIES = {
    "pyarrow": pyarrow.table,
    "pandas": pandas.DataFrame,
    "polars": polars.DataFrame,
    "duckdb": lambda columns: duckdb.from_arrow(pyarrow.table(columns)),
}


@pytest.fixture(params=LIBRARIES)
def table_of(request):
    return LIBRARIES[request.param]


def test_each_row_has_its_result_or_its_error_in_order(scorer, table_of, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    scored = scorer.score_table(table_of(POSTS))
    assert scored.schema == tables.TABLE_SCHEMA
    assert scored["id"].to_pylist() == [str(each) for each in POSTS["id"]]
    assert scored["label"].to_pylist() == ["offensive", "unknown", "unknown", "not_offensive", "offensive"]
    too_long = "too_long: the text has 100,001 characters; the limit is 100,000"
    assert scored["error"].to_pylist() == [None, None, too_long, None, None]
    assert scored["action"].to_pylist()[1:3] == ["unjudged", "unjudged"]


def test_a_row_holds_all_that_the_result_does(scorer):
    song = {"id": "1", "lyrics": "[00:01.00]oh fuck", "explicit": False}
    for record in (song, {"id": "2", "text": "you fucking idiot"}, {"id": "3", "text": ""}):
        (row,) = scorer.score_table(pyarrow.Table.from_pylist([record])).to_pylist(maps_as_pydicts="strict")
        row["harms"] = row["harms"] and {
            harm: score for harm, score in row["harms"].items() if score is not None
        }
        assert [msgspec.convert(row | {"schema": 1, "origin": None}, Result)] == scorer.score([record])


def test_the_field_options_are_those_of_files(scorer, table_of):
    columns = {
        "Catalogue No": [7],
        "Words": [{"sung": "oh fuck"}],
        "name": ["Hum"],
        "Advisory": ["N"],
        "Album": ["Low Water"],
    }
    fields = {"id_field": "catalogue no", "text_field": "words.sung", "explicit_field": "advisory"}
    scored = scorer.score_table(table_of(columns), kind="song", title_field="name", copy=["album"], **fields)
    (row,) = scored.to_pylist()
    assert (row["id"], row["disagrees"], row["triggers"][0]["field"]) == ("7", True, "words.sung")
    assert json.loads(row["extra"]) == {"album": "Low Water"}


def test_a_table_of_events_is_read_by_its_shape(scorer, table_of):
    columns = {"op": ["c", "d"], "before": [None, {"id": 1}], "after": [{"id": 1, "lyrics": "la"}, None]}
    scored = scorer.score_table(table_of(columns), shape="debezium")
    assert scored["error"].to_pylist() == [None, "no_post: the event holds no post"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"explicit_field": "Explict"}, "no row has 'Explict'; the columns are 'id', 'text'"),
        ({"text_field": "body"}, "no header names a text column"),
    ],
)
def test_a_mistyped_column_is_refused(scorer, table_of, options, problem):
    with pytest.raises(InputError, match=problem):
        scorer.score_table(table_of(POSTS), **options)


def test_whatever_a_pandas_cell_holds_affects_its_row_alone(scorer):
    texts = [numpy.nan, pandas.NA, None, 7, numpy.str_("shit"), "cut shit \ud83d"]
    ids = [numpy.int64(1), numpy.float64(20.0), pandas.NA, "d", 5.5, numpy.uint8(60)]
    frame = pandas.DataFrame(
        {"id": ids, "text": texts, "unread": [object(), 1, "a", None, [], {}]}, dtype=object
    )
    rows = scorer.score_table(frame).to_pylist()
    assert [(row["id"], row["label"], row["error"] and row["error"].partition(":")[0]) for row in rows] == [
        ("1", "unknown", None),
        ("20", "unknown", None),
        ("3", "unknown", None),
        ("d", "unknown", "wrong_type"),
        (None, "unknown", "wrong_type"),
        ("60", "offensive", None),
    ]


def test_a_named_pandas_index_is_a_column(scorer):
    frame = pandas.DataFrame({"id": [8, 9], "text": ["a", "b"]}).set_index("id")
    assert scorer.score_table(frame)["id"].to_pylist() == ["8", "9"]


def test_an_empty_table_has_the_same_columns(scorer, table_of):
    scored = scorer.score_table(table_of({"text": pyarrow.array([], pyarrow.string())}))
    assert (scored.num_rows, scored.schema) == (0, tables.TABLE_SCHEMA)


def test_each_library_takes_the_results_back(scorer):
    scored = scorer.score_table(pyarrow.table(POSTS))
    assert scored.to_pandas()["flagged"].eq(True).sum() == polars.from_arrow(scored)["flagged"].sum() == 2
    assert duckdb.sql("select count(*) from scored where flagged").fetchall() == [(2,)]


def test_each_harm_can_be_queried_by_its_name(scorer):
    harms = {"1": {"violence": 0.9, "insult": 0.1}, "2": {"violence": 0.2}, "3": None}

    def score(records):
        return [msgspec.structs.replace(each, harms=harms[each.id]) for each in scorer.score(records)]

    scored = tables.score_rows(score, pyarrow.table({"text": ["a", "b", ""]}), Shape(), None)
    found = duckdb.from_arrow(scored).project("harms.violence, harms.insult, harms is null").fetchall()
    assert found == [(0.9, 0.1, False), (0.2, None, False), (None, None, True)]


def test_a_data_frame_is_not_scored_as_its_column_names(scorer, table_of):
    with pytest.raises(TypeError, match="score_table"):
        scorer.score(table_of(POSTS))


@pytest.mark.parametrize(
    "given", [["text"], pandas.Series(["text"]), polars.Series(["text"]), polars.LazyFrame(POSTS)]
)
def test_what_is_no_table_is_refused(scorer, given):
    with pytest.raises(TypeError, match="takes a table or data frame"):
        scorer.score_table(given)
