"""The system's own browsers, for the tests and the benchmark."""

from tests.deploy.tools import tool

BROWSERS = ("chromium", "firefox")


def launch_options(name):
    """This channel has Playwright drive a stock Firefox, through WebDriver BiDi."""
    if name == "firefox":
        return {
            "channel": "moz-firefox",
            "executable_path": tool("firefox-esr", "firefox"),
            # Playwright loses track of a page that Back brings out of Firefox's cache.
            "firefox_user_prefs": {"browser.sessionhistory.max_total_viewers": 0},
        }
    return {"executable_path": tool("chromium", "chromium-browser", "google-chrome")}
