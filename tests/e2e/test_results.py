"""A formula's result: editing it as text, its alternatives, and the ways to copy it."""

import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from inkmath import Recognizer
from tests.support.canvas_actions import open_element, set_strokes, wait_until_settled
from tests.support.page_actions import click_button, draw_strokes, get_markup, get_strokes, open_page, read_clipboard
from tests.support.static_server import STRICT_POLICY
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX

READ_CLIPBOARD_PNG = """async () => {
  const [item] = await navigator.clipboard.read();
  return [...new Uint8Array(await (await item.getType("image/png")).arrayBuffer())];
}"""
# Whether a model finds alternatives for some ink changes with its weights.
OVERRIDE_RESULTS = """async (overrides) => {
  const recognizer = await element.recognizer();
  const recognize = recognizer.recognizeUnlessPage.bind(recognizer);
  recognizer.recognizeUnlessPage = async (...parameters) => ({ ...(await recognize(...parameters)), ...overrides });
}"""


def test_typed_latex_drives_the_preview_the_formats_and_the_form(blank_page, server):
    attributes = 'mode="formula" storage-key="ink" form="form" name="answer" value="a+b"'
    page = open_element(blank_page, server, attributes, '<form id="form"></form>')
    editor = page.get_by_role("textbox", name="Formula source")
    expect(page.locator(".preview mi")).to_have_text(["a", "b"])
    set_strokes(page, FRACTION)
    page.evaluate("changeCount = 0; element.addEventListener('change', () => changeCount++)")

    editor.press("End")
    editor.press_sequentially("+\\sqrt{y")
    expect(editor).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".preview mfrac")).to_be_visible()
    assert not page.evaluate("element.checkValidity()")
    editor.press_sequentially("1}")
    typed_latex = FRACTION_LATEX + "+\\sqrt{y1}"
    expect(page.locator(".preview msqrt")).to_have_text("y1")
    assert page.evaluate("[new FormData(form).get('answer'), changeCount]") == [typed_latex, 0]
    page.evaluate("element.focus()")
    assert page.evaluate("changeCount") == 1
    assert get_strokes(page) == FRACTION

    page.keyboard.press("ControlOrMeta+z")
    expect(editor).to_have_text(FRACTION_LATEX)
    page.keyboard.press("ControlOrMeta+y")
    draw_strokes(page, [[(170, 120), (200, 120)]])
    expect(page.locator(".status")).to_contain_text("replaced the edited LaTeX")
    click_button(page, "Undo")
    open_page(page, page.url)
    expect(editor).to_have_text(typed_latex)
    page.evaluate("element.format = 'unicode'")
    editor.fill("\\alpha^2")
    expect(get_markup(page)).to_have_text("α²")
    click_button(page, "Revert")
    expect(editor).to_have_text(FRACTION_LATEX)

    page.evaluate("element.value = '\\\\beta'")
    expect(get_markup(page)).to_have_text("β")
    page.evaluate("() => { element.format = 'latex'; form.reset(); }")
    wait_until_settled(page)
    assert page.evaluate("[new FormData(form).get('answer'), element.strokes]") == ["a+b", []]


def test_doubtful_mark_alternatives_and_copies_under_a_strict_csp(blank_page, server):
    server.content_security_policy = STRICT_POLICY + "; img-src blob:"
    page = open_element(blank_page, server)
    set_strokes(page, FRACTION)
    expect(page.get_by_text("Doubtful")).to_have_count(0)
    alternative = "\\frac{x^{z}}{3}"
    page.evaluate(OVERRIDE_RESULTS, {"score": 0.49, "alternatives": [{"latex": alternative, "score": 0.3}]})
    set_strokes(page, FRACTION)
    expect(page.get_by_text("Doubtful")).to_be_visible()

    alternative_button = page.get_by_role("button", name=f"Use {alternative}")
    expect(alternative_button.locator("mfrac")).to_be_visible()
    alternative_button.click()
    expect(page.locator(".preview msup")).to_have_text("xz")
    assert page.evaluate("element.value") == alternative
    alternative_button.click()
    expect(page.locator(".preview msup")).to_have_text("x2")

    click_button(page, "Copy as Markdown")
    assert read_clipboard(page).strip("$\n") == FRACTION_LATEX != read_clipboard(page)
    click_button(page, "Copy as SVG")
    expect(page.locator(".status")).to_have_text("Copied as SVG.")
    glyphs = ElementTree.fromstring(read_clipboard(page)).iter("{http://www.w3.org/2000/svg}path")
    assert [chr(int(glyph.get("data-c"), 16)) for glyph in glyphs] == ["𝑥", "2", "3"]
    click_button(page, "Copy as PNG")
    expect(page.locator(".status")).to_have_text("Copied as PNG.")
    image = Image.open(io.BytesIO(bytes(page.evaluate(READ_CLIPBOARD_PNG))))
    assert np.asarray(image.convert("RGBA"))[0, 0].tolist() == [255] * 4
    assert Recognizer().recognize(image, "formula").latex == FRACTION_LATEX

    page.evaluate("() => { navigator.clipboard.write = () => Promise.reject(new Error('denied')); }")
    with page.expect_download() as download:
        click_button(page, "Copy as PNG")
    assert Image.open(download.value.path()).size == image.size
