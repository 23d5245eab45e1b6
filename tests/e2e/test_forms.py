"""`<ink-math>` in a form: a submitted value always matches the ink."""

import base64
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import Error, expect

from tests.support.canvas_actions import set_strokes, wait_until_settled
from tests.support.page_actions import (
    DISPATCH_FILE_EVENT,
    click_button,
    draw_strokes,
    draw_symbol,
    get_first_result,
    get_markup,
    get_strokes,
    open_page,
)
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    SYMBOLS,
    encode_image,
    render_formula,
)

FORM_PAGE = """<!doctype html><script type="module" src="inkmath.js"></script>
<form>
  <input name="student" aria-label="Student" value="7">
  <button name="action" value="send">Send</button>
  <button name="action" value="draft">Save draft</button>
  <button type="reset">Reset</button>
  {elements}
</form>
<script>
  const [form] = document.forms;
  const [element, secondElement] = document.querySelectorAll("ink-math");
  const submissions = [];
  function recordSubmission(event) {{
    event.preventDefault();
    submissions.push(Object.fromEntries(new FormData(form, event.submitter)));
  }}
  document.addEventListener("submit", recordSubmission, {{ capture: true }});
</script>"""
FORMULA_ELEMENT = '<ink-math name="answer" mode="formula" required></ink-math>'


def open_form(page, server, elements=FORMULA_ELEMENT):
    server.extra_files["form.html"] = FORM_PAGE.format(elements=elements)
    return open_page(page, server.url + "form.html")


def pop_submissions(page):
    page.wait_for_function("() => submissions.length > 0")
    return page.evaluate("submissions.splice(0)")


def get_form_value(page):
    return page.evaluate("new FormData(form).get('answer')")


def test_every_submission_method_waits_for_the_pending_result(blank_page, server):
    server.blocked_names = ["formula-"]
    page = open_form(blank_page, server)
    draw_strokes(page, FRACTION)
    click_button(page, "Send")
    click_button(page, "Save draft")
    assert page.evaluate("submissions") == []
    server.unblock_event.set()
    assert pop_submissions(page) == [{"student": "7", "action": "draft", "answer": FRACTION_LATEX}]

    # The ink changes in the same task as each submission, so the result is always pending.
    longer_ink, longer_latex = FRACTION + PLUS_TWO, f"{FRACTION_LATEX} + 2"
    page.evaluate("(ink) => form.addEventListener('keypress', () => (element.strokes = ink))", longer_ink)
    page.get_by_label("Student").press("Enter")
    assert pop_submissions(page) == [{"student": "7", "action": "send", "answer": longer_latex}]

    page.evaluate("() => { element.undo(); form.requestSubmit(); }")
    assert pop_submissions(page) == [{"student": "7", "answer": FRACTION_LATEX}]

    open_image = "(bytes) => { element.open(new Blob([new Uint8Array(bytes)])); form.requestSubmit(form.action[1]); }"
    page.evaluate(open_image, list(encode_image(render_formula("a + b"))))
    assert pop_submissions(page) == [{"student": "7", "action": "draft", "answer": "a + b"}]

    page.evaluate("document.removeEventListener('submit', recordSubmission, { capture: true })")
    with page.expect_request("**/form.html?*") as request:
        page.evaluate("(ink) => { element.strokes = ink; form.action[0].click(); }", longer_ink)
    assert parse_qs(urlsplit(request.value.url).query)["answer"] == [longer_latex]


def test_form_data_and_form_submit_omit_a_pending_value(blank_page, server):
    page = open_form(blank_page, server)
    draw_strokes(page, FRACTION)
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    read_form_data = """async (ink) => {
      element.strokes = ink;
      element.format = "typst";
      const before = [element.pending, new FormData(form).get("answer")];
      element.format = "latex";
      await element.whenSettled?.();
      return [before, [element.pending, new FormData(form).get("answer")]];
    }"""
    assert page.evaluate(read_form_data, FRACTION + PLUS_TWO) == [[True, None], [False, f"{FRACTION_LATEX} + 2"]]
    with page.expect_request("**/form.html?*") as request:
        page.evaluate("() => { element.undo(); form.submit(); }")
    assert parse_qs(urlsplit(request.value.url).query) == {"student": ["7"]}


def test_reset_and_recognition_errors_cancel_a_deferred_submission(blank_page, server):
    server.blocked_names, server.truncated_names = ["formula-"], ["formula-"]
    page = open_form(blank_page, server, '<ink-math name="answer" mode="formula"></ink-math>')
    draw_strokes(page, FRACTION)
    click_button(page, "Send")
    click_button(page, "Reset")
    draw_strokes(page, FRACTION)
    click_button(page, "Send")
    server.unblock_event.set()
    expect(page.locator(".error")).to_contain_text("formula-")
    assert not page.evaluate("form.checkValidity()")
    server.truncated_names = []
    click_button(page, "Retry")
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    assert page.evaluate("submissions") == []
    assert page.evaluate("form.checkValidity()")


