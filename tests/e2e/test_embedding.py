import json
import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.datasets import ROOT
from tests.support.page_actions import click_button, draw_strokes, draw_symbol, get_first_result, get_markup, open_page
from tests.support.static_server import DIST, STRICT_POLICY, StaticServer
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, SYMBOLS


@pytest.mark.first_visit
def test_cross_origin_elements_under_strict_csp_share_and_release_one_worker(blank_page, server):
    with StaticServer() as site:
        site.content_security_policy = f"default-src 'none'; script-src {server.url} 'wasm-unsafe-eval'; "
        site.content_security_policy += f"connect-src {server.url}; worker-src blob: {server.url}"
        site.extra_files["app.html"] = f"""<!doctype html><script type="module" src="{server.url}inkmath.js"></script>
            <ink-math format="typst"></ink-math><ink-math vocabulary="digits"></ink-math>"""
        page = open_page(blank_page, site.url + "app.html")
        draw_symbol(page, SYMBOLS["\\alpha"])
        expect(get_first_result(page)).to_have_text("alpha")
        page.evaluate("document.addEventListener('result', (event) => (window.lastResult = event.detail))")
        draw_symbol(page, SYMBOLS["\\alpha"], element_index=1)
        expect(page.locator("ink-math").nth(1).locator(".card .names code").first).to_be_visible()
        assert all(candidate["latex"].isdigit() for candidate in page.evaluate("lastResult.candidates"))
        page.evaluate("document.body.style.setProperty('--inkmath-ink', 'red')")
        expect(page.locator(".pad").first).to_have_css("color", "rgb(255, 0, 0)")
        [worker] = page.workers
        page.evaluate("document.querySelector('ink-math').remove()")
        assert worker.evaluate("1") == 1
        with worker.expect_event("close"):
            page.evaluate("document.querySelector('ink-math').remove()")


@pytest.mark.first_visit
def test_failed_gallery_load_is_shown_and_dispatches_fault_event(blank_page, server):
    with StaticServer() as site:
        site.extra_files["app.html"] = f"""<!doctype html><script type="module" src="{server.url}inkmath.js"></script>
            <script>errors = []; addEventListener("fault", (event) => errors.push(event.detail.message))</script>
            <ink-math teach></ink-math>"""
        blank_page.goto(site.url + "licences.txt")
        # A database of a later version cannot be opened.
        blank_page.evaluate("new Promise((resolve) => (indexedDB.open('inkmath', 999).onsuccess = resolve))")
        page = open_page(blank_page, site.url + "app.html")
        draw_symbol(page, SYMBOLS["\\alpha"])
        expect(get_first_result(page)).to_have_text("\\alpha")
        expect(page.get_by_role("alert")).to_contain_text("gallery could not be")
        [message] = page.evaluate("errors")
        assert "gallery could not be" in message


def test_plain_example_submits_its_form_under_strict_csp(blank_page, server):
    server.content_security_policy = STRICT_POLICY
    page = open_page(blank_page, server.url + "examples/plain.html")
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    click_button(page, "Start again")
    assert not page.evaluate("document.forms[0].checkValidity()")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert page.locator("ink-math").evaluate("(element) => { element.undo(); return element.strokes; }") == []
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    with page.expect_request("**/plain.html?answer=%5Cfrac%7Bx%5E%7B2%7D%7D%7B3%7D"):
        click_button(page, "Send")


def test_custom_elements_manifest_matches_the_documentation():
    manifest_path = json.loads((DIST / "package.json").read_text())["customElements"]
    [element] = json.loads((DIST / manifest_path).read_text())["modules"][0]["declarations"]
    documentation = (ROOT / "docs/embedding.md").read_text()

    def list_table_names(heading):
        table = documentation.split(f"| {heading}")[1].split("\n\n")[0]
        return {name for cell in re.findall(r"^\| (.*?) \|", table, re.M) for name in re.findall(r"`([\w-]+)", cell)}

    def list_names(key):
        return {entry["name"] for entry in element[key]}

    assert element["tagName"] == "ink-math"
    assert list_names("attributes") == list_table_names("Attribute")
    assert list_names("events") == list_table_names("Event")
    assert list_names("members") > list_table_names("Property")
    assert list_names("cssProperties") == set(re.findall(r"--inkmath-\w+", documentation))
    assert list_names("cssParts") == set(re.findall(r"`(\w+)`", documentation.split("The parts are")[1].split(".")[0]))


@pytest.mark.parametrize("command", ["build", pytest.param("dev", marks=pytest.mark.full)])
@pytest.mark.first_visit
def test_the_npm_package_writes_into_mathlive_in_a_vite_app(blank_page, tmp_path, command):
    app, node_modules = shutil.copytree(ROOT / "web/examples/mathlive", tmp_path / "app"), ROOT / "web/node_modules"

    def run_command(*arguments):
        subprocess.run(arguments, cwd=app, check=True)

    (app / "package.json").write_text(json.dumps({"type": "module"}))
    run_command("npm", "pack", "--silent", DIST)
    run_command("npm", "install", "--silent", "--offline", "--no-audit", next(app.glob("*.tgz")))
    (app / "node_modules/mathlive").symlink_to(node_modules / "mathlive")
    (app / "typed.ts").write_text("""import { createRecognizer } from "inkmath";
      export const latex: string = (await (await createRecognizer()).recognize([], { mode: "formula" })).latex;
      // @ts-expect-error
      document.createElement("ink-math").mode = "word";
      const element = document.createElement("ink-math");
      document.body.append(element);
      element.addEventListener("choose", (event) => event.detail.text.trim());
      element.addEventListener("click", (event) => event.clientX);
      // @ts-expect-error
      element.addEventListener("taught", (event) => event.detail.text);""")
    run_command(
        node_modules / ".bin/tsc", "--noEmit", "--strict", "--module", "preserve", "--target", "es2022", "typed.ts"
    )

    def assert_mathlive_receives_formula(url):
        draw_strokes(open_page(blank_page, url), FRACTION)
        expect(blank_page.locator("math-field")).to_have_js_property("value", FRACTION_LATEX)

    if command == "build":
        run_command(node_modules / ".bin/vite", "build", "--logLevel", "error")
        with StaticServer(app / "dist") as site:
            assert_mathlive_receives_formula(site.url)
        return
    with subprocess.Popen(
        [node_modules / ".bin/vite", "--host", "127.0.0.1"],
        cwd=app,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"NO_COLOR": "1"},
    ) as vite:
        try:
            assert_mathlive_receives_formula(next(line.split()[-1] for line in vite.stdout if "http://" in line))
        finally:
            vite.terminate()
