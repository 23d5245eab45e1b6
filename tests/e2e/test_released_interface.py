"""Every JavaScript and `<ink-math>` name in the documentation of release 0.1.0 still works.

Later documentation may drop a name, but this file may not.
"""

import re

import pytest
from playwright.sync_api import expect

from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    SYMBOLS,
    encode_image,
    format_inkml,
    render_formula,
)

ALPHA = SYMBOLS["\\alpha"]
DIGIT_MODEL = (ROOT / "tests/fixtures/models-version-1/symbol.npz").read_bytes()  # its classes are 0 to 3
ELEMENT_PAGE = """<!doctype html><meta charset="utf-8">
<script>
  const events = {};
  for (const type of ["ready", "result", "input", "choose", "taught", "fault"]) {
    document.addEventListener(type, (event) => {
      events[type] = { detail: event.detail, composed: event.composed };
      if (type === "choose") event.preventDefault();
    });
  }
</script>
<script type="module" src="inkmath.js"></script>
<form>
  <ink-math id="element" name="answer" format="typst" top="2" vocabulary="α \\beta 2" storage-key="ink" teach required>
  </ink-math>
</form>"""
CSS_VARIABLES = {
    "--inkmath-accent": "rgb(1, 2, 3)",
    "--inkmath-text": "rgb(4, 5, 6)",
    "--inkmath-muted": "rgb(7, 8, 9)",
    "--inkmath-surface": "rgb(250, 251, 252)",
    "--inkmath-border": "rgb(10, 11, 12)",
    "--inkmath-ink": "rgb(13, 14, 15)",
    "--inkmath-radius": "17px",
    "--inkmath-font": "15px ReleasedFont",
    "--inkmath-height": "317px",
}
LIST_UNUSED_VARIABLES = """(variables) => {
  for (const [name, value] of Object.entries(variables)) document.body.style.setProperty(name, value);
  const transitions = element.shadowRoot.getAnimations().filter((animation) => animation instanceof CSSTransition);
  transitions.forEach((transition) => transition.finish());
  const usedValues = [element, ...element.shadowRoot.querySelectorAll("*")].flatMap((node) => {
    const style = getComputedStyle(node);
    return [...style].filter((name) => !name.startsWith("--")).map((name) => style.getPropertyValue(name));
  });
  return Object.keys(variables).filter((name) => !usedValues.includes(variables[name].replace("15px ", "")));
}"""
CALL_JAVASCRIPT_API = """async ({ alpha, customSymbol, fraction, inkml }) => {
  const { createRecognizer, UnavailableError } = await import("./inkmath.js");
  const fetchBlob = async (url) => (await fetch(url)).blob();
  const getLabels = ({ candidates }) => candidates.map(({ latex }) => latex);
  const outcome = {};

  const controller = new AbortController();
  const recognizer = await createRecognizer({
    mode: "formula",
    vocabulary: "crohme",
    signal: controller.signal,
    onProgress: ({ loaded, total }) => (outcome.progress = loaded / total),
  });
  const pins = [{ strokes: [4], label: "z" }];
  outcome.formula = (await recognizer.recognize(fraction, { pins })).latex;

  const image = await fetchBlob("xi.png");
  const bitmap = await createImageBitmap(image);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  const imageData = context.getImageData(0, 0, bitmap.width, bitmap.height);
  const inputs = [alpha, new Blob([inkml]), new Blob([JSON.stringify({ strokes: alpha })]), image, imageData, bitmap];
  outcome.symbols = [];
  for (const input of inputs) {
    const result = await recognizer.recognize(input, { mode: "symbol", top: 1, vocabulary: "default" });
    outcome.symbols.push(...getLabels(result));
  }

  const { gallery } = recognizer;
  const changeEvent = new Promise((resolve) => gallery.addEventListener("change", resolve));
  const id = await gallery.add(customSymbol, "a");
  await changeEvent;
  await gallery.put((await gallery.list()).map((example) => ({ ...example, label: "b" })));
  const galleryFile = await gallery.export();
  await gallery.remove([id]);
  outcome.importedCount = await gallery.import(galleryFile);
  outcome.galleryLabels = (await gallery.list()).map(({ label }) => label);

  const examples = await recognizer.read([alpha, alpha.map((stroke) => stroke.slice(1))]);
  examples[0].label = "c";
  outcome.batchLabels = (await recognizer.label(examples)).map(({ label }) => label);
  outcome.explanationKeys = Object.keys(await recognizer.explain(alpha, "\\\\alpha"));

  outcome.hasUnavailableError = await createRecognizer({ model: "missing.npz" }).catch(
    (error) => error instanceof UnavailableError,
  );
  controller.abort();
  outcome.isDisposed = await recognizer.recognize(alpha).then(() => false, () => true);
  return outcome;
}"""
RECOGNIZE_WITH_MODEL_FILES = """async (ink) => {
  const model = await (await fetch("digits.npz")).blob();
  const labels = [];
  for (const source of [model, await model.bytes()]) {
    const recognizer = await (await import("./inkmath.js")).createRecognizer({ model: source });
    labels.push((await recognizer.recognize(ink, { vocabulary: "digits" })).candidates[0].id);
    recognizer.dispose();
  }
  return labels;
}"""


