from playwright.sync_api import expect

from tests.support.page_actions import (
    assert_no_serious_violations,
    click_button,
    draw_strokes,
    draw_symbol,
    get_first_result,
    get_markup,
    get_strokes,
    open_page,
    read_clipboard,
)
from tests.support.synthetic_inputs import FRACTION, SYMBOLS


def test_draw_undo_redo_copy_and_persist_the_format(page, server):
    for latex in ("\\alpha", "\\infty", "\\rightarrow", "\\mathbb{R}"):
        page.keyboard.press("Delete")
        draw_symbol(page, SYMBOLS[latex])
        expect(get_first_result(page)).to_have_text(latex)
    expect(page.locator(".card .glyph path").first).to_be_visible()
    page.keyboard.press("1")
    assert read_clipboard(page) == "\\mathbb{R}"
    page.locator(".card .package").first.click()
    assert read_clipboard(page) == "\\usepackage{amssymb}"
    click_button(page, "Clear")
    expect(page.locator(".card")).to_have_count(0)
    click_button(page, "Undo")
    click_button(page, "Undo")
    click_button(page, "Redo")
    assert len(get_strokes(page)) == 3
    page.get_by_label("Unicode").check()
    open_page(page, server.url)
    expect(get_first_result(page)).to_have_text("ℝ")


def test_catalogue_search_by_name_command_or_character(page):
    page.get_by_role("link", name="Catalogue").click()
    for query, expected_first in (("⊗", "\\otimes"), ("\\le", "\\leq"), ("there exists", "\\exists")):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".tile code").first).to_have_text(expected_first)
    page.get_by_role("searchbox").fill("🦆")
    expect(page.locator("#view-catalogue")).to_contain_text("does not know")


def test_axe_finds_no_serious_violation_in_any_view(page):
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(page.get_by_role("status").filter(has_text="Best result: \\alpha")).to_be_attached()
    click_button(page, "Teach \\alpha")
    assert_no_serious_violations(page)
    click_button(page, "Clear")
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_contain_text("\\frac")
    assert_no_serious_violations(page)
    page.get_by_role("button", name="Correct 3").press("Enter")
    expect(page.locator("dialog")).to_be_visible()
    assert_no_serious_violations(page)
    page.keyboard.press("Escape")
    for view in ("Gallery", "Label many", "Catalogue"):
        page.get_by_role("link", name=view).press("Enter")
        if view == "Catalogue":
            page.get_by_role("searchbox").fill("harpoon")
            expect(page.locator("#view-catalogue .tile").first).to_be_visible()
        assert_no_serious_violations(page)
