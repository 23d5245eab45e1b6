"""The offline cache: its status, and its updates under open tabs."""

import base64
import hashlib
import os
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from tests.support.page_actions import (
    click_button,
    draw_strokes,
    drop_file,
    get_first_result,
    get_markup,
    open_page,
    wait_until_offline_ready,
)
from tests.support.static_server import DIST
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, encode_image, render_formula

pytestmark = pytest.mark.service_worker

ENABLE_SAVE_DATA = "Object.defineProperty(NetworkInformation.prototype, 'saveData', { get: () => true })"
UPDATE_SERVICE_WORKER = """async () => {
  const { installing } = await (await navigator.serviceWorker.ready).update();
  while (!["redundant", "activated"].includes(installing.state)) {
    await new Promise((resolve) => installing.addEventListener("statechange", resolve));
  }
  return installing.state;
}"""
GET_UPDATE_STATE = """async (version) => {
  const registration = await navigator.serviceWorker.ready;
  if (!registration.installing && !registration.waiting) await registration.update();
  await new Promise((resolve) => setTimeout(resolve, 500));
  const hasCache = (await caches.keys()).some((name) => name.endsWith(version));
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  return hasCache ? worker.state : "unchanged";
}"""
COUNT_DEPLOYMENT_CACHES = "async () => (await caches.keys()).filter((name) => name.includes(location.origin)).length"


def compute_integrity(path):
    return base64.b64encode(hashlib.sha256(path.read_bytes()).digest()).decode()


def update_until_activated(page, deployment):
    version = re.search(r'version:"(\w+)"', (deployment / "service-worker.js").read_text())[1]
    states = []
    while states[-1:] != ["activated"]:
        assert len(states) < 40, " ".join(states)
        states.append(page.evaluate(GET_UPDATE_STATE, version))


def create_deployment(directory, version):
    """Copy the built site with a new version, and new URLs for its models and its page script."""
    shutil.copytree(DIST, directory)
    renamed_paths = [path for path in directory.glob("assets/*") if re.match("main-|picture-|formula-", path.name)]
    replacements = {path.name: f"{path.stem}{version}{path.suffix}" for path in renamed_paths}

    def apply_replacements(path):
        text = path.read_text()
        for old_text, new_text in replacements.items():
            text = text.replace(old_text, new_text)
        path.write_text(text)

    for path in [*directory.glob("assets/main-*"), directory / "index.html", directory / "inkmath.js"]:
        old_integrity = compute_integrity(path)
        apply_replacements(path)
        replacements[old_integrity] = compute_integrity(path)
    replacements['version:"'] = f'version:"{version}'
    apply_replacements(directory / "service-worker.js")
    # Last-Modified counts whole seconds, so a deployment in the same second as the last would get status 304.
    modified_time = time.time() + int(version)
    os.utime(directory / "service-worker.js", (modified_time, modified_time))
    for path in renamed_paths:
        path.rename(path.with_name(replacements[path.name]))
    return directory


def assert_image_is_recognised(page):
    drop_file(page, encode_image(render_formula("\\xi")))
    expect(get_first_result(page)).to_have_text("\\xi")


def test_ready_status_means_every_model_works_offline(blank_page, server):
    server.truncated_names = ["picture-formula-"]
    page = open_page(blank_page, server.url)
    expect(page.locator("#offline")).to_contain_text("failed")
    server.truncated_names = []
    click_button(page, "Resume")
    wait_until_offline_ready(page)
    server.is_down = True
    open_page(page, server.url)
    wait_until_offline_ready(page)
    assert_image_is_recognised(page)
    page.get_by_role("radio", name="Formula").check()
    drop_file(page, encode_image(render_formula("a + b")))
    expect(get_markup(page)).to_have_text("a + b")
    click_button(page, "Clear")
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)


def test_save_data_connection_downloads_models_only_on_request(blank_page, server):
    blank_page.add_init_script(ENABLE_SAVE_DATA)
    page = open_page(blank_page, server.url)
    download_button = page.get_by_role("button", name=re.compile(r"Download for offline use \(\d+\.\d MB\)"))
    expect(download_button).to_be_visible()
    assert not any(re.search("/(formula|picture|font)-", path) for path in server.request_paths)
    download_button.click()
    wait_until_offline_ready(page)
    server.is_down = True
    assert_image_is_recognised(page)


def test_open_tab_keeps_its_models_through_failed_and_successful_updates(page, context, server, tmp_path):
    wait_until_offline_ready(page)
    server.site_directory = create_deployment(tmp_path / "second", "2")
    server.truncated_names = [path.name for path in server.site_directory.glob("assets/main-*")]
    assert page.evaluate(UPDATE_SERVICE_WORKER) == "redundant"
    for version in ("3", "4"):
        server.site_directory = create_deployment(tmp_path / version, version)
        update_until_activated(page, server.site_directory)
    expect(page.locator("#notice")).to_contain_text("new version")
    new_tab = open_page(context.new_page(), server.url)
    wait_until_offline_ready(new_tab)
    new_tab.close()
    page.bring_to_front()
    assert_image_is_recognised(page)

    # The earlier caches are deleted once no tab can use them.
    server.is_down = True
    open_page(page, server.url)
    wait_until_offline_ready(page)
    assert page.evaluate(COUNT_DEPLOYMENT_CACHES) == 1
    assert_image_is_recognised(page)


def test_open_tab_without_cached_models_recovers_from_a_deployment_by_reloading(blank_page, server, tmp_path):
    blank_page.add_init_script(ENABLE_SAVE_DATA)
    page = open_page(blank_page, server.url)
    expect(page.locator("#offline")).to_contain_text("offline")
    server.site_directory = create_deployment(tmp_path / "second", "2")
    drop_file(page, encode_image(render_formula("\\xi")))
    expect(page.locator("ink-math .status")).to_contain_text("may have been updated")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    expect(page.locator("#notice")).to_contain_text("new version")
    with page.expect_navigation():
        click_button(page, "Reload the page")
    expect(page.locator("ink-math[ready]")).to_be_attached()
    assert_image_is_recognised(page)
