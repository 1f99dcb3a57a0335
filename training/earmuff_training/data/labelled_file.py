"""A user's own labelled file, in any form that `earmuff score` reads."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmuff.errors import InputError, RecordError
from earmuff.formats.files import read_rows
from earmuff.records.fields import find
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_training.data.example import OFFENCES, POST_HARMS, Example

_LABEL_FIELDS = ("label", "flagged", "explicit", "offensive", "subtask_a", "average")
_FLAGGED = ("1", "true", "yes", "y", "explicit", "offensive", "off", "toxic")
_HARMLESS = (
    "0",
    "false",
    "no",
    "n",
    "not_explicit",
    "notexplicit",
    "not_offensive",
    "not",
    "not_toxic",
    "clean",
)
_LABELS = dict.fromkeys(_FLAGGED, 1.0) | dict.fromkeys(_HARMLESS, 0.0)
_FEWEST_OF_A_CLASS = 5


def read_labelled(
    path: Path, kind: Kind | None, shape: Shape | None = None
) -> Iterator[tuple[Kind, Example]]:
    """SOLID's format (id, text, average, std) is one such file."""
    shape = shape or Shape()
    for row in read_rows(path, shape):
        try:
            record = row.read(shape, kind)
            if isinstance(record, Record) and isinstance(fields := row.fields, dict):
                yield record.kind, _example(record, fields)
        except RecordError as error:
            raise InputError(f"{path}: {row.describe(error)}") from None


def hold_out(examples: list[Example], path: Path) -> tuple[list[Example], list[Example]]:
    """A fifth of each class for dev. Texts are dealt by their hash, so that copies stay together."""
    held: set[str] = set()
    for flagged, name in ((True, "flagged"), (False, "harmless")):
        texts = {e.text for e in examples if e.text.strip() and ((e.label or 0) >= 0.5) == flagged}
        if len(texts) < _FEWEST_OF_A_CLASS:
            raise InputError(
                f"{path} has {len(texts)} different {name} texts: training needs both classes, "
                f"with at least {_FEWEST_OF_A_CLASS} of each"
            )
        held.update(sorted(texts, key=lambda text: (zlib.crc32(text.encode()), text))[::5])
    return [e for e in examples if e.text not in held], [e for e in examples if e.text in held]


def _example(record: Record, fields: dict[str, Any]) -> Example:
    """A post may have a column for each harm. An empty cell is unknown. The label may follow from them."""
    cells = [(harm, *find(fields, (harm,))) for harm in POST_HARMS if record.kind == "tweet"]
    harms = {harm: _label(field, value) for harm, field, value in cells if _is_filled(value)}
    field, value = find(fields, _LABEL_FIELDS)
    if harms and not _is_filled(value):
        label = max(harms.get(name, 0.0) for name in OFFENCES)
    else:
        label = _label(field, value)
    genre, std = find(fields, ("genre",))[1], find(fields, ("std",))[1]
    return Example(
        record.text,
        label,
        harms,
        title=record.title,
        genre=str(genre) if genre else None,
        std=_share(std) or 0,
    )


def _label(field: str | None, value: Any) -> float:
    if field is None:
        raise RecordError("no_label", f"no label: looked for a field named {', '.join(_LABEL_FIELDS)}")
    spelled = "" if value is None else "_".join(str(value).lower().replace("-", " ").split())
    if not spelled:
        raise RecordError("no_label", f"its '{field}' is missing")
    label = _LABELS.get(spelled, _share(spelled))
    if label is None:
        raise RecordError("no_label", f"its '{field}' is not a label: use 1 or 0, true or false, yes or no")
    return label


def _is_filled(cell: Any) -> bool:
    return cell is not None and bool(str(cell).strip())


def _share(value: Any) -> float | None:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
