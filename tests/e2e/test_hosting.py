import gzip
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from inkmath.cli import main
from tests.support.datasets import ROOT
from tests.support.page_actions import (
    click_button,
    draw_strokes,
    draw_symbol,
    get_first_result,
    get_markup,
    open_page,
    wait_until_offline_ready,
)
from tests.support.static_server import DIST, StaticServer
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, SYMBOLS, write_dataset


@pytest.mark.first_visit
def test_ink_drawn_while_loading_is_recognised_within_a_7_mb_download(blank_page, server):
    server.blocked_names = ["symbol-"]
    blank_page.goto(server.url)
    draw_symbol(blank_page, SYMBOLS["\\alpha"])
    blank_page.wait_for_function(
        "() => document.querySelector('ink-math').shadowRoot.querySelector('progress').position > 0.5"
    )
    expect(blank_page.get_by_role("progressbar")).to_be_visible()
    requested_files = {DIST / (path[1:] or "index.html") for path in server.request_paths}
    server.unblock_event.set()
    expect(get_first_result(blank_page)).to_have_text("\\alpha")
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in requested_files) <= 7_000_000


@pytest.mark.parametrize("name", ["wasm-", "worker-"])
@pytest.mark.first_visit
def test_truncated_download_shows_an_error_and_can_be_retried(blank_page, server, name):
    server.truncated_names = [name]
    blank_page.goto(server.url)
    draw_symbol(blank_page, SYMBOLS["\\alpha"])
    expect(blank_page.locator("ink-math .error")).to_contain_text("could not start")
    server.truncated_names = []
    click_button(blank_page, "Retry")
    expect(get_first_result(blank_page)).to_have_text("\\alpha")


@pytest.mark.first_visit
@pytest.mark.service_worker
def test_site_works_offline_under_a_sub_path_and_can_be_installed(blank_page, context):
    with StaticServer(prefix="/a/b/") as server:
        page = open_page(blank_page, server.url)
        draw_symbol(page, SYMBOLS["\\infty"])
        expect(get_first_result(page)).to_have_text("\\infty")
        wait_until_offline_ready(page, "formula-", "font-")
        errors = context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert [error for error in errors if error["errorId"] != "in-incognito"] == []
        assert all(path.startswith("/a/b/") for path in server.request_paths)
    context.set_offline(True)
    open_page(page, server.url)
    click_button(page, "Clear")
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    expect(page.locator(".card .glyph path").first).to_be_visible()
    click_button(page, "Clear")
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)


@pytest.mark.service_worker
def test_deployment_update_is_atomic(page, server, tmp_path):
    """The second deployment has a symbol model trained without CROHME, and so only commercial weights."""
    main(
        [
            "train",
            str(write_dataset(tmp_path / "ink.jsonl")),
            "--classifier",
            "forest",
            "--out",
            str(tmp_path / "own.npz"),
        ]
    )
    subprocess.run([sys.executable, ROOT / "web/build/builder.py", tmp_path / "site", tmp_path / "own.npz"], check=True)
    assert "-NC-" not in (tmp_path / "site/licences.txt").read_text()
    wait_until_offline_ready(page)
    update_script = """async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (!["redundant", "activated"].includes(installing.state)) {
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    }"""

    def count_classes():
        open_page(page, server.url)
        count_script = """async (element) => {
          const recognizer = await element.recognizer();
          return (await recognizer.recognize([[[0, 0]]], { top: 99 })).candidates.length;
        }"""
        return page.locator("ink-math").evaluate(count_script)

    server.site_directory, server.truncated_names = tmp_path / "site", ["symbol-"]
    page.evaluate(update_script)
    server.is_down = True
    assert count_classes() == 99
    server.is_down, server.truncated_names = False, []
    page.evaluate(update_script)
    expect(page.locator("#notice")).to_contain_text("new version")
    server.is_down = True
    assert count_classes() == len(SYMBOLS)
