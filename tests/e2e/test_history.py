"""The page's history of formulas."""

from playwright.sync_api import expect

from tests.support.page_actions import click_button, draw_strokes, drop_file, open_page, read_clipboard
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, PLUS_TWO, encode_image, render_formula


def expect_value(page, latex):
    expect(page.locator("ink-math")).to_have_js_property("value", latex)


def expect_history(page, texts):
    page.get_by_role("link", name="History").click()
    expect(page.locator("#view-history").get_by_role("status")).to_contain_text("formula")
    expect(page.locator("#view-history code")).to_have_text(texts)


def test_formulas_are_kept_copied_reopened_and_deleted(page, server):
    draw_strokes(page, FRACTION)
    expect_value(page, FRACTION_LATEX)
    draw_strokes(page, PLUS_TWO)
    ink_latex = f"{FRACTION_LATEX} + 2"
    expect_value(page, ink_latex)
    drop_file(page, encode_image(render_formula("a+b=c")))
    expect_value(page, "a + b = c")
    expect_history(page, ["a + b = c", ink_latex])  # the intermediate results have no entries

    open_page(page, server.url)  # restores the ink, which adds no entry
    expect_value(page, ink_latex)
    page.get_by_role("radio", name="Symbol").check()
    expect_history(page, [ink_latex, "a + b = c"])
    page.get_by_role("radio", name="Markdown").check()
    click_button(page, "Copy a + b = c")
    expect(page.locator("#notice")).to_contain_text("Copied")
    assert read_clipboard(page) == "$a + b = c$"
    page.get_by_role("radio", name="LaTeX").check()
    click_button(page, "Reopen a + b = c")
    expect_value(page, "a + b = c")
    expect_history(page, ["a + b = c", ink_latex])

    click_button(page, f"Reopen {ink_latex}")
    expect_value(page, ink_latex)
    page.locator("ink-math").evaluate("(element) => { element.strokes = element.strokes.slice(0, -3); }")
    expect_value(page, FRACTION_LATEX)
    expect_history(page, [FRACTION_LATEX, ink_latex, "a + b = c"])  # the reopened entry is kept
    click_button(page, "Delete all")
    expect_history(page, [])
    click_button(page, "Undo")
    expect_history(page, [FRACTION_LATEX, ink_latex, "a + b = c"])
    click_button(page, "Delete all")
    expect_history(page, [])
    open_page(page, server.url)
    expect_value(page, FRACTION_LATEX)
    expect_history(page, [])


def test_embedded_element_keeps_no_history(blank_page, server):
    page = open_page(blank_page, f"{server.url}examples/plain.html")
    draw_strokes(page, FRACTION)
    expect_value(page, FRACTION_LATEX)
    assert "inkmath-history" not in [database["name"] for database in page.evaluate("indexedDB.databases()")]
