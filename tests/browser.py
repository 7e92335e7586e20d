"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
"""It only keeps a broken test from hanging."""

NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium(*flags):
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        pytest.skip("needs Chromium: apt-get install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=list(flags))) as browser,
    ):
        yield browser


@contextmanager
def new_page(browser, **options):
    """A page with cookies of its own. A script's error or a breach of the content policy fails the test."""
    faults = []
    with closing(browser.new_context(**options)) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults
