"""Headless Chromium, as it is installed on this machine."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 375, "height": 667}
expect.set_options(timeout=30_000)


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {names[0]} on PATH")
    return path


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@contextmanager
def watched_page(browser):
    """A page on which no script may fail, no alert open, and nothing load from elsewhere."""
    page, faults, urls = browser.new_page(reduced_motion="reduce"), [], []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "file:")) for url in urls)


def wait_for(page, selector):
    """The element's id, as soon as it is there. Playwright's own waits look ever less often."""
    script = """async (selector) => {
        const deadline = Date.now() + 30_000;
        while (!document.querySelector(selector) && Date.now() < deadline) {
            await new Promise((resume) => setTimeout(resume, 10));
        }
        return document.querySelector(selector).id;
    }"""
    return page.evaluate(script, selector)


def in_sight(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector).first).to_be_visible()
        for each in page.locator(selector).all():
            expect(each).to_be_in_viewport(ratio=0.99)
