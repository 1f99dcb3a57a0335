import csv
import datetime
import gzip
import io
import json
import tracemalloc

import fastavro
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmuff.errors import InputError, RecordError
from earmuff.formats import json_files, text_files, workbooks
from earmuff.formats.files import read_rows
from earmuff.records.shape import Shape

PLAIN = Shape.of()
SONGS = [
    {
        "id": "1",
        "title": "Café Song",
        "lyrics": 'It’s late; we said "stay", {twice}\nAnd [so] we did',
        "genre": "pop",
    },
    {"id": "2", "title": "1999", "lyrics": "One line\twith a tab \\", "genre": ""},
]
TABLE = [list(SONGS[0]), *(list(song.values()) for song in SONGS)]
UNTIDY_TABLE = [
    ["Lyrics"],
    [],
    ["ID", " Title ", "Lyrics", "Genre"],
    TABLE[1],
    ["", "", "", ""],
    TABLE[2],
    [],
]


def delimited(rows=TABLE, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def json_lines(records=SONGS):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet(records=SONGS):
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), saved)
    return saved.getvalue()


def avro(records=SONGS, **options):
    fields = [{"name": name, "type": "string"} for name in records[0]]
    saved = io.BytesIO()
    fastavro.writer(saved, {"type": "record", "name": "Song", "fields": fields}, records, **options)
    return saved.getvalue()


def sheet_with(cells):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved)
    return saved.getvalue()


def one_column(records):
    return "text\n" + "".join(f"{record['text']}\n" for record in records)


@pytest.fixture
def rows_of(tmp_path):
    def read(content, name="songs", shape=PLAIN):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, shape))

    return read


