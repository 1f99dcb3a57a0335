"""Results as JSON Lines, Avro or a spreadsheet."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from typing import BinaryIO, Final, get_args

import msgspec

from earmuff.formats.formula_cells import guarded
from earmuff.result import Category, Result, Trigger
from earmuff_worker.files.job import Scored

RESULT_COLUMNS: Final = ("id", "kind", "label", "score", "review", "disagrees", "reason", "target", "model")
HARMS: Final = get_args(Category)
# These follow the copied columns, which sheets and scripts may find by their place.
LAST_COLUMNS: Final = ("action", *(f"harms.{harm}" for harm in HARMS))


def write_json_lines(batches: Iterable[Scored], stream: BinaryIO) -> None:
    encoder = msgspec.json.Encoder()
    for batch in batches:
        stream.write(encoder.encode_lines([result for _, result in batch]))
        stream.flush()


def write_avro(batches: Iterable[Scored], stream: BinaryIO) -> None:
    from earmuff.formats.avro_results import write_results

    write_results((result for batch in batches for _, result in batch), stream)


def write_spreadsheet(batches: Iterable[Scored], stream: BinaryIO, copied: Sequence[str]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    sheet = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    sheet.writerow(map(_cell, [*RESULT_COLUMNS, "categories", "triggers", "masked", *copied, *LAST_COLUMNS]))
    for batch in batches:
        sheet.writerows(map(_cell, _values(result, copied)) for _, result in batch)


def _values(result: Result, copied: Sequence[str]) -> list[object]:
    triggers = [_describe(trigger) for trigger in result.triggers]
    return [
        *(getattr(result, column) for column in RESULT_COLUMNS),
        ", ".join(result.categories),
        ", ".join([*triggers, "..."] if result.triggers_truncated else triggers),
        "\n".join((result.masked or {}).values()),
        *((result.extra or {}).get(path) for path in copied),
        result.action,
        *((result.harms or {}).get(harm) for harm in HARMS),
    ]


def _describe(trigger: Trigger) -> str:
    place = f"{trigger.field} line {trigger.line}"
    if trigger.time is not None:
        minutes, seconds = divmod(int(trigger.time), 60)
        place += f" at {minutes}:{seconds:02}"
    return f"{trigger.text or trigger.category or 'phrase'} ({place})"


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guarded(value)
    if isinstance(value, dict | list):
        return _cell(msgspec.json.encode(value).decode())
    return "" if value is None else msgspec.json.encode(value).decode()
