"""Ink and its corrections survive export, reload, Undo and Redo."""

import json

from playwright.sync_api import expect

from tests.support.page_actions import (
    choose_label,
    click_button,
    draw_strokes,
    drop_file,
    get_markup,
    get_strokes,
    open_page,
)
from tests.support.synthetic_inputs import FRACTION, PLUS_TWO, draw_line, encode_image, render_formula


def test_saved_inkml_restores_corrections_and_splits(page):
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION + PLUS_TWO)
    expect(get_markup(page)).to_have_text("\\frac{x^{2}}{3} + 2")
    click_button(page, "Correct 3")
    choose_label(page, "<")  # XML must escape it
    expect(get_markup(page)).to_contain_text("<")
    click_button(page, "Correct +")
    click_button(page, "Split")
    expect(page.locator(".preview [data-symbol]")).to_have_count(7)
    corrected_latex = get_markup(page).inner_text()
    with page.expect_download() as download:
        click_button(page, "Save InkML")
    click_button(page, "Clear")
    page.locator("ink-math input[type=file]").set_input_files(download.value.path())
    expect(get_markup(page)).to_have_text(corrected_latex)
    expect(page.locator(".preview [data-symbol]")).to_have_count(7)


def test_version_1_stored_ink_loads_completely_and_survives_an_image(blank_page, server):
    stored_ink = {"version": 1, "strokes": FRACTION, "pins": [{"strokes": [0, 1], "label": "\\aleph"}]}
    blank_page.goto(server.url + "licences.txt")
    blank_page.evaluate("(text) => sessionStorage.setItem('inkmath.ink', text)", json.dumps(stored_ink))
    page = open_page(blank_page, server.url)
    page.get_by_role("radio", name="Formula").check()
    expect(get_markup(page)).to_have_text("\\frac{\\aleph^{2}}{3}")
    drop_file(page, encode_image(render_formula("a + b")))
    expect(get_markup(page)).to_have_text("a + b")
    click_button(page, "Clear")
    click_button(page, "Undo")
    open_page(page, server.url)
    assert get_strokes(page) == json.loads(json.dumps(FRACTION))
    expect(get_markup(page)).to_have_text("\\frac{\\aleph^{2}}{3}")


def test_repeated_clicks_stay_on_undo_and_redo_near_the_edge_of_the_canvas(page):
    page.get_by_role("radio", name="Formula").check()
    stroke_count = 4
    bottom = page.locator("ink-math canvas").bounding_box()["height"] - 10
    for left in range(60, 60 + 45 * stroke_count, 45):
        draw_strokes(page, [draw_line((left, bottom - 45), (left, bottom))])
    strokes = get_strokes(page)
    assert len(strokes) == stroke_count
    for button_name, expected_strokes in (("Undo", []), ("Redo", strokes)):
        page.get_by_role("button", name=button_name).hover()
        for _ in range(stroke_count):
            page.mouse.down()
            page.mouse.up()
            page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
        assert get_strokes(page) == expected_strokes
