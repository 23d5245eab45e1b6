"""Photos of handwriting in the page."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.canvas_actions import PHONE
from tests.support.handwriting_images import add_ruling, draw_ink
from tests.support.page_actions import (
    choose_label,
    click_button,
    draw_symbol,
    get_first_result,
    get_markup,
    open_page,
    read_clipboard,
    wait_until_offline_ready,
)
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, PLUS_TWO, SYMBOLS, encode_image, jitter_strokes

SKEW_DEGREES = 6


def create_photo():
    """Return a JPEG of a formula near a corner of a skewed sheet of ruled paper."""
    sheet = Image.new("L", (2000, 1500), 255)
    sheet.paste(draw_ink(jitter_strokes(FRACTION + PLUS_TWO, 0), 90, 6, 40), (1000, 700))
    skewed_sheet = add_ruling(sheet, 150).rotate(SKEW_DEGREES, Image.Resampling.BICUBIC, fillcolor=255)
    return encode_image(skewed_sheet.point(lambda level: level * 0.8), "JPEG")


@pytest.mark.service_worker
@pytest.mark.browser_context(**PHONE)
def test_camera_photo_is_cropped_corrected_taught_and_copied_offline(blank_page, context, server):
    server.blocked_names = ["picture-", "formula-"]
    page = open_page(blank_page, server.url)
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    server.unblock_event.set()
    wait_until_offline_ready(page, "picture-handwriting-")
    server.is_down = True
    context.set_offline(True)

    page.get_by_label("Camera").last.set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": create_photo()}
    )
    expect(get_markup(page)).to_have_text(f"{FRACTION_LATEX} + 2")
    left, top, right, bottom = page.locator("ink-math").evaluate("(element) => element.getSnapshot().crop")
    assert left > 900 and top > 500 and right < 1900 and bottom < 1400
    page.get_by_role("button", name="Correct 3").click()
    page.get_by_label("Also remember").check()
    choose_label(page, "z")
    expect(get_markup(page)).to_have_text("\\frac{x^{2}}{z} + 2")
    click_button(page, "Copy LaTeX")
    assert read_clipboard(page) == "\\frac{x^{2}}{z} + 2"
    page.get_by_role("link", name="Gallery").click()
    expect(page.get_by_role("button", name="Relabel z")).to_be_visible()
