import pytest
from playwright.sync_api import sync_playwright

from tests.kafka.waiting import wait_until
from tests.worker.report.browsers import BROWSERS, launch_options
from tests.worker.report.scripted import write_scripted_report


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, playwright, downloads):
    options = launch_options(request.param)
    browser = getattr(playwright, request.param).launch(**options, downloads_path=downloads)
    yield browser
    browser.close()


@pytest.fixture
def export(downloads, tmp_path):
    """Presses a page's export button, and gives the file. Firefox tells Playwright nothing of it."""

    def finished():
        files = list(downloads.iterdir())
        return len(files) == 1 and files[0].suffix in ("", ".csv") and files[0].stat().st_size and files[0]

    def press(page):
        page.click("#export")
        return wait_until(finished, "the export").replace(tmp_path / "decisions.csv")

    return press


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
