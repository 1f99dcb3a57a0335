"""Finding a field by its dotted path, and reading ids, flags and languages as people write them."""

import math
import re
from numbers import Integral
from typing import Any, Final

import msgspec
import orjson

from earmuff.errors import RecordError

Fields = dict[str, Any]
Paths = tuple[str, ...]
# Where in a file a record is, and its fields or what is wrong with it.
Placed = tuple[str, Fields | RecordError]

MAX_ID_CHARACTERS: Final = 1_000
_MISSING: Final = object()
LARGEST_EXACT_FLOAT: Final = 2**53

# Spreadsheets translate TRUE and FALSE. The long words are DDEX's ParentalWarningType and the stores'.
_YES: Final = "true t yes y 1 1.0 x e explicit wahr vrai verdadero vero waar ja oui si sí"
_NO: Final = (
    "false f no n 0 0.0 notexplicit nonexplicit explicitcontentedited edited clean cleaned"
    " falsch faux falso onwaar nein nee non"
)
_UNSAID: Final = "unknown noadviceavailable userdefined null none nan n/a #n/a na \\n ?"
_FLAGS: Final[dict[str, bool | None]] = {
    **dict.fromkeys(_YES.split(), True),
    **dict.fromkeys(_NO.split(), False),
    **dict.fromkeys(["", *_UNSAID.split()]),
}


def find(fields: Fields, paths: Paths) -> tuple[str | None, Any]:
    """The first path that holds a value, and the value; else the first that holds null; else no path."""
    null_at = None
    for path in paths:
        value = fields.get(path, _MISSING)
        if value is _MISSING and ("." not in path or (value := _descend(fields, path)) is _MISSING):
            continue
        if value is not None:
            return path, value
        null_at = null_at or path
    return null_at, None


def _descend(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return _MISSING
    return value


def is_null(value: Any) -> bool:
    """Data frames write a missing value as NaN."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_json_types(value: Any) -> Any:
    """Dates, decimals and bytes become the text that JSON would hold."""
    return msgspec.to_builtins(value, str_keys=True, enc_hook=_as_plain)


def _as_plain(value: Any) -> Any:
    # numpy's numbers and arrays have `tolist`.
    return value.tolist() if hasattr(value, "tolist") else str(value)


def check_depth(value: Any, name: str) -> None:
    """What is read must be writable again, and JSON may be read deeper than it can be written."""
    try:
        orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        if "Recursion" in str(error):
            raise RecordError("too_deep", f"{name} is nested too deeply") from None
        raise RecordError("wrong_type", f"{name} cannot be written as JSON") from None


def as_id(value: Any) -> str:
    """Empty where the record has no id."""
    if isinstance(value, str):
        if len(value) > MAX_ID_CHARACTERS:
            raise RecordError("too_long", f"the id is over the limit of {MAX_ID_CHARACTERS:,} characters")
        return value
    if type(value) is int:
        return str(value)
    if is_null(value):
        return ""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(int(value))
    if not isinstance(value, float) or not value.is_integer():
        raise RecordError("wrong_type", "the id must be a string or a whole number")
    if abs(value) >= LARGEST_EXACT_FLOAT:
        raise RecordError("wrong_type", "the id is a number too large to keep its digits; store it as text")
    return str(int(value))


def as_flag(path: str | None, value: Any) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, dict | list):
        check_depth(value, f"'{path}'")
    spelling = re.sub(r"[\s_-]", "", str(value)).casefold()
    if spelling not in _FLAGS:
        raise RecordError(
            "wrong_type", f"'{path}' must be true/false, yes/no, 1/0, Explicit/NotExplicit or empty"
        )
    return _FLAGS[spelling]


def as_language(value: Any) -> str | None:
    """Of several declared languages, English if it is among them: that part can be judged."""
    if isinstance(value, list) and value:
        check_depth(value, "the language")
        value = next((tag for tag in value if str(tag).lower().partition("-")[0] == "en"), value[0])
    return value if value and isinstance(value, str) else None
