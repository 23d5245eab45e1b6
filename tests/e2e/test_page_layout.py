"""The page's layout and accessibility, from a phone with large text to a desktop."""

from playwright.sync_api import expect

from inkmath import Gallery
from tests.support.page_actions import LIST_OVERFLOWING_ELEMENTS, assert_accessible_layout, draw_strokes, drop_file
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, FRACTION, FRACTION_LATEX


def test_canvas_fills_a_desktop_and_every_view_fits_a_phone_with_large_text(page):
    page.set_viewport_size({"width": 1600, "height": 1000})
    draw_strokes(page, FRACTION)
    expect(page.locator("ink-math")).to_have_js_property("value", FRACTION_LATEX)  # in the default mode
    canvas_box = page.locator("ink-math canvas").first.bounding_box()
    assert canvas_box["width"] > 1000 and canvas_box["height"] > 600  # the result is beside it
    assert page.evaluate("document.documentElement.scrollHeight") == 1000

    gallery = Gallery()
    gallery.add(CUSTOM_SYMBOL, "\\averylongcommandofmyownmaking")
    page.set_viewport_size({"width": 320, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    assert page.evaluate(LIST_OVERFLOWING_ELEMENTS) == []
    for view_name in ("History", "Gallery", "Label many", "Catalogue"):
        page.get_by_role("link", name=view_name).click()
        view = page.get_by_role("region", name=view_name)
        if view_name in ("Gallery", "Label many"):
            drop_file(page, gallery.export(), "gallery.json", "application/json")
        if view_name == "Catalogue":
            view.get_by_role("searchbox").fill("harpoons")
        expect(view.locator(".tile-frame").first).to_be_visible()
        assert_accessible_layout(page)
