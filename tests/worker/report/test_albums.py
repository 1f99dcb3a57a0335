import pytest

from earmuff_worker.report.albums import Release, album_numbers


@pytest.mark.parametrize(
    ("rows", "numbers"),
    [
        ([{}, {"artist": "Bob"}], [0, 1]),
        ([{}, {"artist": "Anna"}, {"artist": "Ann Xavier"}, {"album": "More Hits"}], [0, 1, 2, 3]),
        ([{"artist": "Ann feat. Bob"}, {}, {"artist": "ann (Ft Cy)"}, {"artist": "Ann, Bob & Cy"}], [0] * 4),
        ([{}, {"album": " HITS "}, {"artist": None}], [0, 0, 0]),
        ([{"album_artist": "Various"}, {"album_artist": "Various", "artist": "Bob"}], [0, 0]),
        ([{}, {"upc": "0071"}, {"artist": "Ann feat. Bob"}], [0, 0, 0]),
        ([{"upc": "0071"}, {"upc": "71", "artist": "Bob"}], [0, 0]),
        ([{"upc": "71"}, {"upc": "72"}, {}], [0, 1, 2]),
        ([{"album_id": "a"}, {"upc": "71"}, {}], [0, 0, 0]),
        ([{"album_id": "a", "upc": "71"}, {"upc": "71", "album": None}], [0, 0]),
        ([{"album_id": "a", "upc": "71"}, {"album_id": "b"}], [0, 1]),
        ([{"album_id": "71"}, {"upc": "71", "album": "Other"}], [0, 1]),
    ],
)
def test_which_rows_are_one_album(rows, numbers):
    """Each row is of Ann's "Hits", unless it says otherwise."""
    rows = [{"album": "Hits", "artist": "Ann"} | row for row in rows]
    releases = [Release.of({name: value for name, value in row.items() if value}, None) for row in rows]
    assert album_numbers(releases) == numbers
