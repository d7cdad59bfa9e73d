"""Headless Chromium, for the tests of pages."""

import shutil

import pytest

from tests.server.serving import PATIENCE

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

HTML = "<img src=x onerror=alert(1)><b>hi</b>"


@pytest.fixture(scope="module")
def browser():
    paths = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    path = next(paths, None)
    if path is None:
        pytest.skip("needs chromium or google-chrome on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, timeout=PATIENCE * 1000)