FORMS = {
    "lines.jsonl": json_lines(),
    "blank-lines-crlf-bom.jsonl": "\ufeff\r\n" + json_lines().replace("\n", "\r\n\r\n"),
    "utf-16.jsonl": json_lines().encode("utf-16"),
    "capitals.jsonl": json_lines([{name.title(): cell for name, cell in song.items()} for song in SONGS]),
    "lines.jsonl.gz": gzip.compress(json_lines().encode()),
    "array.json": json.dumps(SONGS),
    "indented.json": json.dumps(SONGS, indent=2),
    "one-after-another.json": "\n".join(json.dumps(song, indent=2) for song in SONGS),
    "wrapped.json": json.dumps({"count": 2, "songs": SONGS}, indent=2),
    "commas.csv": delimited(),
    "semicolons-windows.csv": delimited(delimiter=";", encoding="cp1252"),
    "bom-all-quoted.csv": delimited(encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "separator-hint.csv": b"sep=;\r\n" + delimited(delimiter=";"),
    "untidy.csv": delimited(UNTIDY_TABLE, delimiter=";"),
    "joined.csv": delimited(TABLE[:2]) + delimited([TABLE[0], TABLE[2]]),
    "commas.csv.gz": gzip.compress(delimited()),
    "tabs.tsv": delimited(delimiter="\t"),
    "unicode-text.txt": delimited(delimiter="\t", encoding="utf-16"),
    "numbers.xlsx": workbook([*TABLE[:2], [2, 1999, SONGS[1]["lyrics"], None]]),
    "untidy.xlsx": workbook([["Notes"]], UNTIDY_TABLE),
    "sheets.xlsx": workbook(TABLE[:2], [TABLE[0], TABLE[2]]),
    "rows.avro": avro(),
    "snappy.avro": avro(codec="snappy"),
    "capitals.avro": avro([{name.upper(): cell for name, cell in song.items()} for song in SONGS]),
    "columns.parquet": parquet(),
    "columns.parquet.gz": gzip.compress(parquet()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows_with_or_without_its_name(rows_of, name):
    for rows in (rows_of(FORMS[name], name), rows_of(FORMS[name])):
        assert [(row.number, row.fields) for row in rows] == list(enumerate(SONGS, start=1))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id\ttweet\n1\t"a ""b"" c"\n2\t"quoted" she said\n', ['a "b" c', '"quoted" she said']),
        ('id\ttweet\n1\t"never closed\n2\tplain\n3\t"x ""y"""\n', ['"never closed', "plain", 'x "y"']),
        ('Text\nwell, well; well\n"two\nlines"\n', ["well, well; well", "two\nlines"]),
        ("id,text\n1,NULL\n2,007\n3,\n", ["NULL", "007", ""]),
    ],
)
def test_text_in_a_table_is_kept_as_written(rows_of, content, texts):
    assert [row.read(PLAIN, None).text for row in rows_of(content)] == texts


def test_a_named_column_is_found_however_it_is_capitalised(rows_of):
    shape = Shape.of(text="Song Words", copy=["Label Code"])
    (row,) = rows_of("Track ID;song_words;LABEL CODE\n T1 ;la;L9\n", shape=shape)
    record = row.read(shape, "song")
    assert (record.id, record.text, record.extra) == ("T1", "la", {"Label Code": "L9"})


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"text": "a"}\n\n{"text": \n{"text": "c"}\n', "record 2 (line 3): invalid JSON"),
        (
            b'{"text": "a"}\n{"text": "\xe9"}\n{"text": "c"}\n',
            "record 2 (line 2): byte 11 is not valid UTF-8",
        ),
        ('{"text": "a"}\n7\n{"text": "c"}\n', "record 2 (line 2): a record must be a JSON object"),
        ('[\n{"text": "a"},\n{"text": b},\n{"text": "c"}\n]', "record 2 (line 3): invalid JSON"),
        (
            "id,text\n1,a\n2,b, and more\n3,c\n",
            "record 2 (line 3): the header has 2 cells and this row has 3",
        ),
        ('[{"text": "a"},\n"b", null,\n{"text": "c"}]', "record 2 (line 2): a record must be a JSON object"),
        ("id,text\n1,a\nmore of a\n3,c\n", "record 2 (line 3): the header has 2 cells and this row has 1"),
        ("id;text\n1;a\n1,23457E+17;b\n3;c\n", "record 2 (line 3): a spreadsheet has rounded the id"),
        ('id,text\n1,a\n2,"b\nsaid "so" twice"\n3,c\n', "record 2 (lines 3 to 4): a quote is not closed"),
        (f"id,text\n1,a\n2,{'b' * 200_000}\n3,c\n", "record 2 (line 3): the text has 200,000 characters"),
        (
            workbook([["id", "text"], [1, "a"], [2**60, "b"], [3, "c"]]),
            "row 3): the id is a number too large",
        ),
    ],
    ids=range(11),
)
def test_a_bad_row_is_placed_and_its_neighbours_are_read(rows_of, content, problem):
    first, bad, last = rows_of(content)
    assert [first.read(PLAIN, None).text, last.read(PLAIN, None).text] == ["a", "c"]
    with pytest.raises(RecordError) as refusal:
        bad.read(PLAIN, None)
    assert problem in bad.describe(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,body\n1,hello\n", "no header names a text column"),
        ("id,text,Text\n1,a,b\n", "more than one column is named 'text'"),
        (json_lines([{"title": "a", "body": "b"}] * 2), "no record has a text field"),
        (json.dumps(SONGS)[:-1], "cut short"),
        (json.dumps(SONGS)[:-20], "cut short"),
        (gzip.compress(json_lines().encode())[:-12], "ended before"),
        (workbook([["id", "body"], [1, "hello"]]), "no header names a text column"),
        (workbook(TABLE)[:300], "not a readable workbook"),
        (parquet()[:-20], "not a readable Parquet file"),
        (parquet([{"title": "a", "body": "b"}] * 2), "no record has a text field"),
        (bytes(range(256)), "no header names a text column"),
        (avro()[:-30], "Avro file is damaged or cut short"),
        (sheet_with({"A1": "text", "Z1048576": "stray"}), "reaches column Z and row 1048576"),
        (sheet_with({"A1": "text", "XFD1": "far", "A9999": "down"}), "reaches column XFD and row 9999"),
    ],
    ids=range(14),
)
def test_an_unusable_file_is_refused_by_name(rows_of, content, cause):
    with pytest.raises(InputError, match=f"songs: .*{cause}"):
        rows_of(content)


