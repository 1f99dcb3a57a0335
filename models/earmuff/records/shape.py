"""Where a source keeps its id, text, title and language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.records import envelopes
from earmuff.records.fields import Fields, Paths, as_flag, as_id, as_language, check_depth, find
from earmuff.records.record import Deletion, Record
from earmuff.result import Kind, Origin

# Stands in for a long column that an update left unchanged, so the last result still holds.
DEBEZIUM_UNAVAILABLE: Final = "__debezium_unavailable_value"


@dataclass(frozen=True, slots=True)
class Shape:
    """Each field lists dotted paths, tried in order, within the post or row that `envelope` finds."""

    id: Paths = ("id", "track_id", "song_id", "tweet_id", "isrc")
    text: Paths = ("text", "tweet", "tweet_text", "full_text")
    lyrics: Paths = ("lyrics", "lyric")
    title: Paths = ("title", "song_title", "track_title", "track_name")
    language: Paths = ("language", "lang")
    explicit: Paths = (
        "explicit",
        "is_explicit",
        "parental_warning",
        "parental_warning_type",
        "ParentalWarningType",
    )
    instrumental: Paths = ("instrumental", "is_instrumental", "IsInstrumental")
    copy: Paths = ()
    kind: Kind | None = None
    envelope: Callable[[Fields], envelopes.Content | None] | None = None

    @staticmethod
    def of(
        preset: str = "plain",
        *,
        id: str | None = None,
        text: str | None = None,
        title: str | None = None,
        language: str | None = None,
        explicit: str | None = None,
        copy: Iterable[str] = (),
    ) -> "Shape":
        if preset not in PRESETS:
            raise InputError(f"there is no shape '{preset}'; the shapes are {', '.join(PRESETS)}")
        named = {"id": id, "text": text, "title": title, "language": language, "explicit": explicit}
        changes: dict[str, Any] = {name: (path,) for name, path in named.items() if path}
        if text:
            changes["lyrics"] = (text,) if "lyric" in text.lower() or title or explicit else ()
        return replace(PRESETS[preset], copy=tuple(dict.fromkeys(copy)), **changes)

    def read(
        self, value: Any, kind: Kind | None, fallback_id: str, origin: Origin | None = None
    ) -> Record | Deletion | None:
        """None for an event that holds no post."""
        fields = value if type(value) is dict else _as_fields(value)
        kind, prefix, given_id = kind or self.kind, "", None
        if self.envelope:
            content = self.envelope(fields)
            if content is None:
                return None
            fields, prefix, given_id, deleted = content
            # A change stream's later deletes could not name a record that went out under a made-up id.
            given_id = self._required_id(fields, given_id)
            if deleted:
                return Deletion(given_id, kind or self._kind_of(fields))
        kind = kind or self._kind_of(fields)
        record_id = given_id or as_id(find(fields, self.id)[1]) or fallback_id

        path, text = find(fields, self.lyrics + self.text if kind == "song" else self.text + self.lyrics)
        if type(text) is not str:
            path, text = self._absent_text(fields, kind, path, text)
        if text == DEBEZIUM_UNAVAILABLE:
            return None
        language = find(fields, self.language)[1]
        title_path = title = explicit = instrumental = None
        if kind == "song":
            title_path, title = self._title(fields)
            explicit = as_flag(*find(fields, self.explicit))
            instrumental = as_flag(*find(fields, self.instrumental))
        return Record(
            id=record_id,
            kind=kind,
            text=text,
            text_field=f"{prefix}{path}",
            title=title or "",
            title_field=prefix + title_path if title_path else "title",
            language=None if language is None else as_language(language),
            declared_explicit=explicit,
            instrumental=instrumental is True,
            extra=self._copied(fields, value) if self.copy else None,
            origin=origin,
        )

    def rows_in(self, event: Any) -> list[Any]:
        """The event itself, or each post of a page from an API."""
        return envelopes.posts_of_page(event) if self.envelope and type(event) is dict else [event]

    def id_of_key(self, key: Any) -> str:
        """The id that a tombstone deletes: its decoded key, or the id among that key's columns."""
        if not isinstance(key, dict):
            return self._required_id({}, key)
        columns, _ = envelopes.without_connect_schema(key)
        return self._required_id(columns, None)

    @property
    def paths(self) -> Paths:
        """Every path that is read."""
        texts = self.lyrics + self.text + self.title
        return self.id + texts + self.language + self.explicit + self.instrumental + self.copy

    def has_text(self, fields: Fields) -> bool:
        return find(fields, self.lyrics + self.text)[0] is not None

    @property
    def text_hint(self) -> str:
        names = ", ".join(dict.fromkeys(self.lyrics + self.text))
        return f"looked for {names}; name yours with --text-field, or choose a --shape"

    def _required_id(self, fields: Fields, given: Any) -> str:
        if found := as_id(find(fields, self.id)[1] if given is None else given):
            return found
        raise RecordError("no_id", f"no id: looked for {', '.join(self.id)}; name yours with --id-field")

    def _kind_of(self, fields: Fields) -> Kind:
        if find(fields, self.lyrics)[0]:
            return "song"
        return "song" if not find(fields, self.text)[0] and self._describes_song(fields) else "tweet"

    def _describes_song(self, fields: Fields) -> bool:
        return find(fields, self.title + self.explicit + self.instrumental)[0] is not None

    def _absent_text(self, fields: Fields, kind: Kind, path: str | None, value: Any) -> tuple[str, str]:
        if path and value is not None:
            raise RecordError("wrong_type", f"'{path}' must be a string")
        if path:
            return path, ""
        if kind == "song" and (self._describes_song(fields) or (fields and fields.keys() <= set(self.id))):
            return (self.lyrics + self.text)[0], ""
        raise RecordError("no_text", f"no text field: {self.text_hint}")

    def _title(self, fields: Fields) -> tuple[str | None, str]:
        path, title = find(fields, self.title)
        if isinstance(title, dict | list):
            raise RecordError("wrong_type", f"'{path}' must be a string")
        return path, "" if title is None or title == DEBEZIUM_UNAVAILABLE else str(title)

    def _copied(self, fields: Fields, event: Fields) -> Fields | None:
        copied = {}
        for path in self.copy:
            found, value = find(fields, (path,))
            if not found:
                found, value = find(event, (path,))
            if found:
                copied[path] = value
        check_depth(copied, "a copied field")
        return copied or None


def _as_fields(value: Any) -> Fields:
    if not isinstance(value, Mapping):
        raise RecordError("wrong_type", "a record must be a JSON object")
    return dict(value)


_POST: Final = Shape(kind="tweet", id=("id",), lyrics=(), language=("lang",))
_X_V1_TEXT: Final = ("extended_tweet.full_text", "full_text", "text")

PRESETS: Final = {
    "plain": Shape(),
    "x-v1": replace(
        _POST,
        envelope=envelopes.open_x_v1,
        id=("id_str", "id"),
        text=(*(f"retweeted_status.{path}" for path in _X_V1_TEXT), *_X_V1_TEXT),
    ),
    "x-v2": replace(_POST, envelope=envelopes.open_x_v2, text=("note_tweet.text", "text")),
    "bluesky": replace(_POST, envelope=envelopes.open_jetstream, text=("text",), language=("langs",)),
    "debezium": Shape(envelope=envelopes.open_debezium),
}
