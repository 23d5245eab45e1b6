"""The catalogue's search, in its own view and in the dialog that chooses a label."""

from playwright.sync_api import expect

from tests.support.page_actions import click_button
from tests.support.synthetic_inputs import CUSTOM_SYMBOL

# For each expected first result, its queries, separated by " ; ".
QUERIES = {
    r"\alpha": r"α ; 𝛼 ; 𝜶 ; $\alpha$ ; $$ \alpha $$ ; \(\alpha\) ; \alp ; alpha ; &alpha; ; \boldsymbol\alpha",
    r"\Delta": r"∆ ; Δ ; Delta ; capital delta ; upper case delta ; Laplacian",
    r"\notin": r"\not\in ; \not \in ; ∉ ; not in ; not an element of ; in.not",
    r"\nleq": r"\not\le ; \not\leq",
    r"\nless": r"\not<",
    r"\leq": r"U+2264 ; u+2264 ; \u2264 ; &#8804; ; &#x2264; ; \le ; <= ; less than or equal to ; at most",
    r"\mathbb{R}": r"real numbers ; the reals ; \mathbb R ; \mathbb { R } ; \Bbb R ; ℝ ; RR ; blackboard bold R",
    r"\mathbb{Z}": r"integers ; \mathbb Z ; double-struck Z",
    r"\mathcal{L}": r"Lagrangian ; \mathcal L ; {\cal L} ; calligraphic L ; fancy capital L",
    r"\nabla": r"gradient ; GRADIENT ; upside-down triangle ; grad",
    r"\hat": r"\hat ; \widehat ; \hat{x} ; \hat{} ; hat",
    r"\bar": r"\overline ; \bar x",
    r"\|": r"\lVert ; \rVert ; \left\| ; \big\Vert ; norm ; ||",
    r"\langle": r"\left\langle ; left angle bracket",
    r"\rightarrow": r"right arrow ; Right Arrow ; arrow right ; -> ; \to ; → ; sym.arrow.r ; rightwards arrow",
    r"\Rightarrow": r"=> ; double right arrow ; \Rightarrow",
    r"\infty": r"infinity ; infinity symbol ; infinty ; ∞",
    r"\lambda": r"\lamda ; \lam ; lambda",
    r"\sqrt{}": r"\sqrt ; \sqrt{2} ; square root",
    r"\frac{a}{b}": r"\frac ; \frac{1}{2} ; fraction",
    r"\forall": r"for all ; upside down A",
    r"\exists": r"there exists ; backwards E",
    r"\otimes": r"⊗ ; tensor product ; circled times",
    r"\partial": r"partial derivative ; 𝜕",
    r"\approx": r"approximately equal to ; wavy equals",
    r"\emptyset": r"empty set ; ∅",
    r"\pm": r"plus or minus ; plus/minus ; +-",
    r"\max": r"\max ; maximum",
    r"\times": r"× ; times ; multiplication sign",
    r"\{": r"{ ; \left\{ ; left curly brace",
    r"\$": r"$ ; dollar sign",
}
GET_FIRST_RESULTS = """(input, queries) => Object.fromEntries(queries.map((query) => {
  input.value = query;
  input.dispatchEvent(new Event("input"));
  return [query, document.querySelector("#view-catalogue .tile code")?.textContent];
}))"""
LIST_CLIPPED_TEXTS = (
    "(nodes) => nodes.filter((n) => n.scrollWidth > n.parentNode.clientWidth).map((n) => n.textContent)"
)
LIST_LABELS = "async (element) => (await (await element.recognizer()).gallery.list()).map(({ label }) => label)"


def add_example(page, label):
    script = "async (element, example) => (await element.recognizer()).gallery.add(...example)"
    page.locator("ink-math").evaluate(script, [CUSTOM_SYMBOL, label])


def test_search_ranks_the_expected_symbol_first_and_shows_whole_commands(page):
    page.get_by_role("link", name="Catalogue").click()
    search_field, commands = page.get_by_role("searchbox"), page.locator("#view-catalogue .tile code")
    expect(commands.first).to_be_visible()
    expected = {query: latex for latex, queries in QUERIES.items() for query in queries.split(" ; ")}
    assert search_field.evaluate(GET_FIRST_RESULTS, list(expected)) == expected

    search_field.fill("harpoon")
    expect(commands.filter(has_text="\\downupharpoonsleftright")).to_be_visible()
    assert commands.evaluate_all(LIST_CLIPPED_TEXTS) == []

    search_field.fill("\\myop")
    expect(page.locator("#view-catalogue")).to_contain_text("does not know")
    add_example(page, "\\myop")
    expect(commands).to_have_text(["\\myop"])
    expect(page.locator("#view-catalogue .tile .thumbnail")).to_be_visible()


def test_chooser_completes_commands_refuses_long_labels_and_closes_on_navigation(page):
    add_example(page, "x")
    page.get_by_role("link", name="Gallery").click()
    dialog, tile = page.locator("dialog"), page.locator("#view-gallery .tile")
    for query, label in ((r"\alp", r"\alpha"), ("gradient", r"\nabla"), (r"\norm", r"\norm"), (r"\inf", r"\inf")):
        tile.click()
        dialog.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(tile).to_have_text(label)

    tile.click()
    dialog.get_by_role("searchbox").fill("x" * 201)
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("status")).to_have_text("This label has 201 characters, and the limit is 200.")
    expect(dialog.locator(".tile")).to_have_count(0)
    assert page.locator("ink-math").evaluate(LIST_LABELS) == [r"\inf"]

    dialog.get_by_role("searchbox").fill("beta")
    page.evaluate("window.clickCount = 0; document.body.addEventListener('pointerdown', () => clickCount++)")
    dialog.locator(".tile").first.dblclick()
    expect(tile).to_have_text(r"\beta")
    assert page.evaluate("clickCount") == 1  # the second one reached nothing behind the dialog

    tile.click()
    expect(dialog).to_be_visible()
    page.go_back()
    expect(dialog).to_have_count(0)
    page.get_by_role("link", name="Gallery").click()
    expect(tile).to_be_visible()  # until the view changes, the first Undo button is the canvas's
    click_button(page, "Undo")
    expect(tile).to_have_text(r"\inf")