def test_an_empty_file_has_no_rows(rows_of):
    assert rows_of(b"") == rows_of("[]") == rows_of("id,text\n") == []


def test_a_page_from_an_api_gives_each_post(rows_of):
    shape = Shape.of("x-v2")
    page = {"data": [{"id": "8", "text": "a"}, {"id": "9", "text": "b"}], "meta": {"result_count": 2}}
    assert [row.read(shape, None).id for row in rows_of(json.dumps(page), shape=shape)] == ["8", "9"]


def test_parquet_values_become_what_json_can_hold(rows_of):
    (row,) = rows_of(parquet([{"id": 2**62 + 1, "text": "a", "day": datetime.date(2020, 1, 2)}]))
    assert row.fields == {"id": 2**62 + 1, "text": "a", "day": "2020-01-02"}


def test_a_folder_gives_a_song_for_each_lyric_file(tmp_path):
    (tmp_path / "Low Tide").mkdir()
    (tmp_path / "Low Tide" / "02.lrc").write_bytes("[00:01.00]It’s late\r\n".encode("cp1252"))
    (tmp_path / "Low Tide" / "._02.lrc").write_bytes(b"\0\5")
    (tmp_path / "Low Tide" / "cover.jpg").write_bytes(b"\xff\xd8")
    (tmp_path / "single.txt").write_bytes("[Chorus]\nCafé".encode("utf-16"))
    assert [row.fields for row in read_rows(tmp_path, PLAIN)] == [
        {"id": "Low Tide/02.lrc", "lyrics": "[00:01.00]It’s late\n", "album": "Low Tide"},
        {"id": "single.txt", "lyrics": "[Chorus]\nCafé"},
    ]


@pytest.mark.parametrize("lyrics", ["[Chorus]\nLa, la\n", "Lyrics\nLa, la\nLa\n"])
def test_one_lyric_file_is_one_song(rows_of, lyrics):
    assert [row.fields for row in rows_of(lyrics, "a.txt")] == [{"id": "a.txt", "lyrics": lyrics}]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text('a{}[],"\\\n😀'), min_size=1), st.sampled_from([None, 1]), st.integers(65_490, 65_530)
)
def test_an_array_is_cut_into_its_records_wherever_a_chunk_ends(tmp_path_factory, texts, indent, padding):
    records = [{"text": "x" * padding}, *({"text": text, "tags": [{}]} for text in texts)]
    path = tmp_path_factory.getbasetemp() / "array.json"
    path.write_text(json.dumps(records, indent=indent))
    assert [row.fields for row in read_rows(path, PLAIN)] == records


@pytest.mark.parametrize("form", [json_lines, json.dumps, one_column])
def test_a_file_is_not_held_in_memory(tmp_path, form):
    def peak(songs):
        path = tmp_path / "songs"
        path.write_text(form([{"text": "la " * 600}] * songs))
        tracemalloc.start()
        assert sum(1 for _ in read_rows(path, PLAIN)) >= songs
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(600) + 2_000_000 > peak(6_000)


@pytest.mark.parametrize(
    "name", ["lines.jsonl", "commas.csv", "numbers.xlsx", "columns.parquet", "rows.avro"]
)
@pytest.mark.parametrize("option", ["id", "title", "language", "explicit", "copy"])
def test_a_named_field_that_no_row_has_is_refused_with_those_that_there_are(rows_of, name, option):
    shape = Shape.of(**{option: ["Explict"] if option == "copy" else "Explict"})
    with pytest.raises(
        InputError, match="no row has 'Explict'; the columns are 'id', 'title', 'lyrics', 'genre'"
    ):
        rows_of(FORMS[name], name, shape)


