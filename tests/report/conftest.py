"""A real browser, in which any request, dialog or error fails the test."""

import shutil
import socket

import pytest

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def bait():
    """The address of a socket of our own, for hostile text to point at."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"


@pytest.fixture
def faults():
    """What the open pages did wrong. It must be empty at the end."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, faults):
    """`visit(path, **options)` opens a file in a new tab, with Playwright's options."""
    tabs = []

    def visit(path, **options):
        def note(request):
            if request.url != path.as_uri() and not request.url.startswith(("data:", "blob:")):
                faults.append(request.url)

        tabs.append(tab := browser.new_page(offline=True, **options))
        tab.on("request", note)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            tab.wait_for_selector("#search")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
