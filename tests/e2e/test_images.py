import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from tests.support.canvas_actions import get_painted_box
from tests.support.page_actions import (
    choose_label,
    click_button,
    draw_strokes,
    drop_file,
    get_first_result,
    get_markup,
    open_page,
    paste_image,
    read_clipboard,
    wait_until_offline_ready,
)
from tests.support.synthetic_inputs import encode_image, render_formula, transform_strokes


@pytest.mark.service_worker
def test_paste_light_and_dark_drop_and_explain_online_and_offline(page, context, server):
    for is_offline in (False, True):
        context.set_offline(is_offline)
        server.is_down = is_offline
        open_page(page, server.url)
        paste_image(page, encode_image(render_formula("\\xi")))
        expect(get_first_result(page)).to_have_text("\\xi")
        paste_image(page, encode_image(ImageOps.invert(render_formula("\\lambda"))))
        expect(get_first_result(page)).to_have_text("\\lambda")
        drop_file(page, encode_image(render_formula("\\infty"), "JPEG"), "a.jpg", "image/jpeg")
        expect(get_first_result(page)).to_have_text("\\infty")
        click_button(page, "Why \\infty")
        expect(page.locator(".matching line")).to_have_count(40)
        expect(page.get_by_text("at a total cost of")).to_be_visible()
        wait_until_offline_ready(page, "picture-")


def test_crop_a_dark_screenshot_correct_a_glyph_and_copy(page):
    screenshot = Image.new("L", (600, 236), 255)
    screenshot.paste(render_formula("p + q = 7"), (40, 20))
    screenshot.paste(render_formula("a + b = a^{2}"), (200, 140))
    page.get_by_role("radio", name="Formula").check()
    paste_image(page, encode_image(ImageOps.colorize(screenshot, "#e6edf3", "#0d1117")))
    expect(get_markup(page)).to_contain_text("7")
    left, top, right, _ = get_painted_box(page)
    draw_strokes(page, transform_strokes([[(180, 123), (300, 188), (480, 218)]], left, top, (right - left) / 6))
    expect(get_markup(page)).to_have_text("a + b = a^{2}")
    page.get_by_role("button", name="Correct a").first.click()
    choose_label(page, "\\alpha")
    expect(get_markup(page)).to_have_text("\\alpha + b = \\alpha^{2}")
    page.keyboard.press("1")
    assert read_clipboard(page) == "\\alpha + b = \\alpha^{2}"


def test_bad_files_get_a_message_that_names_the_cause(page):
    for data, cause in (
        (encode_image(Image.new("L", (50, 50), 255)), "is blank"),
        (encode_image(Image.new("1", (13_000, 13_000))), "pixels: the limit is 160,000,000"),
        (b"[" * 9000, "nesting: the limit is 200"),
        (b"<ink>" + b"<traceGroup>" * 9000, "nesting: the limit is 200"),
        (b"<ink>" + b"<trace>1 1</trace>" * 1001 + b"</ink>", "strokes: the limit is 1,000"),
        (encode_image(render_formula("x"))[:60], "an image that this browser can read"),
    ):
        drop_file(page, data)
        expect(page.locator("ink-math .error")).to_contain_text(cause)
