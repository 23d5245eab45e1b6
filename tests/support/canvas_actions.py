"""Touch and pen input for `<ink-math>`, and measurements of what its canvas shows."""

from tests.support.page_actions import open_page

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "device_scale_factor": 3}
GET_PAINTED_BOX = """async (canvas) => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let index = 0; index < data.length / 4; index++) {
    if (!data[4 * index + 3]) continue;
    const [x, y] = [index % canvas.width, Math.floor(index / canvas.width)];
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x + 1), Math.max(box[3], y + 1));
  }
  return box.map((value) => value / devicePixelRatio);
}"""
DISPATCH_STROKES = """(canvas, strokes) => {
  const { left, top } = canvas.getBoundingClientRect();
  const dispatch = (type, [x, y]) =>
    canvas.dispatchEvent(new PointerEvent(type, { pointerType: "touch", clientX: left + x, clientY: top + y }));
  for (const stroke of strokes) {
    stroke.forEach((point, index) => dispatch(index ? "pointermove" : "pointerdown", point));
    dispatch("pointerup", stroke.at(-1));
  }
}"""


def open_element(page, server, attributes='mode="formula"', after=""):
    """Open a page with one `<ink-math>`, which is the global `element`, followed by the HTML `after`."""
    server.extra_files["element.html"] = f"""<!doctype html><meta name="viewport" content="width=device-width">
        <script type="module" src="inkmath.js"></script><ink-math id="element" {attributes}></ink-math>{after}"""
    return open_page(page, server.url + "element.html")


def get_canvas(page):
    return page.locator("ink-math .pad canvas")


def get_painted_box(page):
    """Return (left, top, right, bottom) of the canvas's non-transparent pixels, in CSS pixels."""
    return get_canvas(page).evaluate(GET_PAINTED_BOX)


def draw_scripted_strokes(page, strokes):
    """As `draw_strokes`, but within one task of the page, so that no result can arrive between the strokes."""
    get_canvas(page).evaluate(DISPATCH_STROKES, strokes)


def set_strokes(page, strokes):
    """Replace the ink and wait for its result."""
    script = "(element, strokes) => { element.strokes = strokes; return element.whenSettled(); }"
    page.locator("ink-math").evaluate(script, strokes)


def wait_until_settled(page):
    page.locator("ink-math").evaluate("(element) => element.whenSettled()")


class Touchscreen:
    """Trusted touch and pen events, in canvas coordinates. `time` is their timestamp in seconds."""

    def __init__(self, page):
        self.session = page.context.new_cdp_session(page)
        self.box = get_canvas(page).bounding_box()
        self.time = page.evaluate("Date.now() / 1000")

    def touch(self, phase, *contacts, radius=1):
        """Dispatch the phase "Start", "Move", "End" or "Cancel", with each contact as (id, x, y)."""
        points = [
            {"id": contact_id, "x": self.box["x"] + x, "y": self.box["y"] + y, "radiusX": radius, "radiusY": radius}
            for contact_id, x, y in contacts
        ]
        self.time += 0.02
        parameters = {"type": f"touch{phase}", "touchPoints": points, "timestamp": self.time}
        self.session.send("Input.dispatchTouchEvent", parameters)

    def drag_finger(self, *points):
        for index, point in enumerate(points):
            self.touch("Move" if index else "Start", (0, *point))
        self.touch("End")

    def use_pen(self, phase, x, y, pressure=0.5):
        """Dispatch the phase "Pressed", "Moved" or "Released"."""
        self.time += 0.02
        position = {"x": self.box["x"] + x, "y": self.box["y"] + y}
        buttons = {"button": "left", "buttons": int(phase != "Released"), "clickCount": 1}
        parameters = {"type": f"mouse{phase}", "pointerType": "pen", "force": pressure, "timestamp": self.time}
        self.session.send("Input.dispatchMouseEvent", parameters | position | buttons)

    def drag_pen(self, *points, pressure=0.5):
        for index, point in enumerate(points):
            self.use_pen("Moved" if index else "Pressed", *point, pressure)
        self.use_pen("Released", *points[-1], 0)