def test_a_table_without_a_named_column_is_refused_before_its_first_row(tmp_path):
    (tmp_path / "songs.csv").write_bytes(delimited())
    with pytest.raises(InputError, match="no row has 'Explict'"):
        next(read_rows(tmp_path / "songs.csv", Shape.of(explicit="Explict")))


def test_a_named_field_may_be_in_one_row_only_and_inside_or_outside_the_envelope(rows_of):
    changes = [
        {"op": "c", "after": {"id": 1, "text": "a"}},
        {"op": "c", "after": {"id": 2, "by": None}, "ts": 1},
    ]
    assert len(rows_of(json_lines(changes), shape=Shape.of("debezium", copy=["by", "ts"]))) == 2
    with pytest.raises(InputError, match="no row has 'bye'; the columns are 'id', 'text', 'by'"):
        rows_of(json_lines(changes), shape=Shape.of("debezium", copy=["bye"]))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["101.0", "", "103.0"], ["101", "2", "103"]),
        (["7", "101,00", "007"], ["7", "101", "007"]),
        (["1.0", "1.1", "2.0"], ["1.0", "1.1", "2.0"]),
        (["v1", "2.0"], ["v1", "2.0"]),
    ],
)
def test_a_column_of_whole_numbers_gives_whole_ids(rows_of, written, read):
    rows = rows_of(delimited([["id", "text"], *([each, "a"] for each in written)]))
    assert [row.read(PLAIN, None).id for row in rows] == read


@pytest.mark.parametrize("written", ["1.2345678901234568e+18", "9007199254740994.0"])
def test_an_id_that_a_data_frame_has_rounded_is_refused(rows_of, written):
    (row,) = rows_of(f"id,text\n{written},a\n")
    with pytest.raises(RecordError, match="as text"):
        row.read(PLAIN, None)


@pytest.mark.parametrize(
    ("before", "after", "last_place"),
    [
        ('{"text": "a"}\n{"text": "', '"}\n{"text": "c"}\n', "line 3"),
        ('[{"text": "a"},\n{"text": "', '"},\n{"text": "c"}]', "line 3"),
        ('[{"text": "a"}, {"text": "', '"}, {"text": "c"}]', "line 1"),
        ("id,text\n1,a\n2,", "\n3,c\n", "line 4"),
    ],
    ids=["lines", "array", "array on one line", "csv"],
)
def test_a_row_over_the_limit_is_refused_alone_and_never_held(
    tmp_path, monkeypatch, before, after, last_place
):
    monkeypatch.setattr(json_files, "MAX_OBJECT_CHARACTERS", 100_000)
    monkeypatch.setattr(text_files, "MAX_ROW_CHARACTERS", 100_000)
    (tmp_path / "big").write_text(before + "b" * 40_000_000 + after)
    import chardet  # noqa: F401

    tracemalloc.start()
    first, bad, last = read_rows(tmp_path / "big", PLAIN)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (first.fields["text"], bad.fields.cause, last.fields["text"]) == ("a", "too_long", "c")
    assert last.place == last_place
    assert most < 30_000_000


def test_a_lyric_file_over_the_limit_is_refused(rows_of):
    (row,) = rows_of("la la\n" * 100_000, "a.txt")
    assert row.fields.cause == "too_long"


def test_a_workbook_that_unpacks_to_too_much_is_refused(rows_of, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(InputError, match="unpacks to over the limit"):
        rows_of(workbook(TABLE))


def test_a_table_away_from_a_sheets_corner_keeps_its_row_numbers(rows_of):
    rows = rows_of(sheet_with({"C4": "id", "D4": "text", "C5": 1, "D5": "a", "C900": 2, "D900": "b"}))
    assert [(row.place, row.fields["text"]) for row in rows] == [
        ("sheet 'Sheet', row 5", "a"),
        ("sheet 'Sheet', row 900", "b"),
    ]


def test_a_style_far_down_a_sheet_is_no_stray_cell(rows_of):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["A2"] = "text", "a"
    book.active["Z1048576"].number_format = "0.00"
    book.save(saved)
    assert [row.fields for row in rows_of(saved.getvalue())] == [{"text": "a"}]
