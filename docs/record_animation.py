"""Record docs/page.png, an animated PNG of the built page with synthetic ink: python -m docs.record_animation."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import launch_browser
from tests.support.canvas_actions import get_canvas, wait_until_settled
from tests.support.page_actions import click_button, open_page
from tests.support.static_server import StaticServer
from tests.support.synthetic_inputs import FRACTION, SYMBOLS, draw_line, transform_strokes

OUTPUT_PATH = Path(__file__).with_name("page.png")
VIEWPORT = {"width": 880, "height": 740}
POINTS_PER_FRAME = 9
FRAME_MS = 50
COLOUR_COUNT = 64


class Recorder:
    """Drives a page, and collects its screenshots with the duration of each in milliseconds."""

    def __init__(self, page):
        self.page = page
        self.frames = []
        self.durations = []

    def capture_frame(self, duration_ms=FRAME_MS):
        self.frames.append(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))
        self.durations.append(duration_ms)

    def write_strokes(self, strokes, pause_ms):
        """Draw `strokes`, wait for their result, and show it for `pause_ms`."""
        box = get_canvas(self.page).bounding_box()
        for stroke in strokes:
            for index, (x, y) in enumerate(stroke):
                self.page.mouse.move(box["x"] + x, box["y"] + y)
                if index == 0:
                    self.page.mouse.down()
                elif index % POINTS_PER_FRAME == 0:
                    self.capture_frame()
            self.page.mouse.up()
        wait_until_settled(self.page)
        self.page.wait_for_load_state("networkidle")
        self.capture_frame(pause_ms)

    def save_animation(self, path):
        """Write the frames with one palette. The last comes first, for viewers that show only one."""
        frames = self.frames[-1:] + self.frames[:-1]
        durations = self.durations[-1:] + self.durations[:-1]
        palette = frames[0].quantize(COLOUR_COUNT, Image.Quantize.MAXCOVERAGE)
        first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


def record_session(page):
    recorder = Recorder(page)
    recorder.write_strokes(transform_strokes(SYMBOLS["\\alpha"], 330, 50, 150), 1500)
    click_button(page, "Clear")
    recorder.capture_frame(300)
    recorder.write_strokes(transform_strokes(FRACTION, 200, 5), 400)
    recorder.write_strokes(transform_strokes(SYMBOLS["+"], 365, 105, 44), 150)
    recorder.write_strokes(transform_strokes(SYMBOLS["2"], 430, 99, 54), 900)
    recorder.write_strokes([draw_line(*[(490 if index % 2 else 428, 98 + 7 * index) for index in range(9)])], 500)
    recorder.write_strokes(transform_strokes(SYMBOLS["\\alpha"], 432, 102, 52), 700)
    click_button(page, "Copy LaTeX")
    expect(page.locator("ink-math .status")).to_have_text("Copied \\frac{x^{2}}{3} + \\alpha")
    recorder.capture_frame(2000)
    return recorder


def main():
    with sync_playwright() as playwright, StaticServer() as server:
        context = launch_browser(playwright).new_context(viewport=VIEWPORT, permissions=["clipboard-write"])
        page = open_page(context.new_page(), server.url)
        expect(page.locator("#offline")).to_have_text("Ready to work offline.")
        record_session(page).save_animation(OUTPUT_PATH)


if __name__ == "__main__":
    main()
