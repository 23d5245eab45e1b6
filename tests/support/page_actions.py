"""User actions and locators for the browser tests."""

import base64

from playwright.sync_api import expect

from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import transform_strokes

expect.set_options(timeout=30_000)

DISPATCH_FILE_EVENT = """([eventType, name, type, data]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name, { type }));
  const options = { bubbles: true, cancelable: true };
  const event = new Event(eventType, options);
  document.body.dispatchEvent(Object.assign(event, { clipboardData: transfer, dataTransfer: transfer }));
}"""
# Each real move waits for a frame to be painted.
DISPATCH_MOUSE_MOVES = """(canvas, points) => {
  const mouse = { pointerId: 1, pointerType: "mouse", buttons: 1, bubbles: true, composed: true };
  for (const [clientX, clientY] of points) {
    canvas.dispatchEvent(new PointerEvent("pointermove", { ...mouse, clientX, clientY }));
  }
}"""
WAIT_UNTIL_CACHED = """async (assets) => {
  for (let attempt = 0; attempt < 300; attempt++) {
    const cached = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    if (assets.every((asset) => cached.flat().some(({ url }) => url.includes(`/${asset}`)))) return true;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}"""
LIST_OVERFLOWING_ELEMENTS = """() => [...document.body.querySelectorAll(":not(svg *, math *, .visually-hidden)")]
  .filter((element) => {
    const parentRight = element.parentElement.getBoundingClientRect().right;
    const maxRight = element.matches("label, code, button") ? parentRight : document.documentElement.clientWidth;
    return element.getBoundingClientRect().right > maxRight + 1;
  })
  .map((element) => element.outerHTML.slice(0, 80))"""
LIST_SERIOUS_VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => [id, nodes[0].html])"""


def open_page(page, url):
    page.goto(url)
    expect(page.locator("ink-math[ready]").first).to_be_attached()
    return page


def draw_strokes(page, strokes, element_index=0):
    """Draw `strokes`, in canvas coordinates. The mouse is real at both ends of each, and scripted in between."""
    canvas = page.locator("ink-math canvas").nth(element_index)
    canvas.scroll_into_view_if_needed()
    for stroke in strokes:
        box = canvas.bounding_box()
        first_point, *other_points = [(box["x"] + x, box["y"] + y) for x, y in stroke]
        page.mouse.move(*first_point)
        page.mouse.down()
        if other_points:
            canvas.evaluate(DISPATCH_MOUSE_MOVES, other_points[:-1])
            page.mouse.move(*other_points[-1])
        page.mouse.up()


def draw_symbol(page, symbol, element_index=0):
    draw_strokes(page, transform_strokes(symbol, 60, 40, 160), element_index)


def get_first_result(page):
    return page.locator(".card .names code").first


def get_markup(page):
    return page.locator(".markup code")


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def choose_label(page, label):
    """Enter `label` in the open label dialog and confirm it."""
    page.locator("dialog input[type=search]").fill(label)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)


def paste_image(page, png):
    """Write the bytes `png` to the real clipboard and paste them."""
    page.evaluate(
        """async (data) => {
          const blob = new Blob([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], { type: "image/png" });
          await navigator.clipboard.write([new ClipboardItem({ "image/png": blob })]);
        }""",
        base64.b64encode(png).decode(),
    )
    page.keyboard.press("ControlOrMeta+v")


def drop_file(page, data, name="image.png", mime_type="image/png"):
    page.evaluate(DISPATCH_FILE_EVENT, ["drop", name, mime_type, base64.b64encode(data).decode()])


def read_clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def get_strokes(page):
    return page.locator("ink-math").first.evaluate("(element) => element.strokes")


def wait_until_offline_ready(page, *assets):
    expect(page.locator("#offline")).to_have_text("Ready to work offline.")
    assert page.evaluate(WAIT_UNTIL_CACHED, assets)


def assert_no_serious_violations(page):
    """Run axe in the light and the dark theme."""
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "web/node_modules/axe-core/axe.min.js").read_text())
    for color_scheme in ("light", "dark"):
        page.emulate_media(color_scheme=color_scheme)
        violations = page.evaluate(LIST_SERIOUS_VIOLATIONS)
        assert violations == [], (color_scheme, violations)


def assert_accessible_layout(page):
    overflowing_elements = page.evaluate(LIST_OVERFLOWING_ELEMENTS)
    assert overflowing_elements == [], overflowing_elements
    assert_no_serious_violations(page)
