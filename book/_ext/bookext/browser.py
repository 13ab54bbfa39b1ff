"""Find a Chromium for Playwright, and wait until a page of the book is ready."""

import shutil

from playwright.sync_api import Browser, Error, Page, Playwright

# The first draws no window of its own, and opens a page in half the time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "google-chrome", "chromium-browser")


def launch(playwright: Playwright) -> Browser:
    """The machine's own Chromium or Chrome, or else the one that Playwright fetched."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    try:
        return playwright.chromium.launch(executable_path=program)
    except Error as error:
        raise OSError(
            "No Chromium could be started. Install it with your system's packages, or "
            f"run: playwright install chromium ({error.message.splitlines()[0]})"
        ) from None


def open_page(page: Page, address: str) -> None:
    page.goto(address)
    page.evaluate(
        """async () => {
            await window.MathJax?.startup?.promise;
            await document.fonts.ready;
        }"""
    )
