import pytest
from playwright.sync_api import sync_playwright

from tests.deploy.tools import tool
from tests.worker.report.scripted import write_scripted_report


@pytest.fixture(scope="module")
def browser():
    chromium = tool("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """No test may cause a script error, a dialog or a request."""
    page, mishaps = browser.new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda mishap: mishaps.append(mishap))
    page.on("request", lambda request: request.is_navigation_request() or mishaps.append(request))
    yield page
    page.close()
    assert mishaps == []


@pytest.fixture
def report(page, tmp_path):
    """Opens a report of the rows."""

    def open_report(rows, script=None, **options):
        write_scripted_report(rows, tmp_path / "report.html", script, **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report
