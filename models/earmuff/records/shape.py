"""Where a source keeps its id, text, title and language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.records.fields import Fields, Paths, as_flag, as_id, as_language, check_depth, find, is_null
from earmuff.records.platforms import bluesky, debezium, mastodon, x
from earmuff.records.platforms.content import Content
from earmuff.records.platforms.pages import Page, open_page
from earmuff.records.record import Attachment, Deletion, Record
from earmuff.result import Kind, Origin


class UnnamedDeleteError(RecordError):
    """A delete does not hold the id. Its message's key may."""


@dataclass(frozen=True, slots=True)
class Shape:
    """Each field lists dotted paths, tried in order, within the post or row that `envelope` finds.

    `named` lists the paths, other than the text's, that the user chose and so expects to be there.
    """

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
    named: Paths = ()
    kind: Kind | None = None
    envelope: Callable[[Fields], Content | None] | None = None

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
        chosen = {"id": id, "text": text, "title": title, "language": language, "explicit": explicit}
        changes: dict[str, Any] = {name: (path,) for name, path in chosen.items() if path}
        if text:
            changes["lyrics"] = (text,) if "lyric" in text.lower() or title or explicit else ()
        copied = (copy,) if isinstance(copy, str) else tuple(dict.fromkeys(copy))
        named = tuple(path for path in (id, title, language, explicit, *copied) if path)
        return replace(PRESETS[preset], copy=copied, named=named, **changes)

    def read(
        self, value: Any, kind: Kind | None, fallback_id: str, origin: Origin | None = None
    ) -> Record | Deletion | None:
        """None for an event that holds no post."""
        fields = value if type(value) is dict else _as_fields(value)
        kind, prefix, given_id = kind or self.kind, "", None
        attachments: tuple[Attachment, ...] = ()
        if self.envelope:
            content = self.envelope(fields)
            if content is None:
                return None
            fields, prefix, attachments = content.fields, content.prefix, content.attachments
            given_id = self._id_of_content(content)
            if content.deleted:
                return Deletion(given_id, kind or self._kind_of(fields))
        kind = kind or self._kind_of(fields)
        record_id = given_id or as_id(find(fields, self.id)[1]) or fallback_id

        path, text = find(fields, self.lyrics + self.text if kind == "song" else self.text + self.lyrics)
        if type(text) is not str:
            path, text = self._absent_text(fields, kind, path, text)
        if text == debezium.UNAVAILABLE_VALUE:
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
            attachments=attachments,
        )

    def page_in(self, value: Any) -> Page | None:
        """Only the platforms' APIs give pages."""
        return open_page(value) if self.envelope and not self.is_change_stream else None

    def id_of_key(self, key: Any, is_tombstone: bool = True) -> str:
        """The id that a message's decoded key deletes: the key itself, or one of its columns."""
        key = debezium.open_key(key)
        if isinstance(key, dict):
            key = find(key, self.id)[1]
        elif not is_tombstone and self._id_is_named:
            # The delete lacks that column, so the key is another one, and might name the wrong record.
            key = None
        if found := as_id(key):
            return found
        raise self._unnamed_delete()

    @property
    def is_change_stream(self) -> bool:
        return self.envelope is debezium.open_debezium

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

    @property
    def _id_is_named(self) -> bool:
        return self.id[0] in self.named and len(self.id) == 1

    def _id_of_content(self, content: Content) -> str:
        """An event needs an id of its own: no later delete could name a made-up one."""
        given = content.id
        if given is None and content.default_id is not None and not self._id_is_named:
            given = content.default_id
        if found := as_id(find(content.fields, self.id)[1] if given is None else given):
            return found
        if content.deleted:
            raise self._unnamed_delete()
        raise RecordError("no_id", f"no id: looked for {', '.join(self.id)}; name yours with --id-field")

    def _unnamed_delete(self) -> UnnamedDeleteError:
        advice = "name the key's column with --id-field"
        if self.is_change_stream:
            advice += ", or put the id in deletes with REPLICA IDENTITY FULL and message.key.columns"
        return UnnamedDeleteError("no_id", f"the delete has no id: looked for {', '.join(self.id)}; {advice}")

    def _kind_of(self, fields: Fields) -> Kind:
        if find(fields, self.lyrics)[0]:
            return "song"
        return "song" if not find(fields, self.text)[0] and self._describes_song(fields) else "tweet"

    def _describes_song(self, fields: Fields) -> bool:
        return find(fields, self.title + self.explicit + self.instrumental)[0] is not None

    def _absent_text(self, fields: Fields, kind: Kind, path: str | None, value: Any) -> tuple[str, str]:
        if path and isinstance(value, str):
            return path, str(value)
        if path and not is_null(value):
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
        return path, "" if is_null(title) or title == debezium.UNAVAILABLE_VALUE else str(title)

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

PRESETS: Final = {
    "plain": Shape(),
    "x-v1": replace(
        _POST,
        envelope=x.open_x_v1,
        id=("id_str", "id"),
        text=(*(f"retweeted_status.{path}" for path in x.V1_TEXT), *x.V1_TEXT),
    ),
    "x-v2": replace(_POST, envelope=x.open_x_v2, text=x.V2_TEXT),
    "bluesky": replace(_POST, envelope=bluesky.open_jetstream, text=("text",), language=("langs",)),
    "mastodon": replace(
        _POST,
        envelope=mastodon.open_mastodon,
        text=("reblog.content", "content"),
        language=("reblog.language", "language"),
    ),
    "debezium": Shape(envelope=debezium.open_debezium, id=(*Shape().id, "_id")),
}