def wait_for_event_detail(page, event_type):
    page.wait_for_function("(type) => type in events", arg=event_type)
    event = page.evaluate("(type) => events[type]", event_type)
    assert event["composed"]
    return event.get("detail")


def locate_part(page, name):
    return page.locator(f"ink-math [part~={name}]").first


@pytest.mark.first_visit
def test_element_has_the_released_attributes_members_events_and_styles(blank_page, server):
    page, element = blank_page, blank_page.locator("ink-math")
    server.extra_files |= {"element.html": ELEMENT_PAGE, "digits.npz": DIGIT_MODEL}
    server.blocked_names = ["symbol-"]
    page.goto(server.url + "element.html")
    expect(locate_part(page, "progress")).to_be_attached()
    server.unblock_event.set()
    wait_for_event_detail(page, "ready")
    assert page.evaluate("[element.mode, element.format, element.form.checkValidity()]") == ["symbol", "typst", False]

    page.evaluate("(ink) => { element.strokes = ink; }", ALPHA)
    result = wait_for_event_detail(page, "result")
    wait_for_event_detail(page, "input")
    assert len(result["candidates"]) == 2
    assert {candidate["unicode"] for candidate in result["candidates"]} < set("αβ2")
    assert page.evaluate("element.result") == result
    assert page.evaluate("[element.value, new FormData(element.form).get('answer')]") == ["alpha", "alpha"]
    for part_name in ("pad", "canvas", "toolbar", "status", "results", "card"):
        expect(locate_part(page, part_name)).to_be_attached()
    assert page.evaluate(LIST_UNUSED_VARIABLES, CSS_VARIABLES) == []

    page.get_by_role("button", name=re.compile("^Teach")).first.click()
    assert wait_for_event_detail(page, "taught") == {"label": "\\alpha"}
    assert page.evaluate("async () => (await (await element.recognizer()).gallery.list()).length") == 1
    locate_part(page, "card").get_by_text("alpha", exact=True).first.click()
    assert wait_for_event_detail(page, "choose")["text"] == "alpha"
    for output_format, expected_value in {"latex": "\\alpha", "unicode": "α", "mathml": "<mi>α</mi>"}.items():
        page.evaluate("(format) => { element.format = format; }", output_format)
        page.wait_for_function("(text) => element.value.includes(text)", arg=expected_value)

    count_strokes = "(methods) => methods.map((method) => (element[method](), element.strokes.length))"
    assert page.evaluate(count_strokes, ["clear", "undo", "redo", "undo"]) == [0, 1, 0, 1]
    page.wait_for_function("() => JSON.parse(sessionStorage.getItem('ink'))?.strokes.length === 1")
    page.evaluate("() => { element.open(new Blob(['{'])); }")
    assert "JSON" in wait_for_event_detail(page, "fault")["message"]

    page.evaluate("() => { Object.assign(element, { mode: 'formula', format: 'latex', vocabulary: 'default' }); }")
    page.evaluate("(inkml) => element.open(new Blob([inkml]))", format_inkml(FRACTION))
    expect(element).to_have_js_property("value", FRACTION_LATEX)
    expect(locate_part(page, "preview")).to_be_visible()
    page.evaluate("element.setAttribute('results', 'none')")
    expect(locate_part(page, "preview")).to_be_hidden()
    page.evaluate("element.toggleAttribute('disabled')")
    assert page.evaluate("new FormData(element.form).has('answer')") is False

    page.evaluate("() => { document.body.innerHTML = '<ink-math id=element model=digits.npz vocabulary=digits>'; }")
    page.evaluate("(ink) => { element.strokes = ink; }", ALPHA)
    page.wait_for_function("() => element.result?.candidates.length === 4")


def test_javascript_has_the_released_functions_and_options(blank_page, server):
    server.extra_files |= {
        "empty.html": "<!doctype html>",
        "xi.png": encode_image(render_formula("\\xi")),
        "digits.npz": DIGIT_MODEL,
    }
    blank_page.goto(server.url + "empty.html")
    inputs = {"alpha": ALPHA, "customSymbol": CUSTOM_SYMBOL, "fraction": FRACTION, "inkml": format_inkml(ALPHA)}
    outcome = blank_page.evaluate(CALL_JAVASCRIPT_API, inputs)
    assert 0 < outcome.pop("progress") <= 1
    assert set(outcome.pop("explanationKeys")) >= {"input", "reference", "partners", "distance"}
    assert outcome == {
        "formula": "\\frac{x^{2}}{z}",
        "symbols": ["\\alpha"] * 3 + ["\\xi"] * 3,
        "importedCount": 1,
        "galleryLabels": ["b"],
        "batchLabels": ["c", "c"],
        "hasUnavailableError": True,
        "isDisposed": True,
    }
    assert blank_page.evaluate(RECOGNIZE_WITH_MODEL_FILES, ALPHA) == ["2", "2"]
