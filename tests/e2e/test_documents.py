"""Page mode in the page and in JavaScript, and the Search view."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.canvas_actions import PHONE
from tests.support.documents import create_blank_pdf, create_encrypted_pdf, render_page, typeset_pdf
from tests.support.page_actions import (
    assert_accessible_layout,
    click_button,
    draw_strokes,
    drop_file,
    get_markup,
    open_page,
    read_clipboard,
    wait_until_offline_ready,
)
from tests.support.static_server import STRICT_POLICY
from tests.support.synthetic_inputs import SYMBOLS, encode_image, render_formula, transform_strokes

PDF_TYPE = "application/pdf"
X_SQUARED = [*transform_strokes(SYMBOLS["x"], 40, 60, 50), *transform_strokes(SYMBOLS["2"], 100, 25, 32)]
RECOGNIZE_FILE = """async ([url, mode, shouldAbort]) => {
  const abortController = new AbortController();
  const pages = [];
  const onFormula = ({ page }) => (shouldAbort ? abortController.abort(new Error("cancelled")) : pages.push(page));
  const options = { mode, onFormula, signal: abortController.signal };
  const result = await recognizer.recognize(await (await fetch(url)).blob(), options).catch((error) => error.message);
  return [result, pages];
}"""


def get_outline(page, latex):
    return page.get_by_role("button", name=f"Copy {latex}", exact=True)


def add_files(page, files):
    payloads = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.get_by_label("Add files…").set_input_files(payloads)


@pytest.mark.service_worker
def test_pdf_is_read_corrected_and_searched_by_handwriting_offline_under_a_strict_csp(blank_page, context, server):
    server.content_security_policy = STRICT_POLICY + "; style-src 'self'; img-src 'self'; manifest-src 'self'"
    page = open_page(blank_page, server.url)
    wait_until_offline_ready(page)
    server.is_down = True
    context.set_offline(True)

    drop_file(page, typeset_pdf(), "article.pdf", PDF_TYPE)
    expect(page.get_by_text("5 formulas in 2 pages.")).to_be_visible()
    get_outline(page, "x^{2} + y^{2} = n").click()
    expect(page.locator("#notice")).to_contain_text("Copied")
    assert read_clipboard(page) == "x^{2} + y^{2} = n"
    outline_width = get_outline(page, "n").bounding_box()["width"]
    click_button(page, "Zoom in")
    assert get_outline(page, "n").bounding_box()["width"] > 1.1 * outline_width

    click_button(page, "Next page")
    get_outline(page, "f(x) = ax + b").dblclick()
    page.get_by_role("button", name="Correct b").click()
    page.get_by_role("searchbox").fill("\\beta")
    page.keyboard.press("Enter")
    expect(get_markup(page)).to_have_text("f(x) = ax + \\beta")
    click_button(page, "Apply to the document")
    expect(get_outline(page, "f(x) = ax + \\beta")).to_be_visible()
    with page.expect_download() as download:
        click_button(page, "Save Markdown")
    markdown = download.value.path().read_text()
    assert "Let $n$ be a positive integer" in markdown
    assert "$$f(x) = ax + \\beta \\tag{1}$$" in markdown

    page.get_by_role("link", name="Search").click()
    add_files(page, {"article.pdf": typeset_pdf()})
    click_button(page, "Handwrite")
    draw_strokes(page, X_SQUARED, element_index=1)
    expect(page.get_by_role("searchbox")).to_have_value("x^{2}")
    expect(page.get_by_role("button", name="article.pdf, page 1")).to_have_attribute("title", "x^{2} + y^{2} = n")
    expect(page.locator("#view-search .outline")).to_have_accessible_name("Copy x^{2} + y^{2} = n")


@pytest.mark.browser_context(**PHONE)
def test_search_reports_each_bad_file_and_reads_the_others(page):
    page.get_by_role("link", name="Search").click()
    bad_files = {
        "encrypted.pdf": (create_encrypted_pdf(), "is encrypted"),
        "corrupt.pdf": (b"%PDF-1.7\nnothing", "is corrupt"),
        "long.pdf": (create_blank_pdf(2001), "pages: the limit is 2,000"),
        "wide.pdf": (create_blank_pdf(size=(9000, 100)), "page 1: the limit is 7,200"),
        "notes.txt": (b"text", "needs a PDF, or an image"),
    }
    good_files = {"<b>.pdf": typeset_pdf(), "formula.png": encode_image(render_formula("a + b = c"))}
    add_files(page, {name: data for name, (data, _) in bad_files.items()} | good_files)
    page.get_by_role("searchbox").fill("a + b = ?")
    expect(page.get_by_text("6 formulas in 2 of 7 files.")).to_be_visible()
    for name, (_, cause) in bad_files.items():
        expect(page.get_by_role("alert").filter(has_text=name)).to_contain_text(cause)
    expect(page.get_by_text("2 hits for")).to_be_visible()
    page.get_by_role("button", name="<b>.pdf, page 2").click()
    expect(page.get_by_label("Page number")).to_have_value("2")
    expect(page.locator(".outline.selected")).to_have_accessible_name("Copy a + b = 1")
    assert_accessible_layout(page)
    page.get_by_role("searchbox").fill("\\nonsense")
    expect(page.locator("#view-search [role=status] .error")).to_contain_text("nonsense")


def test_auto_mode_opens_a_page_image_whose_reading_can_be_cancelled_and_resumed(page, server):
    drop_file(page, encode_image(render_page(typeset_pdf())))
    expect(page.get_by_text("3 formulas in 1 page.")).to_be_visible()
    expect(page.get_by_role("region", name="Markdown of this page")).to_contain_text("$x^{2} + y^{2} = n$")
    assert not any("/pdf" in path for path in server.request_paths)
    get_outline(page, "n").click()
    assert_accessible_layout(page)
    click_button(page, "Close")
    expect(page.locator("ink-math .status")).to_contain_text("Drag across one formula")

    server.truncated_names = ["pdf-worker"]
    drop_file(page, typeset_pdf(), "article.pdf", PDF_TYPE)
    expect(page.get_by_role("alert").filter(has_text="article.pdf")).to_contain_text("could not start")
    server.truncated_names, server.blocked_names = [], ["pdf-worker"]
    click_button(page, "Resume")
    expect(page.get_by_role("progressbar", name="Reading")).to_be_visible()
    click_button(page, "Cancel")
    server.unblock_event.set()
    expect(page.get_by_text("0 formulas in 0 of 2 pages.")).to_be_visible()
    click_button(page, "Resume")
    expect(page.get_by_text("5 formulas in 2 pages.")).to_be_visible()


def test_javascript_page_mode_agrees_with_cpython(api_page, server, recognizer):
    image = encode_image(render_page(typeset_pdf()))
    server.extra_files |= {"article.pdf": typeset_pdf(), "page.png": image, "blank.pdf": create_blank_pdf()}
    for name, mode in (("article.pdf", "page"), ("page.png", "auto")):
        expected = recognizer.recognize(server.extra_files[name], mode)
        result, pages = api_page.evaluate(RECOGNIZE_FILE, [name, mode, False])
        assert (result["mode"], result["markdown"]) == ("page", expected.markdown)
        assert pages == [formula.page for formula in expected.formulas]
        boxes = [formula["box"] for formula in result["formulas"]]
        np.testing.assert_allclose(boxes, [formula.box for formula in expected.formulas], atol=1)
    assert api_page.evaluate(RECOGNIZE_FILE, ["blank.pdf", "auto", False])[0]["formulas"] == []
    assert api_page.evaluate(RECOGNIZE_FILE, ["article.pdf", "page", True])[0] == "cancelled"
    assert '"page" or "auto"' in api_page.evaluate(RECOGNIZE_FILE, ["article.pdf", "formula", False])[0]
