import io

from rich.console import Console

from earmuff.records.record import Record
from earmuff_worker.broker.terminal import TRIGGER_STYLE, describe_result, quote_record
from tests.kafka.fake_scorer import FakeScorer

HOSTILE = "\x1b]0;title\x07 \x9b2J \u202e [bold]x[/bold] :smile:"


def test_users_text_reaches_the_terminal_as_text():
    text = f"{HOSTILE} darn"
    (result,) = FakeScorer().score([Record(HOSTILE, "tweet", text)])
    console = Console(file=io.StringIO(), color_system=None, width=200)
    console.print(describe_result(result, quote_record(result, {"text": text})))
    shown = console.file.getvalue()

    assert shown.count("[bold]x[/bold] :smile:") == 2
    assert shown.replace("\n", "").isprintable()


def test_quote_keeps_the_lines_with_triggers_and_marks_just_the_words():
    text = "first\r\n\tso 🙂 darn it\r\nlast"
    quote = quote_record(FakeScorer().score([Record("1", "song", text)])[0], {"text": text})

    assert [quote.plain[s.start : s.end] for s in quote.spans if s.style == TRIGGER_STYLE] == ["darn"]
    assert "first" not in quote.plain
