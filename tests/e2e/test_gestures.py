"""Editing by gesture, and the choice of view in `auto` mode."""

from playwright.sync_api import expect

from tests.support.canvas_actions import draw_scripted_strokes, open_element, set_strokes, wait_until_settled
from tests.support.page_actions import click_button, get_first_result, get_markup, get_strokes
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, PLUS_TWO, SYMBOLS, draw_line, transform_strokes

INK = FRACTION + PLUS_TWO
RECORD_VIEWS = """() => {
  window.views = [];
  const root = element.shadowRoot;
  new MutationObserver(() => {
    const view = root.querySelector(".card, .preview")?.className;
    if (view !== views.at(-1)) views.push(view);
  }).observe(root, { childList: true, subtree: true });
}"""


def test_scratch_out_and_overwrite_are_one_undo_step_each(blank_page, server):
    page = open_element(blank_page, server)
    set_strokes(page, INK)
    scribble = draw_line(*[(155 if index % 2 else 275, 92 + 6 * index) for index in range(11)])
    # The next stroke is written before the scribble has been classified.
    next_stroke = draw_line((160, 122), (200, 122))
    draw_scripted_strokes(page, [scribble, next_stroke])
    wait_until_settled(page)
    assert get_strokes(page) == [*FRACTION, next_stroke]
    click_button(page, "Undo")
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    click_button(page, "Undo")
    assert get_strokes(page) == INK

    wait_until_settled(page)
    draw_scripted_strokes(page, transform_strokes(SYMBOLS["3"], 218, 94, 54))
    expect(get_markup(page)).to_have_text(f"{FRACTION_LATEX} + 3")
    assert len(get_strokes(page)) == len(INK)
    click_button(page, "Undo")
    assert get_strokes(page) == INK


def test_auto_mode_looks_up_a_symbol_without_the_formula_model_and_switches_once(blank_page, server):
    server.blocked_names = ["formula-"]
    page = open_element(blank_page, server, 'mode="auto"')
    set_strokes(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    server.unblock_event.set()
    click_button(page, "Clear")

    controls = page.locator(".toolbar button:visible, .pad, .zoom")
    get_boxes = "(elements) => elements.map((element) => element.getBoundingClientRect().toJSON())"
    initial_boxes = controls.evaluate_all(get_boxes)
    page.evaluate(RECORD_VIEWS)
    for stroke in INK:
        draw_scripted_strokes(page, [stroke])
        wait_until_settled(page)
    expect(get_markup(page)).to_have_text(f"{FRACTION_LATEX} + 2")
    assert page.evaluate("views") == ["card", "preview"]
    assert controls.evaluate_all(get_boxes) == initial_boxes
