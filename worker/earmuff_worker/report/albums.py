"""Which tracks make one album, though their rows do not all say the same of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final

ALBUM_ID: Final = "album_id"
UPC: Final = "upc"
NAMES: Final = ("album", "album_title", "album_name", "release_title")
ARTISTS: Final = ("album_artist", "artist", "artist_name")

_GUESTS: Final = re.compile(r"[\s(\[]+(?:feat|ft|featuring|with|and|vs|x|&|\+|/)\.?\s|[,;]", re.IGNORECASE)


@dataclass(frozen=True)
class Release:
    """What one row says of its album. What it does not say is empty."""

    album_id: str
    upc: str
    name: str
    artist: str

    @staticmethod
    def of(copied: Mapping[str, str], album_field: str | None) -> "Release | None":
        def first(paths: Sequence[str]) -> str:
            return next((" ".join(copied[path].split()) for path in paths if path in copied), "")

        album_id, upc = first([album_field or ALBUM_ID]), "" if album_field else first([UPC])
        name = first(NAMES)
        return Release(album_id, upc, name, first(ARTISTS)) if album_id or upc or name else None

    @property
    def lead_artist(self) -> str:
        """Ann, of "Ann feat. Bob" or "Ann & Bob"."""
        return _GUESTS.split(self.artist)[0]

    @property
    def barcode(self) -> str:
        """A spreadsheet drops a UPC's leading zeros, and an EAN adds one."""
        return self.upc.lstrip("0")

    @property
    def name_and_artist(self) -> tuple[str, str] | None:
        """Many artists have an album of the same name."""
        return (self.name.casefold(), self.lead_artist.casefold()) if self.name else None


def album_paths(album_field: str | None) -> tuple[str, ...]:
    """The fields that have to be copied into the results for albums to be rolled up."""
    return (album_field,) if album_field else (ALBUM_ID, UPC, *NAMES, *ARTISTS)


def album_numbers(releases: Sequence[Release]) -> list[int]:
    """The same number for releases that are one album, counting from 0 in their order."""
    releases = _filled_in(
        releases, "artist", lambda each: each.lead_artist, lambda each: each.name.casefold()
    )
    releases = _filled_in(releases, "upc", lambda each: each.barcode, lambda each: each.album_id)
    releases = _filled_in(releases, "album_id", lambda each: each.album_id, lambda each: each.barcode)
    releases = _filled_in(releases, "upc", lambda each: each.barcode, lambda each: each.name_and_artist)
    releases = _filled_in(
        releases, "album_id", lambda each: each.album_id, lambda each: each.barcode or each.name_and_artist
    )
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(_identity(release), len(numbers)) for release in releases]


def _identity(release: Release) -> Hashable:
    if release.album_id:
        return ALBUM_ID, release.album_id
    return (UPC, release.barcode) if release.barcode else (NAMES, release.name_and_artist)


def _filled_in(
    releases: Sequence[Release],
    field: str,
    value_of: Callable[[Release], str],
    group_of: Callable[[Release], Hashable],
) -> list[Release]:
    """An empty `field` takes the value that the rest of its group agrees on.

    The UPCs "7", "" and "7" of one album all become "7". Of "7", "" and "8", none changes.
    """
    values: defaultdict[Hashable, set[str]] = defaultdict(set)
    for release in releases:
        if group_of(release) and value_of(release):
            values[group_of(release)].add(value_of(release))
    agreed = {group: found.pop() for group, found in values.items() if len(found) == 1}
    return [
        release if value_of(release) else replace(release, **{field: agreed.get(group_of(release), "")})
        for release in releases
    ]
