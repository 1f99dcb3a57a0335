"""A user's own labelled file, in any form that `earmuff score` reads."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from earmuff.errors import InputError, RecordError
from earmuff.formats.files import Row, read_rows
from earmuff.formats.formula_cells import unguarded
from earmuff.records.fields import find
from earmuff.records.labels import LABEL_FIELDS, as_label, as_share
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind
from earmuff_training.data.example import OFFENCES, POST_HARMS, Example

# Only the decisions exported from a report have this column.
_MARK_OF_AN_EXPORT = "earmuff_label"
# What R, pandas and spreadsheets write for a missing value.
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
_FEWEST_OF_A_CLASS = 5


def read_labelled(
    path: Path, kind: Kind | None, shape: Shape | None = None
) -> Iterator[tuple[Kind, Example]]:
    """SOLID's format (id, text, average, std) is one such file."""
    shape = shape or Shape()
    for row in read_rows(path, shape):
        try:
            fields = row.fields if isinstance(row.fields, dict) else {}
            record = (
                _decided(row, fields, shape, kind) if _MARK_OF_AN_EXPORT in fields else row.read(shape, kind)
            )
            if isinstance(record, Record):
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


def _decided(row: Row, fields: dict[str, Any], shape: Shape, kind: Kind | None) -> Record | None:
    """An export may hold both kinds, and rows with only a note. Its text is guarded against spreadsheets."""
    own_kind = next((each for each in KINDS if each == fields.get("kind")), kind)
    record = row.read(shape, own_kind)
    if not isinstance(record, Record) or kind not in (None, own_kind) or not _is_filled(fields.get("label")):
        return None
    return replace(record, text=unguarded(record.text), title=unguarded(record.title))


def _example(record: Record, fields: dict[str, Any]) -> Example:
    """A post may have a column for each harm. An empty cell is unknown. The label may follow from them."""
    cells = [(harm, *find(fields, (harm,))) for harm in POST_HARMS if record.kind == "tweet"]
    harms = {harm: _label(field, value) for harm, field, value in cells if _is_filled(value)}
    field, value = find(fields, LABEL_FIELDS)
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
        std=as_share(std) or 0,
    )


def _label(field: str | None, value: Any) -> float:
    if field is None:
        raise RecordError("no_label", f"no label: looked for a field named {', '.join(LABEL_FIELDS)}")
    if not _is_filled(value):
        raise RecordError("no_label", f"its '{field}' is missing")
    label = as_label(value)
    if label is None:
        raise RecordError("no_label", f"its '{field}' is not a label: use 1 or 0, true or false, yes or no")
    return label


def _is_filled(cell: Any) -> bool:
    return cell is not None and str(cell).strip().lower() not in _MISSING