def test_submission_waits_for_every_element_of_a_form_in_a_shadow_root(blank_page, server):
    page = open_form(blank_page, server, FORMULA_ELEMENT + '<ink-math name="symbol"></ink-math>')
    submit_in_shadow_root = """([formulaInk, symbolInk]) => {
      document.body.appendChild(document.createElement("div")).attachShadow({ mode: "open" }).append(form);
      form.addEventListener("submit", recordSubmission);
      element.strokes = formulaInk;
      secondElement.strokes = symbolInk;
      form.requestSubmit();
    }"""
    page.evaluate(submit_in_shadow_root, [FRACTION, SYMBOLS["\\alpha"]])
    assert pop_submissions(page) == [{"student": "7", "answer": FRACTION_LATEX, "symbol": "\\alpha"}]


def test_selected_card_stays_the_value_until_the_ink_changes(blank_page, server):
    page = open_form(blank_page, server, '<ink-math name="answer"></ink-math>')
    draw_symbol(page, SYMBOLS["\\alpha"])
    expect(get_first_result(page)).to_have_text("\\alpha")
    second_card = page.locator(".card").nth(1)
    selected_latex = second_card.locator(".names code").inner_text()
    second_card.locator(".result-button").click()
    change_gallery = """async (ink) => {
      const nextResult = new Promise((resolve) => element.addEventListener("result", resolve));
      await (await element.recognizer()).gallery.add(ink, "\\\\myop");
      await nextResult;
    }"""
    page.evaluate(change_gallery, CUSTOM_SYMBOL)
    assert get_form_value(page) == selected_latex
    expect(page.locator(".card[aria-current] .names code")).to_have_text(selected_latex)
    page.evaluate("element.format = 'mathml'")
    assert get_form_value(page) == page.locator(".card[aria-current] .names code").text_content()
    page.evaluate("() => { element.format = 'latex'; element.toggleAttribute('required'); element.redo(); }")
    assert get_form_value(page) == selected_latex
    page.evaluate("(ink) => { element.strokes = ink; form.requestSubmit(); }", SYMBOLS["\\infty"])
    assert pop_submissions(page) == [{"student": "7", "answer": "\\infty"}]


def test_form_control_properties_validation_and_labels(blank_page, server):
    page = open_form(blank_page, server, '<label for="ink">Answer</label><ink-math id="ink" mode="formula"></ink-math>')
    get_validity = "[element.checkValidity(), element.validity.valueMissing, element.validationMessage]"
    assert page.evaluate(get_validity) == [True, False, ""]
    page.evaluate("Object.assign(element, { name: 'answer', required: true })")
    assert page.evaluate(get_validity) == [False, True, "Write something here."]
    assert page.evaluate("[form.elements.answer === element, element.willValidate, element.labels.length]") == [
        True,
        True,
        1,
    ]
    page.get_by_text("Answer", exact=True).click()
    expect(page.locator(".pad")).to_be_focused()

    page.evaluate(
        "events = []; for (const name of ['input', 'change']) form.addEventListener(name, () => events.push(name))"
    )
    set_strokes(page, FRACTION)
    assert page.evaluate("events") == ["input", "change"]
    page.evaluate("element.setCustomValidity('Simplify it.')")
    assert page.evaluate(get_validity) == [False, False, "Simplify it."]
    assert not page.evaluate("form.checkValidity()")
    page.evaluate("element.setCustomValidity('')")
    assert page.evaluate("element.reportValidity()")

    page.evaluate("element.disabled = true")
    assert page.evaluate("[new FormData(form).has('answer'), element.willValidate]") == [False, False]
    drop_on_element = DISPATCH_FILE_EVENT.replace("document.body", "element")
    page.evaluate(
        drop_on_element, ["drop", "a.json", "application/json", base64.b64encode(b"[[[0, 0], [9, 9]]]").decode()]
    )
    draw_strokes(page, PLUS_TWO)
    wait_until_settled(page)
    assert get_strokes(page) == FRACTION
    page.evaluate("element.disabled = false")

    with pytest.raises(Error, match=r"TypeError: strokes\[1\] must be an array of finite"):
        page.evaluate("element.strokes = [[[0, 0]], [[NaN, 0]]]")
    assert get_form_value(page) == FRACTION_LATEX
    assert page.evaluate(
        "() => { element.strokes = null; element.clear(); return [element.strokes, element.value]; }"
    ) == [[], ""]


def test_navigating_back_restores_the_ink(blank_page, server):
    page = open_form(blank_page, server)
    set_strokes(page, FRACTION)
    page.goto(server.url + "licences.txt")
    page.go_back()
    expect(get_markup(page)).to_have_text(FRACTION_LATEX)
    assert get_form_value(page) == FRACTION_LATEX
