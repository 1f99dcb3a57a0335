"""Results for a person at a terminal. Users' text is shown, never obeyed."""

import unicodedata
from collections.abc import Mapping
from typing import Final

from rich.text import Text

from earmuff.result import Result, Trigger

LABEL_STYLES: Final = {True: "bold red", False: "bold green", None: "bold yellow"}
TRIGGER_STYLE: Final = "bold reverse red"
INDENT: Final = "\n    "


def printable(text: str) -> str:
    """One character for one, so that offsets hold. Format characters could reverse a line."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in text)


def describe_result(result: Result, quote: Text | None = None) -> Text:
    shown = Text.assemble(
        (f"{result.label:<13} ", LABEL_STYLES[result.flagged]),
        f"{result.kind}:{printable(result.id)}  ",
        (result.reason or f"{result.score or 0:.2f} by {result.decided_by or 'rule'}", "dim"),
    )
    if result.review:
        shown.append("  needs review", "yellow")
    if result.disagrees:
        shown.append("  disagrees with the declared flag", "yellow")
    if quote:
        shown += Text("\n") + quote
    for trigger in result.triggers:
        shown += Text.assemble(INDENT, (printable(trigger.text), TRIGGER_STYLE), (_details(trigger), "dim"))
    return shown


def quote_record(result: Result, fields: Mapping[str, str]) -> Text:
    """The lines that hold triggers, highlighted, or else a song's title or a whole tweet."""
    lines: list[Text] = []
    for field in dict.fromkeys(trigger.field for trigger in result.triggers):
        whole = Text("\n".join(map(printable, fields[field].split("\n"))))
        for trigger in result.triggers:
            if trigger.field == field:
                whole.stylize(TRIGGER_STYLE, trigger.start, trigger.end)
        lines += [line for line in whole.split("\n") if line.spans]
    opening = fields.get("title") or fields["text"]
    return Text("\n").join(Text("  > ") + line for line in lines or [Text(printable(opening))])


def _details(trigger: Trigger) -> str:
    time = "" if trigger.time is None else f" at {trigger.time // 60:.0f}:{trigger.time % 60:04.1f}"
    place = f"{printable(trigger.field)} line {trigger.line}{time}"
    return f"  {trigger.category or 'phrase'}, {place}, by {trigger.source}"
