"""The element's tools, keys and dialogs do what was meant, and nothing else."""

from playwright.sync_api import expect

from tests.support.canvas_actions import get_canvas, open_element, set_strokes
from tests.support.page_actions import (
    choose_label,
    click_button,
    draw_strokes,
    draw_symbol,
    get_first_result,
    get_markup,
    get_strokes,
    read_clipboard,
)
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    SYMBOLS,
    draw_line,
    transform_strokes,
)

INK, INK_LATEX = FRACTION + PLUS_TWO, f"{FRACTION_LATEX} + 2"


def test_stray_clicks_and_keys_change_no_ink(blank_page, server):
    page = open_element(blank_page, server)
    set_strokes(page, INK)
    # The first click only takes the focus, and the next one is a dot.
    draw_strokes(page, [[(400, 50)]])
    assert get_strokes(page) == INK
    draw_strokes(page, [[(400, 50)]])
    assert get_strokes(page) == [*INK, [[400, 50]]]
    page.keyboard.press("ControlOrMeta+z")

    for activate in (lambda button: button.click(), lambda button: button.press("Enter")):
        activate(page.get_by_role("button", name="Clear"))
        assert get_strokes(page) == []
        page.keyboard.press("ControlOrMeta+z")
        expect(get_markup(page)).to_have_text(INK_LATEX)

    click_button(page, "Correct x")
    expect(page.locator("dialog")).to_be_visible()
    for _ in range(3):
        page.keyboard.press("Escape")
    get_canvas(page).click(position={"x": 400, "y": 50})
    page.keyboard.press("Escape")
    get_markup(page).press("Backspace")
    assert get_strokes(page) == INK


def test_pick_stays_on_and_its_dialog_is_unambiguous(blank_page, server):
    page = open_element(blank_page, server, 'mode="formula" style="--inkmath-height: 600px"')
    ink = [
        stroke
        for index, label in enumerate("2+2")
        for stroke in transform_strokes(SYMBOLS[label], 40 + 70 * index, 60, 50)
    ]
    set_strokes(page, ink)
    click_button(page, "Pick")
    draw_strokes(page, [[(135, 85)]])
    expect(page.get_by_role("button", name="Merge with")).to_have_text(
        ["Merge with 2 to the left", "Merge with 2 to the right"]
    )
    assert page.locator("dialog .excerpt path").first.get_attribute("d").count("M") == len(SYMBOLS["+"])
    choose_label(page, "\\times")
    expect(get_markup(page)).to_have_text("2 \\times 2")
    draw_strokes(page, [[(205, 85)]])
    choose_label(page, "z")
    expect(get_markup(page)).to_have_text("2 \\times z")

    # The second click of a double click lands on the canvas.
    click_button(page, "Write")
    click_button(page, "Correct z")
    page.locator("dialog input[type=search]").fill("\\alpha")
    page.locator("dialog .tile").filter(has_text="\\alpha").first.dblclick()
    expect(get_markup(page)).to_have_text("2 \\times \\alpha")
    assert get_strokes(page) == ink


def test_refused_correction_never_enters_the_document(blank_page, server):
    page = open_element(blank_page, server, 'mode="formula" storage-key="ink"')
    # Two symbols that together have more strokes than a pin may.
    strokes = [draw_line((left, 60 + offset), (left + 50, 110)) for left in (40, 110) for offset in range(20)]
    pins = [{"strokes": list(range(start, start + 20)), "label": label} for start, label in ((0, "a"), (20, "b"))]
    page.evaluate("(snapshot) => element.restoreSnapshot(snapshot)", {"strokes": strokes, "pins": pins})
    expect(get_markup(page)).to_have_text("ab")
    click_button(page, "Correct a")
    page.get_by_role("button", name="Merge with b").click()
    expect(page.locator(".status .error")).to_contain_text("strokes in a pin")
    expect(get_markup(page)).to_have_text("ab")
    assert page.evaluate("JSON.parse(sessionStorage.ink).pins") == pins


def test_eraser_and_lasso_edits_are_one_undo_step_each(blank_page, server):
    page = open_element(blank_page, server)
    set_strokes(page, INK)
    click_button(page, "Lasso")
    lasso = [(150, 80), (290, 80), (290, 170), (150, 170), (150, 90)]
    draw_strokes(page, [lasso, [(200, 120), (230, 125), (260, 130)]])
    assert get_strokes(page) == FRACTION + transform_strokes(PLUS_TWO, 60, 10)
    page.keyboard.press("Delete")
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    click_button(page, "Undo")
    click_button(page, "Undo")
    assert get_strokes(page) == INK

    click_button(page, "Write")
    page.keyboard.down("Shift")
    draw_strokes(page, [lasso])
    page.keyboard.up("Shift")
    click_button(page, "Delete selection")
    assert get_strokes(page) == FRACTION

    # Both the stroke and the swipe have two samples, far from where they cross.
    set_strokes(page, [[(40, 40), (400, 200)]])
    click_button(page, "Erase")
    draw_strokes(page, [[(40, 200), (400, 40)]])
    assert get_strokes(page) == []
    expect(page.get_by_role("button", name="Write")).to_have_attribute("aria-pressed", "true")
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)


def test_stroke_after_a_copy_starts_a_new_symbol_and_taught_cards_show_the_drawing(blank_page, server):
    page = open_element(blank_page, server, "teach")
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    alpha_strokes = get_strokes(page)
    get_first_result(page).click()
    assert read_clipboard(page) == "\\alpha"
    draw_symbol(page, SYMBOLS["\\infty"])
    expect(get_first_result(page)).to_have_text("\\infty")
    assert len(get_strokes(page)) == 1
    click_button(page, "Undo")
    assert get_strokes(page) == alpha_strokes

    set_strokes(page, CUSTOM_SYMBOL)
    page.get_by_role("button", name="None of these?").click()
    choose_label(page, "\\myop")
    expect(get_first_result(page)).to_have_text("\\myop")
    expect(page.locator(".card").first.locator(".thumbnail path")).to_be_visible()
    click_button(page, "Why \\myop")
    expect(page.locator("dialog .thumbnail")).to_have_count(1)
    expect(page.locator(".error")).to_have_count(0)
