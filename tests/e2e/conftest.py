import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import launch_browser
from tests.support.page_actions import open_page
from tests.support.snapshots import store_snapshot
from tests.support.static_server import StaticServer

# A test is too short to repay the optimising compilation of Pyodide, which costs 3 s of CPU time.
BROWSER_ARGUMENTS = ["--js-flags=--liftoff-only", "--disable-gpu"]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch_browser(playwright, args=BROWSER_ARGUMENTS)


@pytest.fixture
def server():
    with StaticServer() as static_server:
        yield static_server


@pytest.fixture
def context(browser, request):
    """A fresh browser context that fails the test on an uncaught error or a non-loopback request."""
    options = {
        "permissions": ["clipboard-read", "clipboard-write"],
        "viewport": {"width": 1100, "height": 800},
        "service_workers": "allow" if request.node.get_closest_marker("service_worker") else "block",
    }
    for marker in request.node.iter_markers("browser_context"):
        options |= marker.kwargs
    with browser.new_context(**options) as browser_context:
        errors = []
        browser_context.on("weberror", lambda error: errors.append(error.error))
        browser_context.on(
            "request", lambda r: r.url.removeprefix("blob:").startswith("http://127.0.0.1:") or errors.append(r.url)
        )
        yield browser_context
    assert errors == []


@pytest.fixture
def blank_page(context, server, request):
    """A page whose next visit to `server` is a return visit, unless the test is marked `first_visit`."""
    page = context.new_page()
    if not request.node.get_closest_marker("first_visit"):
        store_snapshot(page, server)
    return page


@pytest.fixture
def page(blank_page, server):
    return open_page(blank_page, server.url)


@pytest.fixture
def api_page(blank_page, server):
    """An empty page with `inkmath` and a `recognizer` as globals."""
    server.extra_files["bare.html"] = "<!doctype html><title>bare</title>"
    blank_page.goto(server.url + "bare.html")
    blank_page.evaluate("""async () => {
      window.inkmath = await import("./inkmath.js");
      window.recognizer = await inkmath.createRecognizer();
    }""")
    return blank_page
