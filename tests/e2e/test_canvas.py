"""The canvas: touch and pen input, panning and zooming."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.canvas_actions import (
    PHONE,
    Touchscreen,
    get_canvas,
    get_painted_box,
    open_element,
    wait_until_settled,
)
from tests.support.page_actions import choose_label, click_button, draw_strokes, get_markup, get_strokes
from tests.support.synthetic_inputs import (
    SYMBOLS,
    draw_line,
    encode_image,
    format_inkml,
    render_formula,
    transform_strokes,
)

WIDE_FORMULA = [
    stroke
    for index, label in enumerate("2+3+" * 5 + "x")
    for stroke in transform_strokes(SYMBOLS[label], 60 * index, 0, 44)
]


@pytest.fixture
def phone(blank_page, server):
    return open_element(blank_page, server, 'mode="formula" storage-key="ink"', '<p style="height: 200vh">')


def get_stroke_endpoints(page):
    return [[round(value) for value in stroke[0] + stroke[-1]] for stroke in get_strokes(page)]


def open_file(page, name, mime_type, data):
    page.get_by_label("Open…").set_input_files({"name": name, "mimeType": mime_type, "buffer": data})
    wait_until_settled(page)


@pytest.mark.browser_context(**PHONE)
def test_fingers_write_pan_and_zoom_and_accidents_lose_no_ink(phone):
    screen = Touchscreen(phone)
    assert get_canvas(phone).evaluate("(canvas) => canvas.width") == round(screen.box["width"] * 3)
    # A palm.
    screen.touch("Start", (0, 250, 150), radius=50)
    screen.touch("End")
    # A stroke that the system cancels.
    screen.touch("Start", (0, 20, 60))
    screen.touch("Move", (0, 90, 60))
    screen.touch("Cancel")
    # A second finger lands late in a stroke.
    screen.touch("Start", (0, 20, 20))
    screen.touch("Move", (0, 90, 20))
    screen.time += 1
    screen.touch("Start", (0, 90, 20), (1, 200, 200))
    screen.touch("End")
    # The page scrolls during a stroke.
    screen.touch("Start", (0, 20, 100))
    phone.evaluate("scrollTo(0, 30)")
    screen.touch("Move", (0, 90, 100))
    screen.touch("End")
    phone.evaluate("scrollTo(0, 0)")
    expected = [[20, 60, 90, 60], [20, 20, 90, 20], [20, 100, 90, 100]]
    assert get_stroke_endpoints(phone) == expected

    # The first finger of a pinch moves before the second lands. The pinch doubles the scale about (100, 100).
    screen.touch("Start", (0, 40, 100))
    screen.touch("Move", (0, 60, 100))
    screen.touch("Start", (0, 60, 100), (1, 140, 100))
    screen.touch("Move", (0, 20, 100), (1, 180, 100))
    screen.touch("End")
    expect(phone.locator(".zoom-level")).to_have_text("200%")
    screen.drag_finger((100, 100), (200, 140))
    expected.append([100, 100, 150, 120])
    assert get_stroke_endpoints(phone) == expected
    # The mouse is released outside the canvas.
    draw_strokes(phone, [[(100, 100), (100, 200), (100, 400)]])
    phone.mouse.move(99, 99)
    expected.append([100, 100, 100, 250])
    phone.set_viewport_size({"width": 780, "height": 390})
    assert get_stroke_endpoints(phone) == expected


@pytest.mark.browser_context(**PHONE)
def test_pen_writes_with_pressure_while_a_finger_pans(phone):
    screen = Touchscreen(phone)
    widths = []
    for pressure in (0.15, 0.95):
        phone.evaluate("element.clear()")
        screen.drag_pen(*draw_line((20, 50), (120, 50)), pressure=pressure)
        _, top, _, bottom = get_painted_box(phone)
        widths.append(bottom - top)
    assert widths[1] > 2 * widths[0]
    phone.reload()
    _, top, _, bottom = get_painted_box(phone)
    assert bottom - top == widths[1]

    # Nothing moves while the pen is down.
    screen = Touchscreen(phone)
    screen.use_pen("Pressed", 20, 90)
    screen.drag_finger((200, 200), (240, 200))
    screen.use_pen("Moved", 120, 90)
    screen.use_pen("Released", 120, 90)
    screen.time += 1
    screen.drag_finger((200, 150), (240, 180))
    screen.drag_pen((60, 160), (160, 160))
    assert get_stroke_endpoints(phone) == [[20, 50, 120, 50], [20, 90, 120, 90], [20, 130, 120, 130]]


@pytest.mark.browser_context(**PHONE)
def test_view_makes_space_after_a_pause_but_never_during_a_stroke(phone):
    screen = Touchscreen(phone)
    width = screen.box["width"]
    phone.clock.install()
    phone.clock.pause_at(phone.evaluate("Date.now() / 1000") + 60)
    screen.drag_finger((width - 120, 60), (width - 66, 60))
    phone.clock.run_for(960)  # the pan has begun
    screen.touch("Start", (0, 40, 120))
    phone.clock.run_for(2000)
    screen.touch("Move", (0, 40, 180))
    screen.touch("End")
    [start_x, _, end_x, _] = get_stroke_endpoints(phone)[1]
    assert start_x == end_x > 40

    screen.drag_finger((width - 120, 200), (width - 66, 200))
    phone.clock.run_for(2000)
    phone.clock.resume()
    assert get_painted_box(phone)[2] == pytest.approx(width / 2, abs=4)
    assert get_canvas(phone).bounding_box() == screen.box


@pytest.mark.browser_context(**PHONE)
def test_wide_ink_fits_and_the_preview_follows_the_writing(phone):
    def get_scroll_range():
        return phone.locator(".preview").evaluate("(view) => [view.scrollLeft, view.scrollWidth - view.clientWidth]")

    open_file(phone, "wide.inkml", "application/xml", format_inkml(WIDE_FORMULA).encode())
    left, top, right, bottom = get_painted_box(phone)
    width = get_canvas(phone).bounding_box()["width"]
    assert 0 < left < 20
    assert width - 20 < right < width

    Touchscreen(phone).drag_finger((right + 5, top), (right + 5, bottom))
    wait_until_settled(phone)
    scroll_left, max_scroll_left = get_scroll_range()
    assert scroll_left > 0.8 * max_scroll_left > 0

    phone.get_by_role("button", name="Correct 3").last.click()
    choose_label(phone, "\\beta")
    expect(get_markup(phone)).to_contain_text("\\beta")
    assert get_scroll_range()[0] > 0.8 * max_scroll_left


def test_tall_screenshot_is_legible_zooms_and_keeps_corrections_across_crops(blank_page, server):
    screenshot = Image.new("L", (1000, 2000), 255)
    screenshot.paste(render_formula("a + b = 7"), (100, 400))
    gap_x = 100 + render_formula("a + b").width - 7  # between the b and the equals sign
    page = open_element(blank_page, server)
    open_file(page, "page.png", "image/png", encode_image(screenshot))
    zoom_level = page.locator(".zoom-level")
    expect(zoom_level).to_have_text("100%")
    get_canvas(page).hover()
    page.mouse.wheel(0, 362)  # image row 350 is then at the top
    page.wait_for_function("() => element.shadowRoot.querySelector('.pad').style.backgroundPositionY === '-350px'")
    left = get_painted_box(page)[0]

    def crop(x0, x1):
        draw_strokes(page, [[(left + x0, 30), (left + x1, 130)]])

    crop(80, gap_x)
    expect(get_markup(page)).to_have_text("a + b")
    click_button(page, "Correct b")
    expect(page.locator("dialog canvas.excerpt").first).to_be_visible()
    choose_label(page, "\\beta")
    expect(get_markup(page)).to_have_text("a + \\beta")
    crop(40, 400)
    expect(get_markup(page)).to_have_text("a + \\beta = 7")
    crop(gap_x, 400)
    expect(get_markup(page)).to_have_text("= 7")
    click_button(page, "Whole image")
    expect(get_markup(page)).to_have_text("a + \\beta = 7")

    click_button(page, "Zoom in")
    expect(zoom_level).to_have_text("125%")
    page.keyboard.press("0")
    expect(zoom_level).to_have_text("12%")
    get_canvas(page).hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(zoom_level).to_have_text("15%")
