import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    """For a module only: while Playwright runs, no other event loop can."""
    name = request.param
    if not (program := shutil.which(name)):
        needed = name == "chromium" and "CI" in os.environ
        (pytest.fail if needed else pytest.skip)(f"there is no {name} on PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None
        browser = getattr(playwright, name).launch(
            executable_path=program, channel=channel, downloads_path=downloads
        )
        try:
            context = browser.new_context()
        except Error as error:
            if "unknown command" not in str(error):
                raise
            pytest.skip(f"this Playwright is too new for this {name}; 1.61 drives Firefox 153")
        yield context
        browser.close()


@pytest.fixture
def tab(browser):
    """Its scripts must raise no error."""
    page, errors = browser.new_page(), []
    page.set_default_timeout(60_000)  # the first run may wait for the compiler
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert errors == []
