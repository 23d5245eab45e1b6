"""Long lists in Gallery and Label many: their length, the marks on changed tiles, and bulk deletion."""

from playwright.sync_api import expect

from inkmath import Gallery
from tests.support.page_actions import choose_label, click_button, drop_file
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, jitter_strokes


def drop_examples(page, labels):
    """Drop a gallery file with 125 examples of each of two shapes."""
    gallery = Gallery()
    for strokes, label in zip((CUSTOM_SYMBOL, SYMBOLS["\\forall"]), labels, strict=True):
        for seed in range(125):
            gallery.add(jitter_strokes(strokes, seed), label)
    drop_file(page, gallery.export(), "examples.json", "application/json")


def test_gallery_keeps_its_length_marks_the_edit_and_deletes_a_selection(page):
    page.get_by_role("link", name="Gallery").click()
    drop_examples(page, ["a", "b"])
    view = page.locator("#view-gallery")
    click_button(page, "Show more")
    view.locator(".tile").nth(200).click()
    choose_label(page, "c")
    expect(view.locator(".changed .previous")).to_have_text(["was a"])
    expect(view.locator(".tile").nth(200)).to_have_text("c")
    expect(view.locator(".tile")).to_have_count(240)

    view.get_by_label("Select c").check()
    view.get_by_role("searchbox").fill("b")
    expect(view.get_by_role("button", name="Delete selected")).to_be_disabled()  # the selected tile is hidden
    click_button(page, "Select all")
    click_button(page, "Delete 125 selected")
    expect(view.get_by_role("status")).to_contain_text("0 examples")
    view.get_by_role("searchbox").fill("")
    expect(view.get_by_role("status")).to_contain_text("125 examples")
    expect(view.get_by_label("Relabel b")).to_have_count(0)
    click_button(page, "Undo")
    expect(view.get_by_role("status")).to_contain_text("250 examples")


def test_batch_keeps_its_length_marks_changed_guesses_and_deletes_a_selection(page):
    page.get_by_role("link", name="Label many").click()
    drop_examples(page, [None, None])
    view = page.locator("#view-bulk")
    click_button(page, "Show more")
    view.locator(".tile").nth(200).click()
    choose_label(page, "a")
    expect(view.get_by_role("status")).to_contain_text("1 named by you. The least")
    view.locator(".tile").first.click()  # the least confident guess is of the other shape
    choose_label(page, "b")
    expect(view.get_by_role("status")).to_contain_text("The last edit changed 125.")
    expect(view.locator(".tile")).to_have_count(240)

    click_button(page, "Changed only")
    expect(view.locator(".changed .previous")).to_have_text(["was unnamed"] * 125)
    expect(view.locator(".tile code")).to_have_text(["b"] * 125)
    click_button(page, "Select all")
    click_button(page, "Delete 125 selected")
    expect(view.locator(".tile code")).to_have_text(["a"] * 125)
    click_button(page, "Undo")
    expect(view.get_by_role("status")).to_contain_text("250 symbols, 2 named by you")
