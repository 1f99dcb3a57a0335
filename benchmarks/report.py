"""How quickly a browser opens and searches a large report."""

import json
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.workloads import Workload
from earmuff_training.evaluation.table import Cell, Table
from tests.kafka.processes import earmuff
from tests.worker.report.browsers import BROWSERS, launch_options

RECORDS = 100_000
RUNS = 3
# One letter matches nearly every record, and the last matches none.
SEARCHES = ("e", "you", "good morning", "I'm", "zzyzx")
# The page's own clock, read once the next frame has been drawn.
AFTER_A_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
# The page is drawn sooner, but goes on preparing its search.
OPENED = f"""async () => {{
    do {AFTER_A_FRAME}; while (!entries.at(-1).searchable);
    return performance.now();
}}"""
ANSWERED = f"""async (query) => {{
    const began = performance.now();
    const box = document.getElementById("search");
    box.value = query;
    box.dispatchEvent(new Event("input"));
    {AFTER_A_FRAME};
    return performance.now() - began;
}}"""
DECIDED = f"""async () => {{
    const began = performance.now();
    const key = new KeyboardEvent("keydown", {{ key: "n", bubbles: true }});
    document.querySelector("article").dispatchEvent(key);
    {AFTER_A_FRAME};
    return performance.now() - began;
}}"""


def visit(page: Page, report: Path) -> tuple[float, float, float]:
    """Seconds to open; milliseconds for the slowest search, and for a decision."""
    page.goto(report.as_uri(), timeout=300_000)
    opened = page.evaluate(OPENED) / 1000
    assert page.inner_text("#count") == f"{RECORDS:,} of {RECORDS:,}"
    slowest = max(page.evaluate(ANSWERED, query) for query in (*SEARCHES, ""))
    decided = page.evaluate(DECIDED)
    page.close()
    return opened, float(slowest), float(decided)


def time_page(report: Path, kind: str) -> Table:
    rows: list[tuple[Cell, ...]] = []
    with sync_playwright() as playwright:
        for name in BROWSERS:
            browser = getattr(playwright, name).launch(**launch_options(name))
            visits = [visit(browser.new_page(), report) for _ in range(RUNS)]
            rows.append((f"{name} {browser.version}", *map(statistics.median, zip(*visits, strict=True))))
            browser.close()
    title = f"A report of {RECORDS:,} {kind}s, {report.stat().st_size / 1e6:.0f} MB"
    return Table(title, ("browser", "opens, s", "slowest search, ms", "a decision, ms"), rows)


def in_browsers(workload: Workload) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        records, report = Path(folder, "records.jsonl"), Path(folder, "report.html")
        records.write_text("\n".join(map(json.dumps, workload.reshuffled(RECORDS)[:RECORDS])))
        earmuff("report", records, "--kind", workload.kind, "--output", report).check_returncode()
        return time_page(report, workload.kind)
