"""Share one snapshot of Python's memory among browser contexts, so that each test starts as a return visit."""

from functools import cache

from tests.support.static_server import DIST, StaticServer

_EMPTY_PAGE = "<!doctype html><title>empty</title>"
_DOWNLOAD_SNAPSHOT = """async () => {
  await (await import("./inkmath.js")).createRecognizer();
  let response;
  while (!(response = await caches.match(snapshotKey))) await new Promise((resolve) => setTimeout(resolve, 50));
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "snapshot" }).click();
}"""
_STORE_SNAPSHOT = """async () => (await caches.open("inkmath-snapshot")).put(snapshotKey, await fetch("snapshot"))"""


def _open_empty_page(page, server):
    server.extra_files["empty.html"] = _EMPTY_PAGE
    page.goto(server.url + "empty.html")
    key = f"{server.url}assets/{next(DIST.glob('assets/library-*')).name}.snapshot"
    page.evaluate("(key) => { window.snapshotKey = key; }", key)


@cache
def _create_snapshot(browser):
    with StaticServer() as server, browser.new_context() as context:
        page = context.new_page()
        _open_empty_page(page, server)
        with page.expect_download(timeout=120_000) as download:
            page.evaluate(_DOWNLOAD_SNAPSHOT)
        return download.value.path().read_bytes()


def store_snapshot(page, server):
    """Put the snapshot in the cache of `server`'s origin. The first call for a browser starts Python to make it."""
    server.extra_files["snapshot"] = _create_snapshot(page.context.browser)
    _open_empty_page(page, server)
    page.evaluate(_STORE_SNAPSHOT)
    server.request_paths.clear()
