"""What the page's script is given: an entry for each record, and then the albums."""

import hashlib
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from earmuff.records.fields import find
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Result, Trigger
from earmuff_worker.monitoring.tally import harms_found
from earmuff_worker.report.albums import Release, album_numbers
from earmuff_worker.report.entities import decoded, moved_to_decoded


class Contents:
    def __init__(self, shape: Shape, album_field: str | None, include_text: bool) -> None:
        self._shape, self._album_field, self._include_text = shape, album_field, include_text
        self._releases: dict[Release, int] = {}
        self._unscored: list[tuple[Release | None, str]] = []

    def entry(self, record: Record, result: Result) -> dict[str, Any]:
        copied = _as_text(result.extra or {})
        release = Release.of(copied, self._album_field) if record.kind == "song" else None
        texts = {record.title_field: record.title, record.text_field: record.text}
        texts |= {attachment.field: attachment.text for attachment in record.attachments}
        return {
            # Without the text there is nothing to decide, and a hash of a short text gives it away.
            "key": _key(record) if self._include_text else None,
            "result": replace(result, triggers=[], extra=None, masked=None, scores={}),
            # As rows: with their fields' names, a catalogue's triggers take as much room as its lyrics.
            "triggers": [astuple(trigger) for trigger in _for_decoded(result, texts)],
            "harms": harms_found(result),
            "title": self._shown(record.title),
            "titleField": record.title_field,
            "text": self._shown(record.text),
            "textField": record.text_field,
            "attachments": [
                {"field": each.field, "text": self._shown(each.text)} for each in record.attachments
            ],
            "declared": record.declared_explicit,
            "release": None if release is None else self._number(release),
            "details": list(copied.values()),
        }

    def note_unscored(self, row: Any, place: str) -> None:
        """A track without a label leaves its album's label open."""
        fields = row if isinstance(row, dict) else {}
        copied = _as_text({path: find(fields, (path,))[1] for path in self._shape.copy})
        title = find(fields, self._shape.title)[1]
        name = (
            f"{decoded(title)}, {place}" if isinstance(title, str) and title and self._include_text else place
        )
        self._unscored.append((Release.of(copied, self._album_field), name))

    def albums(self) -> dict[str, Any]:
        """Only once every row has been seen can it be said which of them belong together."""
        unscored = [(self._number(release), name) for release, name in self._unscored if release]
        numbers = album_numbers(list(self._releases))
        releases_by_album: dict[int, list[Release]] = {}
        for release, number in zip(self._releases, numbers, strict=True):
            releases_by_album.setdefault(number, []).append(release)
        albums = [_album(releases) for releases in releases_by_album.values()]
        for release_number, name in unscored:
            albums[numbers[release_number]]["unscored"].append(name)
        return {"albums": albums, "albumOfRelease": numbers, "unplaced": len(self._unscored) - len(unscored)}

    def _number(self, release: Release) -> int:
        return self._releases.setdefault(release, len(self._releases))

    def _shown(self, text: str) -> str:
        return decoded(text) if self._include_text else ""


def _key(record: Record) -> str:
    """A decision is kept under this, so it outlasts a new report, but not an edit of the text."""
    texts = [record.kind, record.id, record.title, record.text, *(each.text for each in record.attachments)]
    return hashlib.blake2b(msgspec.json.encode(texts), digest_size=10).hexdigest()


def _album(releases: list[Release]) -> dict[str, Any]:
    first = releases[0]
    return {
        "name": next((each.name for each in releases if each.name), first.album_id or first.upc),
        # The shortest credit is the one without guests.
        "artist": min((each.artist for each in releases if each.artist), key=len, default=""),
        "unscored": [],
    }


def _as_text(copied: Mapping[str, Any]) -> dict[str, str]:
    return {path: decoded(str(value)) for path, value in copied.items() if value not in (None, "")}


def _for_decoded(result: Result, texts: Mapping[str, str]) -> list[Trigger]:
    escaped = {field: text for field, text in texts.items() if "&" in text}
    triggers = [trigger for trigger in result.triggers if trigger.field not in escaped]
    for field, text in escaped.items():
        triggers += moved_to_decoded([trigger for trigger in result.triggers if trigger.field == field], text)
    return triggers
