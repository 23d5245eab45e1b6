from playwright.sync_api import expect

from inkmath import Recognizer
from tests.support.page_actions import (
    choose_label,
    click_button,
    draw_strokes,
    get_markup,
    get_strokes,
    open_page,
    read_clipboard,
)
from tests.support.synthetic_inputs import FRACTION, FRACTION_LATEX, PLUS_TWO, draw_line


def test_correction_survives_more_strokes_and_a_reload(page, server):
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    page.get_by_role("button", name="Correct x").click()
    choose_label(page, "aleph")
    draw_strokes(page, PLUS_TWO)
    open_page(page, server.url)
    expect(get_markup(page)).to_have_text("\\frac{\\aleph^{2}}{3} + 2")
    click_button(page, "Copy LaTeX")
    assert read_clipboard(page) == "\\frac{\\aleph^{2}}{3} + 2"


def test_split_merge_erase_and_export(page):
    page.get_by_role("radio", name="Formula").check()
    draw_strokes(page, FRACTION + PLUS_TWO)
    expect(get_markup(page)).to_have_text(f"{FRACTION_LATEX} + 2")
    symbols = page.locator(".preview [data-symbol]")
    click_button(page, "Pick")
    draw_strokes(page, [[(182, 122)]])
    click_button(page, "Split")
    expect(symbols).to_have_count(7)
    click_button(page, "Undo")
    expect(symbols).to_have_count(6)
    page.get_by_role("button", name="Correct +").click()
    page.get_by_role("button", name="Merge with 2").first.click()
    expect(symbols).to_have_count(5)
    click_button(page, "Erase")
    draw_strokes(page, [draw_line((150, 112), (280, 132)), draw_line((182, 90), (182, 150))])
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    assert len(get_strokes(page)) == len(FRACTION)

    with page.expect_download() as inkml_download:
        click_button(page, "Save InkML")
    assert Recognizer().recognize(inkml_download.value.path(), "formula").latex == FRACTION_LATEX
    with page.expect_download() as svg_download:
        click_button(page, "Save SVG")
    assert svg_download.value.path().read_text().count("M") == len(FRACTION)


def test_stale_results_are_discarded(page):
    counts = page.locator("ink-math").evaluate(
        """(element, strokes) => new Promise((resolve) => {
          const counts = [];
          element.addEventListener("result", ({ detail }) => {
            counts.push(detail.symbols.flatMap((symbol) => symbol.strokes).length);
            if (counts.at(-1) === 2) setTimeout(resolve, 500, counts);
          });
          element.mode = "formula";
          element.strokes = strokes;
          setTimeout(() => (element.strokes = strokes.slice(0, 2)));
        })""",
        FRACTION,
    )
    assert counts == [2]
