"""A label that a user has given a record, as people write it."""

from typing import Any, Final

LABEL_FIELDS: Final = ("label", "flagged", "explicit", "offensive", "subtask_a", "average")
_FLAGGED: Final = "1 true yes y explicit offensive off toxic"
_HARMLESS: Final = "0 false no n not_explicit notexplicit not_offensive not not_toxic clean"
_LABELS: Final = dict.fromkeys(_FLAGGED.split(), 1.0) | dict.fromkeys(_HARMLESS.split(), 0.0)


def as_label(value: Any) -> float | None:
    """The chance that the record is to be flagged, or None for what is no label.

    >>> as_label("Not offensive"), as_label("0,8"), as_label("maybe")
    (0.0, 0.8, None)
    """
    spelled = "_".join(str(value).lower().replace("-", " ").split())
    return _LABELS.get(spelled, as_share(value))


def as_share(value: Any) -> float | None:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
